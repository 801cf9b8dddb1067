"""The step that ends a scan. It is complete only if every source answered and something looked for every profile."""

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from monitor import clock
from monitor.scans.leads import leads_in, record_overlaps
from monitor.scans.problems import add_problem
from monitor.settings import Settings
from monitor.store.tables.frontier import FoundVia, FrontierEntry
from monitor.store.tables.pages import Page
from monitor.store.tables.profiles import Profile, QueryMode
from monitor.store.tables.queries import Query, QueryApproval
from monitor.store.tables.scans import ProblemKind, Scan, ScanCoverage, ScanProblem, ScanStage, ScanState, Watch

_NO_QUERY = (
    "Nothing watches the profile {name}: it has no approved query for an enabled source, and nothing else is watched.",
    "Approve its queries, or watch a site, feed or archive, or pause the profile.",
)
_NO_BUDGET = (
    "Nothing was searched for the profile {name}: the day's budget ran out first.",
    "Its queries go in a later scan. Raise SEEPAGE_QUERY_BUDGET to send them sooner.",
)


def conclude(session: Session, scan: Scan, settings: Settings) -> None:
    source_failed = ProblemKind.SOURCE in _problem_kinds(session, scan)
    watched = _something_was_polled(session, scan)
    for profile, coverage in _measure_coverage(session, scan, settings):
        if not (watched or coverage.searches or (coverage.approved and source_failed)):
            message, remedy = _NO_BUDGET if coverage.approved else _NO_QUERY
            message = message.format(name=f"“{profile.name}”")
            add_problem(session, scan, ProblemKind.UNWATCHED, message, remedy, profile_id=profile.id)
    _check_crawl(session, scan)
    if source_failed and not (watched or scan.searches):
        end(scan, ScanState.FAILED)
    else:
        end(scan, ScanState.PARTIAL if _problem_kinds(session, scan) else ScanState.COMPLETE)


def end(scan: Scan, state: ScanState) -> None:
    scan.state, scan.stage, scan.finished_at = state, ScanStage.DONE, clock.now()


def coverage_row(session: Session, scan_id: int, profile_id: int) -> ScanCoverage:
    if not (row := session.get(ScanCoverage, (scan_id, profile_id))):
        row = ScanCoverage(scan_id=scan_id, profile_id=profile_id, searches=0)
        session.add(row)
    return row


def _measure_coverage(session: Session, scan: Scan, settings: Settings) -> list[tuple[Profile, ScanCoverage]]:
    pairs = select(Query.profile_id, Query.digest, QueryApproval.source).join(QueryApproval).distinct()
    sendable = pairs.where(QueryApproval.source.in_(settings.sources)).subquery()
    approved = dict(session.execute(select(sendable.c.profile_id, func.count()).group_by(sendable.c.profile_id)).all())
    led_by = leads_in(scan.id).c.profile_id
    candidates = dict(session.execute(select(led_by, func.count()).group_by(led_by)).all())
    record_overlaps(session, scan.id)
    rows = []
    for profile in session.scalars(select(Profile).where(~Profile.paused).order_by(Profile.id)).all():
        coverage = coverage_row(session, scan.id, profile.id)
        coverage.approved = 0 if profile.query_mode is QueryMode.NONE else approved.get(profile.id, 0)
        coverage.candidates = candidates.get(profile.id, 0)
        rows.append((profile, coverage))
    return rows


def _something_was_polled(session: Session, scan: Scan) -> bool:
    """Whether a watch answered in this scan. A quiet feed counts; an archive that has no more pages does not."""
    answered = exists().where(Watch.finished_scan_id == scan.id, Watch.failed_at.is_(None), Watch.kind != "archive")
    gave_pages = select(FrontierEntry).filter_by(scan_id=scan.id, route=FoundVia.WATCH, failure=None).exists()
    return bool(session.scalar(select(answered | gave_pages)))


def _check_crawl(session: Session, scan: Scan) -> None:
    """Adds a problem if most pages of a watch or of the searches failed, or if a watched site is gone."""
    is_gone = Page.misses > 0
    tally = (
        select(FrontierEntry.watch_id, func.count(), func.count(FrontierEntry.failure).filter(~is_gone))
        .add_columns(func.count().filter(is_gone, FrontierEntry.source == "site"))
        .join_from(FrontierEntry, Page)
        .where(FrontierEntry.scan_id == scan.id, FrontierEntry.route.in_([FoundVia.SEARCH, FoundVia.WATCH]))
    )
    for watch_id, pages, failed, gone_from_site in session.execute(tally.group_by(FrontierEntry.watch_id)).all():
        if gone_from_site == pages:
            message = f"Watch {watch_id}: the site says that there is no such page."
            add_problem(session, scan, ProblemKind.SOURCE, message, "Check its URL.", source="site")
        elif 2 * failed > pages:
            subject = "the searches" if watch_id is None else f"watch {watch_id}"
            message = f"Most of what {subject} led to could not be read."  # no count, which is of all profiles
            remedy = "See each page's reason in the scan's details, or with `seepage scans --unreadable`."
            add_problem(session, scan, ProblemKind.CRAWL, message, remedy)


def _problem_kinds(session: Session, scan: Scan) -> set[ProblemKind]:
    return set(session.scalars(select(ScanProblem.kind).where(ScanProblem.scan_id == scan.id)))
