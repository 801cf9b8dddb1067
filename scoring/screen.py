"""The term screen: one index over all profiles, which says whose detectors a page deserves.

It may nominate in vain, but never passes over a page on which a watch is met.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Floats, Hashes, Ints, distinct, lookup, ranges, runs
from scoring.groups import end_to_end, join
from scoring.text.language import Rarities
from scoring.windows import Sweep

_MET = 1 - 1e-6
_SLOTS_PER_KEY = 32


@dataclass(frozen=True)
class Watch:
    """Met where the distinct keys in a window of words weigh 1 together. A key is the hash of one stem or of two."""

    keys: Hashes
    weights: Floats
    window: int


def key_of(stems: Hashes, rarities: Rarities) -> int:
    """What to watch for in place of a phrase: its rarest two neighbours."""
    if len(stems) == 1:
        return int(stems[0])
    rarity = rarities.of(stems)
    return int(runs(stems, 2)[(rarity[1:] + rarity[:-1]).argmax()])


class Screen:
    def __init__(self, watches: Sequence[Watch]) -> None:
        keys = end_to_end(watch.keys for watch in watches)
        order = keys.argsort()
        # Postings, ordered by key: whose key it is, and what it weighs there.
        self._owners = np.arange(len(watches)).repeat([len(watch.keys) for watch in watches])[order]
        self._weights = np.concatenate([np.zeros(0), *(watch.weights for watch in watches)])[order]
        self._keys, self._starts, self._counts = np.unique(keys[order], return_index=True, return_counts=True)
        self._windows = np.array([watch.window for watch in watches], np.int64)
        self._mask = (1 << max(16, (len(self._keys) * _SLOTS_PER_KEY).bit_length())) - 1
        self._sieve = np.zeros(self._mask + 1, np.bool_)
        self._sieve[self._keys.view(np.int64) & self._mask] = True

    def met(self, stems: Hashes) -> list[int]:
        """The numbers of the watches that these words meet."""
        owners, weights = self.weigh(stems, _MET)
        return sorted(set(owners[weights >= _MET].tolist())) if len(owners) else []

    def weigh(self, stems: Hashes, least: float = 0) -> tuple[Ints, Floats]:
        """The watch and the weight of every window, for each watch whose keys on the whole page weigh `least`."""
        grams = np.concatenate([stems, runs(stems, 2)])
        hits = self._sieve.take(grams.view(np.int64) & self._mask).nonzero()[0]
        places, known = lookup(self._keys, distinct(grams[hits]))
        places = places[known]
        counts = self._counts[places]
        postings = ranges(self._starts[places], counts)
        owners = self._owners[postings]
        heavy = (np.bincount(owners, self._weights[postings]) >= least)[owners]
        if not heavy.any():
            return np.zeros(0, np.int64), np.zeros(0)
        return self._slide(grams[hits], hits % len(stems), self._keys[places.repeat(counts)[heavy]], postings[heavy])

    def _slide(self, grams: Hashes, positions: Ints, keys: Hashes, postings: Ints) -> tuple[Ints, Floats]:
        """One sweep serves all the watches: each has its own stretch of positions."""
        wanted = np.flatnonzero(lookup(keys, grams)[1])
        wanted = wanted[grams[wanted].argsort(kind="stable")]
        grams, positions = grams[wanted], positions[wanted]
        kinds, found = join(grams, keys)
        owners = self._owners[postings][kinds]
        stretch = int(positions.max() + self._windows.max()) + 1
        sweep = Sweep.over(owners * stretch + positions[found], kinds, self._windows[owners])
        return sweep.ends // stretch, sweep.present(self._weights[postings])
