"""Runs the service's due work: polls, the daily scan and report, rested sources, alerts, the heartbeat and retention.

APScheduler provides the ticks. What is due is read from the database and the settings at each one.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from threading import Event, Thread
from typing import Any

from apscheduler.jobstores.memory import MemoryJobStore
from apscheduler.schedulers.background import BackgroundScheduler

from monitor import clock
from monitor.alerts import delivery
from monitor.profiles.folders import sync_all
from monitor.scans import control, polls, retention
from monitor.scans.resources import shared_resources
from monitor.scans.runner import finish_scan, in_background, run_logging_errors, run_polls
from monitor.schedule import daily
from monitor.schedule.rests import resume_rested_sources
from monitor.store.database import Store
from monitor.store.tables.scans import ScanState

log = logging.getLogger(__name__)

TICK = timedelta(seconds=5)
KEEP_WARM = 2 * 3600  # seconds for which the crawler and the scorer stay loaded after a poll
SYNC_HOLDS = timedelta(minutes=1)  # after which the next poll has the folders synced again
SYNC_PATIENCE = 10  # seconds for which polls wait for that
PARTING = 5  # seconds that a scan has to commit, as the service ends

# It warns whenever a job is still busy at its next tick, which is as it should be.
logging.getLogger("apscheduler").setLevel(logging.ERROR)


@contextmanager
def running(store: Store) -> Iterator[BackgroundScheduler]:
    """Runs the scheduler. On exit it waits for alerts being sent, but not for a scan, which the next start resumes."""
    scheduler = BackgroundScheduler(
        timezone=UTC,
        jobstores={"default": _ClockJumpJobStore()},
        job_defaults={"misfire_grace_time": None, "coalesce": True, "max_instances": 1},
    )
    work = DueWork()
    for job in (work.start_polls, work.do_days_work, partial(delivery.deliver, go_on=lambda: scheduler.running)):
        ticks = {"seconds": TICK.total_seconds(), "next_run_time": datetime.now(UTC)}
        scheduler.add_job(run_logging_errors, "interval", [job, store], **ticks)
    scheduler.start()
    try:
        yield scheduler
    finally:
        scheduler.shutdown()
        work.close()


class DueWork:
    """Starts whatever is due. The scan and the polls each run in a thread, so that no tick waits for them."""

    def __init__(self) -> None:
        self._quitting = Event()
        self._threads: dict[str, Thread] = {}
        self._warm = ExitStack()
        self._warm_until: float | None = None
        self._synced_at: datetime | None = None
        self._sync_all = partial(sync_all, refused={})

    def close(self) -> None:
        self._quitting.set()
        end = time.monotonic() + PARTING
        for thread in self._threads.values():
            thread.join(max(0, end - time.monotonic()))
        self._warm.close()

    def start_polls(self, store: Store) -> None:
        self._sync_folders(store)
        if polls.start_due_polls(store):
            if self._warm_until is None:
                self._warm.enter_context(shared_resources(store))
            self._warm_until = time.monotonic() + KEEP_WARM
            self._keep_running("polls", partial(run_polls, quitting=self._quitting), store)
        elif self._warm_until is not None and time.monotonic() > self._warm_until:
            self._warm.close()
            self._warm_until = None

    def do_days_work(self, store: Store) -> None:
        """The heartbeat comes last, so that it stops if anything before it fails."""
        if daily.start_due_scan(store) or resume_rested_sources(store):
            self._keep_running("scan", self._finish_last_scan, store)
        if report_id := daily.make_due_report(store):
            log.info("Report %d is made.", report_id)
            retention.prune(store)  # as a scan does, but there may be no scans
        delivery.send_heartbeats(store)

    def _sync_folders(self, store: Store) -> None:
        """Syncs before a poll, which may be the only look at a post. A slow or hung share holds up no poll for long."""
        is_fresh = self._synced_at is not None and abs(clock.now() - self._synced_at) < SYNC_HOLDS
        if not is_fresh and polls.any_due(store) and self._keep_running("sync", self._sync_all, store):
            self._synced_at = clock.now()
            self._threads["sync"].join(SYNC_PATIENCE)

    def _finish_last_scan(self, store: Store) -> None:
        while not self._quitting.is_set():  # another may have begun while this one ran
            with store.read() as session:
                scan = control.last_scan(session)
            if scan is None or scan.state is not ScanState.RUNNING:
                return
            log.info("Scan %d is running.", scan.id)
            finish_scan(store, scan.id, quitting=self._quitting)

    def _keep_running(self, name: str, function: Callable[[Store], object], store: Store) -> bool:
        """Returns whether it had to start the thread."""
        if is_idle := name not in self._threads or not self._threads[name].is_alive():
            self._threads[name] = in_background(function, store)
        return is_idle


class _ClockJumpJobStore(MemoryJobStore):  # type: ignore[misc]
    """Reschedules jobs after a jump of the clock. APScheduler would wait for the old time, or replay every tick."""

    def get_due_jobs(self, now: datetime) -> Any:
        for job in self.get_all_jobs():
            if abs(job.next_run_time - now) > 2 * TICK:
                job.modify(next_run_time=now)
        return super().get_due_jobs(now)
