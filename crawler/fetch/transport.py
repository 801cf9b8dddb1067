"""The base of the download handlers. Each transport is one of them."""

import asyncio
from abc import abstractmethod
from dataclasses import replace
from datetime import UTC, datetime

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Response

from crawler.fetch.errors import FetchError, TimedOutError
from crawler.fetch.messages import SentRequest
from crawler.fetch.spider import context_of
from crawler.guard import ForbiddenAddressError

Download = tuple[Response, FetchError | None]  # with the error that cut the body off, if any


class ThrottledDownloadHandler(BaseDownloadHandler):
    """What every transport does: waits for the host, records what was sent, and checks the proxy."""

    lazy = True

    @abstractmethod
    async def transfer(self, request: Request) -> Download:
        """Sends the request by `meta["route"]`."""

    async def download_request(self, request: Request) -> Response:
        throttle, sent = context_of(request).spider.throttle, context_of(request).sent
        route, outbound = request.meta["route"], request.meta["outbound"]
        await throttle.admit(request)
        context_of(request).parent.raise_if_withdrawn()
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
