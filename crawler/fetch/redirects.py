"""Redirects, as a browser follows them."""

import asyncio
import re
import sys
from subprocess import DEVNULL, PIPE
from urllib.parse import quote_from_bytes

from scrapy import Request
from scrapy.downloadermiddlewares.redirect import RedirectMiddleware
from scrapy.http import Response

from crawler.fetch.errors import FetchError
from crawler.fetch.messages import Outcome
from crawler.urls import BadUrlError, absolute

MAX_VISITS = 3  # to one URL, since a site may come back to it with a cookie
MAX_REFRESH_BYTES = 32 * 1024
MAX_REFRESH_CHECKS = 2  # at once
# A tag with only a number reloads the same page.
META_REFRESH = re.compile(rb"""http-equiv\W{1,9}refresh(?!["']?\s+content=["']\d+["'])""", re.IGNORECASE)
ASCII = bytes(range(128))


class BrowserRedirectMiddleware(RedirectMiddleware):
    """Scrapy's redirects, with Location read by the WHATWG standard and loops ended early."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if response.status not in self.redirect_http_codes or not (location := response.headers.get("Location")):
            return response
        try:
            response.headers["Location"] = target = absolute(quote_from_bytes(location, ASCII), response.url)
        except BadUrlError:
            return response
        visited = [*request.meta.get("redirect_urls", ()), request.url]
        if len(visited) > self.max_redirect_times or visited.count(target) == MAX_VISITS:
            raise FetchError("the site redirects without end", Outcome.REFUSED)
        return super().process_response(request, response)


class RefreshMiddleware:
    """Turns a refresh, as a tag or a header, into a redirect if the page has next to no text.

    Scrapy's MetaRefreshMiddleware follows one from any page, so a leak could hide behind it. The page is parsed in a
    process of its own, so one that crashes or hangs the parser costs no other download.
    """

    def __init__(self) -> None:
        self._checks = asyncio.Semaphore(MAX_REFRESH_CHECKS)

    async def process_response(self, request: Request, response: Response) -> Response:
        if response.status != 200 or len(response.body) > MAX_REFRESH_BYTES:
            return response
        header = response.headers.get("Refresh") or b""
        if not header and not META_REFRESH.search(response.body):
            return response
        async with self._checks:
            check = await asyncio.create_subprocess_exec(
                sys.executable, "-P", "-m", "crawler.formats.refresh", stdin=PIPE, stdout=PIPE, stderr=DEVNULL
            )
            target, _ = await check.communicate(b"\n".join([response.url.encode(), header, response.body]))
        return Response(response.url, 302, {"Location": target}) if target and not check.returncode else response
