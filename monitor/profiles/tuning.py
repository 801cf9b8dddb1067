"""Tunes a profile's radius r and threshold K on the scores that scans stored, and predicts what the next scan does."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import exists, func, select, update

from monitor.errors import SeepageError
from monitor.findings.states import CONFIRMED_STATES, IS_CLEARED, IS_LEAK, state_after_scan
from monitor.profiles.catalogue import bump_revision, profile_row
from monitor.profiles.fits import load_fitted
from monitor.progress import Progress, no_progress
from monitor.ranking.kept_pages import IS_KEPT, score_again
from monitor.store.database import Store
from monitor.store.tables.findings import Evidence, Finding, FindingEvent, IgnoredSite, ReviewState
from monitor.store.tables.pages import Page, PageScores, ProfileRanking
from scoring.terms import categoricity
from scoring.terms.hyperbolic import HyperbolicMeasure, MeasureError, measure_for


class PageDistance(NamedTuple):
    """A scanned page that holds two of the profile's terms, with its distance and its finding, if any."""

    page_id: int
    distance: float
    other_grounds: bool  # an alarm wherever the line is drawn
    ignored: bool  # its site is
    finding_id: int | None
    state: ReviewState | None
    cleared: bool  # dismissed by a change to the profile, such as an earlier threshold, and not by a person
    upheld: bool  # its state holds whatever the page scores

    @property
    def review(self) -> str | None:
        """`confirmed` or `dismissed` by a person, `cleared`, or another state."""
        return "cleared" if self.cleared else self.state

    def state_under(self, line: float) -> ReviewState | None:
        alarm = self.other_grounds or self.distance < line
        return state_after_scan(self.state, alarm=alarm, upheld=self.upheld, ignored=self.ignored)


@dataclass(frozen=True)
class TuningPreview:
    measure: HyperbolicMeasure
    categoricity: float
    entering: list[PageDistance]  # would come up for review; the nearest first
    leaving: list[PageDistance]  # would be cleared
    staying: int  # cross the line to no effect: they were reviewed, are ignored, or are suspected on other grounds
    complete: bool  # False if kept pages must be scored again before this can be told


@dataclass(frozen=True)
class TuningData:
    measure: HyperbolicMeasure  # in force
    default: HyperbolicMeasure
    pages: dict[int, PageDistance]  # by the page's id
    outdated: bool  # the profile has changed since they were scored
    reach: float  # every kept page that lies nearer is among them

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
        movable = [page for page in self.pages.values() if page.state and not page.other_grounds]
        confirmed = [page.distance for page in movable if page.state in CONFIRMED_STATES]
        dismissed = [page.distance for page in movable if page.review == ReviewState.DISMISSED]
        return categoricity.suggest(confirmed, dismissed, self.measure) if confirmed or dismissed else None

    def preview(self, measure: HyperbolicMeasure) -> TuningPreview:
        """Returns what a scan with these values would do to the findings as they now stand."""
        entering, leaving = list[PageDistance](), list[PageDistance]()
        staying, line, saved = 0, measure.line, self.measure.line
        for page in self.pages.values():
            if (state := page.state_under(line)) is not page.state and ReviewState.OPEN in (state, page.state):
                (entering if state is ReviewState.OPEN else leaving).append(page)
            else:
                was_inside, is_inside = page.distance < saved, page.distance < line
                staying += was_inside != is_inside and (page.state is not None or page.ignored) and not page.cleared
        spread = categoricity.categoricity(self.distances, measure.radius)
        complete = not self.outdated and (line <= self.reach or math.isclose(line, self.reach))
        return TuningPreview(measure, spread, entering, leaving, staying, complete)


def load_tuning(store: Store, profile_id: int, progress: Progress = no_progress) -> TuningData:
    fitted = load_fitted(store, profile_id, progress)
    same = (Finding.page_id == PageScores.page_id) & (Finding.profile_id == profile_id)
    ignored = Page.site_digest.in_(select(IgnoredSite.digest).filter_by(profile_id=profile_id))
    is_evidence = Evidence.version_id == PageScores.version_id
    dismissed = (Finding.state == ReviewState.DISMISSED) & ~IS_CLEARED
    is_open = Finding.state == ReviewState.OPEN
    upheld = dismissed | (is_open & (Finding.by_hand | IS_LEAK | (Finding.removed_at.is_not(None) & ~is_evidence)))
    rows = (
        select(PageScores.page_id, PageScores.distance, PageScores.other_grounds, ignored, Finding.id, Finding.state)
        .add_columns(*(func.coalesce(flag, False) for flag in (IS_CLEARED, upheld, is_evidence)))
        .add_columns(func.coalesce(Page.redirect_digest, Page.digest))
        .join_from(PageScores, Page)
        .outerjoin(Finding, same)
        .outerjoin(Evidence, Evidence.finding_id == Finding.id)
        .where(PageScores.profile_id == profile_id, PageScores.distance.is_not(None))
    )
    by_destination: dict[str, PageDistance] = {}  # addresses that redirect to one page make one finding
    with store.read() as session:
        # Of a page's versions, the one that its finding rests on decides, or else the nearest.
        nearest_first = rows.order_by(PageScores.distance, Page.redirect_digest.is_not(None), PageScores.page_id)
        for *columns, decides, destination in session.connection().execute(nearest_first):
            if decides or destination not in by_destination:
                by_destination[destination] = PageDistance(*columns)
        ranking, revision = session.get(ProfileRanking, profile_id), profile_row(session, profile_id).revision
        any_kept = bool(session.scalar(select(exists().where(IS_KEPT))))
    pages = {page.page_id: page for page in by_destination.values()}
    outdated = any_kept and (ranking is None or ranking.revision != revision)
    reach = ranking.reach if ranking and any_kept else math.inf
    return TuningData(fitted.measure, measure_for(fitted.terms, None, None), pages, outdated, reach)


def tuning_stamp(store: Store, profile_id: int) -> tuple[object, ...]:
    """Returns a value that changes with the profile, its scores and any review, so that `TuningData` can be cached."""
    with store.read() as session:
        ranked_at = session.scalar(select(ProfileRanking.made_at).filter_by(profile_id=profile_id))
        return profile_row(session, profile_id).revision, ranked_at, session.scalar(select(func.max(FindingEvent.id)))


def completed(
    store: Store, profile_id: int, tuning: TuningData, measure: HyperbolicMeasure, progress: Progress = no_progress
) -> TuningData:
    """Returns data from which this measure's preview is exact. That may take scoring the kept pages again."""
    if tuning.preview(measure).complete:
        return tuning
    score_again(store, profile_id, progress)
    return load_tuning(store, profile_id)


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
        if tuning.preview(measure).complete:  # the line changes no score, so only one beyond them outdates them
            current = update(ProfileRanking).filter_by(profile_id=profile_id, revision=profile.revision - 1)
            session.execute(current.values(revision=profile.revision))
