"""Verifies copies of sealed documents.

Where the fingerprints match, the page's words are the document's. So the page stands in for the text that the server
lacks, in telling what is public or boilerplate.
"""

from collections.abc import Iterator

import numpy as np

from scoring.decision.thresholds import COPY_WORDS, LONG_RUN
from scoring.matching import copies
from scoring.matching.passages import PassageMatch
from scoring.matching.span import TextSpan
from scoring.matching.verifier import MatchContext
from scoring.numeric.arrays import Ints, ranges
from scoring.numeric.groups import indices_by_group
from scoring.results import Passage
from scoring.retrieval.fingerprints import PAIR, RUN, FingerprintCandidates

MARGIN = 120  # words on either side, by which boilerplate is recognised


def verify_sealed_copies(context: MatchContext, hits: FingerprintCandidates) -> Iterator[PassageMatch]:
    page, by_document = context.page_span(0, hits.places, MARGIN), indices_by_group(hits.documents)
    # Of versions that share as much with the page, the shortest is the closest.
    for document, own in sorted(by_document.items(), key=lambda each: (-len(each[1]), hits.run_counts[each[1][0]])):
        places = hits.places[own] - page.first
        starts = np.unique(places)
        matched = np.unique(ranges(starts, np.full(len(starts), PAIR)))
        stretches, confidence = _copied(page, matched[~context.claimed[page.first + matched]])
        length, words = int(context.store.lengths[document]), RUN * int(hits.run_counts[own[0]])
        for stretch in stretches:
            hit = places.searchsorted(stretch.start - PAIR + 1)
            shift = int(RUN * hits.runs[own[hit]] - places[hit])
            # These offsets are estimates. True ones would tell how long each run's words are.
            start, end = (length * min(at + shift, words) // words for at in (stretch.start, stretch.stop))
            passage = Passage(*page.offsets(stretch), start, end)
            on_page = slice(page.first + stretch.start, page.first + stretch.stop)
            yield PassageMatch(document, passage, on_page, stretch.stop - stretch.start, confidence)


def _copied(page: TextSpan, matched: Ints) -> tuple[list[slice], float]:
    """Those stretches of the matched words that make a copy, if any do, and the confidence in it."""
    pieces = _stretches(matched[page.private[matched]], copies.SHOWN_WORDS)
    if (worth := max((copies.worth(page, piece) for piece in pieces), default=0)) >= COPY_WORDS:
        return pieces, copies.confidence(worth)
    long = _stretches(matched, LONG_RUN)
    return [words for words in long if copies.has_words_of_its_own(page, words)], copies.LONG_RUN_CONFIDENCE


def _stretches(places: Ints, shortest: int) -> list[slice]:
    """Of consecutive numbers among these, which are sorted."""
    unbroken = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    return [slice(int(each[0]), int(each[-1]) + 1) for each in unbroken if len(each) >= shortest]
