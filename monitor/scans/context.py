"""What the steps of a scan share within one process."""

import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial

from sqlalchemy import select
from sqlalchemy.orm import Session

from crawler.fetch import Fetcher
from monitor import clock
from monitor.model import Models, load_models
from monitor.outbound import throttle
from monitor.outbound.config import policy
from monitor.processes.scoring import ScoringPool
from monitor.profiles.fits import LoadedScorer, active_revisions, load_scorer
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import Scan, ScanStage, ScanState
from scoring import fitting


class ScanStoppedError(Exception):
    """The scan was asked to stop, or has ended elsewhere."""


class ScanContext(AbstractContextManager["ScanContext"]):
    """The store, fetcher and scoring pool that a scan's steps share. All progress is kept in the database."""

    def __init__(self, store: Store, progress: Progress = no_progress, *, is_worker: bool = False) -> None:
        self.store = store
        self.fetcher = Fetcher(policy(store.settings), partial(throttle.grant, store) if is_worker else None)
        self.bytes_since_pruning = 0
        self.quitting = False  # set by another thread, to end the current step at its next commit
        self._progress = progress
        self._scoring: tuple[LoadedScorer, ScoringPool] | None = None
        self._open = ExitStack()

    def __exit__(self, *exception: object) -> None:
        self.fetcher.close()
        self._open.close()

    def scoring(self) -> tuple[LoadedScorer, ScoringPool]:
        """Returns the scorer and its pool, which are reloaded whenever a profile has changed or a model has come."""
        wanted = active_revisions(self.store), load_models(self.store.settings).present
        if self._scoring is None or (self._scoring[0].revisions, self._scoring[0].models.present) != wanted:
            self._scoring = None
            self._open.close()
            loaded = load_scorer(self.store, progress=self._progress)
            self._scoring = loaded, self._open.enter_context(ScoringPool(loaded.scorer))
        return self._scoring

    def scoring_digest(self, revisions: Mapping[int, int], models: Models) -> str:
        """Returns a digest of all that a page's scores depend on, besides the page."""
        return self.store.digest(repr((fitting.VERSION, models.present, sorted(revisions.items()))))

    def raise_if_stopped(self, scan: Scan) -> None:
        if self.quitting or scan.state is not ScanState.RUNNING:
            raise ScanStoppedError

    def sleep(self, scan_id: int, seconds: float) -> None:
        """Sleeps, but raises ScanStoppedError as soon as the scan is stopped."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 1))
            with self.store.read() as session:
                self.raise_if_stopped(session.get_one(Scan, scan_id))

    @contextmanager
    def commit(self, scan_id: int) -> Iterator[tuple[Session, Scan]]:
        """Opens a step's transaction. A stop raises ScanStoppedError only after the commit, so no work is lost."""
        with exclusive(self.store) as session:
            scan = session.get_one(Scan, scan_id)
            if scan.finished_at:
                raise ScanStoppedError
            if self.store.engine.dialect.name == "postgresql":
                # No profile or document may vanish under the rows that are about to name it.
                session.execute(select(Profile.id).with_for_update(read=True))
            scan.progressed_at = clock.now()
            yield session, scan
        self.raise_if_stopped(scan)
        show_progress(self._progress, scan)


def show_progress(progress: Progress, scan: Scan) -> None:
    if scan.stage is ScanStage.SEARCH:
        progress("Searching", scan.searches + scan.checked, None)
    else:
        progress("Checking pages", scan.checked, scan.candidates)
