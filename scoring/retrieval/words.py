"""Retrieves segments of documents by the pairs and runs of words that a page shares with them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from scoring.inputs import Page
from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, ngram_hashes, spaced
from scoring.numeric.sequences import running_sums
from scoring.retrieval import postings
from scoring.retrieval.batch import GAP, PageBatch
from scoring.retrieval.documents import ProfileTexts
from scoring.retrieval.inverted_index import KEY_MASK, VALUE_MASK, InvertedIndex
from scoring.retrieval.postings import pair_sums
from scoring.retrieval.retriever import Candidates

WINDOW = 56  # words of the page
_LOG_LENGTHS, _FLOORS = np.log([150, 400, 1500, 4000, 1_000_000]), np.array([6.0, 10, 16, 25, 45])  # lengths in words
ROOMY = 150_000  # entries: some 300 pages of documents
MAX_DROPPED_WEIGHT = 3.5


@dataclass(frozen=True)
class WordIndex:
    first_segments: Ints  # for each text, and one more for the end
    entries: Hashes  # see `postings`


@dataclass(frozen=True)
class WordCandidates(Candidates):
    """A hit for each key that the page shares with a segment, sorted by segment and then by place."""

    segments: Ints  # numbered through the profile's texts
    segment_starts: Ints  # words of the document
    scores: Floats  # of the window that ends at the hit
    is_run: Flags
    floor: float  # the least score that deserves a closer look

    def document_words(self, first_hit: int, last_hit: int) -> slice:
        """From the segment of one hit to that of another in the same document."""
        start, last = self.segment_starts[[first_hit, last_hit]].tolist()
        return slice(start, last + postings.SEGMENT + postings.OVERLAP)


class WordRetriever:
    @staticmethod
    def build_index(texts: ProfileTexts) -> WordIndex:
        store, counts = texts.store, [postings.segment_count(len(text.tokens)) for text in texts.all]
        firsts = np.cumsum([0, *counts])
        pairs = (
            postings.pair_entries(one.tokens, novel, store.background.surprise(one.tokens.roots[novel], language), at)
            for one, novel, language, at in zip(texts.all, texts.novel_words, store.languages, firsts, strict=False)
        )
        runs = map(postings.run_entries, (document.tokens for document in texts.documents), firsts)
        entries = postings.assemble(chain(pairs, runs), (postings.PAIR_REACH + 1) * sum(map(len, texts.novel_words)))
        return WordIndex(firsts, entries)

    def __init__(self, indexes: Sequence[WordIndex]) -> None:
        self._indexes = indexes
        self._first_segments = np.cumsum([0, *(index.first_segments[-1] for index in indexes)])  # of each profile
        crowding = math.log(max(1, sum(len(index.entries) for index in indexes) / ROOMY))
        self._index = InvertedIndex(_merge(indexes, self._first_segments, min(crowding * 1.2, MAX_DROPPED_WEIGHT)))

    def retrieve(self, page: Page, batch: PageBatch, *, exhaustive: bool) -> dict[int, WordCandidates]:
        return batch.result(page, self._retrieve_all, exhaustive=exhaustive)

    def _retrieve_all(self, batch: PageBatch, exhaustive: bool) -> list[dict[int, WordCandidates]]:
        # A longer page has more chances to reach a score by accident.
        floors = np.interp(np.log(np.diff(batch.first_places).clip(1)), _LOG_LENGTHS, _FLOORS) * (not exhaustive)
        segments, spots, scores, is_run = _score(*self._lookup(batch))
        pages, places = batch.located(spots)
        found: list[dict[int, WordCandidates]] = [{} for _ in batch.pages]
        for page in set(pages[scores >= floors[pages]].tolist()):
            own = (pages == page).nonzero()[0]
            found[page] = self._by_profile(segments[own], places[own], scores[own], is_run[own], float(floors[page]))
        return found

    def _by_profile(
        self, segments: Ints, places: Ints, scores: Floats, is_run: Flags, floor: float
    ) -> dict[int, WordCandidates]:
        found = {}
        for number in set((self._first_segments.searchsorted(segments[scores >= floor], side="right") - 1).tolist()):
            own = slice(*segments.searchsorted(self._first_segments[number : number + 2]))
            local, firsts = segments[own] - self._first_segments[number], self._indexes[number].first_segments
            documents = firsts.searchsorted(local, side="right") - 1
            starts = (local - firsts[documents]) * postings.SEGMENT
            found[number] = WordCandidates(documents, places[own], local, starts, scores[own], is_run[own], floor)
        return found

    def _lookup(self, batch: PageBatch) -> tuple[Hashes, Ints]:
        """The entries whose keys the pages have, and the spots where they have them."""
        pairs, runs = pair_sums(batch.content_roots).ravel(), ngram_hashes(batch.stems, postings.RUN)
        likely_pairs, likely_runs = self._index.likely(pairs), self._index.likely(runs)
        between, second = np.divmod(likely_pairs, max(1, len(batch.content)))
        places = np.concatenate([batch.content[second], likely_runs])
        other_ends = np.concatenate(
            [batch.content.take(second - between - 1, mode="clip"), likely_runs + postings.RUN - 1]
        )
        pages = batch.pages_at(places)
        wanted = np.concatenate([pairs[likely_pairs], runs[likely_runs]]) & KEY_MASK
        wanted |= (places + GAP * pages).view(np.uint64)
        within_a_page = (other_ends >= batch.first_places[pages]) & (other_ends < batch.first_places[pages + 1])
        return self._index.lookup(spaced(wanted[within_a_page], WINDOW))  # a key counts once in a window


def _merge(indexes: Sequence[WordIndex], first_segments: Ints, least_weight: float) -> Hashes:
    """Common pairs meet a page by chance ever more often as the index grows, so a crowded one does without them."""
    parts = [np.zeros(0, np.uint64)]
    for index, first in zip(indexes, first_segments.tolist(), strict=False):
        weights = index.entries.astype(np.uint8) & postings.WEIGHT_MASK
        parts.append(index.entries[weights >= least_weight / postings.WEIGHT_UNIT])
        parts[-1] += np.uint64(first << postings.SEGMENT_SHIFT)
    return parts[1] if len(indexes) == 1 else np.sort(np.concatenate(parts))


def _score(entries: Hashes, spots: Ints) -> tuple[Ints, Ints, Floats, Flags]:
    """The hits' segments, spots and scores, and which of them are runs."""
    weights = entries.view(np.int64) & postings.WEIGHT_MASK
    packed = postings.segments_of(entries) << 39 | spots << 7 | weights
    packed.sort()
    weights, hits = packed & postings.WEIGHT_MASK, packed >> 7
    is_run = weights == postings.RUN_WEIGHT
    sums = running_sums(weights << is_run)  # a run counts double, so that a quoted sentence reaches any floor
    scores = (sums[1:] - sums[hits.searchsorted(hits - WINDOW)]) * postings.WEIGHT_UNIT
    return hits >> 32, hits & VALUE_MASK, scores, is_run
