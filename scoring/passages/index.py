"""A profile's texts, ready to be matched: the confidential documents first, then the public text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from scoring.arrays import Flags, Floats, Hashes, Ints, firsts, runs, spread
from scoring.passages import postings
from scoring.passages.background import Background
from scoring.passages.keys import PAIR_REACH
from scoring.profile import Document, Profile
from scoring.public import PublicRuns, public_since
from scoring.tables import has_rows
from scoring.text.language import detect
from scoring.text.tokens import Tokens

REPEAT_RUN = 8


@dataclass(frozen=True)
class PassageIndex:
    ids: list[int]  # of the confidential documents
    names: list[str]
    languages: list[str]  # this and the next two: for each text, public ones included
    has_rows: Flags
    public_since: Floats  # infinite for a confidential document
    characters: NDArray[np.uint8]  # all the texts, in UTF-8
    text_starts: Ints  # this and the next: for each text, and one more for the end
    first_segments: Ints
    entries: Hashes  # see `postings`
    background: Background
    public: PublicRuns

    @classmethod
    def build(cls, profile: Profile) -> "PassageIndex":
        documents = profile.documents
        public = profile.public if documents else []  # it is indexed only as their rival
        texts = [*documents, *public]
        languages = [detect(text.tokens) for text in texts]
        fresh = _fresh_words(documents) + _fresh_words(public)
        background = Background.build([text.tokens.roots[kept] for text, kept in zip(texts, fresh, strict=True)])
        first_segments = np.cumsum([0, *(postings.segment_count(len(text.tokens)) for text in texts)])
        pairs = (
            postings.pair_entries(text.tokens, kept, background.surprise(text.tokens.roots[kept], language), first)
            for text, kept, language, first in zip(texts, fresh, languages, first_segments, strict=False)
        )
        word_runs = map(postings.run_entries, (document.tokens for document in documents), first_segments)
        entries = postings.assemble(chain(pairs, word_runs), (PAIR_REACH + 1) * sum(map(len, fresh)))
        encoded = [text.text.encode(errors="surrogatepass") for text in texts]
        return cls(
            ids=[document.id for document in documents],
            names=[document.name for document in documents],
            languages=languages,
            has_rows=np.array([has_rows(one.text, one.tokens) for one in documents] + [False] * len(public), np.bool_),
            public_since=np.array([np.inf] * len(documents) + [public_since(text) for text in public]),
            characters=np.frombuffer(b"".join(encoded), np.uint8),
            text_starts=np.cumsum([0, *map(len, encoded)]),
            first_segments=first_segments,
            entries=entries,
            background=background,
            public=PublicRuns.build([*profile.public, *profile.exclusions]),
        )

    def size(self, number: int) -> int:
        """Of a text, in bytes."""
        return int(self.text_starts[number + 1] - self.text_starts[number])

    def text(self, number: int) -> str:
        start, end = self.text_starts[number : number + 2]
        return self.characters[start:end].tobytes().decode(errors="surrogatepass")


def _fresh_words(texts: Sequence[Document]) -> list[Flags]:
    """The content words of each text, less those of passages that an earlier text has too.

    Forty versions of a paragraph thus count once: repetition does not make its words common.
    """
    if not texts:
        return []
    bounds = np.cumsum([0, *(len(text.tokens) for text in texts)])
    place_mask = np.uint64((1 << int(bounds[-1]).bit_length()) - 1)
    # Each run's place replaces the low bits of its hash, so that one sort puts its first use first.
    filed = np.concatenate([_filed_runs(one.tokens, at, place_mask) for one, at in zip(texts, bounds, strict=False)])
    filed.sort()
    repeated = np.zeros(bounds[-1], np.bool_)
    repeated[filed[~firsts(filed & ~place_mask)] & place_mask] = True
    starts = map(np.flatnonzero, np.split(repeated, bounds[1:-1]))
    return [
        ~text.tokens.stop & ~spread(start, start + REPEAT_RUN, len(text.tokens))
        for text, start in zip(texts, starts, strict=True)
    ]


def _filed_runs(tokens: Tokens, first: int, place_mask: np.uint64) -> Hashes:
    hashes = runs(tokens.stems, REPEAT_RUN)
    return hashes & ~place_mask | np.arange(first, first + len(hashes), dtype=np.uint64)
