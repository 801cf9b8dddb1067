"""One pass over a page that tells which segments of which documents deserve a closer look, for all profiles at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Flags, Floats, Hashes, Ints, ranges
from scoring.passages import postings
from scoring.passages.index import PassageIndex
from scoring.passages.keys import KEY_MASK, pair_sums, run_keys
from scoring.sequences import running_sums
from scoring.text.tokens import Tokens

WINDOW = 56  # words of the page
_LOG_LENGTHS, _FLOORS = np.log([400, 1500, 4000, 1_000_000]), np.array([10.0, 16, 25, 45])  # lengths in words
ROOMY = 150_000  # entries: some 300 pages of documents
MAX_DROPPED_WEIGHT = 3.5
_CACHED_BITS = 23  # a filter of 1 MiB costs no more to ask than a smaller one, and lets fewer keys through
_PLACE_MASK = 0xFFFFFFFF


@dataclass(frozen=True)
class Hits:
    """Each key that the page shares with a segment, sorted by segment and then by its place on the page."""

    segments: Ints
    places: Ints
    scores: Floats  # of the window that ends at the hit
    is_run: Flags

    def among(self, first_segment: int, end_segment: int) -> "Hits":
        """Those of one profile, with its segments numbered from 0."""
        own = slice(*self.segments.searchsorted([first_segment, end_segment]))
        return Hits(self.segments[own] - first_segment, self.places[own], self.scores[own], self.is_run[own])


class Screen:
    def __init__(self, indexes: Sequence[PassageIndex]) -> None:
        self.first_segments = np.cumsum([0, *(index.first_segments[-1] for index in indexes)])
        self._crowding = math.log(max(1, sum(len(index.entries) for index in indexes) / ROOMY))
        self._entries = _merge(indexes, self.first_segments, min(self._crowding * 1.2, MAX_DROPPED_WEIGHT))
        bits = max(len(self._entries), 16).bit_length()
        self._filter = _Filter(self._entries, min(max(bits + 4, _CACHED_BITS), 28))
        self._directory = _Directory(self._entries, bits)

    def floor(self, words: int) -> float:
        """The score that earns a closer look. A longer page has more chances to reach it by accident."""
        return float(np.interp(math.log(max(1, words)), _LOG_LENGTHS, _FLOORS))

    def hits(self, tokens: Tokens) -> Hits:
        content = (~tokens.stop).nonzero()[0]
        pairs, word_runs = pair_sums(tokens.roots[content]).ravel(), run_keys(tokens.stems)
        likely_pairs, likely_runs = self._filter.passing(pairs), self._filter.passing(word_runs)
        wanted = np.concatenate([pairs[likely_pairs], word_runs[likely_runs]]) & KEY_MASK
        wanted |= np.concatenate([content[likely_pairs % max(1, len(content))], likely_runs]).view(np.uint64)
        wanted.sort()
        # A key that the page repeats within a window counts once.
        wanted = np.concatenate([wanted[:1], wanted[1:][wanted[1:] - wanted[:-1] >= WINDOW]])
        starts, counts = self._directory.buckets(wanted)
        entries, wanted = self._entries.take(ranges(starts, counts)), wanted.repeat(counts)
        same = (entries ^ wanted <= _PLACE_MASK).nonzero()[0]
        return _score(entries[same], wanted[same].view(np.int64) & _PLACE_MASK)


class _Filter:
    """A bit for each value of a key's first bits: small enough to stay in the processor's cache."""

    def __init__(self, entries: Hashes, bits: int) -> None:
        self._shift = np.uint64(64 - bits)
        present = np.zeros(1 << bits, np.bool_)
        present[(entries >> self._shift).view(np.int64)] = True
        self._bytes = np.packbits(present, bitorder="little")

    def passing(self, keys: Hashes) -> Ints:
        bits = (keys >> self._shift).view(np.int64)
        return (self._bytes.take(bits >> 3) >> (bits.astype(np.uint8) & 7) & 1).view(np.bool_).nonzero()[0]


class _Directory:
    """Where the entries start for each value of a key's first bits, which spares a binary search."""

    def __init__(self, entries: Hashes, bits: int) -> None:
        self._shift = np.uint64(65 - bits)
        self._starts = np.zeros((1 << bits - 1) + 1, np.uint32)
        np.cumsum(np.bincount((entries >> self._shift).view(np.int64), minlength=1 << bits - 1), out=self._starts[1:])

    def buckets(self, keys: Hashes) -> tuple[Ints, Ints]:
        buckets = (keys >> self._shift).view(np.int64)
        starts = self._starts.take(buckets).astype(np.int64)
        return starts, self._starts.take(buckets + 1) - starts


def _merge(indexes: Sequence[PassageIndex], first_segments: Ints, least_weight: float) -> Hashes:
    """Common pairs meet a page by chance ever more often as the index grows, so a crowded one does without them."""
    parts = [np.zeros(0, np.uint64)]
    for index, first in zip(indexes, first_segments.tolist(), strict=False):
        weights = index.entries.astype(np.uint8) & postings.WEIGHT_MASK
        parts.append(index.entries[weights >= least_weight / postings.WEIGHT_UNIT])
        parts[-1] += np.uint64(first << postings.SEGMENT_SHIFT)
    return parts[1] if len(indexes) == 1 else np.sort(np.concatenate(parts))


def _score(entries: Hashes, places: Ints) -> Hits:
    weights = entries.view(np.int64) & postings.WEIGHT_MASK
    packed = postings.segments_of(entries) << 39 | places << 7 | weights
    packed.sort()
    weights, spots = packed & postings.WEIGHT_MASK, packed >> 7
    sums = running_sums(weights)
    scores = (sums[1:] - sums[spots.searchsorted(spots - WINDOW)]) * postings.WEIGHT_UNIT
    return Hits(spots >> 32, spots & _PLACE_MASK, scores, weights == postings.RUN_WEIGHT)
