"""Runs of words that stand in a page exactly as in a document. A long enough run needs no further evidence."""

from collections.abc import Iterator

import numpy as np

from scoring.arrays import Flags, distinct
from scoring.passages.excerpt import Excerpt
from scoring.passages.leaks import Leak
from scoring.sequences import Runs, marked_stretches, shared_runs
from scoring.stock import sureness

SEED = 6
COPY_WORDS = 19  # twenty words as people count them, of which one may be a dash
COPY_DISTINCT_WORDS, NOTE_DISTINCT_WORDS = 6, 4  # content words; fewer are a refrain or a set phrase
SHOWN_WORDS = 10  # beside a copy, shorter runs are shown too
WORTH_BY_LANGUAGE = {"zh": 0.6, "ja": 0.7}  # their tokens are mostly single characters
STOCK_WORTH = 0.15  # of a word, so a standard clause must be some 130 words long to be a copy
DOUBT = 0.01  # that the shortest copy is one; it falls with the length
# A contract's own words come in short pieces between ones that some public text has too. But a run this long, with so
# many distinct words that are not public, is no standard clause.
LONG_RUN, ITS_PRIVATE_WORDS, ITS_CONFIDENCE = 130, 40, 0.9


class Copy:
    """What an excerpt of a page has word for word from one document."""

    def __init__(self, page: Excerpt, source: Excerpt, document: int) -> None:
        self.page, self._source, self._document = page, source, document
        self._shortest = min(SHOWN_WORDS, len(source.tokens))
        runs = shared_runs(page.tokens.stems, source.tokens.stems, SEED)
        self._runs = runs[runs.lengths >= self._shortest]

    def size(self) -> int:
        return self._runs.words_covered(len(self.page.tokens))

    def leaks(self, free: Flags) -> list[Leak]:
        """Its passages among the excerpt's free words; none unless one of them is long enough to be a copy."""
        pieces = list(_pieces(self._runs, self.page.private & free, self._source.private, self._shortest))
        best = max((self._worth(words) for words, _ in pieces), default=0)
        if best >= COPY_WORDS:
            return [self._leak(*piece, confidence(best)) for piece in pieces]
        return self._long_runs(free) if self.size() >= LONG_RUN else []

    def _long_runs(self, free: Flags) -> list[Leak]:
        """Looked for afresh: in a sheet of zeros and ones, short seeds recur too often to join up into a run."""
        runs = shared_runs(self.page.tokens.stems, self._source.tokens.stems, LONG_RUN)
        pieces = _pieces(runs, free.copy(), np.ones(len(self._source.tokens), np.bool_), LONG_RUN)
        return [self._leak(*piece, ITS_CONFIDENCE) for piece in pieces if has_words_of_its_own(self.page, piece[0])]

    def _leak(self, words: slice, source_words: slice, confidence: float) -> Leak:
        return Leak.between(
            self.page,
            words,
            self._source,
            source_words,
            document=self._document,
            verbatim=words.stop - words.start,
            confidence=confidence,
        )

    def _worth(self, words: slice) -> float:
        is_whole_note = words.stop - words.start == len(self._source.tokens) < 2 * COPY_WORDS
        if is_whole_note and _variety(self.page, words) >= NOTE_DISTINCT_WORDS:
            return COPY_WORDS
        return worth(self.page, words)


def worth(page: Excerpt, words: slice) -> float:
    """The length of a copied run as evidence, in words. Stock text counts for little, and web addresses for nothing."""
    if _variety(page, words) < COPY_DISTINCT_WORDS:
        return 0
    each = (1 - (1 - STOCK_WORTH) * sureness(page.stock_density[words])) * ~page.in_address[words]
    return float(each.sum()) * WORTH_BY_LANGUAGE.get(page.language, 1)


def confidence(worth: float) -> float:
    return 1 - DOUBT * COPY_WORDS / worth


def has_words_of_its_own(page: Excerpt, long_run: slice) -> bool:
    return len(distinct(page.tokens.stems[long_run][page.private[long_run]])) >= ITS_PRIVATE_WORDS


def _pieces(runs: Runs, free: Flags, source_free: Flags, shortest: int) -> Iterator[tuple[slice, slice]]:
    """The parts of the runs that are free on the page and in the source. The longest run takes its words first."""
    for start, source_start, length in runs:
        usable = free[start : start + length] & source_free[source_start : source_start + length]
        for first, end in marked_stretches(usable):
            if end - first >= shortest:
                free[start + first : start + end] = False
                yield slice(start + first, start + end), slice(source_start + first, source_start + end)


def _variety(page: Excerpt, words: slice) -> int:
    return len(distinct(page.tokens[words].content().stems))
