"""Reads a profile's ranking."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, exists, func, select, tuple_
from sqlalchemy.orm import Session, aliased, undefer

from monitor.findings.states import IS_CLEARED
from monitor.profiles.catalogue import profile_row
from monitor.ranking.placing import with_urls
from monitor.ranking.scores import METHODS
from monitor.store.database import Store
from monitor.store.tables.findings import Evidence, Finding, ReviewState
from monitor.store.tables.pages import Page, PageScores, ProfileRanking
from scoring.results import Verdict
from scoring.terms.hyperbolic import DEFAULT_RADIUS, similarities


class RankBy(StrEnum):
    FUSION = "fusion"
    HYPERBOLIC = "hyperbolic"
    I2R = "i2r"
    COBAN = "coban"


@dataclass(frozen=True)
class RankedPage:
    place: int
    page_id: int
    page: str  # its address
    title: str
    verdict: Verdict
    fusion: float
    detectors: dict[str, float | None]  # None where one abstains
    retrieved: bool  # by I²R
    terms: list[str]
    in_context: dict[str, list[str]]  # CoBAn's strongest key terms, each with the context terms beside it
    finding: int | None
    state: ReviewState | None
    cleared: bool  # its finding was dismissed by a change to the profile


@dataclass(frozen=True)
class PathStep:
    page_id: int
    url: str
    strength: float  # of the link that led to it
    retrieved: bool


@dataclass(frozen=True)
class RankingOverview:
    pages: int
    near_misses: int  # among them
    made_at: datetime | None
    outdated: bool  # the profile has changed since its pages were scored
    path: list[PathStep]  # of I²R's activation, from the profile on


def overview(store: Store, profile_id: int) -> RankingOverview:
    tally = select(func.count(), func.count().filter(PageScores.verdict == Verdict.CLEAR)).where(*_listed(profile_id))
    with store.read() as session:
        ranking, revision = session.get(ProfileRanking, profile_id), profile_row(session, profile_id).revision
        if ranking is None:
            return RankingOverview(0, 0, None, True, [])
        path = [PathStep(**step) for step in with_urls(session, ranking.path)]
        return RankingOverview(*session.execute(tally).one(), ranking.made_at, ranking.revision != revision, path)


def ranked_pages(
    store: Store,
    profile_id: int,
    by: RankBy = RankBy.FUSION,
    *,
    near_misses: bool = False,
    offset: int = 0,
    limit: int | None = None,
) -> list[RankedPage]:
    """Returns the pages, or only the near misses, the best first. Ties go by the fusion."""
    keys = {
        RankBy.FUSION: PageScores.fusion,
        RankBy.HYPERBOLIC: -PageScores.distance,
        RankBy.I2R: PageScores.i2r,
        RankBy.COBAN: PageScores.coban,
    }
    order = keys[by].desc().nulls_last(), PageScores.fusion.desc(), PageScores.page_id
    listed = _listed(profile_id) + [PageScores.verdict == Verdict.CLEAR] * near_misses
    chosen = select(PageScores.version_id).where(*listed).order_by(*order).offset(offset).limit(limit)
    found = (Finding.page_id == PageScores.page_id) & (Finding.profile_id == profile_id)
    rows = (
        select(PageScores, Page.url, Finding, IS_CLEARED).options(undefer(PageScores.words)).join_from(PageScores, Page)
    )
    rows = rows.outerjoin(Finding, found).outerjoin(Evidence, Evidence.finding_id == Finding.id).order_by(*order)
    with store.read() as session:
        own = PageScores.profile_id + 0 == profile_id, PageScores.version_id.in_(chosen.correlate(None))
        return _described(session, profile_id, session.execute(rows.where(*own)).all(), offset)


def _described(session: Session, profile_id: int, rows: Sequence[Any], offset: int) -> list[RankedPage]:
    radius, ranking = profile_row(session, profile_id).radius or DEFAULT_RADIUS, session.get(ProfileRanking, profile_id)
    retrieved = {step["page_id"] for step in ranking.path if step["retrieved"]} if ranking else set()
    return [
        RankedPage(
            place=place,
            page_id=scores.page_id,
            page=url,
            verdict=Verdict.SUSPECTED
            if finding and finding.by_hand and scores.verdict is Verdict.CLEAR
            else scores.verdict,
            fusion=scores.fusion,
            detectors={"hyperbolic": 0.0 if scores.distance is None else float(similarities(scores.distance, radius))}
            | {name: getattr(scores, name) for name in METHODS},
            retrieved=scores.page_id in retrieved,
            finding=finding and finding.id,
            state=finding and finding.state,
            cleared=bool(cleared),
            **scores.words,
        )
        for place, (scores, url, finding, cleared) in enumerate(rows, offset + 1)
    ]


def _listed(profile_id: int) -> list[ColumnElement[bool]]:
    """A page may have been scored as fetched, as a feed's copy and as a snippet. Only the best is listed."""
    other = aliased(PageScores)
    is_better = tuple_(other.fusion, other.version_id) > tuple_(PageScores.fusion, PageScores.version_id)
    outdone = exists().where(other.page_id == PageScores.page_id, other.profile_id + 0 == profile_id, is_better)
    return [PageScores.profile_id == profile_id, PageScores.fusion.is_not(None), ~outdone]
