"""The step that ends a scan or a poll. It is complete only if all answered, and something looked for every profile.

A scan can be reopened, and so end more than once: for a source that has had its rest, or for a watch's next poll.
"""

from sqlalchemy import case, delete, func, select, update
from sqlalchemy.orm import Session

from monitor import clock
from monitor.scans import leftovers
from monitor.scans.leads import leads_in, record_overlaps
from monitor.scans.problems import add_problem, remove_problem
from monitor.scans.steps.missing_programs import report_missing_programs
from monitor.searching.coverage import starved
from monitor.settings import Settings
from monitor.store.database import Store
from monitor.store.tables.frontier import FoundVia, FrontierEntry
from monitor.store.tables.pages import Page
from monitor.store.tables.profiles import Profile, QueryMode
from monitor.store.tables.queries import Query, QueryApproval
from monitor.store.tables.scans import ProblemKind, Scan, ScanCoverage, ScanProblem, ScanStage, ScanState, Watch
from monitor.watches.outcomes import PAGES_AND_FAILURES, SEE_REASONS, any_was_read, check_watch


def conclude(store: Store, session: Session, scan: Scan) -> None:
    every_watch = select(Watch).order_by(Watch.id)
    watches = list(session.scalars(every_watch.filter_by(id=scan.watch_id) if scan.watch_id else every_watch))
    _count_pages(session, scan)
    _name_leftovers(session, scan)
    for watch in watches:
        check_watch(session, scan, watch)
    report_missing_programs(session, scan, watches)
    source_failed = ProblemKind.SOURCE in _problem_kinds(session, scan)
    watched = any_was_read(session, scan, watches)
    if not scan.watch_id:
        _check_searches(session, scan)
        _check_profiles(store, session, scan, watched=watched)
    _end(session, scan)
    if source_failed and not (watched or scan.searches):
        scan.state = ScanState.FAILED


def _end(session: Session, scan: Scan) -> None:
    scan.state = ScanState.PARTIAL if _problem_kinds(session, scan) else ScanState.COMPLETE
    scan.stage, scan.finished_at = ScanStage.DONE, clock.now()


def end_early(session: Session, scan: Scan) -> None:
    """Brings a scan's counts up to date and ends it, if it has not ended. Another takes up its pages."""
    _count_pages(session, scan)
    if not scan.finished_at:
        _end(session, scan)


def coverage_row(session: Session, scan_id: int, profile_id: int) -> ScanCoverage:
    if not (row := session.get(ScanCoverage, (scan_id, profile_id))):
        row = ScanCoverage(scan_id=scan_id, profile_id=profile_id, searches=0, deferred=0)
        session.add(row)
    return row


def _count_pages(session: Session, scan: Scan) -> None:
    session.execute(update(ScanCoverage).filter_by(scan_id=scan.id).values(candidates=0))
    led_by = leads_in(scan.id).c.profile_id
    for profile_id, count in session.execute(select(led_by, func.count()).group_by(led_by)).all():
        if profile_id:
            coverage_row(session, scan.id, profile_id).candidates = count
    record_overlaps(session, scan.id)


def _check_profiles(store: Store, session: Session, scan: Scan, *, watched: bool) -> None:
    """Adds a problem for each profile that nothing looks for, or that the budget starves."""
    searching = []
    for profile, coverage in _count_queries(session, scan, store.settings):
        if coverage.approved:
            searching.append((profile, coverage))
        elif not (watched or coverage.searches):
            cause = "it has no approved query for an enabled source, and no watch is answering"
            message = f"Nothing watches the profile “{profile.name}”: {cause}."
            remedy = "Approve its queries, or watch a site, feed or archive, or pause the profile."
            add_problem(session, scan, ProblemKind.UNWATCHED, message, remedy, profile_id=profile.id)
    failures = select(ScanProblem).filter_by(scan_id=scan.id, kind=ProblemKind.SOURCE, watch_id=None)
    if not session.scalar(select(failures.exists())):  # or the source is to blame, and not the budget
        for profile_id, message, remedy in starved(store, session, searching, watched=watched):
            add_problem(session, scan, ProblemKind.UNWATCHED, message, remedy, profile_id=profile_id)


def _count_queries(session: Session, scan: Scan, settings: Settings) -> list[tuple[Profile, ScanCoverage]]:
    pairs = select(Query.profile_id, Query.digest, QueryApproval.source).join(QueryApproval).distinct()
    sendable = pairs.where(QueryApproval.source.in_(settings.sources)).subquery()
    approved = dict(session.execute(select(sendable.c.profile_id, func.count()).group_by(sendable.c.profile_id)).all())
    rows = []
    for profile in session.scalars(select(Profile).where(~Profile.paused).order_by(Profile.id)).all():
        coverage = coverage_row(session, scan.id, profile.id)
        coverage.approved = 0 if profile.query_mode is QueryMode.NONE else approved.get(profile.id, 0)
        rows.append((profile, coverage))
    return rows


def _name_leftovers(session: Session, scan: Scan) -> None:
    session.execute(delete(ScanProblem).filter_by(scan_id=scan.id, kind=ProblemKind.LEFT_OVER, watch_id=None))
    remedy = "The next poll goes on with them." if scan.watch_id else "The next scan goes on with them."
    for profile_id, pages in list(leftovers.by_host(session, scan.id)):
        whose = f", for the profile “{session.get_one(Profile, profile_id).name}”" if profile_id else ""
        message = f"Time ran out before {pages} could be read{whose}."
        add_problem(session, scan, ProblemKind.LEFT_OVER, message, remedy, profile_id=profile_id)


def _check_searches(session: Session, scan: Scan) -> None:
    """Adds a problem if most hits failed. A restricted profile's are judged apart, or they would show through."""
    led = leads_in(scan.id)
    audience = case((Profile.restricted, Profile.id)).label("audience")
    hits = select(led.c.entry_id, audience).join(Profile, Profile.id == led.c.profile_id).distinct().subquery()
    tally = select(hits.c.audience, *PAGES_AND_FAILURES).join_from(
        hits, FrontierEntry, FrontierEntry.id == hits.c.entry_id
    )
    tally = tally.join(Page).where(FrontierEntry.route == FoundVia.SEARCH, ~FrontierEntry.left_over)
    message = "Most of what the searches led to could not be read."
    remove_problem(session, scan, ProblemKind.CRAWL, message)
    failing = [one for one, pages, failed in session.execute(tally.group_by(hits.c.audience)) if 2 * failed > pages]
    for profile_id in [None] if None in failing else failing:
        add_problem(session, scan, ProblemKind.CRAWL, message, SEE_REASONS, profile_id=profile_id)


def _problem_kinds(session: Session, scan: Scan) -> set[ProblemKind]:
    return set(session.scalars(select(ScanProblem.kind).where(ScanProblem.scan_id == scan.id)))
