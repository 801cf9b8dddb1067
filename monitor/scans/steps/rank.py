"""The step that ranks each profile's candidates by I²R. It changes no verdict."""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from monitor.profiles.fits import active_revisions
from monitor.scans.context import ScanContext
from monitor.store.tables.findings import Evidence, Finding
from monitor.store.tables.frontier import FrontierEntry
from monitor.store.tables.pages import Page, TermDistance
from monitor.store.tables.scans import Scan
from scoring.terms import i2r

MOST_PAGES = 5000  # of one profile's candidates: those with findings, then the nearest
MOST_SHOWN = 25  # of the pages on the activation's path


def rank(ctx: ScanContext, scan_id: int) -> None:
    """Ranks each profile's pages. They are keyed by their URLs' digests, so the order of crawling does not matter."""
    with ctx.store.read() as session:
        flagged = exists().where(FrontierEntry.scan_id == Scan.id, FrontierEntry.poll_number == Scan.polls)
        if session.scalar(select(Scan.watch_id).where(Scan.id == scan_id, ~flagged.where(FrontierEntry.flagged))):
            return  # a poll that saw no finding
    for profile_id in active_revisions(ctx.store):
        with ctx.store.read() as session:
            pages, finding_ids = _candidates(session, scan_id, profile_id)
        if not finding_ids or not (fitted := ctx.scoring()[0].fitted.get(profile_id)):
            continue
        ranking = i2r.rank(fitted.terms.relevance, pages)
        with ctx.commit(scan_id) as (session, _):
            _record(session, ranking, finding_ids)


def _candidates(session: Session, scan_id: int, profile_id: int) -> tuple[dict[str, i2r.Relevance], dict[str, int]]:
    rows = session.execute(
        select(Page.digest, TermDistance.term_counts, Finding.id)
        .join_from(TermDistance, Page)
        .outerjoin(Finding, (Finding.page_id == Page.id) & (Finding.profile_id == profile_id))
        .where(
            TermDistance.profile_id == profile_id,
            exists().where(FrontierEntry.page_id == Page.id, FrontierEntry.scan_id == scan_id),
        )
        .order_by(Finding.id.is_(None), TermDistance.distance, Page.digest)
        .limit(MOST_PAGES)
    ).all()
    return {row.digest: dict(row.term_counts) for row in rows}, {row.digest: row.id for row in rows if row.id}


def _record(session: Session, ranking: i2r.I2rRanking[str], finding_ids: dict[str, int]) -> None:
    urls = dict(session.execute(select(Page.digest, Page.url).where(Page.digest.in_(dict(ranking.path)))).all())
    path = [{"url": urls.get(key), "strength": link, "retrieved": key in ranking.circle} for key, link in ranking.path]
    path = path[:MOST_SHOWN]
    activations = dict(ranking.path)
    places = {key: place for place, key in enumerate(ranking.order, 1)}
    keys = {finding_id: key for key, finding_id in finding_ids.items()}
    for finding, evidence in session.execute(select(Finding, Evidence).join(Evidence).where(Finding.id.in_(keys))):
        key = keys[finding.id]
        finding.activation = activations[key] if key in ranking.circle else None
        evidence.ranking = {"place": places[key], "of": len(places), "strength": ranking.strengths[key], "path": path}
