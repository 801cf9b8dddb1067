"""One page against one profile's documents, led by what the screen found.

Each passage of the page goes to the document that explains it best, and is then no evidence against any other.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from scoring.arrays import Flags, Ints, firsts
from scoring.page import Page
from scoring.passages.copies import Copy
from scoring.passages.encoder import Encoder
from scoring.passages.excerpt import Excerpt
from scoring.passages.leaks import Leak
from scoring.passages.postings import OVERLAP, SEGMENT
from scoring.passages.rewording import meaning
from scoring.passages.rewording.network import network
from scoring.passages.rewording.resemblance import Resemblance
from scoring.passages.screen import WINDOW, Hits
from scoring.passages.shelf import Shelf
from scoring.public import moment
from scoring.text.tokens import Tokens

MIN_RUN_HITS = 4
NOTE_BYTES = 200  # a document so short has fewer runs than that
MIN_ROW_HITS = 8
MAX_TABLES = 20
CONTEXT = 70  # words on either side of what the screen pointed to
LONG_SPAN, STRETCH_GAP = 4000, 30  # words of the page; both grow with the document
MAX_STRETCHES = 6
MAX_RIVALS = 3
PATIENCE = 3  # resemblances that come to nothing before the rest, which are weaker, are let go
WORDS_PER_PATIENCE = 4000
# Outside these chances by wording alone, the embedding model would not change the outcome.
DOUBTFUL = (0.03, 0.998)
LIKELY = 0.5


class Inquiry:
    def __init__(self, page: Page, shelf: Shelf, hits: Hits, floor: float) -> None:
        self._page, self._shelf, self._index, self._hits = page, shelf, shelf.index, hits
        self._floor, self._patience = floor, PATIENCE + len(page.tokens) // WORDS_PER_PATIENCE
        self._when = moment(page.first_seen)
        self._claimed = np.zeros(len(page.tokens), np.bool_)

    def copies(self) -> Iterator[Leak]:
        documents, run_hits = self._documents[self._hits.is_run], np.flatnonzero(self._hits.is_run)
        groups = np.split(run_hits, np.flatnonzero(firsts(documents))[1:])
        copies = [self._copies(group) for group in groups if len(group) and self._may_be_copied(group)]
        # Of versions that share as much with the page, the shortest is the closest.
        for _, own in sorted(copies, key=lambda one: (-sum(copy.size() for copy in one[1]), one[0])):
            for copy in own:
                yield from map(self._claim, copy.leaks(self._claimed))

    def records(self) -> Iterator[Leak]:
        documents, counts = np.unique(self._documents[self._index.has_rows[self._documents]], return_counts=True)
        for document in documents[np.argsort(-counts)[: min(np.sum(counts >= MIN_ROW_HITS), MAX_TABLES)]].tolist():
            places = self._hits.places[self._documents == document]
            page = self._page_excerpt(document, places.min() - CONTEXT, places.max() + CONTEXT)
            yield from map(self._claim, self._shelf.table(document).leaks(page, self._free(page), document))

    def rewordings(self, encoder: Encoder | None) -> Iterator[Leak]:
        """Unlikely ones too: the verdict draws the line."""
        patience = self._patience
        for found, measures in self.resemblances():
            chance = network("wording").chance(measures)
            if encoder and DOUBTFUL[0] < chance < DOUBTFUL[1]:
                chance = network("meaning").chance(measures | meaning.measures(found, encoder))
            leak = found.leak(min(chance, 0.99))
            yield self._claim(leak) if chance >= LIKELY else leak
            if not (patience := patience - (chance < LIKELY)):
                return

    def resemblances(self) -> Iterator[tuple[Resemblance, dict[str, float]]]:
        """One for each segment that the screen scored above the floor, the highest first."""
        hits, patience = self._hits, 4 * self._patience
        for hit in self._best_of_each_segment(np.flatnonzero(hits.scores >= self._floor)).tolist():
            document, place = int(self._documents[hit]), int(hits.places[hit])
            if document >= len(self._index.ids) or self._claimed[max(0, place - 5) : place + 1].all():
                continue
            page = self._page_excerpt(document, place - WINDOW - CONTEXT, place + CONTEXT)
            if found := Resemblance.find(document, page, self._segments(hit, hit), self._free(page), self._floor):
                yield found, found.measures(self._rivals(document, place))
            elif not (patience := patience - 1):
                return

    def _free(self, page: Excerpt) -> Flags:
        return ~self._claimed[page.first :][: len(page.tokens)]

    def _claim(self, leak: Leak) -> Leak:
        self._claimed[leak.words] = True
        return leak

    @cached_property
    def _documents(self) -> Ints:
        return self._index.first_segments.searchsorted(self._hits.segments, side="right") - 1

    def _may_be_copied(self, run_hits: Ints) -> bool:
        document = self._documents[run_hits[0]]
        size = self._index.text_starts[document + 1] - self._index.text_starts[document]
        return bool(len(run_hits) >= MIN_RUN_HITS or size <= NOTE_BYTES)

    def _copies(self, hits: Ints) -> tuple[int, list[Copy]]:
        """One document's length, and what the page has of it.

        In a dump, a stock phrase ties each document to the whole page. So a span far longer than the document is
        cut into stretches, and only the fullest are studied.
        """
        text, tokens = self._shelf.text(int(self._documents[hits[0]]))
        places = self._hits.places[hits]
        if np.ptp(places) <= LONG_SPAN + 4 * len(tokens):
            return len(text), [self._copy(hits)]
        order = places.argsort()
        gaps = np.flatnonzero(np.diff(places[order]) > STRETCH_GAP + len(tokens) // 20)
        fullest = sorted(np.split(hits[order], gaps + 1), key=len, reverse=True)[:MAX_STRETCHES]
        return len(text), [self._copy(np.sort(stretch)) for stretch in fullest if self._may_be_copied(stretch)]

    def _copy(self, hits: Ints) -> Copy:
        document, places = int(self._documents[hits[0]]), self._hits.places[hits]
        page = self._page_excerpt(document, places.min() - CONTEXT, places.max() + CONTEXT)
        return Copy(page, self._segments(hits[0], hits[-1]), document)

    def _rivals(self, document: int, place: int) -> list[Excerpt]:
        near = np.flatnonzero(abs(self._hits.places - place + 10) < WINDOW)
        others = self._documents[near]
        since = self._index.public_since[others]
        near = near[(others != document) & ((since <= self._when) | (others < len(self._index.ids)))]
        return [self._segments(hit, hit) for hit in self._best_of_each_segment(near)[:MAX_RIVALS].tolist()]

    def _best_of_each_segment(self, hits: Ints) -> Ints:
        hits = hits[np.lexsort((-self._hits.scores[hits], self._hits.segments[hits]))]
        hits = hits[firsts(self._hits.segments[hits])]
        return hits[np.argsort(-self._hits.scores[hits], kind="stable")]

    def _page_excerpt(self, document: int, start: int, end: int) -> Excerpt:
        return self._excerpt(self._page.text, self._page.tokens, document, start, end)

    def _segments(self, first_hit: int, last_hit: int) -> Excerpt:
        """Of a document, from the segment of one hit to that of another."""
        document = int(self._documents[first_hit])
        first, last = self._hits.segments[[first_hit, last_hit]] - self._index.first_segments[document]
        return self._excerpt(
            *self._shelf.text(document), document, first * SEGMENT - 40, (last + 1) * SEGMENT + OVERLAP + 40
        )

    def _excerpt(self, text: str, tokens: Tokens, document: int, start: int, end: int) -> Excerpt:
        start = max(0, int(start))
        return Excerpt(text, tokens[start:end], start, self._index, self._index.languages[document], self._when)
