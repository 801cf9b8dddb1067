"""A worker: it runs the tasks of scans and polls as Procrastinate jobs on PostgreSQL.

The scan's own tables say what is left, so a job is never retried: the next worker to poll defers its task again.
A job's lock gives each source, watch and lane of hosts to one worker at a time.
"""

import asyncio
import logging
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Status
from sqlalchemy.exc import OperationalError

from monitor.scans import control
from monitor.scans.context import ScanContext
from monitor.scans.polls import running_polls
from monitor.scans.queue_schema import migrate_queue
from monitor.scans.tasks import ScanTask, ScanTaskKind, pending, perform
from monitor.settings import load_settings
from monitor.store.database import Store
from monitor.store.locks import is_scan_locked
from monitor.store.tables.home import Home

POLL_SECONDS = 1.0  # between checks for new tasks, and for dead workers' jobs
HEARTBEATS = 6  # in each `HEARTBEAT_TIMEOUT`
FORGOTTEN_SECONDS = 7 * 86400  # until a silent worker's row is deleted; a suspended one can resume before that
JOBS_AT_ONCE = 32  # more than a scan has lanes, so that slow hosts leave room for polls. Most only wait
_LOST_DATABASE = (OperationalError, ConnectorException)


def run_worker(store: Store, ready: Callable[[], None] = lambda: None) -> None:
    """Runs until SIGINT or SIGTERM. It survives a restart of the database, and reloads changed settings."""
    logging.getLogger("procrastinate").addHandler(logging.NullHandler())
    migrate_queue(store)
    ready()
    while True:
        with ScanContext(store, is_worker=True) as ctx:
            if asyncio.run(_QueueWorker(ctx).run()):
                return
        store.settings = load_settings()


class _QueueWorker:
    def __init__(self, ctx: ScanContext) -> None:
        self._ctx = ctx
        self._store = ctx.store
        url = ctx.store.engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
        self._app = App(connector=PsycopgConnector(conninfo=url, min_size=1, max_size=4, timeout=10))
        self._step = self._app.task(name="step")(self._run_step)
        self._step_done = asyncio.Event()

    async def run(self) -> bool:
        """Returns True when asked to quit, and False when the settings have changed."""
        asked_to_quit = asyncio.Event()
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(JOBS_AT_ONCE + 2))
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, asked_to_quit.set)
        async with self._app.open_async():
            loops = list(map(asyncio.create_task, (self._run_jobs(), self._poll_for_tasks(), asked_to_quit.wait())))
            ended, others = await asyncio.wait(loops, return_when=asyncio.FIRST_COMPLETED)
            self._ctx.quit()
            for loop in others:
                loop.cancel()
            await asyncio.wait(loops)
            await asyncio.gather(*ended)  # raises the error, if one ended with it
        return asked_to_quit.is_set()

    async def _run_jobs(self) -> None:
        while not self._ctx.quitting:
            with suppress(*_LOST_DATABASE):
                await self._app.run_worker_async(
                    concurrency=JOBS_AT_ONCE,
                    delete_jobs="always",
                    install_signal_handlers=False,
                    fetch_job_polling_interval=POLL_SECONDS,
                    update_heartbeat_interval=control.HEARTBEAT_TIMEOUT / HEARTBEATS,
                    stalled_worker_timeout=FORGOTTEN_SECONDS,
                )
            await asyncio.sleep(POLL_SECONDS)

    async def _run_step(self, scan_id: int, action: str, subject: str) -> None:
        await asyncio.to_thread(self._perform, ScanTask(scan_id, ScanTaskKind(action), subject))
        self._step_done.set()

    def _perform(self, task: ScanTask) -> None:
        if not self._ctx.quitting and task in self._pending(task.scan_id):
            perform(self._ctx, task)

    async def _poll_for_tasks(self) -> None:
        while not self._ctx.quitting and load_settings() == self._store.settings:
            self._step_done.clear()
            with suppress(*_LOST_DATABASE):
                await self._release_stalled()
                await self._defer_pending()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._step_done.wait(), POLL_SECONDS)

    async def _defer_pending(self) -> None:
        if not (tasks := await asyncio.to_thread(self._pending)):
            return
        waiting = {job.queueing_lock for job in await self._app.job_manager.list_jobs_async(status="todo")}
        for task in tasks:
            if task.name not in waiting:
                with suppress(AlreadyEnqueued):  # by another worker, this moment
                    await self._step.configure(lock=task.name, queueing_lock=task.name).defer_async(**vars(task))

    async def _release_stalled(self) -> None:
        jobs = self._app.job_manager
        for job in await jobs.get_stalled_jobs(seconds_since_heartbeat=control.HEARTBEAT_TIMEOUT):
            await jobs.finish_job(job, Status.FAILED, delete_job=True)

    def _pending(self, scan_id: int | None = None) -> list[ScanTask]:
        """Returns the pending tasks, of one scan or all, except those that another process runs by itself."""
        with self._store.read() as session:
            session.get(Home, 1)  # raises WrongKeyError, or this worker would take jobs only to fail them
            scans = filter(None, [*running_polls(session), control.last_scan(session)])
            return [
                task
                for scan in scans
                if scan_id in (None, scan.id) and not is_scan_locked(session, of_polls=scan.watch_id is not None)
                for task in pending(self._store, session, scan)
            ]
