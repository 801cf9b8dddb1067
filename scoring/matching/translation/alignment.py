"""Aligns sentences across languages: from one pair that means the same, forwards and backwards while others do.

Translators split, merge and drop sentences, so one side of a pair may be several, and a step may skip one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scoring.matching.translation.sides import Side
from scoring.matching.translation.similarity import coverages, similarity

ALIKE = 0.26  # the least similarity of a pair
PROMISING = 0.38  # the least coverage of one side by the other, for a merge to be tried
MERGING_COST = 0.02  # of similarity, for each sentence of a pair
UNEVEN = 1.2  # a side must be so much longer than the other for a merge to be tried
ANY_WAY = ((1, 1), (-1, -1), (1, -1))  # in which a side can grow by two sentences: forwards, backwards or both
_SKIPS = ((0, 0), (1, 1), (0, 1), (1, 0))  # sentences of the page and of the source


@dataclass(frozen=True)
class SentencePair:
    page: range  # numbers of sentences
    source: range
    similarity: float
    weight: float  # of the concepts of the side that says less


def align(page: Side, source: Side, anchor: SentencePair, most: int) -> list[SentencePair]:
    """The chain through this pair, in order, of at `most` so many more each way."""
    before, after = (list(_extend(page, source, anchor, direction, most)) for direction in (-1, 1))
    return [*reversed(before), anchor, *after]


def _extend(page: Side, source: Side, last: SentencePair, direction: int, most: int) -> Iterator[SentencePair]:
    for _ in range(most):
        on_page, in_source = (side.stop if direction > 0 else side.start - 1 for side in (last.page, last.source))
        tried = (
            best_pair(page, source, on_page + direction * here, in_source + direction * there, [(direction, direction)])
            for here, there in _SKIPS
        )
        if not (found := next(filter(None, tried), None)):
            return
        yield (last := found)


def best_pair(
    page: Side, source: Side, on_page: int, in_source: int, ways: Sequence[tuple[int, ...]] = ANY_WAY
) -> SentencePair | None:
    """Of these sentences, with the shorter side grown in one of these ways if that brings their meanings closer."""
    sides = range(on_page, on_page + 1), range(in_source, in_source + 1)
    if not (page.is_free(sides[0]) and source.is_free(sides[1])):
        return None
    grown = [each for way in ways for each in _merged(page, source, *sides, way)]
    best = max((_pair(page, source, *each) for each in [sides, *grown]), key=_merit)
    return best if best.similarity >= ALIKE else None


def _merged(
    page: Side, source: Side, on_page: range, in_source: range, way: tuple[int, ...]
) -> Iterator[tuple[range, range]]:
    for direction in way:
        own, other = page[on_page], source[in_source]
        if max(coverages(own, other)) < PROMISING:
            return
        if other.length > UNEVEN * own.length and page.is_free(grown := _grown(on_page, direction)):
            on_page = grown
        elif own.length > UNEVEN * other.length and source.is_free(grown := _grown(in_source, direction)):
            in_source = grown
        else:
            return
        yield on_page, in_source


def _merit(pair: SentencePair) -> float:
    return pair.similarity - MERGING_COST * (len(pair.page) + len(pair.source))


def _pair(page: Side, source: Side, on_page: range, in_source: range) -> SentencePair:
    own, other = page[on_page], source[in_source]
    return SentencePair(on_page, in_source, similarity(own, other), float(min(own.weights.sum(), other.weights.sum())))


def _grown(numbers: range, direction: int) -> range:
    return range(numbers.start - (direction < 0), numbers.stop + (direction > 0))
