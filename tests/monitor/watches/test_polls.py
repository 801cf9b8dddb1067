"""Each watch is read at its own interval, and nothing holds up anything else."""

from concurrent.futures import ThreadPoolExecutor
from datetime import time, timedelta

import pytest

from monitor.alerts.channels import add_channel
from monitor.errors import SeepageError
from monitor.outbound.ledger import entries
from monitor.outbound.watches import add_watch, change_watch, list_watches, remove_watch
from monitor.profiles import catalogue
from monitor.scans import control, history
from monitor.scans.polls import start_due_polls
from monitor.scans.runner import finish_scan, run_polls
from monitor.schedule import daily, scheduler
from monitor.schedule.rests import resume_rested_sources
from monitor.schedule.upcoming import upcoming
from monitor.settings import Settings
from monitor.store.tables.home import DailyTask
from monitor.store.tables.scans import Scan
from monitor.watches.kinds import interval_text, parse_interval
from tests.monitor.watches.conftest import NOON, add_hits, add_profile, on_both_databases, wait_for
from tests.support.scene import CLOSURES, FINANCING, PRICE, page
from tests.support.warc import warc
from tests.support.watched import Feed
from tests.support.web import Reply

FIVE_MINUTES = timedelta(minutes=5)


@pytest.fixture
def feed(harness):
    add_profile(harness)
    add_watch(harness.store, "feed", (feed := Feed(harness.web.site(), size=20)).url, interval=FIVE_MINUTES)
    return feed


def polls_of(harness, watch_id=1):
    return history.list_scans(harness.store, watch_id=watch_id)


@on_both_databases
@pytest.mark.both_databases
def test_each_watch_keeps_its_own_interval_and_a_days_polls_are_one_line_of_history(harness, service, feed):
    add_watch(harness.store, "site", harness.site.page("/", "Welcome"))
    for number in range(2):
        feed.post(f"Post number {number}")
        assert (service.poll(minutes=1), service.poll(minutes=4)) == (True, False)
    [polls] = polls_of(harness)
    assert (polls.state, polls.polls, polls.checked, harness.site.paths.count("/")) == ("complete", 2, 2, 1)
    assert history.list_scans(harness.store) == []

    assert service.report(harness.visible).checked == 3
    service.poll()
    assert ([one.polls for one in polls_of(harness)], harness.site.paths.count("/")) == ([1, 2], 2)


def test_a_leak_on_a_feed_is_alerted_within_the_interval_while_a_scan_waits_for_a_slow_host(
    harness, service, feed, mail, monkeypatch
):
    monkeypatch.setattr(scheduler, "TICK", timedelta(seconds=0.25))
    slow = service.slow_site(harness.web, hours=9)
    add_hits(harness, [f"{slow.url}/{number}" for number in range(12)])
    add_channel(harness.store, mail.url())
    daily.start_due_scan(harness.store)
    service.wait(hours=15)
    with scheduler.running(harness.store):
        wait_for(lambda: len(slow.log) > 2 and list_watches(harness.store)[0].answered_at)
        feed.post(link=feed.site.page("/post", page("Post", CLOSURES), indexed=False))
        service.wait(minutes=4, seconds=45)
        wait_for(lambda: mail.subjects)
        assert (mail.subjects, history.list_scans(harness.store)[0].state) == (
            ["Seepage: found copied text (finding 1)"],
            "running",
        )


@on_both_databases
@pytest.mark.both_databases
def test_a_slow_host_holds_up_no_other_page_and_what_is_left_is_named_and_carried_on(harness, service):
    add_profile(harness)
    slow = service.slow_site(harness.web, FINANCING, hours=9)
    add_hits(harness, [f"{slow.url}/{number}" for number in range(12)])
    hit = harness.site.page("/hit", page("x", PRICE) + '<a href="/pack.txt">pack</a>')
    linked = harness.site.page("/pack.txt", CLOSURES, indexed=False)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(harness.scan)
        wait_for(lambda: harness.found() == [hit, linked] or running.done())
        service.wait(hours=4)
        scan = running.result(120)
    [problem] = scan.problems
    assert (scan.state, problem.kind, f"12 pages on {slow.host}" in problem.message) == ("partial", "left-over", True)
    assert len(history.unreadable_pages(harness.store, harness.visible, scan.id)) == 12
    with harness.store.read() as session:
        sent = [one.url for one in entries(session, harness.visible, limit=1000) if one.url.startswith(slow.url)]
    assert sorted(sent) == sorted(visit.url for visit in slow.log)

    slow.route("*", Reply(FINANCING))
    harness.engine.route("/search", harness.engine.search)
    service.wait(days=1)
    assert (harness.scan().state, len(harness.found())) == ("complete", 14)


def test_yesterdays_unfinished_scan_does_not_cost_today_its_searches(harness, service):
    add_profile(harness)
    daily.start_due_scan(harness.store)
    control.start_scan(harness.store)
    control.stop_scan(harness.store)
    service.wait(days=1)
    leak = harness.site.page("/leak", page("x", PRICE))
    assert daily.start_due_scan(harness.store)
    assert (finish_scan(harness.store, 2).state, harness.found()) == ("complete", [leak])
    assert history.get_scan(harness.store, 1).state == "partial"


def test_an_archive_that_drips_holds_up_neither_a_scans_hits_nor_its_end(harness, service, monkeypatch):
    def drip():
        yield first
        while not harness.web.closing.wait(0.05):
            yield rest.pop(0).to_bytes()

    monkeypatch.setattr("monitor.scans.runner.SCAN_PATIENCE", 0.1)
    add_profile(harness)
    first = warc({"https://a.example/1": "Nothing."})
    rest = list(warc({f"https://a.example/{n}": str(n) for n in range(2, 300)} | {"https://a.example/leak": CLOSURES}))
    whole, host = first + bytes(rest), harness.web.site()
    add_watch(harness.store, "archive", host.route("/crawl.warc.gz", lambda _: Reply(drip()), Reply(whole)))
    hit = harness.site.page("/hit", page("x", PRICE))
    with ThreadPoolExecutor() as threads:
        running = threads.submit(harness.scan)
        wait_for(lambda: harness.found() == [hit] or running.done())
        service.wait(hours=4)
        [problem] = running.result(120).problems
    assert (problem.kind, "crawl.warc.gz" in problem.message) == ("left-over", True)
    assert service.poll()
    assert (harness.found(), polls_of(harness)[0].state) == ([hit, "https://a.example/leak"], "complete")


def test_a_poll_that_waits_for_a_slow_page_ends_in_time_for_the_next(harness, service, feed):
    slow = service.slow_site(harness.web, PRICE, hours=1)
    feed.post(link=f"{slow.url}/post")
    with ThreadPoolExecutor() as threads:
        running = threads.submit(service.poll)
        wait_for(lambda: "/post" in slow.paths or running.done())
        service.wait(minutes=5)
        running.result(120)
    assert [problem.kind for problem in polls_of(harness)[0].problems] == ["left-over"]
    slow.route("*", Reply(PRICE))
    assert service.poll()
    [polls] = polls_of(harness)
    assert (polls.state, polls.checked, polls.unreadable, harness.found()) == ("complete", 1, 0, [f"{slow.url}/post"])


def test_a_feeds_page_that_is_down_is_tried_ever_less_often_and_still_read(harness, service, feed):
    feed.post(link=(url := harness.site.route("/post", Reply(status=500))))
    for _ in range(4):
        service.poll(minutes=5)
    assert harness.site.paths.count("/post") == 3 * 3  # in polls 1, 2 and 3
    harness.site.page("/post", PRICE)
    service.poll(minutes=5)
    assert (harness.found(), polls_of(harness)[0].state) == ([url], "complete")


def test_a_manual_scan_reads_every_watch_and_what_a_killed_poll_had_yet_to_fetch(harness, service, feed, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    feed.post(link=(earlier := harness.site.page("/earlier", PRICE, indexed=False)))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("monitor.scans.tasks.crawl", interrupt)
        service.poll()
    feed.post(link=(later := harness.site.page("/later", CLOSURES, indexed=False)))
    scan = harness.scan()
    assert (scan.state, scan.flagged, harness.found()) == ("complete", 2, [earlier, later])
    assert (service.poll(minutes=1), service.poll(minutes=4), polls_of(harness)[0].checked) == (False, True, 0)


def test_polls_go_on_beside_a_stopped_scan_and_wait_while_no_profile_is_active(harness, service, feed):
    control.start_scan(harness.store)
    assert not start_due_polls(harness.store)  # that scan is about to read it
    control.stop_scan(harness.store)
    assert service.poll()
    catalogue.change_profile(harness.store, 1, paused=True)
    assert not service.poll(hours=1)


def test_the_shortest_interval_leaves_time_for_a_late_tick_the_poll_and_the_tick_that_alerts(harness, service, feed):
    change_watch(harness.store, 1, interval=timedelta(minutes=1))
    start_due_polls(harness.store)
    polling = 3 * timedelta(seconds=Settings.model_fields["polite_delay"].default)  # robots.txt, the feed and a post
    assert list_watches(harness.store)[0].due_at + 2 * scheduler.TICK + polling < NOON + timedelta(minutes=1)


def test_a_shorter_interval_and_a_clock_set_back_both_make_a_watch_due(harness, service, feed):
    service.poll()
    change_watch(harness.store, 1, interval=timedelta(minutes=1))
    assert (service.poll(minutes=2), service.poll(days=-3)) == (True, True)


def test_the_daily_scan_leaves_watches_to_their_polls_and_counts_on_them(harness, service):
    harness.profile(approved=False)
    add_watch(harness.store, "feed", (feed := Feed(harness.site)).url)
    daily.start_due_scan(harness.store)
    service.poll(hours=15)
    assert daily.start_due_scan(harness.store)
    assert (finish_scan(harness.store, 2).state, len(feed.site.log)) == ("complete", 1)
    service.wait(days=3)
    assert daily.start_due_scan(harness.store)
    assert "not been read for too long" in finish_scan(harness.store, 3).problems[0].message


def test_a_removed_watch_is_fetched_no_more(harness, service, feed):
    feed.post(link=harness.site.route("/post", Reply(status=500)))
    assert harness.scan().state == "partial"
    feed.post(link=harness.site.route("/other", Reply(status=500)))
    service.poll(minutes=5)
    service.wait(minutes=5)
    start_due_polls(harness.store)
    remove_watch(harness.store, 1)
    harness.web.log.clear()
    run_polls(harness.store)
    assert (harness.scan().state, harness.site.log, feed.site.log) == ("complete", [], [])
    assert harness.count(Scan, Scan.finished_at.is_(None)) == 0


def test_a_throttled_source_resumes_after_its_rest_within_the_same_scan(harness, service):
    add_profile(harness)
    leak = harness.site.page("/leak", page("x", PRICE))
    harness.engine.route("/search", Reply(status=429, headers={"Retry-After": "900"}))
    assert harness.scan().state == "failed"
    harness.engine.route("/search", harness.engine.search)
    assert upcoming(harness.store)[0].work == "The searches at searxng, after its rest"
    assert not resume_rested_sources(harness.store)
    service.wait(minutes=15)
    assert resume_rested_sources(harness.store)
    scan = finish_scan(harness.store, 1)
    assert (scan.state, scan.problems, harness.found(), harness.count(Scan)) == ("complete", [], [leak], 1)
    assert not resume_rested_sources(harness.store)


def test_a_homes_first_start_does_not_cut_the_first_poll_short(harness, service, feed):
    feed.post("Nothing much.")
    start_due_polls(harness.store)
    assert daily.make_due_report(harness.store) is None
    service.poll()
    assert [(one.polls, one.checked) for one in polls_of(harness)] == [(1, 1)]


def test_a_time_set_for_later_on_the_day_of_installing_runs_that_day(harness, service):
    add_profile(harness)
    assert (daily.start_due_scan(harness.store), daily.make_due_report(harness.store)) == (False, None)
    harness.configure(scan_time=time(14), report_time=time(16))
    assert daily.next_time(harness.store, DailyTask.SCAN) == NOON + timedelta(hours=2)
    assert not daily.start_due_scan(harness.store)
    service.wait(hours=2)
    assert (daily.start_due_scan(harness.store), daily.start_due_scan(harness.store)) == (True, False)
    service.wait(hours=2)
    assert daily.make_due_report(harness.store)


@pytest.mark.parametrize(
    ("written", "shown"), [("5m", "5 minutes"), ("1.5 H", "90 minutes"), ("day", "1 day"), ("1441 min", "1441 minutes")]
)
def test_an_interval_is_read_as_it_is_shown(written, shown):
    assert interval_text(parse_interval(written)) == shown
    assert parse_interval(shown) == parse_interval(written)


@pytest.mark.parametrize("written", ["5", "", "-5m", "1 month", "30s", "1e9d"])
def test_an_interval_without_a_known_unit_is_refused(written):
    with pytest.raises(SeepageError, match="such as"):
        parse_interval(written)
