"""What a scan's steps are given: the store, the shared resources, and the means to commit and to notice a stop."""

import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from threading import Event

from sqlalchemy import select
from sqlalchemy.orm import Session

from monitor import clock
from monitor.models.loading import Models
from monitor.processes.scoring import ScoringPool
from monitor.profiles.fits import LoadedScorer
from monitor.progress import Progress, no_progress
from monitor.scans.resources import shared_resources
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.pages import BASE_DIGITS
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import Scan, ScanStage, ScanState
from scoring import fitting


class ScanStoppedError(Exception):
    """The scan was asked to stop, or has ended elsewhere."""


class ScanContext(AbstractContextManager["ScanContext"]):
    """Serves any number of steps, of any scans, in any threads. All progress is kept in the database."""

    def __init__(
        self, store: Store, progress: Progress = no_progress, *, is_worker: bool = False, quitting: Event | None = None
    ) -> None:
        self.store = store
        self._quitting = [Event(), *filter(None, [quitting])]  # its own, and that of a service that is shutting down
        self.progress = progress
        self._open = ExitStack()
        self.resources = self._open.enter_context(shared_resources(store, is_worker=is_worker))
        self.fetcher = self.resources.fetcher

    def __exit__(self, *exception: object) -> None:
        self.quit()
        self._open.close()

    def quit(self) -> None:
        """Ends the steps at their next commit, and leaves their scans to be resumed. Any thread may call it."""
        self._quitting[0].set()

    @property
    def quitting(self) -> bool:
        return any(event.is_set() for event in self._quitting)

    def scoring(self) -> tuple[LoadedScorer, ScoringPool]:
        return self.resources.scoring(self.progress)

    def scoring_digest(self, revisions: Mapping[int, int], models: Models) -> str:
        """Returns a digest of all that a page's scores depend on, besides the page.

        Its first `BASE_DIGITS` stay the same for as long as documents are only added.
        """
        with self.store.read() as session:
            bases = session.execute(select(Profile.id, Profile.base_revision).where(Profile.id.in_(revisions))).all()
        base, whole = (
            self.store.digest(repr((fitting.VERSION, models.present, sorted(each.items()))))
            for each in (dict(bases), revisions)
        )
        return base[:BASE_DIGITS] + whole[BASE_DIGITS:]

    def raise_if_stopped(self, scan: Scan) -> None:
        if self.quitting or scan.state is not ScanState.RUNNING:
            raise ScanStoppedError

    def running_scan(self, scan_id: int) -> Scan:
        """Returns the scan as it is now. Raises ScanStoppedError unless it is running."""
        with self.store.read() as session:
            self.raise_if_stopped(scan := session.get_one(Scan, scan_id))
        return scan

    def sleep(self, scan_id: int, seconds: float) -> None:
        """Sleeps, but raises ScanStoppedError as soon as the scan is stopped."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 1))
            self.running_scan(scan_id)

    @contextmanager
    def commit(self, scan_id: int) -> Iterator[tuple[Session, Scan]]:
        """Opens a step's transaction. A stop raises ScanStoppedError only after the commit, so no work is lost."""
        with self.resources.committing, exclusive(self.store) as session:
            scan = session.get_one(Scan, scan_id)
            if scan.finished_at:
                raise ScanStoppedError
            if self.store.engine.dialect.name == "postgresql":
                # No profile or document may vanish under the rows that are about to name it.
                session.execute(select(Profile.id).with_for_update(read=True))
            scan.progressed_at = clock.now()
            yield session, scan
        self.raise_if_stopped(scan)
        show_progress(self.progress, scan)


def show_progress(progress: Progress, scan: Scan) -> None:
    if scan.stage is ScanStage.SYNC:
        progress("Syncing folders", 0, None)
    elif scan.stage is ScanStage.SEARCH:
        progress("Searching", scan.searches + scan.checked, None)
    else:
        progress("Checking pages", scan.checked, scan.candidates)
