"""Small downloader middlewares, one concern each."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from w3lib.url import add_or_replace_parameters
from yarl import URL

from crawler.fetch.errand import Errand
from crawler.fetch.failures import BrokenReplyError, MalformedReplyError
from crawler.fetch.messages import Departure
from crawler.fetch.traffic import LONGEST_WAIT, Traffic
from crawler.retry_after import retry_after
from crawler.sharelinks import raw_url
from crawler.urls import host

RETRIES = 2
RETRIED_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
FORM_BYTES = 16384


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.traffic = Traffic.of(crawler)
        self.policy = self.traffic.policy

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class ShareLinks:
    """Swaps the errand's first share link for its file, also where a short link leads to one."""

    def process_request(self, request: Request) -> Request | None:
        errand: Errand = request.meta["errand"]
        if errand.share_link or "for_robots" in request.meta or (raw := raw_url(request.url)) == request.url:
            return None
        errand.share_link = request.url
        return request.replace(url=raw)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        """Google Drive asks for confirmation before it serves a file that it could not scan."""
        may_be_form = request.meta["errand"].share_link and "confirmed" not in request.meta
        if not may_be_form or len(response.body) > FORM_BYTES or b"download-form" not in response.body:
            return response
        page = response.replace(cls=HtmlResponse)
        form = page.css("form#download-form[action]")
        fields = {field.attrib["name"]: field.attrib.get("value", "") for field in form.css("input[name]")}
        if "confirm" not in fields:
            return response
        url = add_or_replace_parameters(page.urljoin(form.attrib["action"]), fields)
        return request.replace(url=url, meta=request.meta | {"confirmed": True})


class Retries(Middleware):
    """Unlike Scrapy's own, waits as long as Retry-After says, and makes the host's other requests wait too."""

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status not in RETRIED_STATUSES:
            return response
        wait = retry_after((response.headers.get("Retry-After") or b"").decode("latin-1"))
        if wait is None:
            wait = min(self.policy.polite_delay * 2 ** (request.meta.get("retries", 0) + 1), LONGEST_WAIT)
        await self.traffic.pause(self.traffic.host(host(request.url)), wait)
        return (wait <= LONGEST_WAIT and self._again(request)) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not isinstance(exception, BrokenReplyError):
            return None
        if isinstance(exception, MalformedReplyError):
            request.meta["lenient"] = True
        return self._again(request)

    def _again(self, request: Request) -> Request | None:
        retries = request.meta.get("retries", 0)
        if retries == RETRIES:
            return None
        return request.replace(meta=request.meta | {"retries": retries + 1, "purpose": "retry"})


class Announcements(Middleware):
    """The last before the wire: nothing leaves until the parent has it on record."""

    async def process_request(self, request: Request) -> None:
        url = URL(request.url, encoded=True).with_user(None).with_fragment(None)
        purpose = "robots" if "for_robots" in request.meta else request.meta.pop("purpose", "redirect")
        request.meta["departure"] = Departure(str(url), purpose, request.meta["errand"].url)
        await self.traffic.outbox.tell(request.meta["departure"])
