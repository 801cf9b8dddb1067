"""The day's work: one scan and one report for each date in the user's zone, whatever the clock and other processes do.

Nothing here waits for a moment. It asks which date's time has most recently come, and whether that date is claimed.
So an hour that occurs twice or not at all, a jump of the clock and a week of downtime all need no case of their own.
"""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from monitor import clock
from monitor.reports import building
from monitor.scans.control import begin_or_resume, is_interrupted, last_scan
from monitor.settings import Settings
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import ScanState
from monitor.store.tables.schedule import DailyRun, DailyTask

REPORT_WAITS = timedelta(hours=1)  # from the start of a running scan, as when both are made up after downtime
_DAY = timedelta(days=1)


def start_due_scan(store: Store) -> bool:
    """Tells whether the caller is to see a scan through: the day's, which it has started, or one that was cut short."""
    with store.read() as session:
        scan, day = last_scan(session), _unclaimed_day(session, store.settings, DailyTask.SCAN)
    if day is None:
        return scan is not None and is_interrupted(store, scan)
    with exclusive(store) as session:
        if not _claim(session, DailyTask.SCAN, day) or not session.scalar(select(exists().where(~Profile.paused))):
            return False
        begin_or_resume(session)
        return True


def make_due_report(store: Store) -> int | None:
    """Gives its id, if this call made it."""
    with store.read() as session:
        scan, day = last_scan(session), _unclaimed_day(session, store.settings, DailyTask.REPORT)
    running = scan is not None and scan.state is ScanState.RUNNING and abs(clock.now() - scan.started_at) < REPORT_WAITS
    if day is None or running:
        return None
    drafted = building.draft(store, day)
    with exclusive(store) as session:
        return building.save(session, drafted) if _claim(session, DailyTask.REPORT, day) else None


def next_time(store: Store, duty: DailyTask) -> datetime:
    """Now, if it is overdue."""
    settings, at = store.settings, _time_of(store.settings, duty)
    day = _latest_day(at, settings.timezone) + _DAY
    with store.read() as session:
        if _has_run(session, duty) and _unclaimed_day(session, settings, duty):
            return clock.now()
        while session.get(DailyRun, (duty, day)):
            day += _DAY
    return datetime.combine(day, at, settings.timezone)


def _time_of(settings: Settings, duty: DailyTask) -> time:
    return settings.scan_time if duty is DailyTask.SCAN else settings.report_time


def _latest_day(at: time, zone: ZoneInfo) -> date:
    """The last date on which that time has come."""
    now = clock.now()
    today = now.astimezone(zone).date()
    return today if datetime.combine(today, at, zone) <= now else today - _DAY


def _unclaimed_day(session: Session, settings: Settings, duty: DailyTask) -> date | None:
    day = _latest_day(_time_of(settings, duty), settings.timezone)
    today = clock.now().astimezone(settings.timezone).date()  # done already, if the time has since been moved later
    return (
        None if session.scalar(select(exists().where(DailyRun.duty == duty, DailyRun.day.in_([day, today])))) else day
    )


def _has_run(session: Session, duty: DailyTask) -> bool:
    return bool(session.scalar(select(exists().where(DailyRun.duty == duty))))


def _claim(session: Session, duty: DailyTask, day: date) -> bool:
    """Tells whether to do that day's work. On a home's very first start nothing has been missed, so it is not done."""
    if session.get(DailyRun, (duty, day)):
        return False
    has_run = _has_run(session, duty)
    session.add(DailyRun(duty=duty, day=day))
    return has_run
