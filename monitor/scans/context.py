"""What the steps of a scan share within one process."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Self

from sqlalchemy import select
from sqlalchemy.orm import Session

from crawler.fetch import Fetcher
from monitor import clock
from monitor.model import has_model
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


class ScanContext:
    """It holds no state that matters: whatever a step has done is in the database."""

    def __init__(self, store: Store, progress: Progress = no_progress, *, among_workers: bool = False) -> None:
        self.store = store
        self.fetcher = Fetcher(policy(store.settings), partial(throttle.grant, store) if among_workers else None)
        self.bytes_since_pruning = 0
        self.quitting = False  # set by another thread, to end the step in hand at its next commit
        self._progress = progress
        self._scoring: tuple[LoadedScorer, ScoringPool] | None = None
        self._open = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.fetcher.close()
        self._open.close()

    def scoring(self) -> tuple[LoadedScorer, ScoringPool]:
        """For the profiles as they are now."""
        if self._scoring is None or self._scoring[0].revisions != active_revisions(self.store):
            self._scoring = None
            self._open.close()
            loaded = load_scorer(self.store, progress=self._progress)
            self._scoring = loaded, self._open.enter_context(ScoringPool(loaded.scorer))
        return self._scoring

    def stamp(self, revisions: Mapping[int, int]) -> str:
        """Changes whenever a page's scores could."""
        return self.store.digest(repr((fitting.VERSION, has_model(self.store.settings), sorted(revisions.items()))))

    def halt_if_asked(self, scan: Scan) -> None:
        if self.quitting or scan.state is not ScanState.RUNNING:
            raise ScanStoppedError

    def rest(self, scan_id: int, seconds: float) -> None:
        """Waits, unless the scan is asked to stop."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 1))
            with self.store.read() as session:
                self.halt_if_asked(session.get_one(Scan, scan_id))

    @contextmanager
    def commit(self, scan_id: int) -> Iterator[tuple[Session, Scan]]:
        """One transaction of a step. It raises HaltedError only after committing, so that stopping loses no work."""
        with exclusive(self.store) as session:
            scan = session.get_one(Scan, scan_id)
            if scan.finished_at:
                raise ScanStoppedError
            if self.store.engine.dialect.name == "postgresql":
                # No profile or document may vanish under the rows that are about to name it.
                session.execute(select(Profile.id).with_for_update(read=True))
            scan.progressed_at = clock.now()
            yield session, scan
        self.halt_if_asked(scan)
        show_progress(self._progress, scan)


def show_progress(progress: Progress, scan: Scan) -> None:
    if scan.stage is ScanStage.SEARCH:
        progress("Searching", scan.searches + scan.checked, None)
    else:
        progress("Checking pages", scan.checked, scan.candidates)
