"""A fork server: the process from which the pool's children are forked.

It holds the pool's function, with its fitted profiles, in memory that all children share. It has no threads, so it
can fork safely at any time, even when the main process has many.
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
    position: int  # in its batch, of the item that it was working on


class ForkServer:
    def __init__(self, function: Callable[[Any], Any], limits: ResourceLimits) -> None:
        forkable = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork") if forkable else multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve_forks, args=(theirs, function, limits), daemon=True)
        with theirs:
            self._process.start()

    def start_child(self) -> tuple[int, Connection]:
        """Forks a child, and returns its process id and a connection to it."""
        ours, theirs = multiprocessing.Pipe()
        with theirs, _expect_alive():
            self._pipe.send(None)
            send_handle(self._pipe, theirs.fileno(), self._process.pid)
            return self._pipe.recv(), ours

    def kill_child(self, pid: int) -> ChildExit:
        """Kills a child, if it is still alive, and returns how it ended."""
        with _expect_alive():
            self._pipe.send(pid)
            death: ChildExit = self._pipe.recv()
        return death

    def close(self) -> None:
        self._pipe.close()
        self._process.join()


@contextmanager
def _expect_alive() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError):
        raise SeepageError("The processes that read pages have died. The machine may be short of memory.") from None


def _serve_forks(pipe: Connection, function: Callable[[Any], Any], limits: ResourceLimits) -> None:
    _detach(pipe)
    gc.freeze()  # or the collector would write to, and so copy, the memory that the children share
    positions: dict[int, mmap.mmap] = {}
    try:
        with suppress(EOFError, ConnectionError):
            while True:
                pid = pipe.recv()
                pipe.send(_fork(pipe, function, limits, positions) if pid is None else _kill(pid, positions))
    finally:
        for pid in list(positions):
            _kill(pid, positions)


def _detach(pipe: Connection) -> None:
    """Drops the parent's files and terminal, so that the parent's death shows as the end of the connection."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    # A parser that panics can print the text that it choked on. Files are replaced rather than closed, so that
    # their numbers are not given out again while inherited objects still hold them.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for number in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        if number not in (pipe.fileno(), nowhere):
            os.dup2(nowhere, number)


def _fork(
    pipe: Connection, function: Callable[[Any], Any], limits: ResourceLimits, positions: dict[int, mmap.mmap]
) -> int:
    position = mmap.mmap(-1, 1)  # shared, so it can be read after the child has died
    with Connection(recv_handle(pipe)) as items:
        if not (pid := os.fork()):
            try:
                pipe.close()
                serve(items, function, limits, position)
            finally:
                os._exit(1)
    os.setpgid(pid, pid)  # so that a program that it starts, such as the OCR engine, is killed with it
    positions[pid] = position
    return pid


def _kill(pid: int, positions: dict[int, mmap.mmap]) -> ChildExit:
    with positions.pop(pid) as position:
        with suppress(OSError):  # it may be dead already
            os.killpg(pid, signal.SIGKILL)
        return ChildExit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), position[0])
