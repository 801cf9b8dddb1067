"""Background jobs that may outlast a request: reading files, fitting, drills. Results are kept in memory only."""

import logging
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from threading import Event, Lock, Thread
from typing import Any

from monitor import clock
from monitor.errors import CRASHED, NotFoundError, SeepageError, describe_crash
from monitor.progress import Progress
from monitor.web.responses import Notice

log = logging.getLogger(__name__)

KEPT_FOR = timedelta(hours=2)
MAX_RUNNING = 4  # for one user


@dataclass(frozen=True)
class PageResult:
    """A job's result, shown as a page of its own."""

    template: str
    context: Mapping[str, Any]


@dataclass(frozen=True)
class RedirectResult:
    """A job's result, shown as a notice on the page `to`."""

    notice: Notice
    to: str


JobFunction = Callable[[Progress], PageResult | RedirectResult]


@dataclass
class BackgroundJob:
    title: str
    user_id: int
    profile_id: int | None
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    step: tuple[str, int, int | None] = ("Starting", 0, None)
    outcome: PageResult | RedirectResult | None = None
    finished: Event = field(default_factory=Event)
    finished_at: datetime | None = None

    def run(self, work: JobFunction, on_failure: Callable[[str], RedirectResult]) -> None:
        try:
            self.outcome = work(self._advance)
        except SeepageError as error:
            self.outcome = on_failure(str(error))
        except Exception as error:  # noqa: BLE001 - or whoever waits for the job would wait for ever
            log.error("A job failed: %s", describe_crash(error))
            self.outcome = on_failure(CRASHED)
        self.finished_at = clock.now()
        self.finished.set()

    def _advance(self, step: str, done: int, total: int | None) -> None:
        self.step = (step, done, total)


class JobRegistry:
    def __init__(self) -> None:
        self._jobs: list[BackgroundJob] = []
        self._lock = Lock()

    def start(
        self, job: BackgroundJob, work: JobFunction, on_failure: Callable[[str], RedirectResult], *, limited: bool
    ) -> None:
        """Starts a job. One that only finishes a change already made is not `limited`, and so never refused."""
        with self._lock:
            if limited and len(self.running(job.user_id)) >= MAX_RUNNING:
                raise SeepageError(f"You have {MAX_RUNNING} tasks running. Wait for one to finish.")
            recent = clock.now() - KEPT_FOR
            self._jobs = [*(old for old in self._jobs if not old.finished_at or old.finished_at > recent), job]
        Thread(target=job.run, args=(work, on_failure), daemon=True).start()

    def forget(self, profile_id: int) -> None:
        with self._lock:
            self._jobs = [job for job in self._jobs if job.profile_id != profile_id]

    def running(self, user_id: int) -> list[BackgroundJob]:
        return [job for job in self._jobs if job.user_id == user_id and not job.finished.is_set()]

    def last_shown(self, user_id: int, profile_id: int, template: str) -> BackgroundJob | None:
        own = (job for job in reversed(self._jobs) if (job.user_id, job.profile_id) == (user_id, profile_id))
        return next(
            (job for job in own if isinstance(job.outcome, PageResult) and job.outcome.template == template), None
        )

    def get(self, job_id: str, user_id: int) -> BackgroundJob:
        for job in self._jobs:
            if job.id == job_id and job.user_id == user_id:
                return job
        raise NotFoundError("That task is no longer known: it is old, or Seepage has restarted since. Start it again.")
