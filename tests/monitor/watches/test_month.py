"""Thirty days of the schedule, with a feed, a slow host and the news. SEEPAGE_TEST_POLL_MINUTES=5 runs them in full."""

import os
from collections import Counter
from contextlib import closing
from datetime import timedelta

from sqlalchemy import func, select

from monitor.alerts.channels import add_channel
from monitor.alerts.delivery import deliver
from monitor.outbound.watches import add_watch
from monitor.reports.views import get_report, list_reports
from monitor.scans import control, history
from monitor.scans.polls import running_polls
from monitor.scans.tasks import ScanTaskKind, pending
from monitor.schedule.scheduler import DueWork
from monitor.store.columns import TableBase
from monitor.store.tables.frontier import IS_DONE, FrontierEntry, FrontierState
from monitor.store.tables.pages import Page
from tests.monitor.watches.conftest import NOON, add_hits, wait_for
from tests.support.databases import only_sqlite
from tests.support.prose import prose
from tests.support.scene import CLOSURES, MEMO, page
from tests.support.watched import Feed, NewsArchive

STEP = timedelta(minutes=int(os.environ.get("SEEPAGE_TEST_POLL_MINUTES", "480")))
STEPS_A_DAY = timedelta(days=1) // STEP
PASSAGES = [prose(90, seed) for seed in range(6)]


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
        for scan in [*running_polls(session), *filter(None, [control.last_scan(session)])]:
            actions = {task.action for task in pending(store, session, scan)}
            is_elsewhere = (Page.site_digest != store.digest(slow.host)) | (FrontierEntry.step != FrontierState.FETCH)
            others = select(FrontierEntry.id).filter_by(scan_id=scan.id).join(Page).where(~IS_DONE, is_elsewhere)
            if actions and (actions != {ScanTaskKind.CRAWL} or control.is_out_of_time(scan) or session.scalar(others)):
                return False
    return True


@only_sqlite
def test_thirty_days_give_thirty_reports_every_leak_once_and_storage_that_stops_growing(harness, service, mail):
    def tick():
        work.start_polls(store)
        work.do_days_work(store)
        return waits_only_for(store, slow)

    store, work, planted, sizes, reports = harness.store, DueWork(), {}, [], {}
    harness.configure(keep_days=3, history_days=5)
    harness.profile(documents={"memo.txt": MEMO, "notes.txt": "\n\n".join(PASSAGES)})
    slow, feed, news = service.slow_site(harness.web, hours=3), Feed(harness.web.site(), 5), NewsArchive(harness.site)
    add_hits(harness, [f"{slow.url}/{number}" for number in range(100)])
    add_watch(store, "feed", feed.url, interval=STEP)
    add_watch(store, "news", news.url, interval=max(STEP, timedelta(hours=12)))
    add_channel(store, mail.url())
    with closing(work):
        for step in range(30 * STEPS_A_DAY + 1):
            day, is_noon = step // STEPS_A_DAY, not step % STEPS_A_DAY
            feed.post(f"Nothing happened in step {step}.")
            if is_noon:
                feed.post(link=f"{slow.url}/post/{day}")
                articles = {f"https://news.example/{day}/{n}": page("News", f"All quiet {n}.") for n in range(20)}
                if day in (2, 9):
                    articles[planted.setdefault(day, f"https://news.example/scoop/{day}")] = PASSAGES[day % 6]
                news.publish(service.now, articles)
            if is_noon and day in (0, 4, 7):
                planted[day] = feed.site.page(f"/leak/{day}", page("Leak", PASSAGES[day % 6]), indexed=False)
                feed.post(link=planted[day])
            if is_noon and day == 5:
                planted[day] = harness.site.page("/searched", page("Leak", CLOSURES))
            wait_for(lambda: tick() and tick())  # the second starts a poll that waited for the last to end
            deliver(store)
            if is_noon and day in (0, 4, 7):
                assert sum("found" in subject for subject in mail.subjects) == len(planted)
            if is_noon:
                sizes.append(stored(store))
                [latest] = list_reports(store, harness.visible, limit=1) or [None]
                reports |= {latest.day: get_report(store, harness.visible, latest.id)} if latest else {}
            service.wait(seconds=STEP.total_seconds())

    assert list(reports) == [NOON.date() + timedelta(days=day) for day in range(1, 31)]
    assert sum("daily report" in subject for subject in mail.subjects) == 30
    assert harness.found() == sorted(planted.values())
    assert sorted(leak.url for report in reports.values() for leak in report.new) == sorted(planted.values())
    assert sum("found" in subject for subject in mail.subjects) == len(planted) == 6
    assert not any(trouble.fault == "gap" for report in reports.values() for trouble in report.troubles)
    assert len(history.list_scans(store)) <= 6
    (rows_before, bytes_before), (rows, size) = sizes[20], sizes[30]
    print(f"Days 10, 20 and 30: {[(sum(rows.values()), size) for rows, size in sizes[10::10]]} rows and bytes")
    assert rows.total() <= 1.05 * rows_before.total() and size <= 1.05 * bytes_before, rows - rows_before
