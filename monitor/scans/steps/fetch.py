"""The step that fetches a batch of the frontier, and stores the responses."""

from contextlib import closing
from dataclasses import dataclass

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from crawler.fetch import FetcherError, FetchRequest, FetchResult, Outcome
from monitor import clock
from monitor.findings.recording import FindingRecorder
from monitor.outbound import ledger
from monitor.scans import frontier, versions
from monitor.scans.context import ScanContext
from monitor.scans.problems import add_problem
from monitor.scans.steps.batches import batches
from monitor.scans.steps.record import close_failed
from monitor.scans.steps.score import score_waiting
from monitor.store.database import Store
from monitor.store.tables.frontier import FrontierEntry, FrontierState
from monitor.store.tables.pages import IS_FETCHED, ContentOrigin, Page, PageVersion
from monitor.store.tables.scans import ProblemKind, Scan

BATCH = 1000
MISSES_TO_REMOVAL = 2  # scans in a row; one failed fetch is not a removal
RETRIES = 2  # later scans that try a page again after a transient failure
BARE_ERROR = 200  # bytes; an error page this short holds only its status


@dataclass(frozen=True)
class _PendingFetch:
    request: FetchRequest
    entry_id: int
    profile_id: int | None


def crawl(ctx: ScanContext, scan_id: int, lane: int | None) -> None:
    """Fetches and scores one batch, from one lane or all."""
    score_waiting(ctx, scan_id, lane)
    pending = _waiting(ctx, scan_id, lane)
    entries = ledger.FetchLedger(ctx.store, {url: fetch.profile_id for url, fetch in pending.items()}, scan_id)
    try:
        with closing(ctx.fetcher.fetch([fetch.request for fetch in pending.values()], entries.announce)) as responses:
            # The fetcher goes on in its own process while this one stores and scores what has come so far.
            for batch in batches(responses, lambda fetched: len(fetched.body)):
                with ctx.commit(scan_id) as (session, scan):
                    entries.settle(session, batch)
                    _store_responses(ctx.store, session, scan, {pending.pop(one.url).entry_id: one for one in batch})
                score_waiting(ctx, scan_id, lane)
    except FetcherError as error:
        _retry_next_scan(ctx, scan_id, pending, error)


def _waiting(ctx: ScanContext, scan_id: int, lane: int | None) -> dict[str, _PendingFetch]:
    with ctx.commit(scan_id) as (session, _):
        rows = session.execute(
            select(FrontierEntry.id, FrontierEntry.profile_id, Page.url, PageVersion.headers, PageVersion.cut_off)
            .join_from(FrontierEntry, Page)
            .outerjoin(PageVersion, (PageVersion.page_id == Page.id) & PageVersion.latest & IS_FETCHED)
            .where(FrontierEntry.id.in_(frontier.waiting_ids(session, scan_id, FrontierState.FETCH, lane, BATCH)))
            .order_by(FrontierEntry.id)
        ).all()
    pending = {}
    for row in rows:
        # A page that was cut off is asked for whole, or the rest of it would never come.
        known = row.headers if row.headers and not row.cut_off else {}
        request = FetchRequest(row.url, known.get("etag"), known.get("last-modified"))
        pending[row.url] = _PendingFetch(request, row.id, row.profile_id)
    return pending


def _retry_next_scan(ctx: ScanContext, scan_id: int, unanswered: dict[str, _PendingFetch], error: FetcherError) -> None:
    """Leaves the pages that a dead fetcher did not answer to the next scan, since one may have killed it."""
    reason = "the crawler's process ended"
    responses = {fetch.entry_id: FetchResult(url, url, Outcome.TRANSIENT, reason) for url, fetch in unanswered.items()}
    with ctx.commit(scan_id) as (session, scan):
        remedy = "The next scan tries those pages again. The machine may be short of memory."
        add_problem(session, scan, ProblemKind.CRAWL, str(error), remedy)
        _store_responses(ctx.store, session, scan, responses)


def _store_responses(store: Store, session: Session, scan: Scan, responses: dict[int, FetchResult]) -> None:
    waiting = select(FrontierEntry).filter_by(step=FrontierState.FETCH).where(FrontierEntry.id.in_(responses))
    fetches = [(entry, responses[entry.id]) for entry in session.scalars(waiting.order_by(FrontierEntry.id))]
    with_content = [(entry, one) for entry, one in fetches if one.outcome is Outcome.OK or len(one.body) > BARE_ERROR]
    kept = versions.save(store, session, [_content_of(entry, fetched) for entry, fetched in with_content])
    by_page = _unmodified(session, fetches) | {version.page_id: version for version in kept}
    _count_misses(store, session, scan, fetches)
    for entry, fetched in fetches:
        entry.failure = fetched.failure
        entry.retry = fetched.outcome is Outcome.TRANSIENT and entry.retries < RETRIES
        if version := by_page.get(entry.page_id):
            entry.step, entry.version_id = FrontierState.SCORE, version.id
        elif fetched.outcome is Outcome.NOT_MODIFIED:
            entry.failure = "answered 304 Not Modified, but no copy is kept"
    failed = [(entry, fetched.status) for entry, fetched in fetches if entry.step is FrontierState.FETCH]
    close_failed(store, session, scan, failed)


def _content_of(entry: FrontierEntry, fetched: FetchResult) -> versions.FetchedContent:
    origin = ContentOrigin.FETCHED if fetched.outcome is Outcome.OK else ContentOrigin.ERROR
    return versions.FetchedContent(
        entry.page_id, origin, fetched.body, fetched.final_url, fetched.headers, fetched.status, fetched.cut_off
    )


def _unmodified(session: Session, fetches: list[tuple[FrontierEntry, FetchResult]]) -> dict[int, PageVersion]:
    latest = select(PageVersion).where(PageVersion.latest, IS_FETCHED)
    found = session.scalars(latest.where(PageVersion.page_id.in_(_pages(fetches, Outcome.NOT_MODIFIED)))).all()
    for version in found:
        version.last_seen_at = clock.now()
    return {version.page_id: version for version in found}


def _count_misses(store: Store, session: Session, scan: Scan, fetches: list[tuple[FrontierEntry, FetchResult]]) -> None:
    returned = select(Page.id).where(Page.id.in_(_pages(fetches, Outcome.OK, Outcome.NOT_MODIFIED)), Page.misses > 0)
    if page_ids := session.scalars(returned).all():
        session.execute(update(Page).where(Page.id.in_(page_ids)).values(misses=0))
        # Scored afresh even if unchanged, which brings their findings back.
        fetched = update(PageVersion).where(PageVersion.page_id.in_(page_ids), IS_FETCHED)
        session.execute(fetched.values(scored_with=None))
    missing = update(Page).where(Page.id.in_(_pages(fetches, Outcome.GONE))).values(misses=Page.misses + 1)
    counts = session.execute(missing.returning(Page.id, Page.misses))
    gone = [page_id for page_id, misses in counts if misses >= MISSES_TO_REMOVAL]
    FindingRecorder(store, session, scan.id).gone(gone)


def _pages(fetches: list[tuple[FrontierEntry, FetchResult]], *outcomes: Outcome) -> list[int]:
    return [entry.page_id for entry, fetched in fetches if fetched.outcome in outcomes]
