"""Retrieves sealed documents by their fingerprints: one short hash for each run of ten words.

The runs do not overlap, so knowing one gives no start on the next. A hash keeps 2.4 bits a word, less than prose
carries, so a great many sentences share it: it can confirm a guess, but cannot be turned back into words.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.inputs import Document, Page, SealedDocument
from scoring.numeric.arrays import MIXER, Hashes, Ints, lookup, ngram_hashes
from scoring.numeric.groups import concatenate_hashes, group_numbers, indices_by_group, join, ranks_in_group
from scoring.retrieval.batch import PageBatch
from scoring.retrieval.documents import ProfileTexts
from scoring.retrieval.retriever import Candidates

RUN = 10  # words
PAIR = 2 * RUN
BITS = 24
MAX_REPEATS = 256  # of one pair of fingerprints, on the page and in the index, which bounds the work


@dataclass(frozen=True)
class FingerprintCandidates(Candidates):
    """A hit for each two fingerprints in a row that the page shares with a document, in the page's order."""

    runs: Ints  # the first one's number in the document
    run_counts: Ints  # of the document


class FingerprintRetriever:
    @staticmethod
    def build_index(texts: ProfileTexts) -> list[SealedDocument]:
        return list(texts.profile.sealed_documents)

    def __init__(self, indexes: Sequence[list[SealedDocument]]) -> None:
        each = [_paired(one.fingerprints.astype(np.uint64), apart=1) for index in indexes for one in index]
        pairs = concatenate_hashes(each)
        self._profiles = group_numbers([len(index) for index in indexes])  # of each document
        self._numbers = ranks_in_group(self._profiles)
        self._first_pairs = np.cumsum([0, *map(len, each)])
        self._order = pairs.argsort(kind="stable")
        self._pairs = pairs[self._order]

    def retrieve(self, page: Page, batch: PageBatch, *, exhaustive: bool) -> dict[int, FingerprintCandidates]:
        if not len(self._pairs):
            return {}
        wanted = _paired(fingerprints_at_each_word(page.tokens.stems), apart=RUN)
        known = np.flatnonzero(lookup(self._pairs, wanted)[1])
        if not len(known):
            return {}
        by_pair = known[wanted[known].argsort(kind="stable")]
        known = np.sort(by_pair[ranks_in_group(wanted[by_pair]) < MAX_REPEATS])
        which, found = join(self._pairs, wanted[known], MAX_REPEATS)
        owners = self._first_pairs.searchsorted(self._order[found], side="right") - 1
        first, end = self._first_pairs[owners], self._first_pairs[owners + 1]
        columns = self._numbers[owners], known[which], self._order[found] - first, end - first + 1
        return {
            number: FingerprintCandidates(*(column[own] for column in columns))
            for number, own in indices_by_group(self._profiles[owners]).items()
        }


def seal_document(document: Document) -> SealedDocument:
    fingerprints = fingerprints_at_each_word(document.tokens.stems)[::RUN].astype(np.uint32)
    return SealedDocument(document.id, document.name, len(document.text), fingerprints)


def fingerprints_at_each_word(stems: Hashes) -> Hashes:
    return (ngram_hashes(stems, RUN) * MIXER) >> np.uint64(64 - BITS)


def _paired(fingerprints: Hashes, apart: int) -> Hashes:
    """One fingerprint is often met by chance, so it takes two in a row to match."""
    return (fingerprints[:-apart] << np.uint64(BITS)) | fingerprints[apart:]
