"""What the schedule will do next."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from monitor import clock
from monitor.outbound.watches import list_watches
from monitor.scans.polls import running_polls
from monitor.schedule.daily import next_time
from monitor.store.database import Store
from monitor.store.tables.home import DailyTask
from monitor.store.tables.scans import SourceUsage
from monitor.watches.health import due_time
from monitor.watches.kinds import name_of


@dataclass(frozen=True)
class Upcoming:
    at: datetime
    work: str
    is_running: bool = False


def upcoming(store: Store) -> list[Upcoming]:
    """Returns the next run of each kind of work, the soonest first."""
    with store.read() as session:
        polled = {poll.watch_id for poll in running_polls(session)}
        resting = select(SourceUsage.name, SourceUsage.resumes_at).where(SourceUsage.resumes_at > clock.now())
        rests = session.execute(resting.where(SourceUsage.name.in_(store.settings.sources))).all()
    work = [
        Upcoming(next_time(store, DailyTask.SCAN), "The daily scan"),
        Upcoming(next_time(store, DailyTask.REPORT), "The daily report"),
        *(Upcoming(at, f"The searches at {name}, after its rest") for name, at in rests if at),
        *(Upcoming(due_time(one), name_of(one), one.id in polled) for one in list_watches(store)),
    ]
    return sorted(work, key=lambda one: (not one.is_running, one.at))
