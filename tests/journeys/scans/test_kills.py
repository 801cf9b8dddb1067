"""Real processes, really killed: a scan that runs by itself, and workers that share one."""

import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from sqlalchemy import text

from monitor.outbound.watches import add_watch
from monitor.scans import control
from monitor.scans.polls import start_due_polls
from monitor.store.rotation import rotate_key
from monitor.store.tables.findings import FindingEvent
from monitor.store.tables.scans import Scan
from tests.support.databases import only_postgresql, only_sqlite
from tests.support.scene import CLOSURES, MEMO, PRICE, page
from tests.support.warc import warc
from tests.support.watched import Feed
from tests.support.web import Reply

# The command itself, but with workers that are taken for dead sooner.
SEEPAGE = "from monitor.scans import control; control.HEARTBEAT_TIMEOUT = 6; from monitor.cli import main; main()"
PATIENCE = 120


@pytest.fixture
def start():
    with ExitStack() as processes:

        def start(*arguments):
            command = [sys.executable, "-c", SEEPAGE, *arguments]
            process = processes.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
            processes.callback(process.kill)
            return process

        yield start


def stalling(harness, reached):
    def stall(_):
        reached.set()
        harness.web.closing.wait()
        return Reply(status=500)

    return stall


def wait_for(condition, *processes):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        assert [process.stderr.read() for process in processes if process.poll() is not None] == []
        time.sleep(0.05)


def has_worker(harness, where):
    return control.has_workers(harness.store) and harness.count(text("procrastinate_workers"), text(where))


@only_sqlite
def test_a_scan_killed_while_searching_and_while_fetching_resumes(harness, start):
    harness.profile()
    reached = threading.Event()
    leaks = [harness.site.page(f"/{number}", page(str(number), PRICE), indexed=MEMO) for number in range(5)]
    harness.engine.route("/search", harness.engine.search, stalling(harness, reached), harness.engine.search)
    harness.site.route("/3", stalling(harness, reached), Reply(PRICE))
    for _ in range(2):
        process = start("scan")
        wait_for(reached.is_set, process)
        process.kill()
        reached.clear()
    assert start("scan").wait(PATIENCE) == 1
    assert (harness.found(), harness.count(FindingEvent), harness.count(Scan)) == (leaks, 5, 1)


@only_postgresql
def test_workers_share_a_scan_politely_and_take_over_from_a_killed_one(harness, start, monkeypatch, tmp_path):
    monkeypatch.setenv("SEEPAGE_POLITE_DELAY", "0.3")
    monkeypatch.setenv("SEEPAGE_QUERY_BUDGET", "3")
    monkeypatch.setenv("SEEPAGE_FETCH_TIMEOUT", str(PATIENCE))  # the stalled page must outlast the others' start
    harness.profile()
    reached, slow = threading.Event(), harness.web.site()
    leaks = [
        harness.site.page(f"/{n}", page("x", PRICE) + f'<a href="/{n}.txt">file</a>', indexed=MEMO) for n in range(2)
    ]
    leaks += [harness.site.page(f"/{n}.txt", CLOSURES, indexed=False) for n in range(2)]
    leaks.append(slow.page("/slow", PRICE, indexed=MEMO))
    slow.route("/slow", stalling(harness, reached), Reply(PRICE))
    for number in range(2):
        leaks.append(f"{slow.url}/archived/{number}")
        (tmp_path / f"{number}.warc").write_bytes(warc({leaks[-1]: page("x", PRICE)}))
        add_watch(harness.store, "archive", str(tmp_path / f"{number}.warc"))

    doomed = start("worker")
    control.start_scan(harness.store)
    wait_for(reached.is_set, doomed)
    others = [start("worker"), start("worker")]
    wait_for(lambda: has_worker(harness, "true") == 3, doomed, *others)
    doomed.kill()
    with monkeypatch.context() as patch, ThreadPoolExecutor() as threads:
        patch.setattr("monitor.scans.runner._run_here", lambda *_: pytest.fail("the workers were to run it"))
        waiting = threads.submit(harness.scan)
        try:
            scan = waiting.result(PATIENCE)
        finally:
            control.stop_scan(harness.store)

    assert (scan.state, harness.found(), harness.count(FindingEvent)) == ("complete", sorted(leaks), len(leaks))
    assert len(harness.engine.queries) == 3
    # No page can leave before robots.txt has come. Gaps are not compared: a busy machine can shorten one.
    robots, *pages = harness.site.log
    assert all(request.at - robots.at >= n * 0.3 for n, request in enumerate(pages))
    for worker in others:
        worker.terminate()
    assert [worker.wait(PATIENCE) for worker in others] == [0, 0]


@only_postgresql
def test_a_worker_takes_up_settings_runs_polls_and_leaves_when_its_key_is_old(harness, start, monkeypatch, tmp_path):
    (settings := tmp_path / "home/seepage.env").write_text("SEEPAGE_QUERY_BUDGET=1")
    monkeypatch.setenv("SEEPAGE_KEY_FILE", str(shutil.copy(harness.store.keyring.path, tmp_path / "copied.key")))
    monkeypatch.setattr("monitor.scans.runner._run_here", lambda *_: False)
    worker = start("worker")
    harness.profile()
    wait_for(lambda: has_worker(harness, "id = 1"), worker)
    settings.write_text("SEEPAGE_QUERY_BUDGET=2")
    wait_for(lambda: has_worker(harness, "id > 1"), worker)  # it signs on anew
    assert harness.scan().searches == 2

    add_watch(harness.store, "feed", (feed := Feed(harness.web.site())).url)
    feed.post(link=(leak := feed.site.page("/post", PRICE, indexed=False)))
    assert start_due_polls(harness.store)
    wait_for(lambda: harness.found() == [leak], worker)

    rotate_key(harness.store)
    assert (worker.wait(PATIENCE), b"does not open this database" in worker.stderr.read()) == (2, True)
