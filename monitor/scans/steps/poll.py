"""The step that reads what is new at one watch. Its cursor advances in the transaction that stores those pages."""

import operator
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from crawler.sources.base import Candidate, FailureKind, PolledCandidate, Sandbox, SourceError, SourceRequest
from crawler.sources.registry import polled_source
from monitor.outbound.config import source_context
from monitor.outbound.ledger import record_outgoing
from monitor.processes.child import GIB, Failure, ResourceLimits
from monitor.processes.pool import ProcessPool
from monitor.scans import frontier, versions
from monitor.scans.context import ScanContext
from monitor.scans.problems import add_problem, record_health
from monitor.scans.steps.batches import batches
from monitor.scans.steps.links import room_on_site, site_cut_short
from monitor.scans.steps.score import score_waiting
from monitor.store.database import Store
from monitor.store.tables.frontier import FoundVia, FrontierEntry, FrontierState
from monitor.store.tables.pages import ContentOrigin
from monitor.store.tables.scans import ProblemKind, Scan, Watch

PARSING = ResourceLimits(seconds=60, memory=GIB)  # for one feed or sitemap


class _StopPollingError(Exception):
    """The watch was removed, or has used its budget."""


def poll(ctx: ScanContext, scan_id: int, watch_id: int) -> None:
    with ctx.store.read() as session:
        watch = session.get(Watch, watch_id)
    if watch is None or watch.finished_scan_id == scan_id:
        return
    fault = None
    try:
        with suppress(_StopPollingError), ExitStack() as running:
            # Started on first use: archives and gists need none.
            parsers = cache(lambda: running.enter_context(ProcessPool[Any, Any](operator.call, size=1, limits=PARSING)))
            _read(ctx, scan_id, watch, partial(_sandbox, parsers))
    except SourceError as error:
        fault = error
    with ctx.commit(scan_id) as (session, scan):
        if watch := session.get(Watch, watch_id):
            watch.finished_scan_id = scan_id
            record_health(watch, fault)
            if fault:
                message = f"Watch {watch.id}: {fault.message}"
                add_problem(session, scan, ProblemKind.SOURCE, message, fault.remedy, source=watch.kind)


def _sandbox(parsers: Callable[[], ProcessPool[Any, Any]], job: Callable[[], Any]) -> Any:
    [(_, result)] = parsers().map([job])
    if isinstance(result, Failure):
        message = f"A feed or sitemap could not be read: {result.reason}."
        remedy = "A later scan will try again. If it lasts, remove the watch."
        raise SourceError(FailureKind.MISCONFIGURED, message, remedy)
    return result


def _read(ctx: ScanContext, scan_id: int, watch: Watch, sandbox: Sandbox) -> None:
    def announce(outgoing: SourceRequest) -> None:
        with ctx.store.write() as session:
            ctx.raise_if_stopped(session.get_one(Scan, scan_id))
            record_outgoing(session, outgoing, scan_id)

    context = source_context(watch.kind, ctx.store.settings, announce)
    source = polled_source(context, watch.target, ctx.fetcher, depth=watch.depth, sandbox=sandbox)
    pages = (polled for polled in source.poll(watch.cursor) if isinstance(polled, PolledCandidate))
    for batch in batches(pages, lambda polled: len(polled.candidate.body or b"")):
        with ctx.commit(scan_id) as (session, scan):
            added = _add_polled(ctx.store, session, scan, watch.id, batch)
        # Scored at once, so that an archive of any size needs no more disk than the pages that are kept.
        score_waiting(ctx, scan_id, _own_lane(watch))
        if added < len(batch):
            raise _StopPollingError


def _add_polled(store: Store, session: Session, scan: Scan, watch_id: int, batch: list[PolledCandidate]) -> int:
    """Adds a batch to the frontier, and returns how many of its pages fitted in the site's budget."""
    if not (watch := session.get(Watch, watch_id)):
        return 0
    if watch.kind == "site" and len(batch) > (room := room_on_site(store, session, scan, watch_id)):
        batch = batch[:room]
        site_cut_short(store, session, scan, watch_id)
    candidates = [polled.candidate for polled in batch]
    frontier.add(store, session, scan, [_candidate_url(watch, one) for one in candidates if one.body is None])
    _add_brought(store, session, scan, watch, [one for one in candidates if one.body is not None])
    if batch:
        watch.cursor = batch[-1].cursor
    return len(batch)


def _add_brought(store: Store, session: Session, scan: Scan, watch: Watch, candidates: list[Candidate]) -> None:
    """Stores the pages whose content came with the feed or archive, ready to be scored."""
    pages = frontier.page_ids(store, session, (one.url for one in candidates))
    contents = [
        versions.FetchedContent(
            pages[one.url],
            ContentOrigin.BROUGHT,
            one.body or b"",
            watch.target if watch.kind == "feed" else one.url,
            {"content-type": one.content_type or ""},
        )
        for one in candidates
    ]
    entered = select(FrontierEntry.variant).filter_by(scan_id=scan.id)
    known = set(session.scalars(entered.where(FrontierEntry.page_id.in_(pages.values()))))
    for candidate, version in zip(candidates, versions.save(store, session, contents), strict=True):
        if version.id not in known:
            known.add(version.id)
            entry = frontier.new_entry(scan, version.page_id, _candidate_url(watch, candidate), _own_lane(watch))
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


def _own_lane(watch: Watch) -> int:
    """Returns a lane for pages that need no fetching, so that the worker that polls the watch also scores them."""
    return frontier.LANES + watch.id
