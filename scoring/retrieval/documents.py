"""A profile's texts, numbered for retrievers and verifiers: the confidential documents first, then the public text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoring.inputs import Document, Profile
from scoring.multilingual.model import MultilingualModel
from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, group_starts, interval_mask, ngram_hashes
from scoring.records.tables import TableOutline, outline
from scoring.retrieval.background import BackgroundModel
from scoring.text.boilerplate import is_published_library
from scoring.text.language import detect
from scoring.text.public import PublicTextIndex, public_since
from scoring.text.tokens import Tokens

REPEAT_RUN = 8


@dataclass(frozen=True)
class DocumentStore:
    ids: list[int]  # this and the next two: for each confidential document
    names: list[str]
    lengths: Ints  # in characters
    languages: list[str]  # this and the next two: for each text, public ones included
    has_rows: Flags  # and little else
    public_since: Floats  # infinite for a confidential document
    characters: NDArray[np.uint8]  # all the texts, in UTF-8
    text_starts: Ints  # for each text, and one more for the end
    bare_records: Ints  # a row for each table without prose: its document, start and end
    background: BackgroundModel
    public: PublicTextIndex

    def size(self, number: int) -> int:
        """Of a text, in bytes."""
        return int(self.text_starts[number + 1] - self.text_starts[number])

    def text(self, number: int) -> str:
        start, end = self.text_starts[number : number + 2]
        return self.characters[start:end].tobytes().decode(errors="surrogatepass")


class ProfileTexts:
    """What indexes are built from. A sealed document stands among the others, with no text."""

    def __init__(self, profile: Profile, multilingual: MultilingualModel | None = None) -> None:
        self.profile, self.multilingual = profile, multilingual
        self.documents = [*(Document(one.id, one.name, "") for one in profile.sealed_documents), *profile.documents]
        self.public = profile.public if profile.documents else []  # it is indexed only as their rival
        self.all = [*self.documents, *self.public]

    @cached_property
    def tables(self) -> list[TableOutline]:
        return [outline(document.text) for document in self.documents]

    @cached_property
    def no_evidence(self) -> list[Document]:
        """The public text, the passages that were declared public, and others' libraries among the documents."""
        libraries = (document for document in self.documents if is_published_library(document.text))
        return [*self.profile.public, *self.profile.exclusions, *libraries]

    @cached_property
    def novel_words(self) -> list[Flags]:
        """Bare records have none: they cannot be reworded."""
        novel = _novel_words(self.documents)
        for words, document, tables in zip(novel, self.documents, self.tables, strict=True):
            for span in tables.bare_records:
                words[slice(*document.tokens.starts.searchsorted(span))] = False
        return novel + _novel_words(self.public)

    @cached_property
    def store(self) -> DocumentStore:
        profile, documents, public = self.profile, self.documents, self.public
        encoded = [text.text.encode(errors="surrogatepass") for text in self.all]
        lengths = [one.length for one in profile.sealed_documents] + [one.length for one in profile.documents]
        roots = [text.tokens.roots[novel] for text, novel in zip(self.all, self.novel_words, strict=True)]
        return DocumentStore(
            ids=[document.id for document in documents],
            names=[document.name for document in documents],
            lengths=np.array(lengths, np.int64),
            languages=[detect(text.tokens) for text in self.all],
            has_rows=np.array([one.is_all for one in self.tables] + [False] * len(public), np.bool_),
            public_since=np.array([np.inf] * len(documents) + [public_since(text) for text in public]),
            characters=np.frombuffer(b"".join(encoded), np.uint8),
            text_starts=np.cumsum([0, *map(len, encoded)]),
            bare_records=np.array(
                [(number, *span) for number, one in enumerate(self.tables) for span in one.bare_records], np.int64
            ).reshape(-1, 3),
            background=BackgroundModel.build(roots),
            public=PublicTextIndex.build(self.no_evidence),
        )


def _novel_words(texts: Sequence[Document]) -> list[Flags]:
    """Marks the content words of each text, less those of passages that an earlier text has too.

    Forty versions of a paragraph thus count once: repetition does not make its words common.
    """
    if not texts:
        return []
    bounds = np.cumsum([0, *(len(text.tokens) for text in texts)])
    place_mask = np.uint64((1 << int(bounds[-1]).bit_length()) - 1)
    # Each run's place replaces the low bits of its hash, so that one sort puts its first use first.
    placed = np.concatenate([_placed_runs(one.tokens, at, place_mask) for one, at in zip(texts, bounds, strict=False)])
    placed.sort()
    repeated = np.zeros(bounds[-1], np.bool_)
    repeated[placed[~group_starts(placed & ~place_mask)] & place_mask] = True
    starts = map(np.flatnonzero, np.split(repeated, bounds[1:-1]))
    return [
        ~text.tokens.stop & ~interval_mask(start, start + REPEAT_RUN, len(text.tokens))
        for text, start in zip(texts, starts, strict=True)
    ]


def _placed_runs(tokens: Tokens, first: int, place_mask: np.uint64) -> Hashes:
    hashes = ngram_hashes(tokens.stems, REPEAT_RUN)
    return hashes & ~place_mask | np.arange(first, first + len(hashes), dtype=np.uint64)
