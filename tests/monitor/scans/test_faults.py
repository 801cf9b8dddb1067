import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import event, text
from sqlalchemy.exc import OperationalError

from crawler.fetch import Fetcher
from monitor.outbound.config import policy
from monitor.outbound.watches import add_watch
from monitor.profiles import catalogue
from monitor.scans import control, history
from monitor.scans.runner import run_scan
from monitor.store.database import Store
from monitor.store.tables.findings import FindingEvent
from monitor.store.tables.scans import Scan
from tests.support.databases import only_postgresql, only_sqlite
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, page
from tests.support.warc import warc
from tests.support.web import Reply


class Killed(BaseException):
    """An exception that no handler catches. It leaves the open transaction uncommitted, as a kill would."""


@pytest.fixture
def leaks(harness, tmp_path, monkeypatch):
    """Publishes four leaks: one found by search, one by a link, one on a watched site and one in an archive."""
    monkeypatch.setattr("monitor.scans.runner.PAUSES", (0.01, 0.01))
    harness.profile()
    blog, archived = harness.web.site(), harness.site.url + "/archived"
    (tmp_path / "crawl.warc").write_bytes(warc({archived: page("x", CLOSURES)}))
    add_watch(harness.store, "archive", str(tmp_path / "crawl.warc"))
    add_watch(harness.store, "site", blog.page("/", '<p>Posts</p><a href="/post">one</a>', indexed=False))
    harness.site.page("/archived", page("x", CLOSURES), indexed=False)
    return sorted(
        [
            harness.site.page("/hit", page("x", PRICE) + '<a href="/pack.txt">pack</a>', indexed=MEMO),
            harness.site.page("/pack.txt", MEMO, indexed=False),
            blog.page("/post", page("x", FINANCING), indexed=False),
            archived,
        ]
    )


def assert_whole(harness, scan, leaks):
    assert (scan.state, harness.count(Scan), scan.checked) == ("complete", 1, scan.candidates)
    assert harness.found() == leaks
    assert scan.new_findings == harness.count(FindingEvent) == len(leaks)


def test_a_scan_killed_again_and_again_resumes_to_the_same_findings(harness, leaks):
    chance, kills, scan = random.Random(1), 0, None

    @event.listens_for(harness.store.engine, "commit")
    def kill(_):
        if chance.random() < 0.4:
            raise Killed

    while scan is None:
        try:
            scan = harness.scan()
        except Killed:
            kills += 1
            harness.store.engine.dispose()
    assert kills >= 10
    assert_whole(harness, scan, leaks)


def test_a_stopped_scan_sends_no_more_and_resumes(harness, leaks):
    def stop(request):
        assert control.stop_scan(harness.store)
        return harness.engine.search(request)

    harness.engine.route("/search", stop, harness.engine.search)
    assert (harness.scan().state, len(harness.web.log)) == ("stopped", 1)
    assert_whole(harness, harness.scan(), leaks)
    assert len(set(harness.engine.queries)) == len(harness.engine.queries)


@pytest.mark.both_databases
def test_two_scans_started_at_once_are_one(harness, leaks, monkeypatch):
    monkeypatch.setattr("monitor.scans.resources.Fetcher", Fetcher)  # one each, or a scan closes the other's
    with closing(Store(harness.store.settings)) as other, ThreadPoolExecutor() as threads:
        first, second = threads.map(run_scan, [harness.store, other])
    assert first.id == second.id
    assert_whole(harness, second, leaks)
    assert len(set(harness.engine.queries)) == len(harness.engine.queries)


def test_a_scan_that_nothing_runs_is_known_to_be_interrupted(harness, leaks):
    scan = history.get_scan(harness.store, control.start_scan(harness.store))
    assert not control.is_interrupted(harness.store, scan)
    harness.wait(minutes=5)
    assert control.is_interrupted(harness.store, scan)


@pytest.mark.both_databases
def test_a_profile_deleted_during_a_scan_costs_the_others_nothing(harness, leaks):
    def delete(_):
        catalogue.delete_profile(harness.store, doomed)
        return Reply(MEMO)

    doomed = harness.profile("doomed")
    harness.site.route("/pack.txt", delete)
    assert (harness.scan().state, harness.found()) == ("complete", leaks)


@only_sqlite
def test_a_page_that_is_followed_up_and_then_linked_to_counts_once(harness, leaks):
    harness.scan()
    again = harness.scan()
    assert (again.flagged, again.checked, again.candidates) == (len(leaks), len(leaks) + 1, len(leaks) + 1)


@pytest.mark.both_databases
def test_pages_that_a_dead_fetcher_owed_are_fetched_by_the_next_scan(harness, leaks, fetchers):
    def kill(_):
        fetchers[policy(harness.store.settings)]._child.process.kill()
        return Reply(MEMO)

    harness.site.route("/pack.txt", kill, Reply(MEMO))
    scan = harness.scan()
    assert (scan.state, "crawler's process ended" in scan.problems[0].message) == ("partial", True)
    assert (harness.scan().state, harness.found()) == ("complete", leaks)


def test_a_fault_of_our_own_fails_the_scan_without_quoting_anything(harness, leaks, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("monitor.scans.steps.links.follow", lambda *_: {}[PRICE])
        [problem] = harness.scan().problems
    assert (problem.kind, "KeyError" in problem.message, "euros" in problem.message) == ("fatal", True, False)
    assert (harness.scan().state, harness.found()) == ("complete", leaks)


@only_sqlite
def test_a_full_disk_is_an_error_and_the_scan_resumes_once_there_is_room(harness, leaks):
    def cap(connection, *_):
        connection.execute("PRAGMA max_page_count=150")

    harness.site.page("/pack.txt", MEMO + " filler" * 200_000, indexed=False)
    event.listen(harness.store.engine, "checkout", cap)
    with pytest.raises(OperationalError, match="disk is full"):
        harness.scan()
    event.remove(harness.store.engine, "checkout", cap)
    harness.store.engine.dispose()
    assert_whole(harness, harness.scan(), leaks)


@only_sqlite
def test_a_scan_outlasts_a_locked_database(harness, leaks):
    def lock(request):
        other.execute("BEGIN IMMEDIATE")
        return harness.engine.search(request)

    harness.engine.route("/search", lock, harness.engine.search)
    event.listen(harness.store.engine, "checkout", lambda connection, *_: connection.execute("PRAGMA busy_timeout=10"))
    event.listen(harness.store.engine, "handle_error", lambda _: other.rollback())
    with closing(sqlite3.connect(harness.store.engine.url.database, check_same_thread=False)) as other:
        assert_whole(harness, harness.scan(), leaks)


@only_postgresql
def test_a_scan_outlasts_the_loss_of_all_its_connections(harness, leaks):
    def restart(_):
        with harness.store.read() as session:
            others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
            session.execute(text(f"SELECT pg_terminate_backend(pid) FROM {others}"))
        return Reply(MEMO)

    harness.site.route("/pack.txt", restart, Reply(MEMO))
    assert_whole(harness, harness.scan(), leaks)
