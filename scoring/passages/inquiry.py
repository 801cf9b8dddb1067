"""One page against one profile's documents, led by what the screen found.

Each passage of the page goes to the document that explains it best, and is then no evidence against any other. So the
surest kinds are to be asked for first: copies, then records, then rewordings.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from scoring.arrays import Flags, Ints
from scoring.groups import best_of_each, highest, members
from scoring.page import Page
from scoring.passages.copies import Copy
from scoring.passages.encoder import Encoder
from scoring.passages.excerpt import Excerpt
from scoring.passages.leaks import Leak
from scoring.passages.postings import OVERLAP, SEGMENT
from scoring.passages.rewording import meaning, wording
from scoring.passages.rewording.network import network
from scoring.passages.rewording.resemblance import Resemblance
from scoring.passages.screen import WINDOW, Hits
from scoring.passages.shelf import Shelf
from scoring.public import moment
from scoring.text.tokens import Tokens
from scoring.verdict import ALARM

# Words taken on either side of what the screen pointed to.
PAGE_MARGIN, SOURCE_MARGIN = 70, 40

MIN_RUN_HITS = 4
NOTE_BYTES = 200  # a document so short has fewer runs than that
# A span of the page is too long for one copy, and a gap in it ends a stretch, from so many words and so many more for
# each word of the document.
LONG_SPAN, LONG_SPAN_A_WORD = 4000, 4
STRETCH_GAP, STRETCH_GAP_A_WORD = 30, 0.05
MAX_STRETCHES = 6

MIN_ROW_HITS = 8
MAX_TABLES = 20

LAST_WORDS = 6  # a window that ends in so many claimed words is explained already
MAX_RIVALS = 3
RIVALS_LAG = 10  # a hit marks the end of its window, so rivals are sought around a word so far before it
PATIENCE = 3  # unlikely resemblances before the rest, which are weaker, are let go
WORDS_PER_PATIENCE = 4000  # a longer page gets more
BLANKS_PER_PATIENCE = 4  # a segment with no resemblance at all is that much cheaper to rule out
# Outside these chances by wording alone, the embedding model would not change the outcome.
DOUBTFUL = (0.03, 0.998)
LIKELY = ALARM
SUREST_REWORDING = 0.99  # no more than the shortest copy


class Inquiry:
    """Throughout, a hit is a place in the arrays of `hits`, and a document is its number in the index."""

    def __init__(self, page: Page, shelf: Shelf, hits: Hits, floor: float) -> None:
        self._page, self._shelf, self._index, self._hits = page, shelf, shelf.index, hits
        self._floor, self._patience = floor, PATIENCE + len(page.tokens) // WORDS_PER_PATIENCE
        self._when = moment(page.first_seen)
        self._documents = self._index.first_segments.searchsorted(hits.segments, side="right") - 1  # of each hit
        self._claimed = np.zeros(len(page.tokens), np.bool_)

    def copies(self) -> Iterator[Leak]:
        run_hits = np.flatnonzero(self._hits.is_run)
        copies = {document: self._copies(run_hits[own]) for document, own in members(self._documents[run_hits]).items()}

        def closest_first(document: int) -> tuple[int, int]:
            """Of versions that share as much with the page, the shortest is the closest."""
            return -sum(copy.size() for copy in copies[document]), self._index.size(document)

        for document in sorted(copies, key=closest_first):
            for copy in copies[document]:
                yield from map(self._claim, copy.leaks(self._free(copy.page)))

    def records(self) -> Iterator[Leak]:
        tables, counts = np.unique(self._documents[self._index.has_rows[self._documents]], return_counts=True)
        most_hit = highest(counts, MAX_TABLES)
        for document in tables[most_hit[counts[most_hit] >= MIN_ROW_HITS]].tolist():
            page = self._page_around(np.flatnonzero(self._documents == document))
            yield from map(self._claim, self._shelf.table(document).leaks(page, self._free(page), document))

    def rewordings(self, encoder: Encoder | None) -> Iterator[Leak]:
        """Unlikely ones too: the verdict draws the line."""
        patience = self._patience
        for found, measures in self.resemblances():
            chance = network("wording").chance(measures)
            if encoder and DOUBTFUL[0] < chance < DOUBTFUL[1]:
                chance = network("meaning").chance(measures | meaning.measures(found, encoder))
            leak = found.leak(min(chance, SUREST_REWORDING))
            if chance >= LIKELY:
                yield self._claim(leak)
                continue
            yield leak
            if not (patience := patience - 1):
                return

    def resemblances(self) -> Iterator[tuple[Resemblance, dict[str, float]]]:
        """One for each segment that the screen scored above the floor, the highest first, with its measures."""
        patience = BLANKS_PER_PATIENCE * self._patience
        for hit in self._best_of_each_segment(np.flatnonzero(self._hits.scores >= self._floor)):
            document, place = int(self._documents[hit]), int(self._hits.places[hit])
            is_public = document >= len(self._index.ids)
            if is_public or self._claimed[max(0, place + 1 - LAST_WORDS) : place + 1].all():
                continue
            page = self._page_excerpt(document, place - WINDOW - PAGE_MARGIN, place + PAGE_MARGIN)
            if found := Resemblance.find(document, page, self._source(hit, hit), self._free(page), self._floor):
                yield found, wording.measures(found, self._rivals(document, place))
            elif not (patience := patience - 1):
                return

    def _free(self, page: Excerpt) -> Flags:
        return ~self._claimed[page.first : page.first + len(page.tokens)]

    def _claim(self, leak: Leak) -> Leak:
        self._claimed[leak.words] = True
        return leak

    def _copies(self, run_hits: Ints) -> list[Copy]:
        """What the page has of the one document that these hits are in.

        In a dump, a stock phrase ties each document to the whole page. So a span far longer than the document is
        cut into stretches, and only the fullest are studied.
        """
        if not self._may_be_copied(run_hits):
            return []
        _, tokens = self._shelf.text(int(self._documents[run_hits[0]]))
        places = self._hits.places[run_hits]
        if np.ptp(places) <= LONG_SPAN + LONG_SPAN_A_WORD * len(tokens):
            return [self._copy(run_hits)]
        order = places.argsort()
        gaps = np.flatnonzero(np.diff(places[order]) > STRETCH_GAP + STRETCH_GAP_A_WORD * len(tokens))
        fullest = sorted(np.split(run_hits[order], gaps + 1), key=len, reverse=True)[:MAX_STRETCHES]
        return [self._copy(np.sort(stretch)) for stretch in fullest if self._may_be_copied(stretch)]

    def _may_be_copied(self, run_hits: Ints) -> bool:
        return len(run_hits) >= MIN_RUN_HITS or self._index.size(self._documents[run_hits[0]]) <= NOTE_BYTES

    def _copy(self, hits: Ints) -> Copy:
        return Copy(self._page_around(hits), self._source(hits[0], hits[-1]), int(self._documents[hits[0]]))

    def _rivals(self, document: int, place: int) -> list[Excerpt]:
        """The segments of other documents, and of text that was public by then, that best match this place."""
        order, places = self._along_the_page
        middle = place - RIVALS_LAG
        near = np.sort(order[slice(*places.searchsorted([middle - WINDOW + 1, middle + WINDOW]))])
        others = self._documents[near]
        known = (others < len(self._index.ids)) | (self._index.public_since[others] <= self._when)
        best = self._best_of_each_segment(near[known & (others != document)])
        return [self._source(hit, hit) for hit in best[:MAX_RIVALS]]

    @cached_property
    def _along_the_page(self) -> tuple[Ints, Ints]:
        """The hits in the order of their places, and those places."""
        order = self._hits.places.argsort()
        return order, self._hits.places[order]

    def _best_of_each_segment(self, hits: Ints) -> list[int]:
        """The highest first."""
        best = hits[best_of_each(self._hits.segments[hits], self._hits.scores[hits])]
        return list(best[highest(self._hits.scores[best])].tolist())

    def _page_around(self, hits: Ints) -> Excerpt:
        places = self._hits.places[hits]
        return self._page_excerpt(int(self._documents[hits[0]]), places.min() - PAGE_MARGIN, places.max() + PAGE_MARGIN)

    def _page_excerpt(self, document: int, start: int, end: int) -> Excerpt:
        return self._excerpt(self._page.text, self._page.tokens, document, start, end)

    def _source(self, first_hit: int, last_hit: int) -> Excerpt:
        """Of a document, from the segment of one hit to that of another."""
        document = int(self._documents[first_hit])
        first, last = self._hits.segments[[first_hit, last_hit]] - self._index.first_segments[document]
        start, end = first * SEGMENT, (last + 1) * SEGMENT + OVERLAP
        return self._excerpt(*self._shelf.text(document), document, start - SOURCE_MARGIN, end + SOURCE_MARGIN)

    def _excerpt(self, text: str, tokens: Tokens, document: int, start: int, end: int) -> Excerpt:
        """The page too is read in the document's language."""
        start = max(0, int(start))
        return Excerpt(text, tokens[start:end], start, self._index, self._index.languages[document], self._when)
