"""Starting and stopping the daily or manual scan, of which at most one is unfinished, and telling who runs it."""

from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import delete, exists, inspect, select, text, update
from sqlalchemy.orm import Session

from monitor import clock
from monitor.errors import SeepageError
from monitor.profiles.catalogue import outdate_supplemented
from monitor.scans import leftovers, polls
from monitor.scans.problems import add_problem
from monitor.scans.steps.conclude import end_early
from monitor.settings import Settings
from monitor.store.database import Store
from monitor.store.locks import exclusive, scan_lock
from monitor.store.tables.profiles import Folder, Profile
from monitor.store.tables.queries import QueryApproval
from monitor.store.tables.scans import IS_POLL, ProblemKind, Scan, ScanProblem, ScanStage, ScanState

HEARTBEAT_TIMEOUT = 30  # seconds, after which a silent worker is taken for dead
OVERDUE = timedelta(hours=36)  # since the last scan, after which a daily one has been missed


def start_scan(store: Store) -> int:
    """Marks the unfinished scan, or a new one, as running and as reading every watch. Returns its id."""
    with exclusive(store) as session:
        scan = begin_or_resume(session, store.settings)
        scan.reads_watches = True
        polls.take_over(session, scan)
        return scan.id


def begin_or_resume(session: Session, settings: Settings) -> Scan:
    """Resumes the unfinished scan if it has time left. Otherwise it begins one, which takes up the last one's pages."""
    scan = last_scan(session)
    if scan and not scan.finished_at and is_out_of_time(scan):
        message = "The scan had not ended when its time was up."
        add_problem(session, scan, ProblemKind.LEFT_OVER, message, "The next scan took up what was left.")
        end_early(session, scan)
    if scan is None or scan.finished_at:
        scan = _begin(session, settings, scan)
    scan.state, scan.progressed_at = ScanState.RUNNING, clock.now()
    return scan


def reopen(session: Session, settings: Settings, scan: Scan) -> None:
    """Takes a scan back to its searches, with its time anew. One that is running goes on meanwhile."""
    session.execute(delete(ScanProblem).filter_by(scan_id=scan.id, kind=ProblemKind.UNWATCHED))
    scan.state, scan.stage, scan.finished_at = ScanState.RUNNING, ScanStage.SEARCH, None
    scan.progressed_at, scan.resumed_at, scan.deadline = clock.now(), clock.now(), _deadline(settings)


def stop_scan(store: Store) -> bool:
    """Asks the running scan to stop at its next commit. Returns whether one was running. Polls go on."""
    with exclusive(store) as session:
        stopping = update(Scan).where(Scan.state == ScanState.RUNNING, ~IS_POLL).values(state=ScanState.STOPPED)
        return session.scalar(stopping.returning(Scan.id)) is not None


def last_scan(session: Session) -> Scan | None:
    return session.scalar(select(Scan).where(~IS_POLL).order_by(Scan.id.desc()).limit(1))


def is_out_of_time(scan: Scan) -> bool:
    return clock.now() >= scan.deadline


def has_workers(store: Store) -> bool:
    if store.engine.dialect.name != "postgresql":
        return False
    alive = "SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > now() - :timeout"
    with store.engine.connect() as connection:
        return inspect(connection).has_table("procrastinate_workers") and bool(
            connection.scalar(text(alive), {"timeout": timedelta(seconds=HEARTBEAT_TIMEOUT)})
        )


def is_left_to_workers(store: Store, scan: Scan) -> bool:
    """The sync never is, since a worker's machine may not have the folders."""
    return scan.stage is not ScanStage.SYNC and has_workers(store)


def state_of(store: Store, scan: Scan) -> ScanState | Literal["interrupted"]:
    """Returns the state to show, which unlike the stored one tells a running scan from an interrupted one."""
    return "interrupted" if is_interrupted(store, scan) else scan.state


def is_interrupted(store: Store, scan: Scan) -> bool:
    """Whether a scan is marked as running though no process runs it, as after a kill."""
    quiet = abs(clock.now() - scan.progressed_at) > timedelta(seconds=HEARTBEAT_TIMEOUT)
    if scan.state is not ScanState.RUNNING or not quiet or is_left_to_workers(store, scan):
        return False
    with scan_lock(store, of_polls=scan.watch_id is not None) as free:
        return free


def _begin(session: Session, settings: Settings, last: Scan | None) -> Scan:
    if not session.scalar(select(exists().where(~Profile.paused))):
        raise SeepageError("There is no active profile to scan for. Add one with `seepage profile add`.")
    outdate_supplemented(session)
    has_folders = session.scalar(select(Folder.id).join(Profile).where(~Profile.paused).limit(1))
    stage = ScanStage.SYNC if has_folders else ScanStage.SEARCH
    scan = Scan(stage=stage, started_at=clock.now(), deadline=_deadline(settings))
    session.add(scan)
    session.flush()
    # After the clock was set back, these would not be due until it had caught up.
    ahead = update(QueryApproval).where(QueryApproval.last_sent_at >= scan.started_at)
    session.execute(ahead.values(last_sent_at=scan.started_at - timedelta(seconds=1)))
    if last:
        leftovers.carry_over(session, scan, last.id)
    return scan


def _deadline(settings: Settings) -> datetime:
    return clock.now() + timedelta(minutes=settings.scan_minutes)
