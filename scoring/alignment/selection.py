"""Which spans belong together, and which are more than chance."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from scoring.alignment.spans import AlignedSpan

# Weights.
PIECE = 9.0  # less says nothing, even beside another piece
CONVINCING = 17.0  # for texts of the usual size
PER_TENFOLD_SIZE = 1.5  # longer texts have more chances to agree by accident
ECHO = 0.7  # of the weight of the best span that claims the same part of the document

USUAL_SIZE, LEAST_SIZE = 1e6, 1e5  # the two texts' lengths in words, multiplied
MAX_CLAIMED_SHARE = 0.3  # of a span's words, by heavier ones

# Distances in words.
PAGE_GAP = 35
DOCUMENT_GAP = 50
OVERLAP = 5
SUMMARY_PIECE = 50
MAX_CONDENSATION = 20  # words of the document for each of a summary


def without_overlaps(spans: Iterable[AlignedSpan], page_length: int) -> list[AlignedSpan]:
    """In the page's order. Where several claim the same words of the page, the heaviest has them."""
    claimed, kept = np.zeros(page_length, np.bool_), []
    for span in sorted(spans, key=lambda span: -span.weight):
        words = claimed[span.page.start : span.page.stop]
        if (span.exact or span.weight >= PIECE) and words.mean() < MAX_CLAIMED_SHARE:
            words[:] = True
            kept.append(span)
    return sorted(kept, key=lambda span: span.page.start)


def joined(spans: Iterable[AlignedSpan], belong: Callable[[AlignedSpan, AlignedSpan], bool]) -> Iterator[AlignedSpan]:
    """Makes one of those that are neighbours on the page and belong together."""
    last = None
    for span in spans:
        if last and _gap(last.page, span.page) <= PAGE_GAP and belong(last, span):
            last = last.joined(span)
            continue
        if last:
            yield last
        last = span
    if last:
        yield last


def continues(one: AlignedSpan, other: AlignedSpan) -> bool:
    return -OVERLAP <= _gap(one.document, other.document) <= DOCUMENT_GAP


def summarises(one: AlignedSpan, other: AlignedSpan) -> bool:
    """A summary strings together short pieces from all over the document. Two copies side by side remain two."""
    whole = one.joined(other)
    return (
        not (one.exact and other.exact)
        and min(len(one.page), len(other.page)) < SUMMARY_PIECE
        and len(whole.document) < MAX_CONDENSATION * len(whole.page)
    )


def convincing(spans: list[AlignedSpan], page_length: int, document_length: int) -> list[AlignedSpan]:
    """Copies, and spans that are heavy enough and no faint echo of another on the same subject."""
    floor = CONVINCING + PER_TENFOLD_SIZE * math.log10(max(page_length * document_length, LEAST_SIZE) / USUAL_SIZE)
    heaviest = np.zeros(document_length)
    for span in sorted(spans, key=lambda span: span.weight):
        heaviest[span.document.start : span.document.stop] = span.weight
    return [
        span
        for span in spans
        if span.exact or span.weight >= max(floor, ECHO * np.median(heaviest[span.document.start : span.document.stop]))
    ]


def _gap(one: range, other: range) -> int:
    return max(one.start - other.stop, other.start - one.stop)
