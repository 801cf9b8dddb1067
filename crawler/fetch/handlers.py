"""The download handlers, one for each transport.

They run on libcurl: each handler that Scrapy ships rejects many replies that a browser shows, and has either no SOCKS
or no hook for the address guard. docs/sources.md has the comparison.
"""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from datetime import UTC, datetime

import pycurl
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.fetch.context import FetchContext, FetchError, TimedOutError
from crawler.fetch.curl import HttpTransfer, RawTransfer
from crawler.fetch.messages import SentRequest
from crawler.fetch.spider import FetchSpider
from crawler.fetch.throttle import HostThrottle
from crawler.guard import ForbiddenAddressError

MAX_LARGE_BODIES = 4
MAX_LENIENT_TRANSFERS = 8


class ThrottledDownloadHandler(BaseDownloadHandler):
    """What every transport does: waits for the host, records what was sent, and checks the proxy."""

    lazy = True

    @abstractmethod
    async def transfer(self, request: Request) -> tuple[Response, FetchError | None]:
        """Sends the request by `meta["route"]`. Returns the reply, and the error that cut its body off, if any."""

    async def download_request(self, request: Request) -> Response:
        throttle, sent = HostThrottle.of(self.crawler), FetchContext.of(request).sent
        route, outbound = request.meta["route"], request.meta["outbound"]
        await throttle.admit(request)
        sent.append(SentRequest(outbound.url, outbound.purpose, datetime.now(UTC)))
        try:
            response, cut_off = await self.transfer(request)
        except ForbiddenAddressError:  # after the look-up, so nothing was sent
            sent.pop()
            raise
        except FetchError as error:
            if isinstance(error, TimedOutError):
                throttle.count_stall(request, stalled=True)
            if route.proxy:
                await asyncio.to_thread(route.check_proxy)
            raise
        sent[-1] = replace(sent[-1], status=response.status)
        route.check_login(request.url, response.status, response.headers)
        throttle.count_stall(request, stalled=isinstance(cut_off, TimedOutError) or response.status == 429)
        request.meta["cut_off"] = str(cut_off) if cut_off else None
        return response


class CurlDownloadHandler(ThrottledDownloadHandler):
    """The default transport."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._multi = pycurl.AsyncCurlMulti()
        self._large_bodies = asyncio.Semaphore(MAX_LARGE_BODIES)

    async def transfer(self, request: Request) -> tuple[Response, FetchError | None]:
        with closing(HttpTransfer(request)) as transfer:
            return await transfer.run(self._multi, self._room_for_large_body)

    @asynccontextmanager
    async def _room_for_large_body(self) -> AsyncIterator[None]:
        async with self._large_bodies:
            await FetchSpider.of(self.crawler).parent.drain()
            yield


class LenientDownloadHandler(ThrottledDownloadHandler):
    """The transport for a second try at a malformed reply."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._threads = ThreadPoolExecutor(MAX_LENIENT_TRANSFERS)

    async def transfer(self, request: Request) -> tuple[Response, FetchError | None]:
        with closing(RawTransfer(request)) as transfer:
            return await asyncio.wrap_future(self._threads.submit(transfer.run))
