"""Runs tasks in this process: one after another while they are quick, and side by side when one is slow."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from threading import Thread

from monitor.scans.context import ScanContext
from monitor.scans.tasks import ScanTask, perform

RELIST_SECONDS = 1.0  # between listings of the tasks, while all that are known are under way


def run_tasks(ctx: ScanContext, pending: Callable[[], Iterable[ScanTask]], patience: float) -> None:
    """Returns once no task is pending or running. Each holds up the next for at most `patience` seconds."""
    running: dict[ScanTask, Future[None]] = {}
    try:
        while True:
            for ended in [task for task, future in running.items() if future.done()]:
                running.pop(ended).result()
            if not ctx.quitting and (task := next((one for one in pending() if one not in running), None)):
                running[task] = _start(ctx, task)
                wait([running[task]], patience)
            elif running:
                wait(running.values(), RELIST_SECONDS, FIRST_COMPLETED)
            else:
                return
    except BaseException as error:
        ctx.quit()
        if not isinstance(error, KeyboardInterrupt):
            wait(running.values())  # or a second attempt would run them twice at once
        raise


def _start(ctx: ScanContext, task: ScanTask) -> Future[None]:
    """Starts a daemon thread. An executor's would keep a program from ending until a slow host had answered."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            perform(ctx, task)
            future.set_result(None)
        except BaseException as error:  # noqa: BLE001 - raised again by `run_tasks`
            future.set_exception(error)

    Thread(target=run, name=task.name, daemon=True).start()
    return future
