"""The step that fetches the frontier's pages, and stores the responses."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from crawler.fetch import FetcherError, FetchRequest, FetchResult, FetchSession, Outcome
from crawler.guard import is_onion
from crawler.urls import canonical_or_placeholder, host
from monitor import clock
from monitor.findings.recording import FindingRecorder
from monitor.outbound import ledger
from monitor.scans import frontier, leads, versions
from monitor.scans.context import ScanContext, ScanStoppedError
from monitor.scans.control import is_out_of_time
from monitor.scans.problems import add_problem
from monitor.scans.steps import batches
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
CARRIED = 7  # scans, or days of polls, that go on with a page for which time ran out
LEFT_OVER = "time ran out before its turn came, so it is carried on"
GIVEN_UP = "time ran out before its turn came, so often that it was given up"


def crawl(ctx: ScanContext, scan_id: int, lane: int | None) -> None:
    """Fetches and scores what waits in one lane or all, and what comes meanwhile, until time runs out."""
    score_waiting(ctx, scan_id, lane)
    _CrawlStep(ctx, scan_id, lane).run()


class _CrawlStep:
    """It tops the fetcher up as it goes, so that a slow host holds back only its own pages."""

    def __init__(self, ctx: ScanContext, scan_id: int, lane: int | None) -> None:
        self._ctx = ctx
        self._scan_id = scan_id
        self._lane = lane
        self._asked: dict[str, int] = {}  # the ids of the entries that are being fetched, by URL
        self._owners: dict[str, int | None] = {}
        self._ledger = ledger.FetchLedger(ctx.store, self._owners, scan_id)

    def run(self) -> None:
        try:
            if self._has_time() and (requests := self._next_requests()):
                with closing(self._ctx.fetcher.session(self._ledger.announce)) as session:
                    self._fetch(session, requests)
        except FetcherError as error:
            self._retry_next_scan(error)
        while not self._has_time() and (requests := self._next_requests()):
            self._store([FetchResult(request.url, request.url, Outcome.WITHDRAWN) for request in requests])

    def _fetch(self, session: FetchSession, requests: list[FetchRequest]) -> None:
        try:
            session.submit(requests)
            while session.pending:
                # The fetcher goes on in its own process while this one stores and scores what has come so far.
                for batch in batches.batches(_arriving(session), lambda fetched: len(fetched.body)):
                    self._store(batch)
                score_waiting(self._ctx, self._scan_id, self._lane)  # also what a watch has brought
                session.submit(self._next_requests()) if self._has_time() else session.withdraw()
        except ScanStoppedError:
            with suppress(FetcherError):  # so that the ledger lists only what really left
                session.withdraw()
                withdrawn = list(iter(session.receive, None))
                with self._ctx.store.write() as writing:
                    self._ledger.settle(writing, withdrawn)
            raise

    def _has_time(self) -> bool:
        return not is_out_of_time(self._ctx.running_scan(self._scan_id))

    def _next_requests(self) -> list[FetchRequest]:
        with self._ctx.store.read() as session:
            ids = {*frontier.next_to_fetch(session, self._scan_id, self._lane, BATCH)} - {*self._asked.values()}
            if not ids:
                return []
            owners = leads.widest(session, ids)
            rows = session.execute(
                select(FrontierEntry.id, Page.url, Page.found_on, PageVersion.headers, PageVersion.cut_off)
                .join_from(FrontierEntry, Page)
                .outerjoin(PageVersion, (PageVersion.page_id == Page.id) & PageVersion.latest & IS_FETCHED)
                .where(FrontierEntry.id.in_(owners))
                .order_by(FrontierEntry.id)
            ).all()
        requests = []
        for row in (row for row in rows if row.url not in self._asked):
            # A page that was cut off is asked for whole, or the rest of it would never come.
            known = row.headers if row.headers and not row.cut_off else {}
            through_tor = bool(row.found_on) and is_onion(host(row.found_on))
            requests.append(
                FetchRequest(row.url, known.get("etag"), known.get("last-modified"), through_tor=through_tor)
            )
            self._asked[row.url], self._owners[row.url] = row.id, owners[row.id]
        return requests

    def _store(self, batch: list[FetchResult]) -> None:
        with self._ctx.commit(self._scan_id) as (session, scan):
            self._ledger.settle(session, batch)
            _store_responses(self._ctx.store, session, scan, {self._asked.pop(one.url): one for one in batch})
        for fetched in batch:
            del self._owners[fetched.url]
        score_waiting(self._ctx, self._scan_id, self._lane)

    def _retry_next_scan(self, error: FetcherError) -> None:
        """Leaves the pages that a dead fetcher did not answer to the next scan, since one may have killed it."""
        reason = "the crawler's process ended"
        responses = {self._asked.pop(url): FetchResult(url, url, Outcome.TRANSIENT, reason) for url in [*self._asked]}
        with self._ctx.commit(self._scan_id) as (session, scan):
            remedy = "Those pages will be tried again. The machine may be short of memory."
            add_problem(session, scan, ProblemKind.CRAWL, str(error), remedy)
            _store_responses(self._ctx.store, session, scan, responses)


def _arriving(session: FetchSession) -> Iterator[FetchResult]:
    """Yields the results that come within a batch's time."""
    end = time.monotonic() + batches.SECONDS
    while (left := end - time.monotonic()) > 0 and (result := session.receive(left)):
        yield result


def _store_responses(store: Store, session: Session, scan: Scan, responses: dict[int, FetchResult]) -> None:
    waiting = select(FrontierEntry).filter_by(step=FrontierState.FETCH).where(FrontierEntry.id.in_(responses))
    fetches = [(entry, responses[entry.id]) for entry in session.scalars(waiting.order_by(FrontierEntry.id))]
    with_content = [(entry, one) for entry, one in fetches if one.outcome is Outcome.OK or len(one.body) > BARE_ERROR]
    kept = versions.save(store, session, [content_from(entry, fetched) for entry, fetched in with_content])
    by_page = _unmodified(session, fetches) | {version.page_id: version for version in kept}
    _count_misses(store, session, scan, fetches)
    _note_redirects(store, session, with_content)
    for entry, fetched in fetches:
        if fetched.outcome is Outcome.WITHDRAWN:
            entry.retry = entry.left_over = entry.retries < CARRIED
            entry.failure = LEFT_OVER if entry.retry else GIVEN_UP
            continue
        entry.retries = 0 if entry.left_over else entry.retries  # waiting for its turn was no try
        entry.failure, entry.left_over = fetched.failure, False
        entry.retry = fetched.outcome is Outcome.TRANSIENT and entry.retries < RETRIES
        if version := by_page.get(entry.page_id):
            entry.step, entry.version_id = FrontierState.SCORE, version.id
        elif fetched.outcome is Outcome.NOT_MODIFIED:
            entry.failure = "answered 304 Not Modified, but no copy is kept"
    failed = [(entry, fetched.status) for entry, fetched in fetches if entry.step is FrontierState.FETCH]
    close_failed(store, session, scan, failed)


def _note_redirects(store: Store, session: Session, fetches: list[tuple[FrontierEntry, FetchResult]]) -> None:
    ends = {
        entry.page_id: canonical_or_placeholder(one.final_url) for entry, one in fetches if one.final_url != one.url
    }
    direct = [entry.page_id for entry, one in fetches if ends.get(entry.page_id, one.url) == one.url]
    session.execute(
        update(Page).where(Page.id.in_(direct), Page.redirect_digest.is_not(None)).values(redirect_digest=None)
    )
    if moved := [{"id": page_id, "redirect_digest": store.digest(ends[page_id])} for page_id in ends.keys() - direct]:
        session.execute(update(Page), moved)


def content_from(entry: FrontierEntry, fetched: FetchResult) -> versions.FetchedContent:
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
