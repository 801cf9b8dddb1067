"""Sees a scan through: in this process or, if there are workers, by waiting for them."""

import time

from sqlalchemy.exc import OperationalError

from monitor.progress import Progress, unwatched
from monitor.scans.control import has_workers, start_scan, stop_scan
from monitor.scans.steps import Action, Task, pending, perform
from monitor.scans.work import Work, show_progress
from monitor.store.database import Store
from monitor.store.locks import scan_lock
from monitor.store.tables.scans import Scan, ScanState

WAIT_SECONDS = 0.25  # between looks at a scan that others run
PAUSES = (0.5, 1, 2, 4, 8, 15, 30)  # seconds between tries, while the database is locked, restarting or full


def run_scan(store: Store, progress: Progress = unwatched) -> Scan:
    """Starts or resumes the scan, and returns once it has ended or been stopped. Any thread or process may call it.

    If the database stays out of order, OperationalError is raised and the scan can be resumed later.
    """
    scan_id = start_scan(store)
    pauses, reached = iter(PAUSES), None
    while True:
        try:
            with store.read() as session:
                scan = session.get_one(Scan, scan_id)
            if scan.state is not ScanState.RUNNING:
                return scan
            if (point := (scan.stage, scan.searches, scan.checked)) != reached:  # progress renews our patience
                pauses, reached = iter(PAUSES), point
            if has_workers(store) or not _run_here(store, scan_id, progress):
                show_progress(progress, scan)
                time.sleep(WAIT_SECONDS)
        except OperationalError:
            if (pause := next(pauses, None)) is None:
                raise
            time.sleep(pause)


def _run_here(store: Store, scan_id: int, progress: Progress) -> bool:
    """False if another process is running it."""
    with scan_lock(store) as free, Work(store, progress) as work:
        try:
            while free and (task := _next_task(store, scan_id)):
                perform(work, task)
        except KeyboardInterrupt:
            stop_scan(store)
            raise
        return free


def _next_task(store: Store, scan_id: int) -> Task | None:
    with store.read() as session:
        task = next(iter(pending(store, session, session.get_one(Scan, scan_id))), None)
    # Alone, one process crawls all lanes at once.
    return Task(scan_id, Action.CRAWL) if task and task.action is Action.CRAWL else task
