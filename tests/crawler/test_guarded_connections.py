"""The guard under both HTTP clients, the crawler's and the sources', with real connections."""

import asyncio
import socket
from dataclasses import replace

import httpx
import pytest

from crawler.fetch.connection import open_session
from crawler.guard import ForbiddenAddressError
from crawler.sources.transport import GuardedTransport
from tests.support.web import LOOPBACK, Raw

INNER = "127.0.0.200"
POLICY = replace(LOOPBACK, allow_networks=("127.0.0.0/25",))


def as_crawler(url, times):
    async def get():
        async with asyncio.timeout(5), open_session(POLICY, lenient=False) as session:
            for _ in range(times):
                await (await session.get(url)).read()

    asyncio.run(get())


def as_source(url, times):
    with httpx.Client(transport=GuardedTransport(POLICY), trust_env=False) as client:
        for _ in range(times):
            client.get(url)


@pytest.mark.parametrize("get", [as_crawler, as_source])
@pytest.mark.parametrize("later", [INNER, f"::ffff:{INNER}"])
def test_a_name_that_resolves_differently_the_second_time_gains_nothing(site, monkeypatch, get, later):
    def look_up(name, *arguments, **options):
        return real(next(answers, later) if name == "localhost" else name, *arguments, **options)

    answers, real = iter([site.host]), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    site.route("/", Raw(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"))
    with socket.create_server((INNER, site.port)) as inner:
        with pytest.raises(ForbiddenAddressError):
            get(f"http://localhost:{site.port}/", times=2)
        inner.setblocking(False)
        with pytest.raises(BlockingIOError):
            inner.accept()
    assert site.paths == ["/"]
