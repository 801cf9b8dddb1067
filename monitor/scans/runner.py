"""Runs a scan to its end: in this process or, if there are workers, by waiting for them."""

import logging
import time
from collections.abc import Callable
from threading import Thread

from sqlalchemy.exc import OperationalError

from monitor.errors import describe_crash
from monitor.progress import Progress, no_progress
from monitor.scans.context import ScanContext, show_progress
from monitor.scans.control import has_workers, start_scan, stop_scan
from monitor.scans.tasks import ScanTask, ScanTaskKind, pending, perform
from monitor.store.database import Store
from monitor.store.engines import describe_outage
from monitor.store.keys import WrongKeyError
from monitor.store.locks import scan_lock
from monitor.store.tables.scans import Scan, ScanState

log = logging.getLogger(__name__)

WAIT_SECONDS = 0.25  # between checks on a scan that others run
PAUSES = (0.5, 1, 2, 4, 8, 15, 30)  # seconds between tries, while the database is locked, restarting or full


def run_scan(store: Store, progress: Progress = no_progress) -> Scan:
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
            if (point := (scan.stage, scan.searches, scan.checked)) != reached:  # progress resets the back-off
                pauses, reached = iter(PAUSES), point
            if has_workers(store) or not _run_here(store, scan_id, progress):
                show_progress(progress, scan)
                time.sleep(WAIT_SECONDS)
        except OperationalError:
            if (pause := next(pauses, None)) is None:
                raise
            time.sleep(pause)


def _run_here(store: Store, scan_id: int, progress: Progress) -> bool:
    """Runs the scan's tasks in this process. Returns False if another process holds the scan's lock."""
    with scan_lock(store) as free, ScanContext(store, progress) as ctx:
        try:
            while free and (task := _next_task(store, scan_id)):
                perform(ctx, task)
        except KeyboardInterrupt:
            stop_scan(store)
            raise
        return free


def _next_task(store: Store, scan_id: int) -> ScanTask | None:
    with store.read() as session:
        task = next(iter(pending(store, session, session.get_one(Scan, scan_id))), None)
    # Alone, one process crawls all lanes at once.
    return ScanTask(scan_id, ScanTaskKind.CRAWL) if task and task.action is ScanTaskKind.CRAWL else task


def scan_in_background(store: Store) -> int:
    """Starts or resumes the scan in a thread, and returns its id. After an exit, the next start resumes it."""
    scan_id = start_scan(store)
    Thread(target=run_logging_errors, args=[run_scan, store], name="scan", daemon=True).start()
    return scan_id


def run_logging_errors(function: Callable[[Store], object], store: Store) -> None:
    """Calls `function`, and logs any error without quoting a page or document. The schedule will try again."""
    try:
        function(store)
    except OperationalError as error:
        log.error("%s", describe_outage(error))
    except WrongKeyError as error:
        log.error("%s", error)
    except Exception as error:  # noqa: BLE001 - a thread or APScheduler would log the message
        log.error("Work in the background failed, and will be tried again: %s", describe_crash(error))
