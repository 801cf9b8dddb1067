"""Days of the schedule, with a feed, a slow host and the news.

SEEPAGE_TEST_DAYS=30 SEEPAGE_TEST_POLL_MINUTES=5 runs a whole month of five-minute polls.
"""

import os
from collections import Counter
from contextlib import closing
from datetime import time, timedelta

from sqlalchemy import func, select

from monitor.alerts.channels import add_channel
from monitor.alerts.delivery import deliver
from monitor.outbound.watches import add_watch
from monitor.reports.views import get_report, list_reports
from monitor.scans import control, history
from monitor.scans.tasks import ScanTaskKind, pending
from monitor.schedule.scheduler import DueWork
from monitor.store.columns import TableBase
from monitor.store.tables.frontier import IS_DONE, FrontierEntry, FrontierState
from monitor.store.tables.pages import Page
from monitor.store.tables.scans import Scan, ScanState
from tests.monitor.watches.conftest import NOON, add_hits, wait_for
from tests.support.prose import prose
from tests.support.scene import MEMO, page
from tests.support.watched import Feed, NewsArchive

DAYS = int(os.environ.get("SEEPAGE_TEST_DAYS", "6"))
STEP = timedelta(minutes=int(os.environ.get("SEEPAGE_TEST_POLL_MINUTES", "720")))
STEPS_A_DAY = timedelta(days=1) // STEP
SLOW_HITS = min(100, 4 * STEPS_A_DAY)
KEPT_DAYS = DAYS // 3
LEAKY_DAYS = range(0, DAYS // 2, 3)
PASSAGES = [prose(90, seed) for seed in range(3 * len(LEAKY_DAYS))]
PAPER = "\n\n".join([MEMO, *PASSAGES])


def stored(store):
    """Returns the rows of each table, and the bytes in use."""
    with store.read() as session:
        tables = TableBase.metadata.tables.items()
        rows = Counter({name: session.scalar(select(func.count()).select_from(table)) for name, table in tables})
        pragmas = ("page_count", "freelist_count", "page_size")
        pages, free, size = (session.connection().exec_driver_sql(f"PRAGMA {name}").scalar() for name in pragmas)
    return rows, (pages - free) * size


def waits_only_for(store, slow):
    """Whether all that runs has time left, and nothing to do but wait for the slow host."""
    with store.read() as session:
        for scan in session.scalars(select(Scan).filter_by(state=ScanState.RUNNING)).all():
            actions = {task.action for task in pending(store, session, scan)}
            is_elsewhere = (Page.site_digest != store.digest(slow.host)) | (FrontierEntry.step != FrontierState.FETCH)
            others = select(FrontierEntry.id).filter_by(scan_id=scan.id).join(Page).where(~IS_DONE, is_elsewhere)
            if actions != {ScanTaskKind.CRAWL} or control.is_out_of_time(scan) or session.scalar(others):
                return False
    return True


def test_each_day_gives_a_report_each_leak_one_alert_and_storage_stops_growing(harness, service, mail):
    def has_settled():
        work.start_polls(store)
        return waits_only_for(store, slow)

    def tick():
        wait_for(lambda: waits_only_for(store, slow))  # what has run out of time ends first
        work.do_days_work(store)
        wait_for(has_settled)
        deliver(store)

    def publish(day):
        feed.post(link=f"{slow.url}/post/{day}")
        articles = {f"https://news.example/{day}/{n}": page("News", f"All quiet {n}.") for n in range(20)}
        if day in LEAKY_DAYS:
            posted, searched, printed = (page("Leak", next(passages)) for _ in range(3))
            planted.append(feed.site.page(f"/leak/{day}", posted, indexed=False))
            feed.post(link=planted[-1])
            planted.append(harness.site.page(f"/leak/{day}", searched, indexed=PAPER))
            planted.append(f"https://news.example/scoop/{day}")
            articles[planted[-1]] = printed
        news.publish(service.now, articles)

    store, work, passages, planted, sizes, reports = harness.store, DueWork(), iter(PASSAGES), [], [], {}
    harness.configure(keep_days=KEPT_DAYS, history_days=KEPT_DAYS, query_budget=2, scan_time=time(23))
    harness.profile(documents={"paper.txt": PAPER})
    slow, feed, news = service.slow_site(harness.web, minutes=9), Feed(harness.web.site(), 5), NewsArchive(harness.site)
    add_hits(harness, [f"{slow.url}/{number}" for number in range(SLOW_HITS)])
    add_watch(store, "feed", feed.url, interval=STEP)
    add_watch(store, "news", news.url, interval=max(STEP, timedelta(hours=1)))
    add_channel(store, mail.url())
    with closing(work):
        for step in range(DAYS * STEPS_A_DAY + 1):
            day, is_noon = step // STEPS_A_DAY, not step % STEPS_A_DAY
            if not step % max(1, STEPS_A_DAY // 48):
                feed.post(f"Nothing happened in step {step}.")
            if is_noon:
                harness.trust_sources()
                publish(day)
            tick()
            if is_noon:
                # Only the searched leak waits for the night's scan.
                assert sum("found" in subject for subject in mail.subjects) >= len(planted) - (day in LEAKY_DAYS)
                sizes.append(stored(store))
                print(f"Day {day}: {sizes[-1][0].total():,} rows, {sizes[-1][1]:,} bytes")
                for latest in list_reports(store, harness.visible, limit=1):
                    reports[latest.day] = get_report(store, harness.visible, latest.id)
            service.wait(seconds=STEP.total_seconds())

    assert list(reports) == [NOON.date() + timedelta(days=day) for day in range(1, DAYS + 1)]
    assert sum("daily report" in subject for subject in mail.subjects) == DAYS
    assert harness.found() == sorted(planted)
    assert sorted(leak.url for report in reports.values() for leak in report.new) == sorted(planted)
    assert sum("found" in subject for subject in mail.subjects) == len(planted) == len(PASSAGES)
    assert not any(trouble.fault == "gap" for report in reports.values() for trouble in report.troubles)
    assert len(history.list_scans(store)) <= KEPT_DAYS + 1
    (rows_before, bytes_before), (rows, size) = sizes[2 * KEPT_DAYS], sizes[DAYS]
    assert rows.total() <= 1.05 * rows_before.total() and size <= 1.05 * bytes_before, rows - rows_before
