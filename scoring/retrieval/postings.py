"""The inverted index of one profile's words: one sorted array of 64-bit entries, each a key, a segment and a weight.

bits 63-32   the key: the hash of two nearby content words, in either order, or of a run of words
bits 31-8    the segment that has it. Segments are numbered through all the texts
bit  7       only while building: the pair stands where the segment before overlaps this one
bits 6-0     what finding it on a page is worth, in `WEIGHT_UNIT`s
"""

import math
from collections.abc import Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, group_starts, ngram_hashes
from scoring.retrieval.inverted_index import KEY_MASK
from scoring.text.tokens import Tokens

PAIR_REACH = 4
RUN = 6
SEGMENT = 220  # words
OVERLAP = 50  # a segment also holds the first words of the next, so that no short excerpt is cut in two
RUN_STEP = 3  # every third run is indexed; a page looks all of its own up
COMMON_PAIR = 12.0  # nats of surprise, below which a pair tells nothing
MAX_PAIR_WEIGHT = 5.0  # nats above that
SHARING_DISCOUNT = 0.5  # for each e-fold of segments that have the pair
MAX_SEGMENTS_PER_PAIR = 12
MAX_SEGMENTS_PER_RUN = 256

SEGMENT_SHIFT = 8
WEIGHT_MASK = 0x7F
WEIGHT_UNIT = 0.05
RUN_WEIGHT = WEIGHT_MASK  # more than any pair's, so it also tells the two kinds of key apart
_AT_EDGE = 0x80
_SLICE = 1 << 19

Number = TypeVar("Number", bound=np.number)


def pair_sums(values: NDArray[Number]) -> NDArray[Number]:
    """One row for each distance. A pair stands in the column of its second word; where there is none, 0 does."""
    sums = np.zeros((PAIR_REACH, len(values)), values.dtype)
    for distance in range(1, PAIR_REACH + 1):
        np.add(values[distance:], values[:-distance], out=sums[distance - 1, distance:])
    return sums


def segment_count(words: int) -> int:
    return max(1, math.ceil((words - OVERLAP) / SEGMENT))


def pair_entries(tokens: Tokens, novel: Flags, surprise: Floats, first_segment: int) -> Hashes:
    """For the content words that `novel` marks; `surprise` has a value for each of them."""
    places = np.flatnonzero(novel)
    weights = ((pair_sums(surprise) - COMMON_PAIR).clip(0, MAX_PAIR_WEIGHT) / WEIGHT_UNIT).astype(np.uint64)
    segments = np.minimum(places // SEGMENT, segment_count(len(tokens)) - 1)
    at_edge = (segments > 0) & (places - segments * SEGMENT < OVERLAP)
    located = ((segments + first_segment) << SEGMENT_SHIFT | at_edge * _AT_EDGE).astype(np.uint64)
    entries: Hashes = (pair_sums(tokens.roots[places]) & KEY_MASK | located | weights)[weights > 0]
    return entries


def run_entries(tokens: Tokens, first_segment: int) -> Hashes:
    keys = ngram_hashes(tokens.stems, RUN)[::RUN_STEP]
    segments = np.minimum(np.arange(len(keys)) * RUN_STEP // SEGMENT, segment_count(len(tokens)) - 1)
    entries: Hashes = keys & KEY_MASK | ((segments + first_segment) << SEGMENT_SHIFT | RUN_WEIGHT).astype(np.uint64)
    return entries


def assemble(parts: Iterable[Hashes], at_most: int) -> Hashes:
    """One sorted array. It is worked on in slices, from the top down, so that it is never held twice over."""
    entries, filled = np.empty(at_most, np.uint64), 0
    for part in parts:
        entries[filled : filled + len(part)] = part
        filled += len(part)
    entries[:filled].sort()
    pruned = [np.zeros(0, np.uint64)]
    while filled:
        start = int(entries[:filled].searchsorted(entries[max(0, filled - _SLICE)] & KEY_MASK))
        pruned.insert(0, _prune(entries[start:filled]))
        entries.resize(filled := start, refcheck=False)
    return np.concatenate(pruned)


def segments_of(entries: Hashes) -> Ints:
    return entries.view(np.int64) >> SEGMENT_SHIFT & 0xFFFFFF


def _prune(entries: Hashes) -> Hashes:
    """A pair tells less the more segments have it, and is dropped when many do: that bounds the work for a page."""
    entries = _one_for_each_segment(entries)
    starts = np.flatnonzero(group_starts(entries & KEY_MASK))
    sizes = np.diff(starts, append=len(entries))
    ranks, sizes = np.arange(len(entries)) - starts.repeat(sizes), sizes.repeat(sizes)
    weights = entries & np.uint64(WEIGHT_MASK)
    is_run = weights == RUN_WEIGHT
    weights = np.where(is_run, weights, (weights / (1 + SHARING_DISCOUNT * np.log(sizes))).astype(np.uint64))
    kept = np.where(is_run, ranks < MAX_SEGMENTS_PER_RUN, (sizes <= MAX_SEGMENTS_PER_PAIR) & (weights > 0))
    weighed = entries & ~np.uint64(WEIGHT_MASK | _AT_EDGE) | weights
    in_the_segment_before = weighed[kept & (entries & np.uint64(_AT_EDGE) > 0)] - np.uint64(1 << SEGMENT_SHIFT)
    return _one_for_each_segment(np.sort(np.concatenate([weighed[kept], in_the_segment_before])))


def _one_for_each_segment(entries: Hashes) -> Hashes:
    return entries[group_starts(entries >> np.uint64(SEGMENT_SHIFT))]
