"""A child process's main loop: it receives batches of items and sends back results, within resource limits."""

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
BATCH_SECONDS = 0.1  # long enough to make the hand-over cheap, short enough to keep all children busy to the end
_REQUEUE_AFTER = 4 * BATCH_SECONDS


@dataclass(frozen=True)
class ResourceLimits:
    """Limits for one stage of one item. Memory excludes what the children share, and is limited on Linux only."""

    seconds: float = 180  # recognising the text of fifty scanned pages takes about two minutes
    memory: int = 3 * GIB


@dataclass(frozen=True)
class Failure:
    """Why an item has no result. The reason never quotes the item's text."""

    reason: str

    @classmethod
    def of(cls, error: OSError) -> "Failure":
        return cls((error.strerror or "cannot be opened").lower())


@dataclass(frozen=True)
class NextStage(Generic[R]):
    """A continuation: the pool's function returns one to go on once the rest of the batch has caught up.

    One stage's code and tables then stay in the processor's cache, which makes checking pages a tenth quicker.
    """

    stage: Callable[[], "R | NextStage[R]"]


def send(pipe: Connection, message: object) -> None:
    """Pickles straight into the pipe. `Connection.send` would first copy a batch's megabytes into a new buffer."""
    with open(pipe.fileno(), "wb", closefd=False) as stream:
        pickle.dump(message, stream)


def receive(pipe: Connection) -> Any:
    with open(pipe.fileno(), "rb", closefd=False) as stream:
        return pickle.load(stream)


def serve(pipe: Connection, function: Callable[[Any], Any], limits: ResourceLimits, position: mmap.mmap) -> NoReturn:
    _set_limits(limits)
    while True:
        batch = [NextStage(partial(function, pickle.loads(item))) for item in receive(pipe)]
        begun = time.perf_counter()
        while any(isinstance(item, NextStage) for item in batch):
            batch = _advance(batch, limits, position)
        signal.setitimer(signal.ITIMER_REAL, 0)
        send(pipe, (batch, time.perf_counter() - begun))
        position[0] = 0


def _advance(batch: list[Any], limits: ResourceLimits, position: mmap.mmap) -> list[Any]:
    """Runs the next stage of each item. If that is slow, it drops the remaining items, which the pool requeues."""
    advanced, deadline = [], time.perf_counter() + _REQUEUE_AFTER
    signal.setitimer(signal.ITIMER_REAL, _REQUEUE_AFTER + limits.seconds)  # even the last item has its full time
    for position[0], item in enumerate(batch):
        advanced.append(_attempt(item.stage, limits) if isinstance(item, NextStage) else item)
        if time.perf_counter() > deadline:
            break
    return advanced


def exit_failure(exit_code: int, limits: ResourceLimits) -> Failure:
    if exit_code == -signal.SIGALRM:
        return Failure(f"took longer than {limits.seconds:g} seconds")
    if exit_code == -signal.SIGKILL:
        return Failure("its reader was killed, probably for lack of memory")
    return Failure(f"crashed its reader ({signal.strsignal(-exit_code) if exit_code < 0 else 'exited'})")


def _set_limits(limits: ResourceLimits) -> None:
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
    except Exception as error:  # noqa: BLE001 - one item must not end the rest
        return Failure(f"met a fault in Seepage ({describe_crash(error)})")
