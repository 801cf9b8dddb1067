"""From a cluster of seeds to the span of each text that it speaks for, and where exactly that starts and ends."""

from dataclasses import dataclass

import numpy as np

from scoring.alignment.texts import AlignedText
from scoring.numeric.arrays import Flags, Ints, lookup
from scoring.numeric.groups import first_of_each
from scoring.numeric.sequences import max_subarray, running_sums, shared_runs

# Distances in words.
MARGIN = 30  # how far beyond its seeds a span may grow
INSET = 3  # and how far it may shrink
COPY_WORDS = 15
COPY_RUN = 5
STRAGGLE = 20  # how far chance may carry a span beyond its copy
COPY_DRIFT = 8  # a copy may have had so many words put in or taken out

COPY_DENSITY = 0.9

# Gains, on the scale of the words' weights.
UNSEEDED_COST = 0.6
UNSHARED_COST = 0.8
STOP_WORD_COST = 0.1
LONE_WORD_SHARE = 0.4
SENTENCE_BONUS = 4.0


@dataclass(frozen=True)
class AlignedSpan:
    page: range  # of words
    document: range
    weight: float  # of the distinct words that correspond
    exact: bool = False  # a copy, bounded to the word

    def joined(self, other: "AlignedSpan") -> "AlignedSpan":
        return AlignedSpan(
            _hull(self.page, other.page), _hull(self.document, other.document), self.weight + other.weight
        )


def outline(page: AlignedText, document: AlignedText, on_page: Ints, in_document: Ints) -> AlignedSpan | None:
    """The densest part of a cluster, without the stragglers that chance put near it."""
    inside = _in_core(page, on_page) & _in_core(document, in_document)
    if not inside.any():
        return None
    on_page, in_document = on_page[inside], in_document[inside]
    distinct = first_of_each(page.tokens.roots[on_page])
    return AlignedSpan(_span(on_page, 1), _span(in_document, 1), float(page.weights[on_page[distinct]].sum()))


def as_copy(page: AlignedText, document: AlignedText, span: AlignedSpan) -> AlignedSpan:
    """Exact, if runs of the same words in the same order make up nearly all of it; otherwise as it was."""
    mine, theirs = _widened(span.page, page), _widened(span.document, document)
    found = shared_runs(page.tokens.stems[mine], document.tokens.stems[theirs], COPY_RUN)
    if not len(found.lengths):
        return span
    shifts = found.source_starts - found.page_starts
    # A short run counts only if it is in line with the longest.
    found = found[(abs(shifts - shifts[0]) <= COPY_DRIFT) | (found.lengths >= COPY_WORDS)]
    on_page = _span(mine.start + found.page_starts, found.lengths)
    in_document = _span(theirs.start + found.source_starts, found.lengths)
    needed = max(len(span.page) - STRAGGLE, COPY_DENSITY * len(on_page), min(COPY_WORDS, len(document)))
    if min(found.lengths.sum(), len(in_document)) < needed:
        return span
    return AlignedSpan(on_page, in_document, span.weight, exact=True)


def bounded(page: AlignedText, document: AlignedText, span: AlignedSpan) -> tuple[range, range]:
    """Its final words on the page and in the document."""
    if span.exact:
        return span.page, span.document
    return (
        _grown(page, span.page, document, span.document),
        _grown(document, span.document, page, span.page),
    )


def _in_core(side: AlignedText, seeded: Ints) -> Flags:
    """Whether each seed lies in the run of words whose gains have the greatest sum."""
    first = seeded.min()
    gains = np.where(side.tokens.stop[first : seeded.max() + 1], 0.0, -UNSEEDED_COST)
    gains[seeded - first] = side.weights[seeded]
    core = max_subarray(gains)
    inside: Flags = (seeded >= first + core.start) & (seeded < first + core.stop)
    return inside


def _grown(side: AlignedText, own: range, other: AlignedText, others: range) -> range:
    """Takes in neighbouring words that the other span has too, and prefers to start and end with a sentence."""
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


def _widened(words: range, side: AlignedText) -> slice:
    return slice(max(words.start - MARGIN, 0), min(words.stop + MARGIN, len(side)))


def _span(starts: Ints, lengths: Ints | int) -> range:
    return range(starts.min(), (starts + lengths).max())


def _hull(one: range, other: range) -> range:
    return range(min(one.start, other.start), max(one.stop, other.stop))
