"""Array types, and the few operations on sorted arrays that every index needs."""

from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Ints = NDArray[np.int64]
Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]
Integer = TypeVar("Integer", bound=np.integer)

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


def spaced(values: NDArray[Integer], gap: int) -> NDArray[Integer]:
    """Sorted, without those that follow another by less than the gap."""
    ordered = np.sort(values)
    kept = np.ones(len(ordered), np.bool_)
    np.greater_equal(ordered[1:] - ordered[:-1], gap, out=kept[1:])
    return ordered[kept]


def ngram_hashes(hashes: Hashes, length: int) -> Hashes:
    """One hash for each n-gram of this length, in order. A unigram keeps its own hash."""
    if length <= 1:
        return hashes
    # The hash is a polynomial, so those of two halves make that of the whole.
    count, tail = max(0, len(hashes) - length + 1), 1 if length % 2 else length // 2
    heads = ngram_hashes(hashes, length - tail)
    joined = heads[:count] * _mixer_power(tail)
    joined += (hashes if length % 2 else heads)[length - tail :][:count]
    return joined


@cache
def _mixer_power(exponent: int) -> np.uint64:
    return np.uint64(pow(int(MIXER), exponent, 1 << 64))


def interval_mask(starts: NDArray[np.integer], ends: NDArray[np.integer], length: int) -> Flags:
    """True wherever one of the intervals lies."""
    opened = np.bincount(starts.clip(0, length), minlength=length + 1)
    closed = np.bincount(ends.clip(0, length), minlength=length + 1)
    return (opened - closed).cumsum()[:length] > 0


def unit_vectors(vectors: Floats) -> Floats:
    """Scaled to a length of 1 along the last axis."""
    unit: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return unit
