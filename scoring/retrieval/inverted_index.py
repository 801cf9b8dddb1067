"""Looks a page's keys up among sorted 64-bit entries, whose high half is a key and low half what is stored under it."""

import numpy as np

from scoring.numeric.arrays import Hashes, Ints, ranges

KEY_MASK = np.uint64(0xFFFFFFFF00000000)
VALUE_MASK = 0xFFFFFFFF
_CACHED_BITS = 23  # a filter of 1 MiB costs no more to ask than a smaller one, and lets fewer keys through


class InvertedIndex:
    def __init__(self, entries: Hashes) -> None:
        self._entries = entries
        bits = max(len(entries), 16).bit_length()
        self._filter = _BitFilter(entries, min(max(bits + 4, _CACHED_BITS), bits + 7, 28))
        self._directory = _BucketDirectory(entries, bits)

    def likely(self, keys: Hashes) -> Ints:
        """The places of the keys that it may have, which is far quicker to tell than what they hold."""
        return self._filter.passing(keys)

    def lookup(self, wanted: Hashes) -> tuple[Hashes, Ints]:
        """Each entry under a wanted key, and the low half of what it was wanted by."""
        return _found(self._entries, *self._directory.buckets(wanted), wanted)


class CoarseIndex:
    """For a page that has few keys. It is ready at once, where an `InvertedIndex` of many millions is not."""

    def __init__(self, entries: Hashes) -> None:
        bits = max(1, len(entries).bit_length() - 5)
        self._entries, self._shift = entries, np.uint64(64 - bits)
        firsts = np.arange(1 << bits, dtype=np.uint64) << self._shift
        self._starts = np.append(entries.searchsorted(firsts), len(entries))

    def lookup(self, wanted: Hashes) -> tuple[Hashes, Ints]:
        buckets = (wanted >> self._shift).view(np.int64)
        starts = self._starts.take(buckets)
        return _found(self._entries, starts, self._starts.take(buckets + 1) - starts, wanted)


def _found(entries: Hashes, starts: Ints, counts: Ints, wanted: Hashes) -> tuple[Hashes, Ints]:
    """From the bucket of each wanted key."""
    entries, wanted = entries.take(ranges(starts, counts)), wanted.repeat(counts)
    same = (entries ^ wanted <= VALUE_MASK).nonzero()[0]
    return entries[same], wanted[same].view(np.int64) & VALUE_MASK


class _BitFilter:
    """A bit for each value of a key's first bits: small enough to stay in the processor's cache."""

    def __init__(self, entries: Hashes, bits: int) -> None:
        self._shift = np.uint64(64 - bits)
        present = np.zeros(1 << bits, np.bool_)
        present[(entries >> self._shift).view(np.int64)] = True
        self._bytes = np.packbits(present, bitorder="little")

    def passing(self, keys: Hashes) -> Ints:
        """Most keys meet a byte with no bit set, so only the others' bits are looked at."""
        found = self._bytes.take((keys >> self._shift + np.uint64(3)).view(np.int64))
        maybe = (found != 0).nonzero()[0]
        bits = (keys.take(maybe) >> self._shift).astype(np.uint8) & 7
        passing: Ints = maybe.take((found.take(maybe) >> bits & 1).view(np.bool_).nonzero()[0])
        return passing


class _BucketDirectory:
    """Where the entries start for each value of a key's first bits, which spares a binary search."""

    def __init__(self, entries: Hashes, bits: int) -> None:
        self._shift = np.uint64(65 - bits)
        self._starts = np.zeros((1 << bits - 1) + 1, np.uint32)
        np.cumsum(np.bincount((entries >> self._shift).view(np.int64), minlength=1 << bits - 1), out=self._starts[1:])

    def buckets(self, keys: Hashes) -> tuple[Ints, Ints]:
        buckets = (keys >> self._shift).view(np.int64)
        starts = self._starts.take(buckets).astype(np.int64)
        return starts, self._starts.take(buckets + 1) - starts
