"""Keeps the workers of one check for the next, since starting them takes a hundred times as long as scoring a page."""

from collections.abc import Collection
from contextlib import ExitStack
from threading import Lock, Timer

from monitor.analysis.check import CheckResult, CheckTargets, check
from monitor.model import has_model
from monitor.processes.scoring import ScoringPool
from monitor.profiles.catalogue import list_profiles
from monitor.profiles.fits import load_scorer
from monitor.store.database import Store

IDLE_SECONDS = 300  # after which the workers end, and their memory is free again
PATIENCE_SECONDS = 2  # with another check that has them; starting others then costs less than waiting on


class WarmScoringPool:
    """It holds one set of workers, which serves only checks against the very same profiles, unchanged."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = Lock()
        self._running = ExitStack()
        self._kept: tuple[object, ScoringPool] | None = None  # with all that its scores depend on
        self._timer = Timer(IDLE_SECONDS, self.close)

    def check(self, targets: CheckTargets, profile_ids: Collection[int], *, every_detector: bool) -> list[CheckResult]:
        """Fetching is slow, so a check of URLs gets workers of its own and holds nobody up."""
        if targets.urls or not self._lock.acquire(timeout=PATIENCE_SECONDS):
            return list(check(self._store, targets, profile_ids, every_detector=every_detector))
        try:
            pool = self._pool_for(profile_ids, every_detector)
            return [CheckResult(str(job.key), scored) for job, scored in pool.score(targets.files)]
        except BaseException:
            self._dismiss()
            raise
        finally:
            self._restart_timer()
            self._lock.release()

    def close(self) -> None:
        with self._lock:
            self._timer.cancel()
            self._dismiss()

    def _pool_for(self, profile_ids: Collection[int], every_detector: bool) -> ScoringPool:
        revisions = {one.id: one.revision for one in list_profiles(self._store) if one.id in profile_ids}
        purpose = (revisions, every_detector, has_model(self._store.settings))
        if not self._kept or self._kept[0] != purpose:
            self._dismiss()
            scorer = load_scorer(self._store, profile_ids).scorer
            pool = ScoringPool(scorer, every_detector=every_detector, near_misses=False)
            self._kept = purpose, self._running.enter_context(pool)
        return self._kept[1]

    def _dismiss(self) -> None:
        self._kept = None
        self._running.close()

    def _restart_timer(self) -> None:
        self._timer.cancel()
        self._timer = Timer(IDLE_SECONDS, self.close)
        self._timer.daemon = True
        self._timer.start()
