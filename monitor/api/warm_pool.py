"""Keeps a scoring pool between API checks, since starting one takes a hundred times as long as scoring a page."""

from collections.abc import Collection
from contextlib import ExitStack
from threading import Lock, Timer

from monitor.analysis.check import CheckResult, CheckTargets, check
from monitor.models.loading import load_models
from monitor.processes.scoring import ScoringPool
from monitor.profiles.catalogue import list_profiles
from monitor.profiles.fits import load_scorer
from monitor.store.database import Store

IDLE_SECONDS = 300  # after which the pool is closed, to free its memory
LOCK_WAIT_SECONDS = 2  # for another check to finish; after that, starting a second pool is quicker


class WarmScoringPool:
    """Caches one `ScoringPool`, which is reused only for the same profiles at the same revisions."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = Lock()
        self._running = ExitStack()
        self._cached: tuple[object, ScoringPool] | None = None  # with all that its scores depend on
        self._timer = Timer(IDLE_SECONDS, self.close)

    def check(self, targets: CheckTargets, profile_ids: Collection[int], *, every_detector: bool) -> list[CheckResult]:
        """Checks pages. With URLs it uses a pool of its own, so that slow fetching delays no other check."""
        if targets.urls or not self._lock.acquire(timeout=LOCK_WAIT_SECONDS):
            return list(check(self._store, targets, profile_ids, every_detector=every_detector))
        try:
            pool = self._pool_for(profile_ids, every_detector)
            return [CheckResult.of(request, scored) for request, scored in pool.score(targets.files)]
        except BaseException:
            self._close_pool()
            raise
        finally:
            self._restart_timer()
            self._lock.release()

    def close(self) -> None:
        with self._lock:
            self._timer.cancel()
            self._close_pool()

    def _pool_for(self, profile_ids: Collection[int], every_detector: bool) -> ScoringPool:
        revisions = {one.id: one.revision for one in list_profiles(self._store) if one.id in profile_ids}
        cache_key = (revisions, every_detector, load_models(self._store.settings).present)
        if not self._cached or self._cached[0] != cache_key:
            self._close_pool()
            scorer = load_scorer(self._store, profile_ids).scorer
            pool = ScoringPool(scorer, every_detector=every_detector, near_misses=False)
            self._cached = cache_key, self._running.enter_context(pool)
        return self._cached[1]

    def _close_pool(self) -> None:
        self._cached = None
        self._running.close()

    def _restart_timer(self) -> None:
        self._timer.cancel()
        self._timer = Timer(IDLE_SECONDS, self.close)
        self._timer.daemon = True
        self._timer.start()
