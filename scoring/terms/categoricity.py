"""Tuning the hyperbolic measure from stored distances, with no page scored again.

Categoricity is how far apart the scores lie, measured by their entropy (Góth and Skrop, "Varying Retrieval
Categoricity Using Hyperbolic Geometry", as Skrop's leakage paper describes it). Here it is 1 - H / log2(n): 0 when n
pages score alike, and higher as a few stand out. It falls as r grows, and r never changes the ranking.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.terms.hyperbolic import HyperbolicMeasure, MeasureError, similarities

MARGIN = 1e-3  # equation 6 wants r strictly above every distance
LARGEST_RADIUS = 100.0
CURVE_SPAN = 5  # beyond the smallest radius
MISS_COST = 2  # in false alarms
CLEARANCE = 0.02  # of a suggested line from the nearest or the farthest page
_HALVINGS = 50
_FARTHEST = math.sqrt(2)
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@dataclass(frozen=True)
class CategoricityPoint:
    radius: float
    entropy: float  # bits
    categoricity: float


def entropy(distances: Sequence[float], radius: float) -> float:
    """Of the scores, taken as shares of their sum, in bits."""
    scores = similarities(distances, radius)
    shares = scores[scores > 0] / scores.sum()
    return float(shares @ np.log2(1 / shares))


def categoricity(distances: Sequence[float], radius: float) -> float:
    return max(0.0, 1 - entropy(distances, radius) / math.log2(len(distances))) if len(distances) > 1 else 0.0


def smallest_radius(distances: Sequence[float], line: float = 0.0) -> float:
    """Just beyond every page and, if given, the alarm line."""
    return max(max(distances, default=0.0), line) + MARGIN


def curve(distances: Sequence[float], points: int = 40) -> list[CategoricityPoint]:
    """From the smallest valid radius outwards, in closer steps where the entropy changes fastest."""
    radii = smallest_radius(distances) - MARGIN + np.geomspace(MARGIN, CURVE_SPAN, points)
    return [
        CategoricityPoint(radius, entropy(distances, radius), categoricity(distances, radius))
        for radius in radii.tolist()
    ]


def radius_for(distances: Sequence[float], wanted: float, line: float = 0.0) -> float:
    """The valid radius at which the scores have this categoricity."""
    low, high = smallest_radius(distances, line), LARGEST_RADIUS
    if not 0 < wanted <= (most := categoricity(distances, low)):
        raise MeasureError(
            f"These {len(distances)} pages allow a categoricity above 0 and up to {most:.4f}, not {wanted}."
        )
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if categoricity(distances, middle) >= wanted else (low, middle)
    return low


def keeping_line(measure: HyperbolicMeasure, radius: float) -> HyperbolicMeasure:
    """A new radius, with the K under which no page enters or leaves."""
    return HyperbolicMeasure.with_line(measure.line, radius)


def suggest(confirmed: Sequence[float], dismissed: Sequence[float], current: HyperbolicMeasure) -> HyperbolicMeasure:
    """The measure that best agrees with a person's reviews, given the distances of the pages that they reviewed.

    A missed leak counts as two false alarms. The line stays unless moving it does better, and then moves the least.
    """
    leaks, innocent = np.sort(confirmed), np.sort(dismissed)
    edges = np.unique([0, *confirmed, *dismissed, _FARTHEST])
    lines = (edges[1:] + edges[:-1]) / 2  # one between each two pages, and one beyond each end
    lines[[0, -1]] = max(lines[0], edges[1] - CLEARANCE), min(lines[-1], edges[-2] + CLEARANCE)
    lines = np.append(lines, current.line)
    missed, false_alarms = len(leaks) - leaks.searchsorted(lines), innocent.searchsorted(lines)
    costs = MISS_COST * missed + false_alarms
    line = float(lines[np.lexsort((abs(lines - current.line), costs))[0]])
    radius = max(current.radius, smallest_radius([*confirmed, *dismissed], line))
    return current if (line, radius) == (current.line, current.radius) else HyperbolicMeasure.with_line(line, radius)


def disc(distances: Mapping[int, float], radius: float) -> dict[int, tuple[float, float]]:
    """Where to draw each numbered page on the Cayley-Klein disc, scaled to radius 1, with the profile at its centre.

    A page lies d / r from the centre, and the alarm line is the circle of radius `line / r`. Only that is to scale:
    the angle merely keeps pages apart, and follows from the page's number so that it never moves.
    """
    placed = ((number, min(1.0, d / radius), number * _GOLDEN_ANGLE) for number, d in distances.items())
    return {number: (reach * math.cos(angle), reach * math.sin(angle)) for number, reach, angle in placed}
