"""Downloader middlewares for share links, the route, retries and the ledger."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.http import HtmlResponse, Response
from w3lib.url import add_or_replace_parameters

from crawler.fetch.context import FetchContext, MalformedReplyError
from crawler.fetch.messages import OutboundRequest
from crawler.fetch.spider import FetchSpider
from crawler.fetch.throttle import MAX_WAIT, HostThrottle
from crawler.replies import retry_after
from crawler.routing import Router
from crawler.sharelinks import raw_url
from crawler.urls import host

MAX_FORM_BYTES = 16384


class ShareLinkMiddleware:
    """Swaps a page's first share link for its file, also where a short link leads to one."""

    def process_request(self, request: Request) -> Request | None:
        context = FetchContext.of(request)
        if (
            context.share_link
            or request.meta.get("is_robotstxt_request")
            or (raw := raw_url(request.url)) == request.url
        ):
            return None
        context.share_link = request.url
        return request.replace(url=raw)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        """Submits the form that Google Drive shows before a file that it could not scan."""
        may_be_form = FetchContext.of(request).share_link and "confirmed" not in request.meta
        if not may_be_form or len(response.body) > MAX_FORM_BYTES or b"download-form" not in response.body:
            return response
        page = response.replace(cls=HtmlResponse)
        form = page.css("form#download-form[action]")
        fields = {field.attrib["name"]: field.attrib.get("value", "") for field in form.css("input[name]")}
        if "confirm" not in fields:
            return response
        url = add_or_replace_parameters(page.urljoin(form.attrib["action"]), fields)
        return request.replace(url=url, meta=request.meta | {"confirmed": True})


class RouteMiddleware:
    """Gives each hop its route and its download slot, or refuses its host."""

    def __init__(self, router: Router) -> None:
        self._router = router

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Router(FetchSpider.of(crawler).policy))

    def process_request(self, request: Request) -> None:
        request.meta.update(route=self._router.choose(request.url), download_slot=host(request.url))


class RetryAfterMiddleware(RetryMiddleware):
    """Scrapy's retries, after pausing the whole host for as long as Retry-After says, or with exponential back-off."""

    async def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if response.status not in self.retry_http_codes or request.meta.get("dont_retry"):
            return response
        wait = retry_after((response.headers.get("Retry-After") or b"").decode("latin-1"))
        if wait is None:
            delay = self.crawler.settings.getfloat("DOWNLOAD_DELAY")
            wait = min(delay * 2 ** (request.meta.get("retry_times", 0) + 1), MAX_WAIT)
        await HostThrottle.of(self.crawler).pause(request, wait)
        request.meta["purpose"] = "retry"
        return super().process_response(request, response) if wait <= MAX_WAIT else response

    def process_exception(self, request: Request, exception: Exception) -> Request | Response | None:  # type: ignore[override]
        request.meta["purpose"] = "retry"
        if isinstance(exception, MalformedReplyError):
            request.meta["download_handler"] = "lenient"
        return super().process_exception(request, exception)


class LedgerMiddleware:
    """The last middleware: holds each request until the parent has it on record."""

    def __init__(self, spider: FetchSpider) -> None:
        self._parent = spider.parent

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(FetchSpider.of(crawler))

    async def process_request(self, request: Request) -> None:
        purpose = "robots" if request.meta.get("is_robotstxt_request") else request.meta.pop("purpose", "redirect")
        outbound = OutboundRequest(request.url.partition("#")[0], purpose, FetchContext.of(request).request.url)
        request.meta["outbound"] = outbound
        await self._parent.notify(outbound)
