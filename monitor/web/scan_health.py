"""The status of scanning, which every page shows. Only a recent, complete scan counts as healthy."""

from collections.abc import Collection
from dataclasses import dataclass

from monitor import clock
from monitor.scans.control import OVERDUE, state_of
from monitor.scans.history import list_scans, visible_problems
from monitor.store.database import Store
from monitor.store.tables.scans import Scan, ScanProblem, ScanState


@dataclass(frozen=True)
class ScanHealth:
    state: str  # a `ScanState`, or "never", "interrupted" or "overdue"
    latest: Scan | None
    finished: Scan | None  # the last that came to an end
    problems: list[ScanProblem]  # of `finished`

    @property
    def needs_attention(self) -> bool:
        return self.state not in ("never", ScanState.RUNNING, ScanState.COMPLETE)


def scan_health(store: Store, visible: Collection[int]) -> ScanHealth:
    scans = list_scans(store, limit=2)  # at most one is unfinished
    if not scans:
        return ScanHealth("never", None, None, [])
    latest, finished = scans[0], next((scan for scan in scans if scan.finished_at), None)
    state: str = state_of(store, latest)
    if state == ScanState.COMPLETE and latest.finished_at and clock.now() - latest.finished_at > OVERDUE:
        state = "overdue"
    return ScanHealth(state, latest, finished, visible_problems(finished, visible) if finished else [])
