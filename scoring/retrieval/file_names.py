"""Retrieves documents by their file names. A page's words are first sifted for the few extensions that those have."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.inputs import Page
from scoring.numeric.arrays import MIXER, Flags, Floats, Hashes, Ints, lookup
from scoring.numeric.groups import concatenate_hashes, indices_by_group, join, ranks_in_group
from scoring.retrieval.batch import PageBatch
from scoring.retrieval.documents import ProfileTexts
from scoring.retrieval.retriever import Candidates
from scoring.text.file_names import read_file_name
from scoring.text.language import DEFAULT, stem_rarities
from scoring.text.phrases import phrase_hash
from scoring.text.public import public_since
from scoring.text.tokens import Tokens, tokenize

MAX_WORDS = 40
_SIEVE_MASK = (1 << 14) - 1
_JOINERS = frozenset("-_.")


@dataclass(frozen=True)
class FileNameIndex:
    """Parallel arrays, with each name once. Its hash runs from the extension backwards."""

    hashes: Hashes
    extensions: Hashes
    lengths: Ints  # in words
    documents: Ints
    series: Hashes  # this and the next three: see `FileName`
    telling: Flags
    worths: Floats
    series_worths: Floats
    public_since: Floats  # infinite unless public text has the name too


@dataclass(frozen=True)
class FileNameCandidates(Candidates):
    """A hit for each place where a name starts."""

    names: Ints  # places in the index
    index: FileNameIndex


class FileNameRetriever:
    @staticmethod
    def build_index(texts: ProfileTexts) -> FileNameIndex:
        rarities = list(map(stem_rarities, {DEFAULT, *texts.store.languages}))
        read = ((number, read_file_name(one.name, rarities)) for number, one in enumerate(texts.documents))
        named = {
            phrase_hash(name.stems[::-1]): (at, name) for at, name in read if name and len(name.stems) <= MAX_WORDS
        }
        names = [name for _, name in named.values()]
        index = FileNameIndex(
            hashes=np.array(list(named), np.uint64),
            extensions=np.array([name.stems[-1] for name in names], np.uint64),
            lengths=np.array([len(name.stems) for name in names], np.int64),
            documents=np.array([number for number, _ in named.values()], np.int64),
            series=np.array([phrase_hash(name.series) for name in names], np.uint64),
            telling=np.array([name.telling for name in names], np.bool_),
            worths=np.array([name.worth for name in names], np.float64),
            series_worths=np.array([name.series_worth for name in names], np.float64),
            public_since=np.full(len(names), np.inf),
        )
        finder = FileNameRetriever([index])
        for public in [*texts.profile.public, *texts.profile.exclusions] if names else ():
            for text, tokens in ((public.name, tokenize(public.name)), (public.text, public.tokens)):
                for hits in finder.find(text, tokens).values():
                    np.minimum.at(index.public_since, hits.names, public_since(public))
        return index

    def __init__(self, indexes: Sequence[FileNameIndex]) -> None:
        self._indexes = indexes
        hashes = concatenate_hashes(index.hashes for index in indexes)
        profiles, order = np.arange(len(indexes)).repeat([len(index.hashes) for index in indexes]), hashes.argsort()
        self._hashes, self._profiles, self._names = hashes[order], profiles[order], ranks_in_group(profiles)[order]
        self._longest = max((int(index.lengths.max(initial=0)) for index in indexes), default=0)
        self._sieve = np.zeros(_SIEVE_MASK + 1, np.bool_)
        self._sieve[concatenate_hashes(index.extensions for index in indexes).view(np.int64) & _SIEVE_MASK] = True

    def retrieve(self, page: Page, batch: PageBatch, *, exhaustive: bool) -> dict[int, FileNameCandidates]:
        return self.find(*page.plain) if self._longest else {}

    def find(self, text: str, tokens: Tokens) -> dict[int, FileNameCandidates]:
        ends = self._sieve.take(tokens.stems.view(np.int64) & _SIEVE_MASK).nonzero()[0]
        if not (dotted := [at for at in ends.tolist() if at and text[tokens.starts[at] - 1] == "."]):
            return {}
        starts, names = self._names_ending(np.array(dotted), tokens)
        is_whole = np.array([not _continues(text, int(at)) for at in tokens.starts[starts]], np.bool_)
        starts, names = starts[is_whole], names[is_whole]
        return {
            number: FileNameCandidates(
                index.documents[self._names[names[own]]], starts[own], self._names[names[own]], index
            )
            for number, own in indices_by_group(self._profiles[names]).items()
            for index in [self._indexes[number]]
        }

    def _names_ending(self, ends: Ints, tokens: Tokens) -> tuple[Ints, Ints]:
        """Where the longest name starts that ends at each of these words, and which it is."""
        hashes, starts, longest = tokens.stems[ends], np.full(len(ends), -1), np.zeros(len(ends), np.uint64)
        for length in range(1, min(self._longest, int(ends[-1]) + 1)):
            hashes = hashes * MIXER + tokens.stems[ends - length]
            known = lookup(self._hashes, hashes)[1] & (ends >= length)
            starts[known], longest[known] = ends[known] - length, hashes[known]
        which, names = join(self._hashes, longest[starts >= 0])
        return starts[starts >= 0][which], names


def _continues(text: str, start: int) -> bool:
    """Whether the name that starts here is the end of a longer one, as "plan.pdf" is of "floor-plan.pdf"."""
    return start > 1 and text[start - 1] in _JOINERS and text[start - 2].isalnum()
