"""New and open leaks, day by day, for a report's plot."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import PlainSerializer
from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from monitor import clock
from monitor.findings.states import ACTIVE_STATES, IS_LEAK, IS_ONLINE
from monitor.store.tables.findings import EventKind, Finding, FindingEvent

DAYS = 30


@dataclass(frozen=True)
class TrendDay:
    day: Annotated[date, PlainSerializer(date.isoformat, return_type=str)]
    new: int  # leaks
    open: int  # online at its end


def trends(session: Session, zone: ZoneInfo) -> dict[int, list[TrendDay]]:
    """Returns the last days of each profile that had a leak in them. Dismissed and ignored ones were never leaks."""
    taken_down = select(func.max(FindingEvent.at)).filter_by(finding_id=Finding.id, kind=EventKind.TAKEN_DOWN)
    ended = case((IS_ONLINE, None), else_=func.coalesce(Finding.removed_at, taken_down.scalar_subquery()))
    last_ended = func.max(ended, type_=Finding.removed_at.type)
    leaks = select(Finding.profile_id, func.min(Finding.found_at), func.count().filter(IS_ONLINE), last_ended)
    leaks = leaks.where(IS_LEAK, Finding.state.in_(ACTIVE_STATES)).group_by(Finding.profile_id, Finding.leak_id)
    found, closed = defaultdict[int, Counter[date]](Counter), defaultdict[int, Counter[date]](Counter)
    for profile_id, found_at, online, ended_at in session.execute(leaks):
        found[profile_id][found_at.astimezone(zone).date()] += 1
        if not online:
            closed[profile_id][(ended_at or found_at).astimezone(zone).date()] += 1
    today = clock.now().astimezone(zone).date()
    days = [today - timedelta(days=ago) for ago in reversed(range(DAYS))]
    by_profile = {
        profile_id: [TrendDay(day, new[day], _up_to(day, new) - _up_to(day, closed[profile_id])) for day in days]
        for profile_id, new in found.items()
    }
    return {profile_id: trend for profile_id, trend in by_profile.items() if any(one.new or one.open for one in trend)}


def added_up(trends: Iterable[list[TrendDay]]) -> list[TrendDay]:
    return [
        TrendDay(same[0].day, sum(one.new for one in same), sum(one.open for one in same))
        for same in zip(*filter(None, trends), strict=True)
    ]


def _up_to(last: date, counts: Counter[date]) -> int:
    return sum(count for day, count in counts.items() if day <= last)
