"""A scan as tasks. `pending` reads from the database what is left, and `perform` does one of them.

A task can be run again after a kill, or twice, to the same effect. The process that runs a scan by itself and the
workers that share one both use these two functions, and nothing else.
"""

from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from crawler.policy import ProxyError
from monitor.errors import NotFoundError, SeepageError, describe_crash
from monitor.model import load_models
from monitor.profiles.fits import active_revisions
from monitor.scans import frontier, retention
from monitor.scans.context import ScanContext, ScanStoppedError
from monitor.scans.problems import PROXY_REMEDY, add_problem
from monitor.scans.steps.conclude import conclude, end
from monitor.scans.steps.fetch import crawl
from monitor.scans.steps.poll import poll
from monitor.scans.steps.rank import rank
from monitor.scans.steps.search import search
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.frontier import FrontierState
from monitor.store.tables.scans import ProblemKind, Scan, ScanStage, ScanState, SourceUsage, Watch


class ScanTaskKind(StrEnum):
    SEARCH = "search"  # the task's subject is a source's name
    POLL = "poll"  # a watch's id
    CRAWL = "crawl"  # a lane, or empty for all
    ADVANCE = "advance"  # the stage that has ended


@dataclass(frozen=True)
class ScanTask:
    scan_id: int
    action: ScanTaskKind
    subject: str = ""


def pending(store: Store, session: Session, scan: Scan) -> list[ScanTask]:
    """Returns the tasks that can run now, in parallel. The list is empty only if the scan is not running."""
    if scan.state is not ScanState.RUNNING:
        return []
    if scan.stage is ScanStage.SEARCH:
        finished = set(session.scalars(select(SourceUsage.name).where(SourceUsage.finished_scan_id == scan.id)))
        watches = select(Watch.id).where(Watch.finished_scan_id.is_distinct_from(scan.id)).order_by(Watch.id)
        tasks = [ScanTask(scan.id, ScanTaskKind.SEARCH, one) for one in store.settings.sources if one not in finished]
        tasks += [ScanTask(scan.id, ScanTaskKind.POLL, str(watch_id)) for watch_id in session.scalars(watches)]
    else:
        lanes = frontier.waiting_lanes(session, scan.id, FrontierState.FETCH, FrontierState.SCORE)
        tasks = [ScanTask(scan.id, ScanTaskKind.CRAWL, str(lane)) for lane in lanes]
    return tasks or [ScanTask(scan.id, ScanTaskKind.ADVANCE, scan.stage)]


def perform(ctx: ScanContext, task: ScanTask) -> None:
    """Runs a task. Raises OperationalError if the database is down; any other error ends the scan as failed."""
    try:
        _dispatch(ctx, task)
    except (ScanStoppedError, NotFoundError):  # the latter for a profile that was deleted while it was being loaded
        return
    except OperationalError:
        raise
    except ProxyError as error:
        _fail(ctx.store, task.scan_id, str(error), PROXY_REMEDY)
    except SeepageError as error:
        _fail(ctx.store, task.scan_id, str(error), "Then scan again, which takes up what was left.")
    except Exception as error:  # noqa: BLE001 - a broken scan must say so
        message = f"The scan met a fault in Seepage: {describe_crash(error)}."
        _fail(ctx.store, task.scan_id, message, "Please report it. The next scan takes up what was left.")


def _dispatch(ctx: ScanContext, task: ScanTask) -> None:
    match task.action:
        case ScanTaskKind.SEARCH:
            search(ctx, task.scan_id, task.subject)
        case ScanTaskKind.POLL:
            poll(ctx, task.scan_id, int(task.subject))
        case ScanTaskKind.CRAWL:
            crawl(ctx, task.scan_id, int(task.subject) if task.subject else None)
        case ScanTaskKind.ADVANCE:
            _advance(ctx, task)


def _advance(ctx: ScanContext, task: ScanTask) -> None:
    store, stage = ctx.store, ScanStage(task.subject)
    if stage is ScanStage.RANK:
        rank(ctx, task.scan_id)
        retention.prune(store)
    scoring_digest = ctx.scoring_digest(active_revisions(store), load_models(store.settings))
    with ctx.commit(task.scan_id) as (session, scan):
        if pending(store, session, scan) != [task]:
            return
        match stage:
            case ScanStage.SEARCH:
                frontier.add_follow_ups(store, session, scan)
                scan.stage = ScanStage.CRAWL
            case ScanStage.CRAWL:
                frontier.add_kept(session, scan, scoring_digest)
                scan.stage = ScanStage.RECHECK
            case ScanStage.RECHECK:
                scan.stage = ScanStage.RANK
            case ScanStage.RANK:
                conclude(session, scan, store.settings)


def _fail(store: Store, scan_id: int, message: str, remedy: str) -> None:
    with exclusive(store) as session:
        if not (scan := session.get_one(Scan, scan_id)).finished_at:
            add_problem(session, scan, ProblemKind.FATAL, message, remedy)
            end(scan, ScanState.FAILED)
