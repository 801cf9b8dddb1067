"""A window slid along a page, in time and memory that grow only with the number of things found on it.

An occurrence enters the window at its own position and leaves it one width later. With those steps in order, what a
window holds is a running sum of their changes, and no window is ever looked at by itself.
"""

from dataclasses import dataclass

import numpy as np

from scoring.numeric.arrays import Floats, Ints

LANE = 1 << 40  # more than any position, so that kind * LANE + position sorts by kind, then position


@dataclass(frozen=True)
class SlidingWindow:
    """A sweep line over occurrences: each step lets one into the window or out of it."""

    kinds: Ints  # what entered or left
    before: Ints  # how many of that kind the window held until then
    after: Ints
    settled: Ints  # the last step at each place where the window's content changes
    ends: Ints  # those places: the position of the window's last word

    @classmethod
    def over(cls, positions: Ints, kinds: Ints, width: int | Ints) -> "SlidingWindow":
        """The occurrences must be ordered by kind, then position. Each kind may have its own width."""
        leaving = positions + width
        entries, exits, number = kinds * LANE + positions, kinds * LANE + leaving, np.arange(len(kinds))
        # The window holds as many of a kind as have entered, less those that have left. Earlier kinds cancel out.
        on_entry = number - exits.searchsorted(entries, side="right")
        on_exit = entries.searchsorted(exits) - number
        places = np.concatenate([leaving, positions])
        order = places.argsort()
        places = places[order]
        settled = np.flatnonzero(np.diff(places, append=-1))
        before, after = np.concatenate([on_exit, on_entry]), np.concatenate([on_exit - 1, on_entry + 1])
        return cls(np.concatenate([kinds, kinds])[order], before[order], after[order], settled, places[settled])

    def present(self, weights: Floats) -> Floats:
        """For each window, the weight of the distinct kinds in it."""
        return self.total(weights, 0)

    def total(self, weights: Floats, power: float) -> Floats:
        """For each window, the sum over the kinds in it of weight × count ** power."""
        change = self.after**power - self.before**power if power else np.sign(self.after) - np.sign(self.before)
        totals: Floats = (weights[self.kinds] * change).cumsum(dtype=np.float64)[self.settled]
        return totals
