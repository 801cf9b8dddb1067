"""Places a profile's pages among each other by I²R, fuses their scores, and drops the near misses that matter least."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from monitor import clock
from monitor.ranking.scores import METHODS
from monitor.store.tables.findings import Evidence, Finding
from monitor.store.tables.pages import Page, PageScores, ProfileRanking
from scoring.decision.fusion import fuse
from scoring.fitting import FittedProfile
from scoring.terms import i2r

MOST_PLACED = 5000  # of one profile's pages, by the verdict's score. Any others keep the link that they have alone
MOST_SHOWN = 25  # of the pages on the activation's path
# The near misses that are kept for one profile: the best by fusion, and for tuning the nearest to its terms.
BEST_KEPT, NEAREST_KEPT = 1000, 5000
EVERYWHERE = 2.0  # a reach beyond any distance


def place(session: Session, fitted: FittedProfile) -> ProfileRanking:
    """Renews the I²R scores and the fusion, of the findings too. Returns the profile's ranking."""
    columns = (PageScores.version_id, PageScores.page_id, PageScores.score, PageScores.distance, PageScores.term_counts)
    found = (Finding.page_id == PageScores.page_id) & (Finding.profile_id == fitted.id)
    rows = session.execute(
        select(*columns, *(getattr(PageScores, name) for name in METHODS), Page.digest)
        .add_columns(Finding.id.label("finding_id"), Finding.score.label("finding_score"))
        .join_from(PageScores, Page)
        .outerjoin(Finding, found)
        .where(PageScores.profile_id == fitted.id, PageScores.fusion.is_not(None))
        .order_by(PageScores.score.desc(), Page.digest)
        .limit(MOST_PLACED)
    ).all()
    # Keyed by their addresses' digests, so that the order of crawling does not matter. A page's best version is last.
    best = {row.digest: row for row in reversed(rows)}
    ranked = i2r.rank(
        fitted.terms.relevance, {key: dict(row.term_counts) for key, row in best.items() if row.term_counts}
    )
    links = dict.fromkeys(best, 0.0) | ranked.scores if len(fitted.terms) else {}

    def fusion(row: Any, score: float) -> float:
        return fuse(score, row.distance, row._asdict() | {"i2r": links.get(row.digest)})

    placed = [
        {"version_id": row.version_id, "profile_id": fitted.id, "i2r": links.get(row.digest)}
        | {"fusion": fusion(row, row.score)}
        for row in rows
    ]
    findings = [
        {"id": one.finding_id, "fusion": fusion(one, one.finding_score)} for one in best.values() if one.finding_id
    ]
    for table, values in ((PageScores, placed), (Finding, findings)):
        if values:
            session.execute(update(table), values)
    path = [
        {"page_id": best[key].page_id, "strength": link, "retrieved": key in ranked.circle}
        for key, link in ranked.path[:MOST_SHOWN]
    ]
    _tell_findings(session, ranked, {key: row.finding_id for key, row in best.items()}, path)
    ranking = session.get(ProfileRanking, fitted.id) or ProfileRanking(profile_id=fitted.id, revision=-1, reach=0.0)
    ranking.made_at, ranking.path = clock.now(), path
    session.add(ranking)
    return ranking


def prune(session: Session, profile_id: int) -> float:
    """Drops the surplus near misses. Returns the distance within which it has dropped none."""
    has_finding = exists().where(Finding.page_id == PageScores.page_id, Finding.profile_id == profile_id)
    misses = select(PageScores.version_id).where(PageScores.profile_id == profile_id, ~has_finding).correlate(None)
    best = misses.where(PageScores.fusion.is_not(None)).order_by(PageScores.fusion.desc()).limit(BEST_KEPT)
    nearest = misses.where(PageScores.distance.is_not(None)).order_by(PageScores.distance).limit(NEAREST_KEPT)
    surplus = misses.where(PageScores.version_id.not_in(best), PageScores.version_id.not_in(nearest))
    dropping = delete(PageScores).where(PageScores.profile_id == profile_id, PageScores.version_id.in_(surplus))
    dropped = session.scalars(dropping.returning(PageScores.distance).execution_options(synchronize_session=False))
    return min((distance for distance in dropped if distance is not None), default=EVERYWHERE)


def with_urls(session: Session, path: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Returns a path's steps with their pages' addresses, leaving out pages that are no longer kept."""
    urls = dict(session.execute(select(Page.id, Page.url).where(Page.id.in_([step["page_id"] for step in path]))).all())
    return [{"url": urls[step["page_id"]], **step} for step in path if step["page_id"] in urls]


def _tell_findings(
    session: Session, ranked: i2r.I2rRanking[str], finding_ids: Mapping[str, int | None], path: list[dict[str, Any]]
) -> None:
    shared = {"of": len(ranked.order), "path": with_urls(session, path)}
    told = [
        {"finding_id": finding_ids[key], "ranking": shared | {"place": place, "strength": ranked.strengths[key]}}
        for place, key in enumerate(ranked.order, 1)
        if finding_ids[key]
    ]
    if told:
        session.execute(update(Evidence), told)
