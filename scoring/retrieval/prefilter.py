"""The prefilter: one index over all profiles, which says whose detectors a page deserves.

It may nominate in vain, but never passes over a page that meets a rule.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.numeric.arrays import Floats, Hashes, Ints, distinct, lookup, ngram_hashes, ranges
from scoring.numeric.groups import concatenate_hashes, join
from scoring.numeric.windows import SlidingWindow
from scoring.text.language import WordRarities

_MET = 1 - 1e-6
_SLOTS_PER_KEY = 32


@dataclass(frozen=True)
class PrefilterRule:
    """Met where the distinct keys in a window of words weigh 1 together. A key hashes one stem or two."""

    keys: Hashes
    weights: Floats
    window: int


def key_of(stems: Hashes, rarities: WordRarities) -> int:
    """What to index in place of a phrase: its rarest two neighbours."""
    if len(stems) == 1:
        return int(stems[0])
    rarity = rarities.of(stems)
    return int(ngram_hashes(stems, 2)[(rarity[1:] + rarity[:-1]).argmax()])


class Prefilter:
    def __init__(self, rules: Sequence[PrefilterRule]) -> None:
        keys = concatenate_hashes(rule.keys for rule in rules)
        order = keys.argsort()
        # Postings, ordered by key: whose key it is, and what it weighs there.
        self._owners = np.arange(len(rules)).repeat([len(rule.keys) for rule in rules])[order]
        self._weights = np.concatenate([np.zeros(0), *(rule.weights for rule in rules)])[order]
        self._keys, self._starts, self._counts = np.unique(keys[order], return_index=True, return_counts=True)
        self._windows = np.array([rule.window for rule in rules], np.int64)
        self._mask = (1 << max(16, (len(self._keys) * _SLOTS_PER_KEY).bit_length())) - 1
        self._sieve = np.zeros(self._mask + 1, np.bool_)
        self._sieve[self._keys.view(np.int64) & self._mask] = True

    def met(self, stems: Hashes) -> list[int]:
        """The numbers of the rules that these words meet."""
        owners, weights = self.weigh(stems, _MET)
        return sorted(set(owners[weights >= _MET].tolist())) if len(owners) else []

    def weigh(self, stems: Hashes, least: float = 0) -> tuple[Ints, Floats]:
        """The rule and the weight of every window, for each rule whose keys on the whole page weigh `least`."""
        grams = np.concatenate([stems, ngram_hashes(stems, 2)])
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
        """One sweep serves all the rules: each has its own stretch of positions."""
        wanted = np.flatnonzero(lookup(keys, grams)[1])
        wanted = wanted[grams[wanted].argsort(kind="stable")]
        grams, positions = grams[wanted], positions[wanted]
        kinds, found = join(grams, keys)
        owners = self._owners[postings][kinds]
        stretch = int(positions.max() + self._windows.max()) + 1
        sweep = SlidingWindow.over(owners * stretch + positions[found], kinds, self._windows[owners])
        return sweep.ends // stretch, sweep.present(self._weights[postings])
