"""Starting and stopping a scan, and telling who runs it. There is never more than one unfinished scan."""

from datetime import timedelta
from typing import Literal

from sqlalchemy import exists, inspect, select, text, update
from sqlalchemy.orm import Session

from monitor import clock
from monitor.errors import SeepageError
from monitor.scans import frontier
from monitor.store.database import Store
from monitor.store.locks import exclusive, scan_lock
from monitor.store.tables.profiles import Profile
from monitor.store.tables.queries import QueryApproval
from monitor.store.tables.scans import Scan, ScanState

HEARTBEAT_TIMEOUT = 30  # seconds, after which a silent worker is taken for dead
OVERDUE = timedelta(hours=36)  # since the last scan, after which a daily one has been missed


def start_scan(store: Store) -> int:
    """Marks the unfinished scan, or a new one, as running, and returns its id. `runner.run_scan` does the work."""
    with exclusive(store) as session:
        return begin_or_resume(session)


def begin_or_resume(session: Session) -> int:
    """`start_scan`, within the caller's `exclusive` transaction."""
    scan = last_scan(session)
    if scan is None or scan.finished_at:
        scan = _begin(session, scan)
    scan.state, scan.progressed_at = ScanState.RUNNING, clock.now()
    return scan.id


def stop_scan(store: Store) -> bool:
    """Asks the running scan to stop at its next commit. Returns whether one was running."""
    with exclusive(store) as session:
        stopping = update(Scan).where(Scan.state == ScanState.RUNNING).values(state=ScanState.STOPPED)
        return session.scalar(stopping.returning(Scan.id)) is not None


def last_scan(session: Session) -> Scan | None:
    return session.scalar(select(Scan).order_by(Scan.id.desc()).limit(1))


def has_workers(store: Store) -> bool:
    if store.engine.dialect.name != "postgresql":
        return False
    alive = "SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > now() - :timeout"
    with store.engine.connect() as connection:
        return inspect(connection).has_table("procrastinate_workers") and bool(
            connection.scalar(text(alive), {"timeout": timedelta(seconds=HEARTBEAT_TIMEOUT)})
        )


def state_of(store: Store, scan: Scan) -> ScanState | Literal["interrupted"]:
    """Returns the state to show, which unlike the stored one tells a running scan from an interrupted one."""
    return "interrupted" if is_interrupted(store, scan) else scan.state


def is_interrupted(store: Store, scan: Scan) -> bool:
    """Whether a scan is marked as running though no process runs it, as after a kill."""
    quiet = abs(clock.now() - scan.progressed_at) > timedelta(seconds=HEARTBEAT_TIMEOUT)
    if scan.state is not ScanState.RUNNING or not quiet or has_workers(store):
        return False
    with scan_lock(store) as free:
        return free


def _begin(session: Session, last: Scan | None) -> Scan:
    if not session.scalar(select(exists().where(~Profile.paused))):
        raise SeepageError("There is no active profile to scan for. Add one with `seepage profile add`.")
    scan = Scan(started_at=clock.now())
    session.add(scan)
    session.flush()
    # After the clock was set back, these would not be due until it had caught up.
    ahead = update(QueryApproval).where(QueryApproval.last_sent_at >= scan.started_at)
    session.execute(ahead.values(last_sent_at=scan.started_at - timedelta(seconds=1)))
    if last:
        frontier.carry_over(session, scan, last.id)
    return scan
