"""From a cluster of seeds to the stretch of each text that it speaks for, and where exactly that starts and ends."""

from dataclasses import dataclass

import numpy as np

from scoring.alignment.sides import Side
from scoring.arrays import Flags, Ints, lookup
from scoring.groups import first_of_each
from scoring.sequences import best_stretch, running_sums, shared_runs

# Distances in words.
MARGIN = 30  # how far beyond its seeds a stretch may grow
INSET = 3  # and how far it may shrink
COPY_WORDS = 15
COPY_RUN = 5
STRAGGLE = 20  # how far chance may carry a stretch beyond its copy
COPY_DRIFT = 8  # a copy may have had so many words put in or taken out

COPY_DENSITY = 0.9

# Gains, on the scale of the words' weights.
UNSEEDED_COST = 0.6
UNSHARED_COST = 0.8
STOP_WORD_COST = 0.1
LONE_WORD_SHARE = 0.4
SENTENCE_BONUS = 4.0


@dataclass(frozen=True)
class Stretch:
    page: range  # of words
    document: range
    weight: float  # of the distinct words that correspond
    exact: bool = False  # a copy, bounded to the word

    def joined(self, other: "Stretch") -> "Stretch":
        return Stretch(_hull(self.page, other.page), _hull(self.document, other.document), self.weight + other.weight)


def outline(page: Side, document: Side, on_page: Ints, in_document: Ints) -> Stretch | None:
    """The densest part of a cluster, without the stragglers that chance put near it."""
    inside = _in_core(page, on_page) & _in_core(document, in_document)
    if not inside.any():
        return None
    on_page, in_document = on_page[inside], in_document[inside]
    distinct = first_of_each(page.tokens.roots[on_page])
    return Stretch(_span(on_page, 1), _span(in_document, 1), float(page.weights[on_page[distinct]].sum()))


def as_copy(page: Side, document: Side, stretch: Stretch) -> Stretch:
    """Exact, if runs of the same words in the same order make up nearly all of it; otherwise as it was."""
    mine, theirs = _widened(stretch.page, page), _widened(stretch.document, document)
    found = shared_runs(page.tokens.stems[mine], document.tokens.stems[theirs], COPY_RUN)
    if not len(found.lengths):
        return stretch
    shifts = found.source_starts - found.page_starts
    # A short run counts only if it is in line with the longest.
    found = found[(abs(shifts - shifts[0]) <= COPY_DRIFT) | (found.lengths >= COPY_WORDS)]
    on_page = _span(mine.start + found.page_starts, found.lengths)
    in_document = _span(theirs.start + found.source_starts, found.lengths)
    needed = max(len(stretch.page) - STRAGGLE, COPY_DENSITY * len(on_page), min(COPY_WORDS, len(document)))
    if min(found.lengths.sum(), len(in_document)) < needed:
        return stretch
    return Stretch(on_page, in_document, stretch.weight, exact=True)


def bounded(page: Side, document: Side, stretch: Stretch) -> tuple[range, range]:
    """Its final words on the page and in the document."""
    if stretch.exact:
        return stretch.page, stretch.document
    return (
        _grown(page, stretch.page, document, stretch.document),
        _grown(document, stretch.document, page, stretch.page),
    )


def _in_core(side: Side, seeded: Ints) -> Flags:
    """Whether each seed lies in the run of words whose gains have the greatest sum."""
    first = seeded.min()
    gains = np.where(side.tokens.stop[first : seeded.max() + 1], 0.0, -UNSEEDED_COST)
    gains[seeded - first] = side.weights[seeded]
    core = best_stretch(gains)
    inside: Flags = (seeded >= first + core.start) & (seeded < first + core.stop)
    return inside


def _grown(side: Side, own: range, other: Side, others: range) -> range:
    """Takes in neighbouring words that the other stretch has too, and prefers to start and end with a sentence."""
    near = _widened(own, side)
    shared = lookup(np.sort(other.tokens.roots[_widened(others, other)]), side.tokens.roots[near])[1]
    gains = np.where(shared, LONE_WORD_SHARE * side.weights[near], -UNSHARED_COST)
    sums = running_sums(np.where(side.tokens.stop[near], -STOP_WORD_COST, gains))
    bonuses = SENTENCE_BONUS * side.opens[near.start : near.stop + 1]
    inset = min(INSET, len(own) // 3)
    latest_start, earliest_stop = own.start + inset - near.start, own.stop - inset - near.start
    start = (bonuses - sums)[: latest_start + 1].argmax()
    stop = earliest_stop + (bonuses + sums)[earliest_stop:].argmax()
    return range(near.start + start, near.start + stop)


def _widened(words: range, side: Side) -> slice:
    return slice(max(words.start - MARGIN, 0), min(words.stop + MARGIN, len(side)))


def _span(starts: Ints, lengths: Ints | int) -> range:
    return range(starts.min(), (starts + lengths).max())


def _hull(one: range, other: range) -> range:
    return range(min(one.start, other.start), max(one.stop, other.stop))
