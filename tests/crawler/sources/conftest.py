import pytest

from crawler.sources import SourceConfig, pace, polled_source, query_source, search
from tests.support.web import LOOPBACK


class Clock:
    now = 0.0

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The sources keep their rates by this clock, so that no test waits."""
    clock = Clock()
    monkeypatch.setattr(pace, "sleep", clock.sleep)
    for module in (pace, search):
        monkeypatch.setattr(module, "monotonic", lambda: clock.now)
    return clock


@pytest.fixture
def announced():
    return []


@pytest.fixture
def build(site, announced):
    """Builds a source by name, with every service's address pointing at `site`."""
    built = []

    def build(name, target=None, *, policy=LOOPBACK, announce=announced.append, **settings):
        addresses = dict.fromkeys(["searxng_url", "brave_url", "serper_url", "github_url"], site.url)
        keys = dict.fromkeys(["brave_key", "serper_key", "github_token"], "secret-key")
        arguments = (SourceConfig(**addresses | keys | settings), policy, announce)
        built.append(query_source(name, *arguments) if target is None else polled_source(name, target, *arguments))
        return built[-1]

    yield build
    for source in built:
        source.close()
