"""The step that ends a scan or a poll. It is complete only if all answered, and something looked for every profile.

A scan can be reopened, and so end more than once: for a source that has had its rest, or for a watch's next poll.
"""

from sqlalchemy import case, delete, func, select, update
from sqlalchemy.orm import Session

from crawler.sources.base import FailureKind, SourceError
from monitor import clock
from monitor.scans import leftovers
from monitor.scans.leads import leads_in, record_overlaps
from monitor.scans.problems import add_problem, remove_problem
from monitor.scans.steps.missing_programs import report_missing_programs
from monitor.searching.coverage import starved
from monitor.settings import Settings
from monitor.store.database import Store
from monitor.store.tables.frontier import IS_PICTURE, FoundVia, FrontierEntry
from monitor.store.tables.pages import Page
from monitor.store.tables.profiles import Profile, QueryMode
from monitor.store.tables.queries import Query, QueryApproval
from monitor.store.tables.scans import ProblemKind, Scan, ScanCoverage, ScanProblem, ScanStage, ScanState, Watch
from monitor.watches import health
from monitor.watches.kinds import KINDS, name_of

_SEE_REASONS = "See each page's reason in the scan's details, or with `seepage scans --unreadable`."
_IS_GONE = Page.misses > 0
_COUNTS = func.count(), func.count(FrontierEntry.failure).filter(~_IS_GONE)  # of pages, and of those that failed


def conclude(store: Store, session: Session, scan: Scan) -> None:
    every_watch = select(Watch).order_by(Watch.id)
    watches = list(session.scalars(every_watch.filter_by(id=scan.watch_id) if scan.watch_id else every_watch))
    _count_pages(session, scan)
    _name_leftovers(session, scan)
    for watch in watches:
        _check_watch(session, scan, watch)
    report_missing_programs(session, scan, watches)
    source_failed = ProblemKind.SOURCE in _problem_kinds(session, scan)
    watched = _something_was_polled(session, scan, watches)
    if not scan.watch_id:
        _check_searches(session, scan)
        _check_profiles(store, session, scan, watched=watched)
    if source_failed and not (watched or scan.searches):
        end(scan, ScanState.FAILED)
    else:
        end(scan, ScanState.PARTIAL if _problem_kinds(session, scan) else ScanState.COMPLETE)


def end(scan: Scan, state: ScanState) -> None:
    scan.state, scan.stage, scan.finished_at = state, ScanStage.DONE, clock.now()


def end_early(session: Session, scan: Scan) -> None:
    """Brings a scan's counts up to date and ends it, if it has not ended. Another takes up its pages."""
    _count_pages(session, scan)
    if not scan.finished_at:
        end(scan, ScanState.PARTIAL if _problem_kinds(session, scan) else ScanState.COMPLETE)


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
            cause = "it has no approved query for an enabled source, and nothing else is watched"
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


def _check_watch(session: Session, scan: Scan, watch: Watch) -> None:
    """Judges a site that this scan has crawled, and then adds whatever is wrong with the watch."""
    entries = select(*_COUNTS).join_from(FrontierEntry, Page).where(~FrontierEntry.left_over, ~IS_PICTURE)
    entries = entries.where(FrontierEntry.scan_id == scan.id, FrontierEntry.watch_id == watch.id)
    if watch.kind == "site" and watch.first_page_id and (scan.watch_id or watch.finished_scan_id == scan.id):
        pages, failed = session.execute(entries.where(FrontierEntry.poll_number == scan.polls)).one()
        _judge_site(session, scan, watch, most_failed=2 * failed > pages)
    elif watch.kind != "site" and not KINDS[watch.kind].is_archive:
        pages, failed = session.execute(entries).one()
        message = f"{name_of(watch)}: Most of what it led to could not be read."
        remove_problem(session, scan, ProblemKind.CRAWL, message)
        if 2 * failed > pages:
            add_problem(session, scan, ProblemKind.CRAWL, message, _SEE_REASONS, watch=watch)
    states = ScanProblem.kind.in_([ProblemKind.SOURCE, ProblemKind.LEFT_OVER])
    session.execute(delete(ScanProblem).filter_by(scan_id=scan.id, watch_id=watch.id).where(states))
    if problem := health.problem_of(watch):
        add_problem(session, scan, problem.kind, problem.message, problem.remedy, watch=watch)


def _judge_site(session: Session, scan: Scan, watch: Watch, *, most_failed: bool) -> None:
    """A site fails if its first page does, or most of its pages."""
    first = select(FrontierEntry.failure, _IS_GONE, FrontierEntry.left_over).join_from(FrontierEntry, Page)
    first = first.where(FrontierEntry.scan_id == scan.id, FrontierEntry.variant == 0, Page.id == watch.first_page_id)
    failure, is_gone, is_left_over = session.execute(first).one_or_none() or (None, False, True)
    watch.first_page_id = None
    if is_left_over:
        return
    if is_gone:
        error = SourceError(FailureKind.MISCONFIGURED, "The site says that there is no such page.", "Check its URL.")
        health.record_failure(watch, scan, error)
    elif failure:
        remedy = "Open it in a browser, to see whether it is down or shuts crawlers out."
        message = f"Its first page could not be read: {failure}."
        health.record_failure(watch, scan, SourceError(FailureKind.BLOCKED, message, remedy))
    elif most_failed:
        error = SourceError(FailureKind.BLOCKED, "Most of its pages could not be read.", _SEE_REASONS)
        health.record_failure(watch, scan, error, retry_soon=False)
    else:
        health.record_answer(watch)


def _check_searches(session: Session, scan: Scan) -> None:
    """Adds a problem if most hits failed. A restricted profile's are judged apart, or they would show through."""
    led = leads_in(scan.id)
    audience = case((Profile.restricted, Profile.id)).label("audience")
    hits = select(led.c.entry_id, audience).join(Profile, Profile.id == led.c.profile_id).distinct().subquery()
    tally = select(hits.c.audience, *_COUNTS).join_from(hits, FrontierEntry, FrontierEntry.id == hits.c.entry_id)
    tally = tally.join(Page).where(FrontierEntry.route == FoundVia.SEARCH, ~FrontierEntry.left_over)
    message = "Most of what the searches led to could not be read."
    remove_problem(session, scan, ProblemKind.CRAWL, message)
    failing = [one for one, pages, failed in session.execute(tally.group_by(hits.c.audience)) if 2 * failed > pages]
    for profile_id in [None] if None in failing else failing:
        add_problem(session, scan, ProblemKind.CRAWL, message, _SEE_REASONS, profile_id=profile_id)


def _something_was_polled(session: Session, scan: Scan, watches: list[Watch]) -> bool:
    """Whether a watch has lately looked for documents. A quiet feed counts; an archive with no more pages does not."""
    for watch in watches:
        last = watch.brought_at if watch.kind == "archive" else None if watch.failure else watch.answered_at
        since = scan.started_at if scan.reads_watches else health.trusted_since(watch)
        if last and last >= since and watch.kind != "ransomlook":  # which names victims, and shows no documents
            return True
    read = select(FrontierEntry).filter_by(scan_id=scan.id, route=FoundVia.WATCH, failure=None)
    return bool(session.scalar(select(read.where(FrontierEntry.source != "ransomlook").exists())))


def _problem_kinds(session: Session, scan: Scan) -> set[ProblemKind]:
    return set(session.scalars(select(ScanProblem.kind).where(ScanProblem.scan_id == scan.id)))
