import gzip
import os
import re
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from crawler.fetch import Fetcher, FetcherError, FetchRequest
from crawler.fetch.fetcher import READ_AHEAD
from crawler.policy import MEBIBYTE
from tests.support.web import LOOPBACK, Reply, Web

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def child_of(pid):
    """The newest, since other tests' fetchers may be open."""
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[-1])


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def test_an_idle_reader_stops_the_fetching_and_an_abandoned_batch_goes_no_further(site):
    url = site.page("/a", bytes(500_000), indexed=False)
    asked = count()
    with Fetcher(LOOPBACK) as fetcher:
        answers = fetcher.fetch(FetchRequest(url) for _ in asked)
        next(answers)
        child, seen = child_of(os.getpid()), 0
        assert "127.0.0" not in Path(f"/proc/{child}/cmdline").read_text()
        while seen != (seen := len(site.log)):
            time.sleep(0.3)
        assert seen < 60
        assert next(asked) <= READ_AHEAD + 1
        answers.close()
        assert [result.status for result in fetcher.fetch([FetchRequest(site.url + "/b")])] == [404]
        assert len(site.log) < seen + 20


def test_many_oversize_replies_are_not_all_held_at_once():
    limit, sites = 16 * MEBIBYTE, 32
    bomb = Reply(gzip.compress(bytes(limit + 1)), headers={"Content-Encoding": "gzip"})
    together = threading.Barrier(sites, timeout=60)

    def reply(_):
        together.wait()
        return bomb

    with Web() as web, Fetcher(replace(LOOPBACK, max_bytes=limit)) as fetcher:
        urls = [web.site().route("/a", reply) for _ in range(sites)]
        assert [len(result.body) for result in fetcher.fetch(map(FetchRequest, urls))] == [limit] * sites
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{child_of(os.getpid())}/status").read_text())
    assert int(peak[1]) * 1024 < 400 * MEBIBYTE


def test_a_dead_child_is_an_error_and_the_next_batch_starts_another(web, site):
    site.route("/stall", lambda _: web.closing.wait() and Reply())
    url = site.page("/a", "a")
    with Fetcher(LOOPBACK) as fetcher:
        answers = fetcher.fetch([FetchRequest(url), FetchRequest(site.url + "/stall")])
        next(answers)
        os.kill(child_of(os.getpid()), signal.SIGKILL)
        with pytest.raises(FetcherError, match="ended unexpectedly"):
            next(answers)
        assert [result.body for result in fetcher.fetch([FetchRequest(url)])] == [b"a"]


def test_a_child_that_is_stuck_ends_itself():
    script = """if True:
        import asyncio
        from crawler.fetch import spider
        async def stick():
            while True:
                pass
        async def main():
            await asyncio.gather(spider.watchdog(), stick())
        spider.STUCK_SECONDS = 0.05
        asyncio.run(main())
    """
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == -signal.SIGPROF


def test_the_child_dies_with_its_parent_which_never_loads_scrapy():
    script = """if True:
        import sys
        from crawler.fetch import Fetcher, FetchRequest
        from crawler.policy import NetworkPolicy
        import crawler.sources
        fetcher = Fetcher(NetworkPolicy(public_web=False))
        list(fetcher.fetch([FetchRequest("")]))
        print({"scrapy", "httpx", "pycurl"} & set(sys.modules), flush=True)
        input()
    """
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"set()\n"
        child = child_of(parent.pid)
        parent.kill()
    deadline = time.monotonic() + 10
    while is_running(child) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not is_running(child)
