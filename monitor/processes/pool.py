"""Hands jobs to workers in batches, and gives back the results in order."""

import os
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, Self, TypeVar

from monitor.processes.child import BATCH_SECONDS, Failure, NextStage, ResourceLimits, exit_failure, receive, send
from monitor.processes.forkserver import ChildExit, ForkServer

J = TypeVar("J")
R = TypeVar("R")

_BATCH_JOBS = 64
_BATCH_BYTES = 4 * 1024 * 1024
_BATCHES_AHEAD = 4  # for each worker; bounds what waits in memory behind a slow job


@dataclass(slots=True)
class _PendingItem:
    job: Any
    pickled: bytes
    done: bool = False
    result: Any = None


@dataclass
class _ItemBuffer:
    """The jobs of one `map` that were drawn and are not yet given back."""

    jobs: Iterator[Any]
    slots: deque[_PendingItem] = field(default_factory=deque)
    size: int = 0  # in bytes
    handed_back: deque[_PendingItem] = field(default_factory=deque)  # by a worker that died, or ran out of time

    def draw(self, count: int) -> list[_PendingItem]:
        batch, full, due = [], self.size + _BATCH_BYTES, time.monotonic() + BATCH_SECONDS
        for job in self.jobs:
            batch.append(_PendingItem(job, pickle.dumps(job)))
            self.size += len(batch[-1].pickled)
            if len(batch) == count or self.size > full or time.monotonic() > due:
                break
        self.slots += batch
        return batch

    def finished(self) -> Iterator[tuple[Any, Any]]:
        while self.slots and self.slots[0].done:
            slot = self.slots.popleft()
            self.size -= len(slot.pickled)
            yield slot.job, slot.result


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ProcessPool(Generic[J, R]):
    """Runs `task`, which must be picklable, on jobs. Workers start as they are needed. For one thread at a time."""

    def __init__(
        self,
        task: Callable[[J], R | NextStage[R] | Failure],
        *,
        size: int | None = None,
        limits: ResourceLimits | None = None,
    ) -> None:
        self._size = size or usable_cores()
        self._limits = limits or ResourceLimits()
        self._nursery = ForkServer(task, self._limits)
        self._pids: dict[Connection, int] = {}
        self._busy: dict[Connection, list[_PendingItem]] = {}
        self._batch_size = 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._nursery.close()
        for line in self._pids:
            line.close()

    def map(self, jobs: Iterable[J]) -> Iterator[tuple[J, R | Failure]]:
        """Each job with its result. Jobs are drawn only a little ahead, so a stream of any length will do."""
        while self._busy:  # with the rest of a stream that was abandoned
            self._bury(self._busy.popitem()[0])
        stream, batch = _ItemBuffer(iter(jobs)), list[_PendingItem]()
        while True:
            batch = batch or self._next_batch(stream)  # while all are busy, so that none waits for it to be drawn
            if batch and len(self._busy) < self._size:
                self._send(batch)
                batch = []
                self._collect(stream, timeout=0)
            elif not stream.slots:
                return
            elif not stream.slots[0].done:
                self._collect(stream, timeout=None)
                continue  # to feed the idle worker before the caller takes its time over the results
            yield from stream.finished()

    def _next_batch(self, stream: _ItemBuffer) -> list[_PendingItem]:
        if stream.handed_back:
            return [stream.handed_back.popleft() for _ in range(min(self._batch_size, len(stream.handed_back)))]
        ahead = max(len(stream.slots) / _BATCH_JOBS, min(len(stream.slots), stream.size / _BATCH_BYTES))
        return stream.draw(self._batch_size) if ahead < _BATCHES_AHEAD * self._size else []

    def _send(self, batch: list[_PendingItem]) -> None:
        line = self._idle_worker()
        self._busy[line] = batch
        with suppress(ConnectionError):  # its death is noticed when its results are collected
            send(line, [slot.pickled for slot in batch])

    def _idle_worker(self) -> Connection:
        for line in [line for line in self._pids if line not in self._busy]:
            if not line.poll():
                return line
            self._bury(line)  # it died while idle, through no job's fault
        pid, line = self._nursery.start_worker()
        self._pids[line] = pid
        return line

    def _collect(self, stream: _ItemBuffer, timeout: float | None) -> None:
        ready = wait(list(self._busy), timeout)
        for line in [line for line in self._busy if line in ready]:
            batch = self._busy.pop(line)
            for position, result in self._results(line).items():
                batch[position].done, batch[position].result = True, result
            stream.handed_back += (slot for slot in batch if not slot.done)

    def _results(self, line: Connection) -> dict[int, R | Failure]:
        """By position in the batch. A dead worker's only result is the failure of the job that it had in hand."""
        try:
            results, seconds = receive(line)
        except (EOFError, OSError, pickle.UnpicklingError):
            death = self._bury(line)
            return {death.position: exit_failure(death.exit_code, self._limits)}
        self._batch_size = max(1, min(int(len(results) * BATCH_SECONDS / seconds), _BATCH_JOBS))
        return dict(enumerate(results))

    def _bury(self, line: Connection) -> ChildExit:
        line.close()
        return self._nursery.end_worker(self._pids.pop(line))
