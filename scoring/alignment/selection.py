"""Which stretches belong together, and which are more than chance."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from scoring.alignment.stretches import Stretch

# Weights.
PIECE = 9.0  # less says nothing, even beside another piece
CONVINCING = 17.0  # for texts of the usual size
PER_TENFOLD_SIZE = 1.5  # longer texts have more chances to agree by accident
ECHO = 0.7  # of the weight of the best stretch that claims the same part of the document

USUAL_SIZE, LEAST_SIZE = 1e6, 1e5  # the two texts' lengths in words, multiplied
MAX_CLAIMED_SHARE = 0.3  # of a stretch's words, by heavier ones

# Distances in words.
PAGE_GAP = 35
DOCUMENT_GAP = 50
OVERLAP = 5
SUMMARY_PIECE = 50
MAX_CONDENSATION = 20  # words of the document for each of a summary


def without_overlaps(stretches: Iterable[Stretch], page_length: int) -> list[Stretch]:
    """In the page's order. Where several claim the same words of the page, the heaviest has them."""
    claimed, kept = np.zeros(page_length, np.bool_), []
    for stretch in sorted(stretches, key=lambda stretch: -stretch.weight):
        words = claimed[stretch.page.start : stretch.page.stop]
        if (stretch.exact or stretch.weight >= PIECE) and words.mean() < MAX_CLAIMED_SHARE:
            words[:] = True
            kept.append(stretch)
    return sorted(kept, key=lambda stretch: stretch.page.start)


def joined(stretches: Iterable[Stretch], belong: Callable[[Stretch, Stretch], bool]) -> Iterator[Stretch]:
    """Makes one of those that are neighbours on the page and belong together."""
    last = None
    for stretch in stretches:
        if last and _gap(last.page, stretch.page) <= PAGE_GAP and belong(last, stretch):
            last = last.joined(stretch)
            continue
        if last:
            yield last
        last = stretch
    if last:
        yield last


def continues(one: Stretch, other: Stretch) -> bool:
    return -OVERLAP <= _gap(one.document, other.document) <= DOCUMENT_GAP


def summarises(one: Stretch, other: Stretch) -> bool:
    """A summary strings together short pieces from all over the document. Two copies side by side remain two."""
    whole = one.joined(other)
    return (
        not (one.exact and other.exact)
        and min(len(one.page), len(other.page)) < SUMMARY_PIECE
        and len(whole.document) < MAX_CONDENSATION * len(whole.page)
    )


def convincing(stretches: list[Stretch], page_length: int, document_length: int) -> list[Stretch]:
    """Copies, and stretches that are heavy enough and no faint echo of another on the same subject."""
    floor = CONVINCING + PER_TENFOLD_SIZE * math.log10(max(page_length * document_length, LEAST_SIZE) / USUAL_SIZE)
    heaviest = np.zeros(document_length)
    for stretch in sorted(stretches, key=lambda stretch: stretch.weight):
        heaviest[stretch.document.start : stretch.document.stop] = stretch.weight
    return [
        stretch
        for stretch in stretches
        if stretch.exact
        or stretch.weight >= max(floor, ECHO * np.median(heaviest[stretch.document.start : stretch.document.stop]))
    ]


def _gap(one: range, other: range) -> int:
    return max(one.start - other.stop, other.start - one.stop)
