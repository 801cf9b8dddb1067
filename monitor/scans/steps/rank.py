"""The step that ranks each profile's pages. It changes no verdict.

CoBAn costs about as much as all the rest of a clear page's scoring. So it waits until here, when the near misses that
deserve it are known, and reads only those again.
"""

from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import Session

from monitor.profiles.fits import active_revisions
from monitor.ranking import kept_pages, placing
from monitor.scans.context import ScanContext
from monitor.store.tables.frontier import FrontierEntry
from monitor.store.tables.pages import PageScores, PageVersion, ProfileRanking
from scoring.detectors import measured_within

MOST_READ_AGAIN = 1000  # near misses and hits of one profile, in one scan


def rank(ctx: ScanContext, scan_id: int) -> None:
    """Polls come often, so one leaves a ranking alone unless it brought a new near miss or saw a finding."""
    scan = ctx.running_scan(scan_id)
    met = select(FrontierEntry.version_id).filter_by(scan_id=scan_id, poll_number=scan.polls)
    notable = PageScores.version_id.in_(met.filter_by(flagged=True) if scan.watch_id else met)
    for profile_id, revision in active_revisions(ctx.store).items():
        with ctx.store.read() as session:
            due, ranking = _unranked(session, met, profile_id), session.get(ProfileRanking, profile_id)
            has_news = session.scalar(select(exists().where(notable, PageScores.profile_id == profile_id)))
        is_outdated = not ranking or ranking.revision != revision
        if due or has_news or (is_outdated and not scan.watch_id):
            _rank(ctx, scan_id, profile_id, due)


def _rank(ctx: ScanContext, scan_id: int, profile_id: int, due: list[int]) -> None:
    loaded, pool = ctx.scoring()
    if not (fitted := loaded.fitted.get(profile_id)):
        return
    scored = kept_pages.rank_versions(ctx.store, pool, profile_id, due, judge=False)
    revision, digest = loaded.revisions[profile_id], ctx.scoring_digest(loaded.revisions, loaded.models)
    with ctx.commit(scan_id) as (session, _):
        if active_revisions(ctx.store).get(profile_id) != revision:
            return
        kept_pages.store_ranked(session, profile_id, scored, judged=False)
        ranking = placing.place(session, fitted)
        reach = min(placing.prune(session, profile_id), measured_within(fitted.terms, fitted.measure.line))
        is_behind = exists().where(kept_pages.IS_KEPT, PageVersion.scored_with != digest)
        if ranking.revision != revision and not session.scalar(select(is_behind)):  # every kept page was scored anew
            ranking.revision, ranking.reach = revision, reach
        ranking.reach = min(ranking.reach, reach)


def _unranked(session: Session, met: Select[int | None], profile_id: int) -> list[int]:
    """Returns those of the versions that lack CoBAn's score: the near misses, nearest first, and then the hits."""
    scores = (PageScores.version_id == PageVersion.id) & (PageScores.profile_id == profile_id)
    is_hit = kept_pages.is_hit_of(profile_id) & (PageVersion.unreadable.is_(None) | PageVersion.cut_off.is_not(None))
    unranked = select(PageVersion.id).outerjoin(PageScores, scores).where(PageVersion.id.in_(met), kept_pages.IS_KEPT)
    unranked = unranked.where(PageScores.fusion.is_(None), PageScores.score.is_not(None) | is_hit)
    nearest_first = func.coalesce(PageScores.score, 0).desc(), PageVersion.id
    return list(session.scalars(unranked.order_by(*nearest_first).limit(MOST_READ_AGAIN)))
