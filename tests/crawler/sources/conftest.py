from contextlib import ExitStack, closing

import pytest

from crawler.fetch import Fetcher
from crawler.sources import SourceConfig, polled_source, query_source, search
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

    def build(name, target=None, *, policy=LOOPBACK, announce=announced.append, **settings):
        addresses = dict.fromkeys(["searxng_url", "brave_url", "serper_url", "github_url"], site.url)
        keys = dict.fromkeys(["brave_key", "serper_key", "github_token"], "secret-key")
        arguments = (SourceConfig(**addresses | keys | settings), policy, announce)
        if target is None:
            return built.enter_context(closing(query_source(name, *arguments)))
        own_fetcher = fetcher if policy is LOOPBACK else built.enter_context(Fetcher(policy))
        return built.enter_context(closing(polled_source(name, target, *arguments, own_fetcher)))

    with ExitStack() as built:
        yield build
