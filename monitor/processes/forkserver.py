"""The process that workers are forked from.

It holds the task, with its fitted profiles, once for all of them. It has no threads, so a worker can be forked
safely at any time, even for a server that has many.
"""

import gc
import mmap
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any

from monitor.errors import SeepageError
from monitor.processes.child import ResourceLimits, serve


@dataclass(frozen=True)
class ChildExit:
    exit_code: int  # negative for a signal
    position: int  # of the job in hand, within its batch


class ForkServer:
    def __init__(self, task: Callable[[Any], Any], limits: ResourceLimits) -> None:
        forkable = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork") if forkable else multiprocessing.get_context("spawn")
        self._line, theirs = context.Pipe()
        self._process = context.Process(target=_run, args=(theirs, task, limits), daemon=True)
        with theirs:
            self._process.start()

    def start_worker(self) -> tuple[int, Connection]:
        """The new worker's process id, and the line to it."""
        ours, theirs = multiprocessing.Pipe()
        with theirs, _alive():
            self._line.send(None)
            send_handle(self._line, theirs.fileno(), self._process.pid)
            return self._line.recv(), ours

    def end_worker(self, pid: int) -> ChildExit:
        """Kills a worker, if it still lives, and tells how it ended."""
        with _alive():
            self._line.send(pid)
            death: ChildExit = self._line.recv()
        return death

    def close(self) -> None:
        self._line.close()
        self._process.join()


@contextmanager
def _alive() -> Iterator[None]:
    try:
        yield
    except (EOFError, ConnectionError):
        raise SeepageError("The worker processes have died. The machine may be short of memory.") from None


def _run(line: Connection, task: Callable[[Any], Any], limits: ResourceLimits) -> None:
    _detach(line)
    gc.freeze()  # or the collector would write to, and so copy, the memory that the workers share
    positions: dict[int, mmap.mmap] = {}
    try:
        with suppress(EOFError, ConnectionError):
            while True:
                pid = line.recv()
                line.send(_fork(line, task, limits, positions) if pid is None else _end(pid, positions))
    finally:
        for pid in list(positions):
            _end(pid, positions)


def _detach(line: Connection) -> None:
    """Lets go of the parent's files and terminal. Its death then reaches us as the end of the line."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    # A parser that panics can print the text that it choked on. Files are replaced rather than closed, so that
    # their numbers are not given out again while inherited objects still hold them.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for number in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        if number not in (line.fileno(), nowhere):
            os.dup2(nowhere, number)


def _fork(line: Connection, task: Callable[[Any], Any], limits: ResourceLimits, positions: dict[int, mmap.mmap]) -> int:
    position = mmap.mmap(-1, 1)  # shared, so it can be read after the worker's death
    with Connection(recv_handle(line)) as jobs:
        if not (pid := os.fork()):
            try:
                line.close()
                serve(jobs, task, limits, position)
            finally:
                os._exit(1)
    os.setpgid(pid, pid)  # so that a program that it starts, such as the OCR engine, is killed with it
    positions[pid] = position
    return pid


def _end(pid: int, positions: dict[int, mmap.mmap]) -> ChildExit:
    with positions.pop(pid) as position:
        with suppress(OSError):  # it may be dead already
            os.killpg(pid, signal.SIGKILL)
        return ChildExit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), position[0])
