from types import SimpleNamespace

import pytest

from crawler.fetch import Fetcher
from tests.support.databases import database  # noqa: F401
from tests.support.scanning import ScanHarness
from tests.support.web import Web


class ReusedFetcher(Fetcher):
    """The real one, but its process outlives a scan: starting Scrapy takes longer than most of these tests."""

    def close(self):
        pass


@pytest.fixture(scope="package")
def fetchers():
    by_policy = {}
    yield by_policy
    for fetcher in by_policy.values():
        Fetcher.close(fetcher)


@pytest.fixture
def harness(store, monkeypatch, fetchers):
    # The web's threads only wait for requests, so children can be forked, as they are for the command line.
    monkeypatch.setattr("monitor.processes.forkserver.threading", SimpleNamespace(active_count=lambda: 1))
    monkeypatch.setattr(
        "monitor.scans.resources.Fetcher", lambda policy, _: fetchers.setdefault(policy, ReusedFetcher(policy))
    )
    monkeypatch.setattr("monitor.scans.runner.SCAN_PATIENCE", 60)  # so that a busy machine changes no order
    with Web() as web:
        yield ScanHarness(store, web, monkeypatch)


@pytest.fixture
def late_fits(monkeypatch):
    """Leaves a profile to be fitted when a page is first scored, which in most tests of searching is never."""
    monkeypatch.setattr("monitor.profiles.registration.renew_fit", lambda *_: None)
    monkeypatch.setattr("monitor.scans.tasks._prepare", lambda _: None)
