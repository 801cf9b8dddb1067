"""Runs the service's periodic work: the daily scan and report, alerts, the heartbeat and retention.

APScheduler only provides the ticks. What is due is read from the database and the settings at each one.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from apscheduler.jobstores.memory import MemoryJobStore
from apscheduler.schedulers.background import BackgroundScheduler

from monitor.alerts import delivery
from monitor.scans import retention
from monitor.scans.runner import run_logging_errors, scan_in_background
from monitor.schedule import daily
from monitor.store.database import Store

log = logging.getLogger(__name__)

TICK = timedelta(seconds=10)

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
    for job in (_do_days_work, partial(delivery.deliver, go_on=lambda: scheduler.running)):
        ticks = {"seconds": TICK.total_seconds(), "next_run_time": datetime.now(UTC)}
        scheduler.add_job(run_logging_errors, "interval", [job, store], **ticks)
    scheduler.start()
    try:
        yield scheduler
    finally:
        scheduler.shutdown()


def _do_days_work(store: Store) -> None:
    """Starts what is due. The heartbeat comes last, so that it stops if anything before it fails."""
    if daily.start_due_scan(store):
        log.info("Scan %d is running.", scan_in_background(store))
    if report_id := daily.make_due_report(store):
        log.info("Report %d is made.", report_id)
        retention.prune(store)  # as a scan does, but there may be no scans
    delivery.send_heartbeats(store)


class _ClockJumpJobStore(MemoryJobStore):  # type: ignore[misc]
    """Reschedules jobs after a jump of the clock. APScheduler would wait for the old time, or replay every tick."""

    def get_due_jobs(self, now: datetime) -> Any:
        for job in self.get_all_jobs():
            if abs(job.next_run_time - now) > 2 * TICK:
                job.modify(next_run_time=now)
        return super().get_due_jobs(now)
