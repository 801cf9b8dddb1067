"""The three pictures of the tuning page, as coordinates for its template."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from monitor.profiles.tuning import PageDistance, TuningData, TuningPreview
from scoring.terms import categoricity
from scoring.terms.hyperbolic import similarities

MOST_DOTS = 200  # of each kind: crossing the line, reviewed, and the rest
BARS = 40
LARGEST_RADIUS = 4.0

_MARKS = {"confirmed": "confirmed", "taken-down": "confirmed", "dismissed": "dismissed", "cleared": "cleared"}


@dataclass(frozen=True)
class ScatterPoint:
    x: float  # from -1 to 1
    y: float
    page: PageDistance
    mark: str
    crossing: bool


@dataclass(frozen=True)
class TuningPlots:
    dots: list[ScatterPoint]
    bars: list[int]  # pages, by score from 0 to 1
    curve: list[tuple[float, float]]  # categoricity by radius
    largest_radius: float


def plot(tuning: TuningData, preview: TuningPreview) -> TuningPlots:
    radius = preview.measure.radius
    distances: Any = np.array(tuning.distances)  # once, and not for each point of the curve
    bars, _ = np.histogram(similarities(distances, radius), BARS, (0, 1))
    largest = max(LARGEST_RADIUS, radius)
    curve = [(point.radius, point.categoricity) for point in categoricity.curve(distances) if point.radius <= largest]
    return TuningPlots(_dots(tuning, preview), bars.tolist(), curve, largest)


def _dots(tuning: TuningData, preview: TuningPreview) -> list[ScatterPoint]:
    crossing = {page.page_id: page for page in (*preview.entering, *preview.leaving)}
    pages = list(tuning.pages.values())
    groups = (pages, [page for page in pages if page.state and page.review in _MARKS], list(crossing.values()))
    drawn = {page.page_id: page for group in groups for page in group[:: len(group) // MOST_DOTS + 1]}
    places = categoricity.disc({key: page.distance for key, page in drawn.items()}, preview.measure.radius)
    dots = (
        ScatterPoint(*places[key], page, _MARKS.get(page.review or "", ""), key in crossing)
        for key, page in drawn.items()
    )
    return sorted(dots, key=lambda dot: (bool(dot.mark), dot.crossing))  # the telling ones on top
