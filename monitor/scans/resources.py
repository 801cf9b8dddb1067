"""The fetcher, the browser and the process pools, which all scans in one process share."""

import operator
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Lock
from typing import Any, TypeVar, cast
from weakref import WeakSet

from crawler.browser import Renderer
from crawler.fetch import Fetcher
from crawler.sources.base import FailureKind, SourceError
from monitor.models.loading import load_models
from monitor.outbound import throttle
from monitor.outbound.config import policy
from monitor.processes.child import GIB, Failure, ResourceLimits
from monitor.processes.pool import ProcessPool
from monitor.processes.scoring import ScoringPool
from monitor.profiles.fits import LoadedScorer, active_revisions, load_scorer
from monitor.progress import Progress
from monitor.store.database import Store

T = TypeVar("T")

PARSING = ResourceLimits(seconds=60, memory=GIB)  # for one feed, sitemap or list


class ScanResources:
    """Each part starts on first use. Any thread may use them."""

    def __init__(self, store: Store, *, is_worker: bool) -> None:
        self._store = store
        self.fetcher = Fetcher(policy(store.settings), partial(throttle.grant, store) if is_worker else None)
        self.renderer = Renderer(self.fetcher, policy(store.settings))
        self.rendering = Lock()  # one Chromium serves all scans and polls, a page at a time
        self.committing = Lock()  # so that threads queue here, and not each with a connection to the database
        self.bytes_since_pruning = 0
        self._scoring: tuple[LoadedScorer, ScoringPool] | None = None
        self._loading = Lock()
        self._parsers: ProcessPool[Any, Any] | None = None
        self._starting = Lock()
        # A pool that is outdated ends by itself, once the last step that still scores with it lets go.
        self._pools: WeakSet[ProcessPool[Any, Any]] = WeakSet()

    def close(self) -> None:
        self.fetcher.close()
        for pool in list(self._pools):
            pool.close()

    def scoring(self, progress: Progress) -> tuple[LoadedScorer, ScoringPool]:
        """Returns the scorer and its pool, which are reloaded whenever a profile has changed or a model has come."""
        with self._loading:
            wanted = active_revisions(self._store), load_models(self._store.settings).present
            if self._scoring is None or (self._scoring[0].revisions, self._scoring[0].models.present) != wanted:
                self._scoring = None
                loaded = load_scorer(self._store, progress=progress)
                self._scoring = loaded, ScoringPool(loaded.scorer)
                self._pools.add(self._scoring[1])
            return self._scoring

    def parsers(self) -> ProcessPool[Any, Any]:
        with self._starting:
            if self._parsers is None:
                self._parsers = ProcessPool(operator.call, size=1, limits=PARSING)
                self._pools.add(self._parsers)
            return self._parsers

    def sandbox(self, job: Callable[[], T], /) -> T:
        """A `crawler.sources.base.Sandbox`."""
        [(_, result)] = self.parsers().map([job])
        if isinstance(result, Failure):
            remedy = "It will be tried again. If that lasts, remove the watch."
            raise SourceError(FailureKind.MISCONFIGURED, f"What it sent could not be read: {result.reason}.", remedy)
        return cast(T, result)


_open: dict[Store, ScanResources] = {}
_users: Counter[Store] = Counter()
_lock = Lock()


@contextmanager
def shared_resources(store: Store, *, is_worker: bool = False) -> Iterator[ScanResources]:
    """Yields the store's resources, which stay open until their last user is done."""
    with _lock:
        if not _users[store]:
            _open[store] = ScanResources(store, is_worker=is_worker)
        _users[store] += 1
    try:
        yield _open[store]
    finally:
        with _lock:
            _users[store] -= 1
            if not _users[store]:
                del _users[store]
                _open.pop(store).close()
