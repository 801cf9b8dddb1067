"""A worker's life: batches of jobs in, results out, each job within limits of time and memory."""

import mmap
import pickle
import resource
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Generic, NoReturn, TypeVar

from monitor.errors import describe_crash

R = TypeVar("R")

GIB = 1024**3
BATCH_SECONDS = 0.1  # long enough to make the hand-over cheap, short enough to keep all workers busy to the end
_PATIENCE = 4 * BATCH_SECONDS


@dataclass(frozen=True)
class ResourceLimits:
    """For one stage of one job. Memory is counted beyond what the workers share, and is limited on Linux only."""

    seconds: float = 180  # recognising the text of fifty scanned pages takes about two minutes
    memory: int = 3 * GIB


@dataclass(frozen=True)
class Failure:
    """In place of a job's result. The reason holds none of the job's text."""

    reason: str

    @classmethod
    def of(cls, error: OSError) -> "Failure":
        return cls((error.strerror or "cannot be opened").lower())


@dataclass(frozen=True)
class NextStage(Generic[R]):
    """What a task returns to be called again, once the rest of its batch has come as far.

    One stage's code and tables then stay in the processor's cache, which makes checking pages a tenth quicker.
    """

    stage: Callable[[], "R | NextStage[R]"]


def send(line: Connection, message: object) -> None:
    """Pickled straight on to the line. `line.send` would first copy a batch's megabytes into one new buffer."""
    with open(line.fileno(), "wb", closefd=False) as stream:
        pickle.dump(message, stream)


def receive(line: Connection) -> Any:
    with open(line.fileno(), "rb", closefd=False) as stream:
        return pickle.load(stream)


def serve(line: Connection, task: Callable[[Any], Any], limits: ResourceLimits, position: mmap.mmap) -> NoReturn:
    _confine(limits)
    while True:
        batch = [NextStage(partial(task, pickle.loads(job))) for job in receive(line)]
        begun = time.perf_counter()
        while any(isinstance(job, NextStage) for job in batch):
            batch = _advance(batch, limits, position)
        signal.setitimer(signal.ITIMER_REAL, 0)
        send(line, (batch, time.perf_counter() - begun))
        position[0] = 0


def _advance(batch: list[Any], limits: ResourceLimits, position: mmap.mmap) -> list[Any]:
    """Takes each job one stage on. If they are heavier than expected, the rest is left to be shared out again."""
    advanced, due = [], time.perf_counter() + _PATIENCE
    signal.setitimer(signal.ITIMER_REAL, _PATIENCE + limits.seconds)  # even the last job to start has its full time
    for position[0], job in enumerate(batch):
        advanced.append(_attempt(job.stage, limits) if isinstance(job, NextStage) else job)
        if time.perf_counter() > due:
            break
    return advanced


def exit_failure(exit_code: int, limits: ResourceLimits) -> Failure:
    if exit_code == -signal.SIGALRM:
        return Failure(f"took longer than {limits.seconds:g} seconds")
    if exit_code == -signal.SIGKILL:
        return Failure("its reader was killed, probably for lack of memory")
    return Failure(f"crashed its reader ({signal.strsignal(-exit_code) if exit_code < 0 else 'exited'})")


def _confine(limits: ResourceLimits) -> None:
    # Left to the kernel, the alarm ends even a parser that is stuck in compiled code.
    for number in (signal.SIGALRM, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold the documents
    if sys.platform == "linux":
        shared = int(Path("/proc/self/statm").read_text().split()[5]) * mmap.PAGESIZE
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > shared + limits.memory:
            resource.setrlimit(resource.RLIMIT_DATA, (shared + limits.memory, hard))


def _attempt(stage: Callable[[], Any], limits: ResourceLimits) -> Any:
    try:
        return stage()
    except MemoryError:
        return Failure(f"needs more than {limits.memory / GIB:g} GiB of memory")
    except Exception as error:  # noqa: BLE001 - one job must not end the rest
        return Failure(f"met a fault in Seepage ({describe_crash(error)})")
