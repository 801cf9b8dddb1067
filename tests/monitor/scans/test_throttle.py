"""Two workers' fetchers, each in its own process, that meet at one host."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from crawler.fetch import FetchRequest, HostClaim, Outcome
from monitor.outbound import throttle
from monitor.scans import retention
from monitor.scans.context import ScanContext
from monitor.store.tables.scans import HostRateLimit
from tests.support.databases import only_postgresql
from tests.support.scanning import ScanHarness
from tests.support.web import Reply, Web

DELAY = 0.2


@pytest.fixture
def harness(store, monkeypatch):
    with Web() as web:
        yield ScanHarness(store, web, monkeypatch)


def fetch(work, *urls):
    return list(work.fetcher.fetch(map(FetchRequest, urls)))


@only_postgresql
def test_a_hosts_crawl_delay_and_its_pause_hold_for_all_workers(harness):
    host, shorteners = harness.site, [harness.web.site(), harness.web.site()]
    host.page("/robots.txt", f"User-agent: *\nCrawl-delay: {DELAY}")
    links = [[one.redirect(f"/{n}", host.page(f"/{n}", "text")) for n in range(3)] for one in shorteners]
    with (
        ScanContext(harness.store, is_worker=True) as first,
        ScanContext(harness.store, is_worker=True) as second,
        ThreadPoolExecutor() as threads,
    ):
        list(threads.map(fetch, [first, second], [host.url] * 2))  # both have started, and know the rules
        begun = time.monotonic()
        answers = list(threads.map(lambda work, urls: fetch(work, *urls), [first, second], links))
        assert [one.body for some in answers for one in some] == [b"text"] * 6
        # A busy machine can bring two requests closer, but can make none early.
        assert all(request.at - begun >= n * DELAY for n, request in enumerate(host.log[-6:]))

        fetch(first, host.route("/busy", Reply(status=429, headers={"Retry-After": "3600"})))
        [put_off] = fetch(second, links[1][0])
    assert (put_off.outcome, "pause" in put_off.failure, host.paths[-1]) == (Outcome.TRANSIENT, True, "/busy")


@only_postgresql
def test_an_idle_host_is_forgotten_unless_it_is_paused(harness, monkeypatch):
    assert throttle.grant(harness.store, [HostClaim("idle", 0), HostClaim("paused", 0, pause=3600)]).keys() == {
        "paused"
    }
    monkeypatch.setattr(throttle, "KEPT_SECONDS", 0)
    retention.prune(harness.store)
    assert (harness.count(HostRateLimit), throttle.grant(harness.store, [HostClaim("paused", 0)]).keys()) == (
        1,
        {"paused"},
    )
