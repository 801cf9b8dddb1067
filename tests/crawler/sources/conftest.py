from contextlib import ExitStack

import pytest

from crawler.fetch import Fetcher
from crawler.sources import search
from crawler.sources.base import SourceConfig, SourceContext
from crawler.sources.registry import polled_source, query_source
from tests.support.web import LOOPBACK


class Clock:
    now = 0.0

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The sources keep their rates by this clock, so that no test waits."""
    clock = Clock()
    monkeypatch.setattr(search, "sleep", clock.sleep)
    monkeypatch.setattr(search, "monotonic", lambda: clock.now)
    return clock


@pytest.fixture
def announced():
    return []


@pytest.fixture
def build(site, announced, fetcher):
    """Builds a source by name, with every service's address pointing at `site`."""

    def build(name, target=None, *, policy=LOOPBACK, announce=announced.append, now=None, names=(), **settings):
        addresses = dict.fromkeys(["searxng_url", "brave_url", "serper_url", "github_url"], site.url)
        keys = dict.fromkeys(["brave_key", "serper_key", "github_token"], "secret-key")
        context = SourceContext(name, SourceConfig(**addresses | keys | settings), policy, announce, now=now)
        if target is None:
            return query_source(context)
        own_fetcher = fetcher if policy is LOOPBACK else fetchers.enter_context(Fetcher(policy))
        return polled_source(context, target, own_fetcher, names=names)

    with ExitStack() as fetchers:
        yield build
