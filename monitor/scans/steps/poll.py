"""The step that reads what is new at one watch. Its cursor advances in the transaction that stores those pages."""

import time
from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from crawler.sources.base import Candidate, Checkpoint, PolledCandidate, SourceError, SourceRequest
from crawler.sources.registry import polled_source
from monitor import clock
from monitor.outbound.config import source_context
from monitor.outbound.ledger import record_outgoing
from monitor.scans import frontier, versions
from monitor.scans.context import ScanContext, ScanStoppedError
from monitor.scans.control import is_out_of_time
from monitor.scans.polls import next_due
from monitor.scans.problems import add_problem
from monitor.scans.steps.batches import batches
from monitor.scans.steps.links import room_on_site, site_cut_short
from monitor.scans.steps.screen import ClearPage, Screened, screened
from monitor.scans.steps.victims import VICTIM_HEADER, names_to_match
from monitor.store.database import Store
from monitor.store.tables.frontier import FoundVia, FrontierEntry, FrontierState
from monitor.store.tables.pages import ContentOrigin
from monitor.store.tables.scans import ProblemKind, Scan, ScanStage, Watch
from monitor.watches import health
from monitor.watches.kinds import KINDS, name_of

UNREADABLE_LISTED = 200  # of one archive in one scan; the rest are only counted


class _OutOfTimeError(Exception):
    pass


def poll(ctx: ScanContext, scan_id: int, watch_id: int) -> None:
    with ctx.store.read() as session:
        watch = session.get(Watch, watch_id)
    if watch:
        _PollStep(ctx, scan_id, watch).run()


class _PollStep:
    def __init__(self, ctx: ScanContext, scan_id: int, watch: Watch) -> None:
        self._ctx = ctx
        self._store = ctx.store
        self._scan_id = scan_id
        self._watch = watch
        self._cursor = watch.cursor
        self._first_page_id: int | None = None  # of a site
        self._checked_at = time.monotonic()
        self._pages = self._unreadable = 0  # of an archive

    def run(self) -> None:
        fault, is_behind = None, False
        try:
            self._read()
        except SourceError as error:
            fault = error
        except _OutOfTimeError:
            is_behind = True
        with self._ctx.commit(self._scan_id) as (session, scan):
            watch = self._current(session)
            if scan.watch_id:
                scan.stage = ScanStage.CRAWL
            else:
                watch.finished_scan_id, watch.polled_at, watch.due_at = scan.id, clock.now(), next_due(watch)
            watch.is_behind, watch.first_page_id = is_behind, None if fault else self._first_page_id
            if fault:
                health.record_failure(watch, scan, fault)
            elif is_behind:
                watch.due_at = clock.now()
            elif watch.kind != "site":  # which is judged by its pages, as the scan ends
                health.record_answer(watch)
            if self._unreadable > self._pages / 2:
                message = f"{name_of(watch)}: Most of its pages could not be read."
                add_problem(session, scan, ProblemKind.CRAWL, message, "Check what it holds.", watch=watch)

    def _read(self) -> None:
        self._check_deadline()
        for batch in batches(self._polled(), _size):
            with self._ctx.commit(self._scan_id) as (session, scan):
                is_full = self._add(session, scan, self._current(session), batch)
            if is_full:
                return

    def _polled(self) -> Iterator[Screened]:
        watch, resources = self._watch, self._ctx.resources
        context = replace(
            source_context(watch.kind, self._store.settings, self._announce), wait=self._wait, now=clock.now
        )
        names = names_to_match(self._store) if watch.kind == "ransomlook" else ()
        source = polled_source(
            context, watch.target, resources.fetcher, depth=watch.depth, sandbox=resources.sandbox, names=names
        )
        polled = source.poll(watch.cursor)
        return screened(self._ctx, polled) if KINDS[watch.kind].is_archive else polled

    def _current(self, session: Session) -> Watch:
        """Returns the watch's row. Raises ScanStoppedError if it was removed, or another scan has read on."""
        watch = session.get(Watch, self._watch.id)
        if watch is None or watch.cursor != self._cursor:
            raise ScanStoppedError
        return watch

    def _announce(self, outgoing: SourceRequest) -> None:
        self._check_deadline()
        with self._store.write() as session:
            record_outgoing(session, outgoing, self._scan_id)

    def _wait(self, seconds: float) -> None:
        self._ctx.sleep(self._scan_id, seconds)
        if time.monotonic() - self._checked_at >= 1:
            self._check_deadline()

    def _check_deadline(self) -> None:
        """Raises unless the scan is running and has time left."""
        self._checked_at = time.monotonic()
        if is_out_of_time(self._ctx.running_scan(self._scan_id)):
            raise _OutOfTimeError

    def _add(self, session: Session, scan: Scan, watch: Watch, batch: list[Screened]) -> bool:
        """Stores a batch with its cursor. Returns whether the site's budget is spent."""
        candidates = [one.candidate for one in batch if isinstance(one, PolledCandidate)]
        to_fetch = [_candidate_url(watch, one) for one in candidates if one.body is None and not one.unread]
        room = room_on_site(self._store, session, scan, watch.id) if watch.kind == "site" else None
        if refused := frontier.add(self._store, session, scan, to_fetch, room).refused:
            site_cut_short(self._store, session, scan, watch)
            batch = batch[: to_fetch.index(refused[0])]
        if watch.kind == "site" and not self._first_page_id:
            [self._first_page_id] = frontier.page_ids(self._store, session, [to_fetch[0].url]).values()
        _add_brought(self._store, session, scan, watch, [one for one in candidates if one.body is not None])
        self._add_unread(session, scan, watch, [one for one in candidates if one.unread])
        for checkpoint in (one for one in batch if isinstance(one, Checkpoint)):
            _record_checkpoint(session, scan, watch, checkpoint)
        clear = sum(isinstance(one, ClearPage) for one in batch)
        scan.candidates, scan.checked = scan.candidates + clear, scan.checked + clear
        if KINDS[watch.kind].is_archive and (pages := clear + len(candidates)):
            self._pages += pages
            self._unreadable += sum(bool(one.unread) for one in candidates)
            health.record_answer(watch)
            watch.brought_at = clock.now()
        if batch:
            watch.cursor = self._cursor = batch[-1].cursor
        return bool(refused)

    def _add_unread(self, session: Session, scan: Scan, watch: Watch, candidates: list[Candidate]) -> None:
        if candidates and KINDS[watch.kind].is_archive:
            listed = select(func.count(FrontierEntry.failure)).filter_by(scan_id=scan.id, watch_id=watch.id)
            room = max(0, UNREADABLE_LISTED - session.execute(listed).scalar_one())
            candidates, unlisted = candidates[:room], len(candidates[room:])
            scan.candidates, scan.checked = scan.candidates + unlisted, scan.checked + unlisted
            scan.unreadable, scan.unlisted = scan.unreadable + unlisted, scan.unlisted + unlisted
        unread = [(_candidate_url(watch, one), one.unread or "") for one in candidates]
        frontier.add_unread(self._store, session, scan, unread)


def _size(polled: Screened) -> int:
    return len(polled.candidate.body or b"") if isinstance(polled, PolledCandidate) else 0


def _record_checkpoint(session: Session, scan: Scan, watch: Watch, checkpoint: Checkpoint) -> None:
    if checkpoint.backlog is not None:
        watch.backlog = checkpoint.backlog
    if checkpoint.missed:
        message = f"{name_of(watch)}: {checkpoint.missed}"
        add_problem(session, scan, ProblemKind.GAP, message, checkpoint.remedy, watch=watch)


def _add_brought(store: Store, session: Session, scan: Scan, watch: Watch, candidates: list[Candidate]) -> None:
    """Stores the pages whose content came with the watch, ready to be scored."""
    if not candidates:
        return
    pages = frontier.page_ids(store, session, (one.url for one in candidates))
    contents = [
        versions.FetchedContent(
            pages[one.url],
            ContentOrigin.BROUGHT,
            one.body or b"",
            one.url if KINDS[watch.kind].is_archive else watch.target,
            {"content-type": one.content_type or ""}
            | ({VICTIM_HEADER: one.title} if watch.kind == "ransomlook" else {}),
        )
        for one in candidates
    ]
    entered = select(FrontierEntry).filter_by(scan_id=scan.id).where(FrontierEntry.page_id.in_(pages.values()))
    entries = {entry.variant: entry for entry in session.scalars(entered)}
    for candidate, version in zip(candidates, versions.save(store, session, contents), strict=True):
        if entry := entries.get(version.id):
            frontier.requeue(scan, entry)
        else:
            entries[version.id] = entry = frontier.new_entry(
                store, scan, version.page_id, _candidate_url(watch, candidate)
            )
            entry.step, entry.variant, entry.version_id = FrontierState.SCORE, version.id, version.id
            session.add(entry)


def _candidate_url(watch: Watch, candidate: Candidate) -> frontier.CandidateUrl:
    return frontier.CandidateUrl(
        candidate.url,
        FoundVia.WATCH,
        source=watch.kind,
        watch_id=watch.id,
        snippet=f"{candidate.title}\n{candidate.snippet}".strip() or None,
        depth=candidate.depth,
        within=candidate.within or None,
    )
