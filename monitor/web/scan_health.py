"""The status of scanning, which every page shows. Only a recent, complete scan counts as healthy."""

from collections.abc import Collection
from dataclasses import dataclass

from monitor import clock
from monitor.scans.control import OVERDUE, state_of
from monitor.scans.history import list_scans, visible_problems
from monitor.store.database import Store
from monitor.store.tables.scans import Scan, ScanProblem, ScanState
from monitor.watches.health import current_problems, is_state


@dataclass(frozen=True)
class ScanHealth:
    state: str  # a `ScanState`, or "never", "interrupted" or "overdue"
    latest: Scan | None
    finished: Scan | None  # the last that came to an end
    problems: list[ScanProblem]  # of `finished`, except those of watches that may have changed since
    watch_problems: list[ScanProblem]  # now, and what polls have missed since the daily report

    @property
    def needs_attention(self) -> bool:
        return bool(self.watch_problems) or self.state not in ("never", ScanState.RUNNING, ScanState.COMPLETE)


def scan_health(store: Store, visible: Collection[int]) -> ScanHealth:
    with store.read() as session:
        of_watches = [one for one in current_problems(session) if one.profile_id is None or one.profile_id in visible]
    scans = list_scans(store, limit=2)  # at most one is unfinished
    if not scans:
        return ScanHealth("never", None, None, [], of_watches)
    latest, finished = scans[0], next((scan for scan in scans if scan.finished_at), None)
    problems = [one for one in visible_problems(finished, visible) if not is_state(one)] if finished else []
    if finished and finished.state is ScanState.PARTIAL and not problems:
        finished.state = ScanState.COMPLETE  # as far as this user can see, and apart from `of_watches`
    state: str = state_of(store, latest)
    if state == ScanState.COMPLETE and latest.finished_at and clock.now() - latest.finished_at > OVERDUE:
        state = "overdue"
    return ScanHealth(state, latest, finished, problems, of_watches)
