"""One child process serves most tests. Each test's site has an address of its own, so they share no host."""

import pytest

from crawler.fetch import Fetcher, Request
from tests.support.web import LOOPBACK, Web


@pytest.fixture(scope="package")
def web():
    """Outlives each test, so that no address is used twice."""
    with Web() as web:
        yield web


@pytest.fixture(scope="package")
def fetcher():
    with Fetcher(LOOPBACK) as fetcher:
        yield fetcher


@pytest.fixture
def get(fetcher):
    def get(url, **validators):
        (fetched,) = fetcher.fetch([Request(url, **validators)])
        return fetched

    return get
