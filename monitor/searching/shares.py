"""Shares a source's daily budget between profiles, by weighted fair queuing."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from monitor import clock
from monitor.settings import Settings
from monitor.store.tables.profiles import Profile, Severity
from monitor.store.tables.scans import LedgerEntry

_NEVER = datetime.min.replace(tzinfo=UTC)


def weight(severity: int) -> int:
    """Each step of severity doubles a profile's share."""
    return 1 << (severity - Severity.LOW)


class FairShares:
    def __init__(self, session: Session, source: str, settings: Settings) -> None:
        midnight = clock.now().astimezone(settings.timezone).replace(hour=0, minute=0, second=0, microsecond=0)
        searches = select(
            LedgerEntry.profile_id, func.count().filter(LedgerEntry.at >= midnight), func.max(LedgerEntry.at)
        )
        rows = session.execute(
            searches.filter_by(source=source, purpose="search").group_by(LedgerEntry.profile_id)
        ).all()
        self._spent = Counter({profile_id: spent for profile_id, spent, _ in rows})
        self._last = {profile_id: last for profile_id, _, last in rows}
        self._weights = {row.id: weight(row.severity) for row in session.execute(select(Profile.id, Profile.severity))}

    def next_of(self, profile_ids: Iterable[int]) -> int:
        """Returns the one furthest behind its share. Each gets one search before any two, the longest idle first."""

        def place(one: int) -> tuple[float, datetime, int, int]:
            share = self._weights.get(one, 1)
            return self._spent[one] / share, self._last.get(one, _NEVER), -share, one

        return min(profile_ids, key=place)

    def charge(self, profile_id: int) -> None:
        self._spent[profile_id] += 1


def daily_share(budget: float, needs: Mapping[int, float], weights: Mapping[int, int], profile_id: int) -> float:
    """Returns the searches a day that a profile gets. What one does not need goes to the others."""
    total = sum(weights[one] for one in needs)
    for one in sorted(needs, key=lambda one: needs[one] / weights[one]):
        share = min(needs[one], budget * weights[one] / total)
        if one == profile_id:
            return share
        budget, total = budget - share, total - weights[one]
    return 0
