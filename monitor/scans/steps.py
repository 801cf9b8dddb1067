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
from monitor.profiles.fits import active_revisions
from monitor.scans import frontier, retention
from monitor.scans.conclusion import conclude, end
from monitor.scans.fetch import crawl
from monitor.scans.poll import poll
from monitor.scans.problems import PROXY_REMEDY, add_problem
from monitor.scans.rank import rank
from monitor.scans.search import search
from monitor.scans.work import HaltedError, Work
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.pages import Step
from monitor.store.tables.scans import ProblemKind, Scan, ScanState, Source, Stage, Watch


class Action(StrEnum):
    SEARCH = "search"  # of a source's name
    POLL = "poll"  # of a watch's id
    CRAWL = "crawl"  # of a lane, or of all
    ADVANCE = "advance"  # from a stage in which nothing else is left


@dataclass(frozen=True)
class Task:
    scan_id: int
    action: Action
    subject: str = ""


def pending(store: Store, session: Session, scan: Scan) -> list[Task]:
    """These can run side by side. There are none only if the scan is not running."""
    if scan.state is not ScanState.RUNNING:
        return []
    if scan.stage is Stage.SEARCH:
        finished = set(session.scalars(select(Source.name).where(Source.finished_scan_id == scan.id)))
        watches = select(Watch.id).where(Watch.finished_scan_id.is_distinct_from(scan.id)).order_by(Watch.id)
        tasks = [Task(scan.id, Action.SEARCH, name) for name in store.settings.sources if name not in finished]
        tasks += [Task(scan.id, Action.POLL, str(watch_id)) for watch_id in session.scalars(watches)]
    else:
        lanes = frontier.waiting_lanes(session, scan.id, Step.FETCH, Step.SCORE)
        tasks = [Task(scan.id, Action.CRAWL, str(lane)) for lane in lanes]
    return tasks or [Task(scan.id, Action.ADVANCE, scan.stage)]


def perform(work: Work, task: Task) -> None:
    """Raises OperationalError while the database is out of order. Any other fault ends the scan as failed."""
    try:
        _dispatch(work, task)
    except (HaltedError, NotFoundError):  # the latter for a profile that was deleted while it was being loaded
        return
    except OperationalError:
        raise
    except ProxyError as error:
        _fail(work.store, task.scan_id, str(error), PROXY_REMEDY)
    except SeepageError as error:
        _fail(work.store, task.scan_id, str(error), "Then scan again, which takes up what was left.")
    except Exception as error:  # noqa: BLE001 - a broken scan must say so
        message = f"The scan met a fault in Seepage: {describe_crash(error)}."
        _fail(work.store, task.scan_id, message, "Please report it. The next scan takes up what was left.")


def _dispatch(work: Work, task: Task) -> None:
    match task.action:
        case Action.SEARCH:
            search(work, task.scan_id, task.subject)
        case Action.POLL:
            poll(work, task.scan_id, int(task.subject))
        case Action.CRAWL:
            crawl(work, task.scan_id, int(task.subject) if task.subject else None)
        case Action.ADVANCE:
            _advance(work, task)


def _advance(work: Work, task: Task) -> None:
    store, stage = work.store, Stage(task.subject)
    if stage is Stage.RANK:
        rank(work, task.scan_id)
        retention.prune(store)
    stamp = work.stamp(active_revisions(store))
    with work.commit(task.scan_id) as (session, scan):
        if pending(store, session, scan) != [task]:
            return
        match stage:
            case Stage.SEARCH:
                frontier.add_follow_ups(store, session, scan)
                scan.stage = Stage.CRAWL
            case Stage.CRAWL:
                frontier.add_kept(session, scan, stamp)
                scan.stage = Stage.RECHECK
            case Stage.RECHECK:
                scan.stage = Stage.RANK
            case Stage.RANK:
                conclude(session, scan, store.settings)


def _fail(store: Store, scan_id: int, message: str, remedy: str) -> None:
    with exclusive(store) as session:
        if not (scan := session.get_one(Scan, scan_id)).finished_at:
            add_problem(session, scan, ProblemKind.FATAL, message, remedy)
            end(scan, ScanState.FAILED)
