"""Similarity in the Cayley-Klein hyperbolic space (Skrop, "Data Leakage Detection Using Information Retrieval
Methods", equations 5 to 7), over the distances of `scoring.terms.vectors`.

The paper wants r above every distance. A page that lies at r or beyond scores 0 here, so any r can be used.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scoring.decision import thresholds
from scoring.numeric.arrays import Floats
from scoring.terms.vectors import TermSpace, distance_at

DEFAULT_RADIUS = 1.5  # unit vectors with no negative coordinate lie at most √2 apart
_INSIDE = 0.99  # of the radius, which the alarm line must stay within


class MeasureError(ValueError):
    """A radius or a threshold that makes no sense."""


def similarities(distances: ArrayLike, radius: float) -> Floats:
    """S = 1 / (1 + ln((r + d) / (r - d)))."""
    with np.errstate(divide="ignore"):
        scores: Floats = 1 / (1 + 2 * np.arctanh(np.minimum(np.divide(distances, radius), 1)))
    return scores


@dataclass(frozen=True)
class HyperbolicMeasure:
    """A radius r and a threshold K, which draw the alarm line together."""

    radius: float
    threshold: float

    def __post_init__(self) -> None:
        if not 0 < self.radius < math.inf:
            raise MeasureError(f"The radius must be above 0, not {self.radius}.")
        if not 0 < self.threshold < 1:
            raise MeasureError(f"The threshold must lie between 0 and 1, not {self.threshold}.")

    @classmethod
    def with_line(cls, line: float, radius: float) -> "HyperbolicMeasure":
        """The measure of this radius whose alarm line lies at this distance."""
        if not radius > line:
            raise MeasureError(f"The radius must be above {line:.3f}, the distance at which the alarm line lies.")
        return cls(radius, float(similarities(line, radius)))

    @property
    def line(self) -> float:
        """S > K exactly when the distance is below this."""
        return self.radius * math.tanh((1 / self.threshold - 1) / 2)

    def similarity(self, distance: float) -> float:
        return float(similarities(distance, self.radius))


def measure_for(space: TermSpace, radius: float | None, threshold: float | None) -> HyperbolicMeasure:
    """The owner's r and K. Without a K of theirs, K is whatever puts the alarm line at its default distance.

    The more terms, the smaller the share of them that fits in a window, and the less likely it is by chance. Proposed
    terms need more: they describe a subject, and a leak of the documents themselves is found by its passages.
    """
    radius = DEFAULT_RADIUS if radius is None else radius
    if threshold is not None:
        return HyperbolicMeasure(radius, threshold)
    shares = thresholds.TYPED_SHARES if space.shares[space.typed].sum() > 0.5 else thresholds.PROPOSED_SHARES
    share = np.interp(np.log(max(1, len(space))), np.log(thresholds.TERM_COUNTS), shares)
    return HyperbolicMeasure.with_line(min(distance_at(np.sqrt(share)), _INSIDE * radius), radius)
