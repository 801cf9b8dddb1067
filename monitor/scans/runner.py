"""Runs a scan, or the polls, to the end: in this process or, if there are workers, by leaving it to them."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from threading import Event, Thread

from sqlalchemy.exc import OperationalError

from monitor.errors import describe_crash
from monitor.progress import Progress, no_progress
from monitor.scans.context import ScanContext, show_progress
from monitor.scans.control import has_workers, is_left_to_workers, start_scan, stop_scan
from monitor.scans.polls import running_polls
from monitor.scans.tasks import ScanTask, ScanTaskKind, pending, perform
from monitor.scans.threads import run_tasks
from monitor.store.database import Store
from monitor.store.engines import describe_outage
from monitor.store.keys import WrongKeyError
from monitor.store.locks import scan_lock
from monitor.store.tables.scans import Scan, ScanStage, ScanState

log = logging.getLogger(__name__)

WAIT_SECONDS = 0.25  # between checks on a scan that others run
PAUSES = (0.5, 1, 2, 4, 8, 15, 30)  # seconds between tries, while the database is locked, restarting or full
SCAN_PATIENCE = 2.0  # seconds for which one task holds up the next
POLL_PATIENCE = 0.25


def run_scan(store: Store, progress: Progress = no_progress) -> Scan:
    """Starts or resumes a scan that reads every watch, and returns once it has ended or been stopped."""
    return finish_scan(store, start_scan(store), progress)


def finish_scan(store: Store, scan_id: int, progress: Progress = no_progress, quitting: Event | None = None) -> Scan:
    """Returns once a scan is no longer running, or `quitting` is set. Any thread or process may call it.

    If the database stays out of order, OperationalError is raised and the scan can be resumed later.
    """
    pauses, reached = iter(PAUSES), None
    while True:
        try:
            with store.read() as session:
                scan = session.get_one(Scan, scan_id)
            if scan.state is not ScanState.RUNNING or (quitting and quitting.is_set()):
                return scan
            if (point := (scan.stage, scan.searches, scan.checked)) != reached:  # progress resets the back-off
                pauses, reached = iter(PAUSES), point
            if is_left_to_workers(store, scan) or not _run_here(store, scan, progress, quitting):
                show_progress(progress, scan)
                time.sleep(WAIT_SECONDS)
        except OperationalError:
            if (pause := next(pauses, None)) is None:
                raise
            time.sleep(pause)


def run_polls(store: Store, quitting: Event | None = None) -> None:
    """Runs the polls, also those that start meanwhile, until none is left. Not if workers or another process do."""

    def tasks() -> Iterator[ScanTask]:
        with store.read() as session:
            for poll in running_polls(session):
                yield from pending(store, session, poll)

    if not has_workers(store):
        with scan_lock(store, of_polls=True) as free, ScanContext(store, quitting=quitting) as ctx:
            if free:
                run_tasks(ctx, tasks, POLL_PATIENCE)


def _run_here(store: Store, scan: Scan, progress: Progress, quitting: Event | None) -> bool:
    """Runs the scan's sync, or else its tasks, in this process. Returns False if another holds the scan's lock."""

    def tasks() -> list[ScanTask]:
        with store.read() as session:
            listed = pending(store, session, session.get_one(Scan, scan.id))
        # Alone, one process crawls all lanes at once.
        return [replace(task, subject="") if task.action is ScanTaskKind.CRAWL else task for task in listed]

    with scan_lock(store) as free, ScanContext(store, progress, quitting=quitting) as ctx:
        try:
            if free and scan.stage is ScanStage.SYNC:
                perform(ctx, ScanTask(scan.id, ScanTaskKind.SYNC))
            elif free:
                perform(ctx, ScanTask(scan.id, ScanTaskKind.PREPARE))
                run_tasks(ctx, tasks, SCAN_PATIENCE)
        except KeyboardInterrupt:
            stop_scan(store)
            raise
        return free


def scan_in_background(store: Store) -> int:
    """Starts or resumes the scan in a thread, and returns its id. After an exit, the next start resumes it."""
    scan_id = start_scan(store)
    in_background(partial(finish_scan, scan_id=scan_id), store)
    return scan_id


def in_background(function: Callable[[Store], object], store: Store) -> Thread:
    thread = Thread(target=run_logging_errors, args=[function, store], name="scan", daemon=True)
    thread.start()
    return thread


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
