"""Tunes a profile's radius r and threshold K on the distances that scans stored. No page is scored again."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import select

from monitor.errors import SeepageError
from monitor.profiles.catalogue import bump_revision
from monitor.profiles.fits import load_fitted
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from monitor.store.tables.findings import Finding, ReviewState
from monitor.store.tables.pages import Page, TermDistance
from scoring.results import Verdict
from scoring.terms import categoricity
from scoring.terms.hyperbolic import HyperbolicMeasure, MeasureError, measure_for


@dataclass(frozen=True, slots=True)
class PageDistance:
    """A scanned page that holds two of the profile's terms, with its distance and its finding, if any."""

    page_id: int
    distance: float
    finding_id: int | None
    state: ReviewState | None
    pinned: bool  # a finding for its passages or a tripwire, wherever the line is drawn


@dataclass(frozen=True)
class TuningPreview:
    measure: HyperbolicMeasure
    categoricity: float
    entering: list[PageDistance]  # would become suspected; the nearest first
    leaving: list[PageDistance]  # would no longer be suspected for their terms


@dataclass(frozen=True)
class TuningData:
    measure: HyperbolicMeasure  # in force
    default: HyperbolicMeasure
    pages: dict[int, PageDistance]  # by the page's id

    @property
    def distances(self) -> list[float]:
        return [page.distance for page in self.pages.values()]

    def choose(
        self, *, radius: float | None = None, threshold: float | None = None, wanted_categoricity: float | None = None
    ) -> HyperbolicMeasure:
        """Returns the measure for these values. Given only a new r, K moves too, so that the alarm line stays."""
        if radius is not None and wanted_categoricity is not None:
            raise SeepageError("A categoricity sets the radius. Give one or the other.")
        try:
            if wanted_categoricity is not None:
                radius = categoricity.radius_for(self.distances, wanted_categoricity, self.measure.line)
            if threshold is not None:
                return HyperbolicMeasure(self.measure.radius if radius is None else radius, threshold)
            return self.measure if radius is None else categoricity.keeping_line(self.measure, radius)
        except MeasureError as error:
            raise SeepageError(str(error)) from None

    def suggestion(self) -> HyperbolicMeasure | None:
        """Returns the measure that best agrees with the reviews of suspected pages, or None without reviews."""
        movable = [page for page in self.pages.values() if not page.pinned]
        confirmed = [page.distance for page in movable if page.state in (ReviewState.CONFIRMED, ReviewState.TAKEN_DOWN)]
        dismissed = [page.distance for page in movable if page.state is ReviewState.DISMISSED]
        return categoricity.suggest(confirmed, dismissed, self.measure) if confirmed or dismissed else None

    def preview(self, measure: HyperbolicMeasure) -> TuningPreview:
        movable = {page.page_id: page.distance for page in self.pages.values() if not page.pinned}
        change = categoricity.change(movable, self.measure, measure)
        entering, leaving = ([self.pages[page_id] for page_id in ids] for ids in (change.entering, change.leaving))
        return TuningPreview(measure, categoricity.categoricity(self.distances, measure.radius), entering, leaving)


def load_tuning(store: Store, profile_id: int, progress: Progress = no_progress) -> TuningData:
    fitted = load_fitted(store, profile_id, progress)
    same = (Finding.page_id == TermDistance.page_id) & (Finding.profile_id == TermDistance.profile_id)
    pinned = Finding.id.is_not(None) & ((Finding.verdict != Verdict.SUSPECTED) | Finding.tripped)
    rows = select(TermDistance.page_id, TermDistance.distance, Finding.id, Finding.state, pinned)
    rows = rows.outerjoin(Finding, same).where(TermDistance.profile_id == profile_id)
    with store.read() as session:
        pages = {row.page_id: PageDistance(*row) for row in session.execute(rows)}
    return TuningData(fitted.measure, measure_for(fitted.terms, None, None), pages)


def page_urls(store: Store, page_ids: Collection[int]) -> dict[int, str]:
    """Returns the URLs of these pages, by id."""
    with store.read() as session:
        return dict(session.execute(select(Page.id, Page.url).where(Page.id.in_(page_ids))).all())


def save_measure(store: Store, profile_id: int, tuning: TuningData, measure: HyperbolicMeasure) -> None:
    """Saves r and K for the next scan. A default value is stored as None, so that it keeps following the terms."""
    with store.write() as session:
        profile = bump_revision(session, profile_id)
        profile.radius = None if measure.radius == tuning.default.radius else measure.radius
        profile.threshold = None if math.isclose(measure.line, tuning.default.line) else measure.threshold
