"""Verifies copies: runs of words that stand in a page exactly as in a document."""

from collections.abc import Iterator

import numpy as np

from scoring.decision import thresholds
from scoring.decision.thresholds import COPY_WORDS, LONG_RUN
from scoring.matching.passages import PassageMatch
from scoring.matching.span import TextSpan
from scoring.matching.verifier import MatchContext
from scoring.numeric.arrays import Flags, Ints, distinct
from scoring.numeric.groups import first_of_each, indices_by_group
from scoring.numeric.sequences import SharedRuns, shared_runs, true_ranges
from scoring.retrieval.words import WordCandidates
from scoring.text.boilerplate import boilerplate_probability

SEED = 6
SHOWN_WORDS = 10  # beside a copy, shorter runs are shown too
WORTH_BY_LANGUAGE = {"zh": 0.6, "ja": 0.7}  # their tokens are mostly single characters
BOILERPLATE_WORTH = 0.15  # of a word, so a standard clause must be some 130 words long to be a copy
DOUBT = 0.01  # that the shortest copy is one; it falls with the length
LONG_RUN_CONFIDENCE = 0.9

MIN_RUN_HITS = 4
NOTE_BYTES = 200  # a document so short has fewer runs than that
# A span of the page is too long for one copy, and a gap in it ends a stretch, from so many words and so many more for
# each word of the document.
LONG_SPAN, LONG_SPAN_A_WORD = 4000, 4
STRETCH_GAP, STRETCH_GAP_A_WORD = 30, 0.05
MAX_STRETCHES = 6


def verify_copies(context: MatchContext, hits: WordCandidates) -> Iterator[PassageMatch]:
    run_hits = np.flatnonzero(hits.is_run)
    copies = {
        document: [
            CopyCandidate(
                context.page_span(document, hits.places[stretch]),
                context.document_span(document, hits.document_words(stretch[0], stretch[-1])),
                document,
            )
            for stretch in _stretches(context, document, run_hits[own], hits.places)
        ]
        for document, own in indices_by_group(hits.documents[run_hits]).items()
    }

    def closest_first(document: int) -> tuple[int, int]:
        """Of versions that share as much with the page, the shortest is the closest."""
        return -sum(copy.size() for copy in copies[document]), context.store.size(document)

    for document in sorted(copies, key=closest_first):
        for copy in copies[document]:
            yield from copy.passages(context.unclaimed(copy.page))


def _stretches(context: MatchContext, document: int, hits: Ints, places: Ints) -> list[Ints]:
    """One document's hits, in groups that may each be a copy.

    In a dump, a set phrase ties each document to the whole page. So a span far longer than the document is cut into
    stretches, and only the fullest are kept.
    """
    least = 1 if context.store.size(document) <= NOTE_BYTES else MIN_RUN_HITS
    if len(hits) < least:
        return []
    length, places = len(context.documents.text(document)[1]), places[hits]
    if np.ptp(places) <= LONG_SPAN + LONG_SPAN_A_WORD * length:
        return [hits]
    order = places.argsort()
    gaps = np.flatnonzero(np.diff(places[order]) > STRETCH_GAP + STRETCH_GAP_A_WORD * length)
    fullest = sorted(np.split(hits[order], gaps + 1), key=len, reverse=True)[:MAX_STRETCHES]
    return [np.sort(stretch) for stretch in fullest if len(stretch) >= least]


class CopyCandidate:
    """What a span of a page has word for word from one document."""

    def __init__(self, page: TextSpan, source: TextSpan, document: int) -> None:
        self.page, self._source, self._document = page, source, document
        self._shortest = min(SHOWN_WORDS, len(source.tokens))
        runs = shared_runs(page.tokens.stems, source.tokens.stems, SEED)
        self._runs = runs[runs.lengths >= self._shortest]

    def size(self) -> int:
        return self._runs.words_covered(len(self.page.tokens))

    def passages(self, free: Flags) -> list[PassageMatch]:
        """Its passages among the span's free words; none unless one of them is long enough to be a copy."""
        pieces = list(_pieces(self._runs, self.page.private & free, self._source.private, self._shortest))
        best = max((self._worth(words) for words, _ in pieces), default=0)
        if best >= COPY_WORDS:
            return [self._passage(*piece, confidence(best)) for piece in pieces]
        return self._long_runs(free) if self.size() >= LONG_RUN else []

    def _long_runs(self, free: Flags) -> list[PassageMatch]:
        """Looked for afresh: in a sheet of zeros and ones, short seeds recur too often to join up into a run."""
        runs = shared_runs(self.page.tokens.stems, self._source.tokens.stems, LONG_RUN)
        pieces = _pieces(runs, free.copy(), np.ones(len(self._source.tokens), np.bool_), LONG_RUN)
        return [
            self._passage(*piece, LONG_RUN_CONFIDENCE) for piece in pieces if has_words_of_its_own(self.page, piece[0])
        ]

    def _passage(self, words: slice, source_words: slice, confidence: float) -> PassageMatch:
        return PassageMatch.between(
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
        if is_whole_note and _variety(self.page, words) >= thresholds.NOTE_DISTINCT_WORDS:
            return COPY_WORDS
        content = self.page.content_among(words)
        first = first_of_each(self.page.roots[content])
        surprise, jargon = self.page.surprise[content][first].sum(), self.page.jargon[content][first].sum()
        is_formula = surprise < thresholds.FORMULA_SURPRISE and jargon > thresholds.FORMULA_JARGON * len(first)
        return 0 if is_formula else worth(self.page, words)


def worth(page: TextSpan, words: slice) -> float:
    """The length of a copied run as evidence, in words. Boilerplate counts for little, web addresses for nothing."""
    if _variety(page, words) < thresholds.COPY_DISTINCT_WORDS:
        return 0
    each = (1 - (1 - BOILERPLATE_WORTH) * boilerplate_probability(page.boilerplate_density[words])) * ~page.in_address[
        words
    ]
    return float(each.sum()) * WORTH_BY_LANGUAGE.get(page.language, 1)


def confidence(worth: float) -> float:
    return 1 - DOUBT * COPY_WORDS / worth


def has_words_of_its_own(page: TextSpan, long_run: slice) -> bool:
    return len(distinct(page.tokens.stems[long_run][page.private[long_run]])) >= thresholds.LONG_RUN_PRIVATE_WORDS


def _pieces(runs: SharedRuns, free: Flags, source_free: Flags, shortest: int) -> Iterator[tuple[slice, slice]]:
    """The parts of the runs that are free on the page and in the source. The longest run takes its words first."""
    for start, source_start, length in runs:
        usable = free[start : start + length] & source_free[source_start : source_start + length]
        for first, end in true_ranges(usable):
            if end - first >= shortest:
                free[start + first : start + end] = False
                yield slice(start + first, start + end), slice(source_start + first, source_start + end)


def _variety(page: TextSpan, words: slice) -> int:
    return len(distinct(page.tokens[words].content().stems))
