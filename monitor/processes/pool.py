"""A process pool that sends items to its children in batches, and yields the results in order."""

import os
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, Self, TypeVar

from monitor.errors import SeepageError
from monitor.processes.child import BATCH_SECONDS, Failure, NextStage, ResourceLimits, exit_failure, receive, send
from monitor.processes.forkserver import ChildExit, ForkServer

T = TypeVar("T")
R = TypeVar("R")

_BATCH_ITEMS = 64
_BATCH_BYTES = 4 * 1024 * 1024
_BATCHES_AHEAD = 4  # for each child; bounds what waits in memory behind a slow item
_SPARE_CHILDREN = 3  # beyond the pool's size, for callers that would otherwise wait for another's slow item
_SPARE_SECONDS = 60  # for which they are kept once needed, since a new child must load the models again


@dataclass(slots=True)
class _PendingItem:
    item: Any
    pickled: bytes
    done: bool = False
    result: Any = None


@dataclass
class _ItemBuffer:
    """The items that one call of `map` has taken from its input, and not yet yielded."""

    items: Iterator[Any]
    queue: deque[_PendingItem] = field(default_factory=deque)
    size: int = 0  # in bytes
    requeued: deque[_PendingItem] = field(default_factory=deque)  # by a child that died, or ran out of time
    busy: dict[Connection, list[_PendingItem]] = field(default_factory=dict)

    def take(self, count: int) -> list[_PendingItem]:
        batch, full, due = [], self.size + _BATCH_BYTES, time.monotonic() + BATCH_SECONDS
        for item in self.items:
            batch.append(_PendingItem(item, pickle.dumps(item)))
            self.size += len(batch[-1].pickled)
            if len(batch) == count or self.size > full or time.monotonic() > due:
                break
        self.queue += batch
        return batch

    def finished(self) -> Iterator[tuple[Any, Any]]:
        while self.queue and self.queue[0].done:
            pending = self.queue.popleft()
            self.size -= len(pending.pickled)
            yield pending.item, pending.result


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ProcessPool(Generic[T, R]):
    """Maps a picklable function over items. Children start as they are needed, and threads may share them."""

    def __init__(
        self,
        function: Callable[[T], R | NextStage[R] | Failure],
        *,
        size: int | None = None,
        limits: ResourceLimits | None = None,
    ) -> None:
        self._size = size or usable_cores()
        self._limits = limits or ResourceLimits()
        self._forkserver = ForkServer(function, self._limits)
        self._pids: dict[Connection, int] = {}
        self._idle: list[Connection] = []
        self._keep_spares_until = 0.0
        self._changed = threading.Condition()  # guards those four
        self._batch_size = 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._changed:
            self._forkserver.close()
            for connection in self._idle:
                connection.close()
            self._idle.clear()
            self._pids.clear()
            self._changed.notify_all()

    def map(self, items: Iterable[T]) -> Iterator[tuple[T, R | Failure]]:
        """Yields each item with its result. It reads only a little ahead, so the input can be of any length."""
        buffer, batch = _ItemBuffer(iter(items)), list[_PendingItem]()
        try:
            while True:
                batch = batch or self._next_batch(buffer)  # while all are busy, so that none has to wait for it
                if batch and (not buffer.busy or self._working() < self._size):
                    self._send(buffer, batch)
                    batch = []
                    self._collect(buffer, timeout=0)
                elif not buffer.queue:
                    return
                elif not buffer.queue[0].done:
                    self._collect(buffer, timeout=None)
                    continue  # to feed the idle child before the caller takes its time over the results
                yield from buffer.finished()
        finally:
            for connection in buffer.busy:  # of an abandoned call
                with suppress(SeepageError):  # if the pool was closed first
                    self._reap(connection)

    def _working(self) -> int:
        return len(self._pids) - len(self._idle)

    def _next_batch(self, buffer: _ItemBuffer) -> list[_PendingItem]:
        if buffer.requeued:
            return [buffer.requeued.popleft() for _ in range(min(self._batch_size, len(buffer.requeued)))]
        ahead = max(len(buffer.queue) / _BATCH_ITEMS, min(len(buffer.queue), buffer.size / _BATCH_BYTES))
        return buffer.take(self._batch_size) if ahead < _BATCHES_AHEAD * self._size else []

    def _send(self, buffer: _ItemBuffer, batch: list[_PendingItem]) -> None:
        connection = self._take_child()
        buffer.busy[connection] = batch
        with suppress(ConnectionError):  # its death is noticed when its results are collected
            send(connection, [pending.pickled for pending in batch])

    def _take_child(self) -> Connection:
        with self._changed:
            self._changed.wait_for(lambda: self._working() < self._size + _SPARE_CHILDREN)
            if self._working() >= self._size:
                self._keep_spares_until = time.monotonic() + _SPARE_SECONDS
            while self._idle:
                if not (connection := self._idle.pop()).poll():
                    return connection
                self._reap(connection)  # it died while idle, through no item's fault
            pid, connection = self._forkserver.start_child()
            self._pids[connection] = pid
            return connection

    def _release_child(self, connection: Connection) -> None:
        with self._changed:
            if len(self._idle) < self._size or time.monotonic() < self._keep_spares_until:
                self._idle.append(connection)
                self._changed.notify()
            else:
                self._reap(connection)

    def _collect(self, buffer: _ItemBuffer, timeout: float | None) -> None:
        ready = wait(list(buffer.busy), timeout)
        for connection in [connection for connection in buffer.busy if connection in ready]:
            batch = buffer.busy.pop(connection)
            for position, result in self._results(connection).items():
                batch[position].done, batch[position].result = True, result
            buffer.requeued += (pending for pending in batch if not pending.done)

    def _results(self, connection: Connection) -> dict[int, R | Failure]:
        """Returns a batch's results by position. For a dead child, only the failure of the item that it died on."""
        try:
            results, seconds = receive(connection)
        except (EOFError, OSError, pickle.UnpicklingError):
            ended = self._reap(connection)
            return {ended.position: exit_failure(ended.exit_code, self._limits)}
        self._release_child(connection)
        self._batch_size = max(1, min(int(len(results) * BATCH_SECONDS / seconds), _BATCH_ITEMS))
        return dict(enumerate(results))

    def _reap(self, connection: Connection) -> ChildExit:
        connection.close()
        with self._changed:
            self._changed.notify()
            return self._forkserver.kill_child(self._pids.pop(connection, 0))
