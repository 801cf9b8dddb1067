"""Scrapy's download handler. Its own drop an oversize or endless reply; this one keeps what a browser would show."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import UTC, datetime

import aiohttp
from aiohttp.http import HttpProcessingError
from aiohttp_socks import ProxyConnectionError, ProxyTimeoutError
from aiohttp_socks import ProxyError as SocksError
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from yarl import URL

from crawler import guard
from crawler.fetch.connection import open_session
from crawler.fetch.errand import Errand, FetchError
from crawler.fetch.messages import Departure, Outcome, Sent
from crawler.fetch.traffic import Host, Traffic
from crawler.policy import MEBIBYTE, ProxyError
from crawler.proxy import REJECTED, check_proxy
from crawler.urls import host as host_of

LARGE_BODY = MEBIBYTE
NETWORK_ERRORS = (aiohttp.ClientError, OSError, EOFError, SocksError, ProxyConnectionError, ProxyTimeoutError)
REASONS: list[tuple[type[Exception], str]] = [
    (aiohttp.ClientConnectorDNSError, "the host's name was not found"),
    (aiohttp.ClientSSLError, "no secure connection could be agreed"),
    (aiohttp.ClientConnectorError, "the site took no connection"),
    (aiohttp.ClientHttpProxyError, "the proxy could not reach the site"),
    (SocksError, "the proxy could not reach the site"),
]


class BrokenReplyError(FetchError):
    """A lost connection or malformed HTTP: the failures that a second, more lenient try often mends."""


class GuardedDownloadHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._traffic = Traffic.of(crawler)
        self._policy = self._traffic.policy
        self._session = open_session(self._policy, lenient=False)
        self._lenient_session = open_session(self._policy, lenient=True)
        self._proxy_has_worked = False

    async def download_request(self, request: Request) -> Response:
        departure: Departure = request.meta["departure"]
        host = self._traffic.host(host_of(request.url))
        url = URL(departure.url, encoded=True)
        guard.check_host(url.raw_host or "", self._policy)
        errand: Errand = request.meta["errand"]
        async with self._traffic.turn(host):
            sent = Sent(departure.url, departure.purpose, datetime.now(UTC))
            try:
                response = await self._exchange(request, url, host)
            except NETWORK_ERRORS as error:
                errand.sent.append(sent)
                raise await self._explain(error, host) from None
        errand.sent.append(replace(sent, status=response.status))
        return response

    async def close(self) -> None:
        await self._session.close()
        await self._lenient_session.close()

    async def _exchange(self, request: Request, url: URL, host: Host) -> Response:
        errand: Errand = request.meta["errand"]
        session = self._lenient_session if "lenient" in request.meta else self._session
        deadline = asyncio.get_running_loop().time() + self._policy.timeout
        async with asyncio.timeout_at(deadline):
            # Certificates are not checked: a leak behind an expired one is still a leak, and no secret is sent.
            reply = await session.get(
                url,
                headers=request.headers.to_tuple_list(),
                cookies=errand.cookies.filter_cookies(url) if errand.cookies else None,
                allow_redirects=False,
                ssl=False,
            )
        async with reply:
            self._check_proxy_login(reply.status, url)
            _keep_cookies(errand, reply)
            limit = request.meta.get("download_maxsize", self._policy.max_bytes)
            body, request.meta["cut_off"] = await self._read(reply.content, limit, deadline)
        if reply.status == 429 or asyncio.get_running_loop().time() >= deadline:
            host.note_setback()
        else:
            host.setbacks = 0
        return Response(request.url, reply.status, Headers(reply.raw_headers), body)

    async def _read(self, content: aiohttp.StreamReader, limit: int, until: float) -> tuple[bytes, str | None]:
        """The body, and the reason if it is cut off."""
        chunks, size, cut_off = [], 0, None
        try:
            async with asyncio.timeout_at(until) as deadline, AsyncExitStack() as permits:
                while size <= limit and (chunk := await content.readany()):
                    chunks.append(chunk)
                    size += len(chunk)
                    if size - len(chunk) <= LARGE_BODY < size:
                        await permits.enter_async_context(self._traffic.room_for_large_body(deadline))
        except TimeoutError:
            cut_off = f"the reply had not ended after {self._policy.timeout:g} seconds"
        except (aiohttp.ClientError, HttpProcessingError):
            cut_off = "the reply broke off"
            # aiohttp reports the break ahead of the bytes that came before it.
            chunks.append(content._read_nowait(-1))
        body = b"".join(chunks)
        if len(body) > limit:
            return body[:limit], f"the reply is larger than {limit:,} bytes"
        return body, cut_off

    def _check_proxy_login(self, status: int, url: URL) -> None:
        # Any site can answer 407, so it is put down to the proxy only until that has let something through.
        if status == 407 and self._policy.proxy and url.scheme == "http" and not self._proxy_has_worked:
            raise ProxyError(REJECTED)
        self._proxy_has_worked = True

    async def _explain(self, error: Exception, host: Host) -> Exception:
        if self._policy.proxy:
            await asyncio.to_thread(check_proxy, self._policy)
            if _is_about_login(error):
                return ProxyError(REJECTED)
        if isinstance(error, TimeoutError):
            host.note_setback()
            return FetchError(Outcome.PASSING, f"the site did not answer within {self._policy.timeout:g} seconds")
        if isinstance(error, aiohttp.InvalidURL):
            return FetchError(Outcome.REFUSED, "the URL's host is malformed")
        for kind, reason in REASONS:
            if isinstance(error, kind):
                return FetchError(Outcome.PASSING, reason)
        is_malformed = isinstance(error, aiohttp.ClientResponseError)
        return BrokenReplyError(
            Outcome.PASSING, "the reply was not HTTP" if is_malformed else "the connection was lost"
        )


def _is_about_login(error: Exception) -> bool:
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return error.status == 407
    return isinstance(error, SocksError) and "authentication" in str(error).lower()


def _keep_cookies(errand: Errand, reply: aiohttp.ClientResponse) -> None:
    """Some sites redirect until a cookie comes back. It lasts for the one errand."""
    if 300 <= reply.status < 400 and "Set-Cookie" in reply.headers:
        errand.cookies = errand.cookies or aiohttp.CookieJar(unsafe=True)
        errand.cookies.update_cookies(reply.cookies, reply.url)
