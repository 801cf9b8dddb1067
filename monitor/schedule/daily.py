"""Starts one scan and makes one report for each date in the user's zone, across processes and clock changes.

Nothing here waits for a time. It finds the last date whose time has come, and does the work unless that date has a
`DailyRun`. So daylight saving, a jump of the clock and a week of downtime need no special cases.
"""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from monitor import clock
from monitor.reports import building
from monitor.scans.control import begin_or_resume, is_interrupted, last_scan
from monitor.scans.polls import close_polls
from monitor.settings import Settings
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.home import DailyRun, DailyTask
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import Scan, ScanState

REPORT_WAITS = timedelta(hours=1)  # from the start of a running scan, as when both are made up after downtime
_DAY = timedelta(days=1)


def start_due_scan(store: Store) -> bool:
    """Starts the day's scan if it is due. Returns whether there is a scan to run: that, or an interrupted one."""
    with store.read() as session:
        scan, day = last_scan(session), _due_day(session, store.settings, DailyTask.SCAN)
    if day is None:
        return scan is not None and is_interrupted(store, scan)
    with exclusive(store) as session:
        has_profile = bool(session.scalar(select(exists().where(~Profile.paused))))
        if not _claim(session, store.settings, DailyTask.SCAN, day, can_run=has_profile):
            return False
        begin_or_resume(session, store.settings)
        return True


def make_due_report(store: Store) -> int | None:
    """Makes the day's report if it is due, and returns its id."""
    with store.read() as session:
        scan, day = last_scan(session), _due_day(session, store.settings, DailyTask.REPORT)
    if day is None or (scan and _is_worth_waiting_for(scan)):
        return None
    with exclusive(store) as session:
        if _due_day(session, store.settings, DailyTask.REPORT) != day:
            return None
        if not _has_run(session, DailyTask.REPORT):  # a home's first start makes none, so the polls stay open
            _claim(session, store.settings, DailyTask.REPORT, day)
            return None
        close_polls(session)
    drafted = building.draft(store, day)
    with exclusive(store) as session:
        return building.save(session, drafted) if _claim(session, store.settings, DailyTask.REPORT, day) else None


def _is_worth_waiting_for(scan: Scan) -> bool:
    begun = scan.resumed_at or scan.started_at
    return scan.state is ScanState.RUNNING and abs(clock.now() - begun) < REPORT_WAITS


def next_time(store: Store, task: DailyTask) -> datetime:
    """Returns when the task runs next, which is now if it is overdue."""
    settings, at = store.settings, _time_of(store.settings, task)
    day = _latest_day(at, settings.timezone) + _DAY
    with store.read() as session:
        if _has_run(session, task) and _due_day(session, settings, task):
            return clock.now()
        while (run := session.get(DailyRun, (task, day))) and not run.skipped_at:
            day += _DAY
    return datetime.combine(day, at, settings.timezone)


def _time_of(settings: Settings, task: DailyTask) -> time:
    return settings.scan_time if task is DailyTask.SCAN else settings.report_time


def _latest_day(at: time, zone: ZoneInfo) -> date:
    """Returns the last date on which the time of day `at` has passed."""
    now = clock.now()
    today = now.astimezone(zone).date()
    return today if datetime.combine(today, at, zone) <= now else today - _DAY


def _due_day(session: Session, settings: Settings, task: DailyTask) -> date | None:
    day = _latest_day(_time_of(settings, task), settings.timezone)
    today = clock.now().astimezone(settings.timezone).date()  # done already, if the time has since been moved later
    moment = datetime.combine(day, _time_of(settings, task), settings.timezone)
    stands = DailyRun.skipped_at.is_(None) | (DailyRun.skipped_at >= moment)
    done = exists().where(DailyRun.duty == task, DailyRun.day.in_([day, today]), stands)
    return None if session.scalar(select(done)) else day


def _has_run(session: Session, task: DailyTask) -> bool:
    return bool(session.scalar(select(exists().where(DailyRun.duty == task))))


def _claim(session: Session, settings: Settings, task: DailyTask, day: date, *, can_run: bool = True) -> bool:
    """Marks the day as done, and returns whether to do its work: not if it is done, nor on a home's first start."""
    if _due_day(session, settings, task) != day:
        return False
    runs = can_run and _has_run(session, task)
    session.merge(DailyRun(duty=task, day=day, skipped_at=None if runs else clock.now()))
    return runs
