"""One child process serves a module's tests. Each test's site has an address of its own, so they share no host."""

import pytest

from crawler.fetch import Fetcher, FetchRequest
from tests.support.web import LOOPBACK, Web


@pytest.fixture(scope="module")
def web():
    """Outlives each test, so that no address is used twice."""
    with Web() as web:
        yield web


@pytest.fixture
def site(web):
    return web.site()


@pytest.fixture(scope="module")
def fetcher():
    with Fetcher(LOOPBACK) as fetcher:
        yield fetcher


@pytest.fixture
def get(fetcher):
    def get(url, **validators):
        (result,) = fetcher.fetch([FetchRequest(url, **validators)])
        return result

    return get
