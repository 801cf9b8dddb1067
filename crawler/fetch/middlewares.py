"""Downloader middlewares for share links, the route, retries, the ledger and the sessions' turns."""

from scrapy import Request
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.http import HtmlResponse, Response
from w3lib.url import add_or_replace_parameters

from crawler.fetch.errors import MalformedReplyError
from crawler.fetch.messages import OutboundRequest
from crawler.fetch.spider import context_of
from crawler.fetch.throttle import MAX_WAIT
from crawler.replies import retry_after
from crawler.sharelinks import raw_url
from crawler.urls import host

MAX_FORM_BYTES = 16384


class ShareLinkMiddleware:
    """Swaps a page's first share link for its file, also where a short link leads to one."""

    def process_request(self, request: Request) -> Request | None:
        context = context_of(request)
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
        may_be_form = context_of(request).share_link and "confirmed" not in request.meta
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

    def process_request(self, request: Request) -> None:
        context = context_of(request)
        if not request.meta.get("is_robotstxt_request"):
            context.url = request.url
        route = context.spider.router.choose(request.url, through_tor=context.is_on_tor)
        context.is_on_tor = route.is_tor
        request.meta.update(route=route, download_slot=host(request.url), is_private=False)


class RetryAfterMiddleware(RetryMiddleware):
    """Scrapy's retries, after pausing the whole host for as long as Retry-After says, or with exponential back-off."""

    async def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if response.status not in self.retry_http_codes or request.meta.get("dont_retry"):
            return response
        wait = retry_after((response.headers.get("Retry-After") or b"").decode("latin-1"))
        if wait is None:
            delay = self.crawler.settings.getfloat("DOWNLOAD_DELAY")
            wait = min(delay * 2 ** (request.meta.get("retry_times", 0) + 1), MAX_WAIT)
        await context_of(request).spider.throttle.pause(request, wait)
        request.meta["purpose"] = "retry"
        return super().process_response(request, response) if wait <= MAX_WAIT else response

    def process_exception(self, request: Request, exception: Exception) -> Request | Response | None:  # type: ignore[override]
        request.meta["purpose"] = "retry"
        if isinstance(exception, MalformedReplyError):
            request.meta["download_handler"] = "lenient"
        return super().process_exception(request, exception)


class LedgerMiddleware:
    """Holds each request until the parent has it on record."""

    async def process_request(self, request: Request) -> None:
        purpose = "robots" if request.meta.get("is_robotstxt_request") else request.meta.pop("purpose", "redirect")
        context = context_of(request)
        request.meta["outbound"] = OutboundRequest(request.url.partition("#")[0], purpose, context.request.url)
        await context.parent.notify(request.meta["outbound"])


class TurnMiddleware:
    """Lets only a few of a session's requests into a host's queue, so that another session's never wait behind many."""

    async def process_request(self, request: Request) -> None:
        request.meta["turn"] = await context_of(request).parent.take_turn(request.meta["download_slot"])

    async def process_response(self, request: Request, response: Response) -> Response:
        await self._end_turn(request)
        return response

    async def process_exception(self, request: Request, exception: Exception) -> None:
        await self._end_turn(request)

    async def _end_turn(self, request: Request) -> None:
        if turn := request.meta.pop("turn", None):
            await turn.aclose()
