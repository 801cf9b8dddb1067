"""Finding stretches along a text: of marked words, of the greatest sum, and of words that another text has too."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, group_starts, interval_mask, ngram_hashes
from scoring.numeric.groups import join, top_indices

MAX_REPEATS = 8  # places in the source at which one run is looked for, which keeps repetitive text linear
_PLACE_BITS = 32


def running_sums(values: Floats | Ints | Flags) -> NDArray[Any]:
    """From 0, so that `sums[end] - sums[start]` is the sum of `values[start:end]`."""
    return np.concatenate([[0], values.cumsum()])


def true_ranges(marked: Flags) -> list[tuple[int, int]]:
    """The start and end of each unbroken stretch of True."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def max_subarray(values: Floats) -> slice:
    """The one with the greatest sum: where the running sum climbs furthest above its lowest point so far."""
    sums = running_sums(values)
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    return slice(end - int(sums[end::-1].argmin()), end)


def max_subarray_sum(values: Floats) -> float:
    return float(values[max_subarray(values)].sum())


@dataclass(frozen=True)
class SharedRuns:
    """Parallel arrays, one entry for each run that a page shares with a source."""

    page_starts: Ints
    source_starts: Ints
    lengths: Ints

    def __getitem__(self, which: Flags) -> "SharedRuns":
        return SharedRuns(self.page_starts[which], self.source_starts[which], self.lengths[which])

    def __iter__(self) -> Iterator[tuple[int, int, int]]:
        return zip(self.page_starts.tolist(), self.source_starts.tolist(), self.lengths.tolist(), strict=True)

    def words_covered(self, page_length: int) -> int:
        """How many of the page's words lie in a run."""
        return int(np.count_nonzero(interval_mask(self.page_starts, self.page_starts + self.lengths, page_length)))


def shared_runs(page: Hashes, source: Hashes, shortest: int) -> SharedRuns:
    """Every maximal run of at least `shortest` hashes that both have, the longest first.

    A seed is a shared run of just that length. The seeds of a longer run follow each other on the page, and all have
    the same shift from page to source. So with the shift packed above the place, they sort into consecutive numbers.
    """
    in_source = ngram_hashes(source, shortest)
    order = in_source.argsort(kind="stable")
    on_page, found = join(in_source[order], ngram_hashes(page, shortest), MAX_REPEATS)
    seeds = np.sort((order[found] - on_page) << _PLACE_BITS | on_page)
    heads = np.flatnonzero(group_starts(seeds - np.arange(len(seeds))))
    lengths = np.diff(heads, append=len(seeds)) + shortest - 1
    longest_first = top_indices(lengths)
    shifts, page_starts = np.divmod(seeds[heads[longest_first]], 1 << _PLACE_BITS)
    return SharedRuns(page_starts, page_starts + shifts, lengths[longest_first])
