"""Scrapy's download handler. Its own drop an oversize or endless reply; this one keeps what a browser would show."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO

import aiohttp
from aiohttp.http_exceptions import ContentEncodingError, HttpProcessingError
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from yarl import URL

from crawler import guard
from crawler.fetch.connection import open_session
from crawler.fetch.errand import Errand
from crawler.fetch.failures import NETWORK_ERRORS, FetchError, MalformedReplyError, explain, is_about_proxy_login
from crawler.fetch.lenient import WAS_CHUNKED, unchunk
from crawler.fetch.messages import Departure, Outcome, Sent
from crawler.fetch.traffic import Host, Traffic
from crawler.policy import MEBIBYTE, ProxyError
from crawler.proxy import REJECTED, asks_for_login, check_proxy
from crawler.urls import host as host_of

LARGE_BODY = MEBIBYTE
BADLY_PACKED = "the reply's compression is damaged"
BROKE_OFF = "the reply broke off"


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
            errand.sent.append(sent)
            try:
                response = await self._exchange(request, url, host)
            except guard.ForbiddenAddressError:  # from the look-up, so nothing left
                errand.sent.remove(sent)
                raise
            except NETWORK_ERRORS as error:
                raise await self._explain(error, host) from None
        errand.sent[-1] = replace(sent, status=response.status)
        if _is_garbled(request, response):
            raise MalformedReplyError(Outcome.PASSING, request.meta["cut_off"])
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
            self._check_proxy_login(reply)
            _keep_cookies(errand, reply)
            limit = request.meta.get("download_maxsize", self._policy.max_bytes)
            body, cut_off = await self._read(reply.content, limit, deadline)
        if reply.status == 429 or asyncio.get_running_loop().time() >= deadline:
            host.note_setback()
        else:
            host.setbacks = 0
        headers = Headers(reply.raw_headers)
        if headers.pop(WAS_CHUNKED, None):
            body, has_ended = unchunk(body)
            cut_off = None if has_ended else cut_off or BROKE_OFF
        request.meta["cut_off"] = cut_off
        return Response(request.url, reply.status, headers, body)

    async def _read(self, content: aiohttp.StreamReader, limit: int, until: float) -> tuple[bytes, str | None]:
        """The body, and the reason if it is cut off."""
        body, cut_off = BytesIO(), None
        try:
            async with asyncio.timeout_at(until) as deadline, AsyncExitStack() as permits:
                while (held := body.tell()) <= limit and body.write(await content.readany()):
                    if held <= LARGE_BODY < body.tell():
                        await permits.enter_async_context(self._traffic.room_for_large_body(deadline))
                    elif held > LARGE_BODY:
                        # A packed body never waits for the network. Without a pause, every site's would be unpacked
                        # before the first had reached the outbox, where it counts against the room.
                        await asyncio.sleep(0)
        except TimeoutError:
            cut_off = f"the reply had not ended after {self._policy.timeout:g} seconds"
        except (aiohttp.ClientError, HttpProcessingError) as error:
            cut_off = BADLY_PACKED if isinstance(error.__cause__, ContentEncodingError) else BROKE_OFF
            # aiohttp reports the break ahead of the bytes that came before it.
            body.write(content._read_nowait(-1))
        if body.tell() > limit:
            body.truncate(limit)
            cut_off = f"the reply is larger than {limit:,} bytes"
        return body.getvalue(), cut_off

    def _check_proxy_login(self, reply: aiohttp.ClientResponse) -> None:
        if not self._proxy_has_worked and asks_for_login(self._policy, reply.url.scheme, reply.status, reply.headers):
            raise ProxyError(REJECTED)
        self._proxy_has_worked = True

    async def _explain(self, error: Exception, host: Host) -> Exception:
        if self._policy.proxy:
            await asyncio.to_thread(check_proxy, self._policy)
            if is_about_proxy_login(error):
                return ProxyError(REJECTED)
        if isinstance(error, TimeoutError):
            host.note_setback()
            return FetchError(Outcome.PASSING, f"the site did not answer within {self._policy.timeout:g} seconds")
        return explain(error)


def _is_garbled(request: Request, response: Response) -> bool:
    """Whether aiohttp gave up on a body that a lenient try may read. After a bad chunk, it just falls silent."""
    cut_off = request.meta["cut_off"]
    if not cut_off or response.status != 200 or "lenient" in request.meta:
        return False
    return cut_off == BADLY_PACKED or not response.body


def _keep_cookies(errand: Errand, reply: aiohttp.ClientResponse) -> None:
    """Some sites redirect until a cookie comes back. It lasts for the one errand."""
    if 300 <= reply.status < 400 and "Set-Cookie" in reply.headers:
        errand.cookies = errand.cookies or aiohttp.CookieJar(unsafe=True)
        errand.cookies.update_cookies(reply.cookies, reply.url)
