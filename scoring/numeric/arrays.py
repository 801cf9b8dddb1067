"""Array types, and the few operations on sorted arrays that every index needs."""

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Ints = NDArray[np.int64]
Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]

MIXER = np.uint64(0x9E3779B97F4A7C15)


def lookup(keys: NDArray[np.integer], wanted: NDArray[np.integer]) -> tuple[Ints, Flags]:
    """Where each wanted value stands among the sorted keys, and whether it is there at all."""
    if not len(keys):
        return np.zeros(len(wanted), np.int64), np.zeros(len(wanted), np.bool_)
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return places, keys[places] == wanted


def ranges(starts: NDArray[np.integer], counts: NDArray[np.integer]) -> Ints:
    """start, start + 1, ... for each start and count, joined."""
    ends = counts.cumsum(dtype=np.int64)
    joined: Ints = np.arange(ends[-1] if len(ends) else 0) + (starts + counts - ends).repeat(counts)
    return joined


def group_starts(ordered: NDArray[np.generic]) -> Flags:
    """True at the first of each run of equal values."""
    first = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first


def distinct(hashes: Hashes) -> Hashes:
    """Sorted, each once. Several times as fast as `np.unique`."""
    ordered = np.sort(hashes)
    return ordered[group_starts(ordered)]


def ngram_hashes(hashes: Hashes, length: int) -> Hashes:
    """One hash for each n-gram of this length, in order. A unigram keeps its own hash."""
    count = max(0, len(hashes) - length + 1)
    joined = hashes[:count]
    for step in range(1, length):
        joined = joined * MIXER
        joined += hashes[step : step + count]
    return joined


def interval_mask(starts: NDArray[np.integer], ends: NDArray[np.integer], length: int) -> Flags:
    """True wherever one of the intervals lies."""
    opened = np.bincount(starts.clip(0, length), minlength=length + 1)
    closed = np.bincount(ends.clip(0, length), minlength=length + 1)
    return (opened - closed).cumsum()[:length] > 0


def unit_vectors(vectors: Floats) -> Floats:
    """Scaled to a length of 1 along the last axis."""
    unit: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return unit
