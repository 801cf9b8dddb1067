import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from datetime import time as at
from threading import Event
from zoneinfo import ZoneInfo

import pytest

from monitor import clock
from monitor.alerts.channels import add_channel
from monitor.profiles import catalogue
from monitor.reports.views import list_reports
from monitor.scans import control, retention
from monitor.scans.history import list_scans
from monitor.scans.steps.conclude import end_early
from monitor.schedule import daily, scheduler
from monitor.store.database import Store
from monitor.store.tables.home import DailyTask
from tests.support.databases import only_sqlite
from tests.support.scene import PRICE, page

NEW_YORK = ZoneInfo("America/New_York")
NOON = datetime(2027, 6, 1, 12, tzinfo=UTC)


class ManualClockService:
    """A service whose clock is set by hand."""

    def __init__(self, store, monkeypatch):
        self.store, self.now = store, NOON
        monkeypatch.setattr(clock, "now", lambda: self.now)

    def tick(self, moment):
        """Runs one tick of the schedule, with scans that end at once."""
        self.now = moment.astimezone(UTC)
        if daily.start_due_scan(self.store):
            with self.store.write() as session:
                end_early(session, control.last_scan(session))
        if daily.make_due_report(self.store):
            retention.prune(self.store)

    def run(self, start, hours):
        for step in range(2 * hours):
            self.tick(start.astimezone(UTC) + timedelta(minutes=30 * step))

    @property
    def scans(self):
        zone = self.store.settings.timezone
        return [f"{scan.started_at.astimezone(zone):%d %H:%M}" for scan in reversed(list_scans(self.store))]

    @property
    def reports(self):
        return [report.day for report in reversed(list_reports(self.store, (), limit=100)) if report.day]


@pytest.fixture
def days(store, monkeypatch):
    catalogue.create_profile(store, "merger")
    return ManualClockService(store, monkeypatch)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@only_sqlite
@pytest.mark.parametrize(
    ("start", "time_of_day", "scans"),
    [
        (datetime(2027, 3, 12, 12, tzinfo=NEW_YORK), at(2, 30), ["13 02:30", "14 03:30", "15 02:30"]),
        (datetime(2027, 11, 5, 12, tzinfo=NEW_YORK), at(1, 30), ["06 01:30", "07 01:30", "08 01:30"]),
    ],
)
def test_a_time_that_is_skipped_or_repeated_comes_once(days, start, time_of_day, scans):
    settings = days.store.settings
    settings.timezone, settings.scan_time, settings.report_time = NEW_YORK, time_of_day, time_of_day
    days.run(start, 72)
    assert days.scans == scans
    assert days.reports == [start.date() + timedelta(days=day) for day in (1, 2, 3)]


@only_sqlite
def test_downtime_is_made_up_once_and_a_clock_set_back_repeats_nothing(days):
    days.tick(NOON)
    assert (days.scans, daily.next_time(days.store, DailyTask.SCAN)) == ([], datetime(2027, 6, 2, 2, tzinfo=UTC))
    days.run(NOON + timedelta(days=7), 2)
    days.run(NOON + timedelta(days=7, hours=-11), 12)
    assert (days.scans, days.reports) == (["08 12:00"], [date(2027, 6, 8)])


@only_sqlite
def test_a_clock_that_was_a_year_ahead_erases_nothing_and_holds_nothing_up(days):
    for day in (0, 1, 400, 1, 2):
        days.tick(NOON + timedelta(days=day))
    assert days.reports == [date(2027, 6, 2), date(2028, 7, 5), date(2027, 6, 3)]
    assert len(days.scans) == 3


@only_sqlite
def test_moving_the_time_later_does_not_repeat_the_day(days):
    days.tick(NOON)
    days.tick(NOON + timedelta(days=3))
    days.store.settings.scan_time = at(20)
    assert daily.next_time(days.store, DailyTask.SCAN) == datetime(2027, 6, 5, 20, tzinfo=UTC)
    days.run(NOON + timedelta(days=3), 33)
    assert days.scans == ["04 12:00", "05 20:00"]


@only_sqlite
def test_a_report_waits_an_hour_for_a_scan_that_is_being_made_up(days):
    days.tick(NOON)
    days.now += timedelta(days=2)
    assert (daily.start_due_scan(days.store), daily.make_due_report(days.store)) == (True, None)
    days.now += timedelta(minutes=61)
    assert daily.make_due_report(days.store)
    assert "has not finished" in list_reports(days.store, {1})[0].sentence


@only_sqlite
def test_a_scan_that_was_killed_is_resumed_and_one_that_was_stopped_is_not(days):
    days.tick(NOON)
    control.start_scan(days.store)
    days.now += timedelta(minutes=5)
    assert daily.start_due_scan(days.store)
    control.stop_scan(days.store)
    assert not daily.start_due_scan(days.store)


@pytest.mark.both_databases
def test_services_that_tick_at_once_give_one_scan_and_one_report(days):
    def at_once(duty):
        with closing(Store(days.store.settings)) as other, ThreadPoolExecutor() as pool:
            return sum(map(bool, pool.map(duty, [days.store, other] * 3)))

    days.tick(NOON)
    days.now += timedelta(days=1)
    assert at_once(daily.start_due_scan) == 1
    days.now += timedelta(hours=2)
    assert at_once(daily.make_due_report) == 1


@pytest.mark.both_databases
def test_two_running_schedules_make_up_a_missed_day_between_them(harness, mail, monkeypatch):
    monkeypatch.setattr(scheduler, "TICK", timedelta(seconds=0.1))
    harness.profile()
    harness.site.page("/leak", page("Paste", PRICE))
    add_channel(harness.store, mail.url())
    daily.start_due_scan(harness.store)
    daily.make_due_report(harness.store)
    harness.wait(days=3)
    with closing(Store(harness.store.settings)) as other, scheduler.running(harness.store), scheduler.running(other):
        wait_for(lambda: len(mail.received) >= 2)
    assert (len(list_scans(harness.store)), len(mail.received)) == (1, 2)
    assert [report.sentence for report in list_reports(harness.store, harness.visible)] == ["1 new leak was found."]


@only_sqlite
def test_the_ticks_go_on_after_a_fault_and_after_the_clock_is_set_back(store, monkeypatch, caplog):
    def fail(store):
        ticked.set()
        raise ValueError("Halden")

    ticked = Event()
    monkeypatch.setattr(daily, "start_due_scan", fail)
    with scheduler.running(store) as running:
        wait_for(lambda: "ValueError" in caplog.text)
        ticked.clear()
        for job in running.get_jobs():  # as it would stand if the clock were now a day earlier
            job.modify(next_run_time=datetime.now(UTC) + timedelta(days=1))
        assert ticked.wait(30)
    assert "Halden" not in caplog.text
