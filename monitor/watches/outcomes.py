"""Judges watches by what a scan or a poll could read of them, as it ends."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from crawler.sources.base import FailureKind, SourceError
from monitor.scans.problems import add_problem, remove_problem
from monitor.store.tables.frontier import IS_PICTURE, FoundVia, FrontierEntry
from monitor.store.tables.pages import Page
from monitor.store.tables.scans import ProblemKind, Scan, ScanProblem, Watch
from monitor.watches import health
from monitor.watches.kinds import KINDS, name_of

SEE_REASONS = "See each page's reason in the scan's details, or with `seepage scans --unreadable`."
_IS_GONE = Page.misses > 0
PAGES_AND_FAILURES = func.count(), func.count(FrontierEntry.failure).filter(~_IS_GONE)


def check_watch(session: Session, scan: Scan, watch: Watch) -> None:
    """Judges a site that this scan has crawled, and then adds whatever is wrong with the watch."""
    entries = select(*PAGES_AND_FAILURES).join_from(FrontierEntry, Page).where(~FrontierEntry.left_over, ~IS_PICTURE)
    entries = entries.where(FrontierEntry.scan_id == scan.id, FrontierEntry.watch_id == watch.id)
    if watch.kind == "site" and watch.first_page_id and (scan.watch_id or watch.finished_scan_id == scan.id):
        pages, failed = session.execute(entries.where(FrontierEntry.poll_number == scan.polls)).one()
        _judge_site(session, scan, watch, most_failed=2 * failed > pages)
    elif watch.kind != "site" and not KINDS[watch.kind].is_archive:
        pages, failed = session.execute(entries).one()
        message = f"{name_of(watch)}: Most of what it led to could not be read."
        remove_problem(session, scan, ProblemKind.CRAWL, message)
        if 2 * failed > pages:
            add_problem(session, scan, ProblemKind.CRAWL, message, SEE_REASONS, watch=watch)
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
        error = SourceError(FailureKind.BLOCKED, "Most of its pages could not be read.", SEE_REASONS)
        health.record_failure(watch, scan, error, retry_soon=False)
    else:
        health.record_answer(watch)


def any_was_read(session: Session, scan: Scan, watches: list[Watch]) -> bool:
    """Whether a watch has lately looked for documents. A quiet feed counts; an archive with no more pages does not."""
    for watch in watches:
        last = watch.brought_at if watch.kind == "archive" else None if watch.failure else watch.answered_at
        since = scan.started_at if scan.reads_watches else health.trusted_since(watch)
        if last and last >= since and watch.kind != "ransomlook":  # which names victims, and shows no documents
            return True
    read = select(FrontierEntry).filter_by(scan_id=scan.id, route=FoundVia.WATCH, failure=None)
    return bool(session.scalar(select(read.where(FrontierEntry.source != "ransomlook").exists())))
