"""A scan as tasks. `pending` reads from the database what is left, and `perform` does one of them.

A task can be run again after a kill, or twice, to the same effect. The process that runs a scan by itself and the
workers that share one both use these two functions, and nothing else. A watch's poll is a scan with fewer tasks.
"""

from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from crawler.policy import ProxyError
from crawler.sources.base import FailureKind, SourceError
from monitor.errors import NotFoundError, SeepageError, describe_crash
from monitor.models.loading import load_models
from monitor.profiles.fits import active_revisions
from monitor.scans import frontier, retention
from monitor.scans.context import ScanContext, ScanStoppedError
from monitor.scans.problems import PROXY_REMEDY, add_problem
from monitor.scans.steps.conclude import conclude, end_early
from monitor.scans.steps.fetch import crawl
from monitor.scans.steps.poll import poll
from monitor.scans.steps.rank import rank
from monitor.scans.steps.render import render
from monitor.scans.steps.search import search
from monitor.scans.steps.sync import sync
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.frontier import FrontierState
from monitor.store.tables.scans import ProblemKind, Scan, ScanStage, ScanState, SourceUsage, Watch
from monitor.watches.health import record_failure


class ScanTaskKind(StrEnum):
    SYNC = "sync"  # never pending: the process that started the scan does it, as a worker may not see the folders
    PREPARE = "prepare"  # never pending: a process that will run tasks in threads does it first
    SEARCH = "search"  # the task's subject is a source's name
    POLL = "poll"  # a watch's id
    CRAWL = "crawl"  # a lane, or empty for all
    RENDER = "render"
    ADVANCE = "advance"  # the stage that has ended


@dataclass(frozen=True)
class ScanTask:
    scan_id: int
    action: ScanTaskKind
    subject: str = ""

    @property
    def name(self) -> str:
        """The same for any two tasks that must not run at once."""
        return (
            f"{self.action} {self.subject}"
            if self.action is ScanTaskKind.SEARCH
            else f"{self.scan_id} {self.action} {self.subject}"
        )


def pending(store: Store, session: Session, scan: Scan) -> list[ScanTask]:
    """Returns the tasks that can run now, in parallel: none only if the scan is syncing, or not running."""
    if scan.state is not ScanState.RUNNING or scan.stage is ScanStage.SYNC:
        return []
    advance, is_searching = [ScanTask(scan.id, ScanTaskKind.ADVANCE, scan.stage)], scan.stage is ScanStage.SEARCH
    polls = [ScanTask(scan.id, ScanTaskKind.POLL, str(watch_id)) for watch_id in _unread_watches(session, scan)]
    if is_searching and not scan.watch_id:
        # A page waits for every search, whose snippet may be all that can be had of it, but for no watch.
        finished = set(session.scalars(select(SourceUsage.name).where(SourceUsage.finished_scan_id == scan.id)))
        searches = [
            ScanTask(scan.id, ScanTaskKind.SEARCH, one) for one in store.settings.sources if one not in finished
        ]
        return searches + polls if searches else polls + advance
    lanes = list(map(str, frontier.waiting_lanes(session, scan.id, FrontierState.FETCH, FrontierState.SCORE)))
    crawls = [ScanTask(scan.id, ScanTaskKind.CRAWL, lane) for lane in ([""] if lanes and scan.watch_id else lanes)]
    has_shells = frontier.waiting_lanes(session, scan.id, FrontierState.RENDER)
    return polls + crawls + ([ScanTask(scan.id, ScanTaskKind.RENDER)] if has_shells else []) or advance


def _unread_watches(session: Session, scan: Scan) -> list[int]:
    if scan.watch_id:
        return [scan.watch_id] if scan.stage is ScanStage.SEARCH else []
    unread = select(Watch.id).where(Watch.finished_scan_id.is_distinct_from(scan.id)).order_by(Watch.id)
    return list(session.scalars(unread)) if scan.reads_watches else []


def perform(ctx: ScanContext, task: ScanTask) -> None:
    """Runs a task. Raises OperationalError if the database is down; any other error ends the scan as failed."""
    try:
        _dispatch(ctx, task)
    except (ScanStoppedError, NotFoundError):  # the latter for a profile that was deleted while it was being loaded
        return
    except OperationalError:
        raise
    except ProxyError as error:
        _fail(ctx, task.scan_id, str(error), PROXY_REMEDY)
    except SeepageError as error:
        _fail(ctx, task.scan_id, str(error), "Then scan again, which takes up what was left.")
    except Exception as error:  # noqa: BLE001 - a broken scan must say so
        message = f"The scan met a fault in Seepage: {describe_crash(error)}."
        _fail(ctx, task.scan_id, message, "Please report it. The next scan takes up what was left.")


def _dispatch(ctx: ScanContext, task: ScanTask) -> None:
    match task.action:
        case ScanTaskKind.SYNC:
            sync(ctx, task.scan_id)
        case ScanTaskKind.PREPARE:
            _prepare(ctx)
        case ScanTaskKind.SEARCH:
            search(ctx, task.scan_id, task.subject)
        case ScanTaskKind.POLL:
            poll(ctx, task.scan_id, int(task.subject))
        case ScanTaskKind.CRAWL:
            crawl(ctx, task.scan_id, int(task.subject) if task.subject else None)
        case ScanTaskKind.RENDER:
            render(ctx, task.scan_id)
        case ScanTaskKind.ADVANCE:
            _advance(ctx, task)


def _prepare(ctx: ScanContext) -> None:
    """Starts the process pools while there is one thread, so that they can be forked and share its memory."""
    with ctx.store.read() as session:
        has_watches = session.scalar(select(Watch.id).limit(1))
    if has_watches:
        ctx.resources.parsers()
    ctx.scoring()


def _advance(ctx: ScanContext, task: ScanTask) -> None:
    store, stage = ctx.store, ScanStage(task.subject)
    is_poll = ctx.running_scan(task.scan_id).watch_id is not None
    if is_poll or stage is ScanStage.RANK:
        rank(ctx, task.scan_id)
    if stage is ScanStage.RANK:
        retention.prune(store)
    scoring_digest = "" if is_poll else ctx.scoring_digest(active_revisions(store), load_models(store.settings))
    with ctx.commit(task.scan_id) as (session, scan):
        if task not in pending(store, session, scan):
            return
        if is_poll or stage is ScanStage.RANK:
            conclude(store, session, scan)
        elif stage is ScanStage.SEARCH:
            frontier.add_follow_ups(store, session, scan, on_sites=False)
            scan.stage = ScanStage.CRAWL
        elif stage is ScanStage.CRAWL:
            # After the sites' own links, or the order of the ledger would show which pages have findings.
            frontier.add_follow_ups(store, session, scan, on_sites=True)
            frontier.add_kept(session, scan, scoring_digest)
            scan.stage = ScanStage.RECHECK
        else:
            scan.stage = ScanStage.RANK


def _fail(ctx: ScanContext, scan_id: int, message: str, remedy: str) -> None:
    if ctx.quitting:  # the fault may be that its processes were taken away
        return
    with exclusive(ctx.store) as session:
        if not (scan := session.get_one(Scan, scan_id)).finished_at:
            if scan.watch_id and (watch := session.get(Watch, scan.watch_id)):
                record_failure(watch, scan, SourceError(FailureKind.UNREACHABLE, message, remedy))
            else:
                add_problem(session, scan, ProblemKind.FATAL, message, remedy)
            end_early(session, scan)
            scan.state = ScanState.FAILED
