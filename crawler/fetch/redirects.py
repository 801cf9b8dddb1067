"""Redirects, as a browser follows them."""

import html
import re
from contextlib import suppress
from urllib.parse import quote_from_bytes

import turbohtml
from scrapy import Request
from scrapy.downloadermiddlewares.redirect import RedirectMiddleware
from scrapy.http import Response

from crawler.fetch.errors import FetchError
from crawler.fetch.messages import Outcome
from crawler.urls import BadUrlError, absolute

MAX_VISITS = 3  # to one URL, since a site may come back to it with a cookie
MAX_REFRESH_BYTES = 32 * 1024
MAX_REFRESH_WORDS = 18
MAX_REFRESH_SECONDS = 10  # a slower one is followed only from an empty page
META_REFRESH = re.compile(rb"http-equiv\W{1,9}refresh", re.IGNORECASE)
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

    Scrapy's MetaRefreshMiddleware follows one from any page, so a leak could hide behind it.
    """

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status != 200 or len(response.body) > MAX_REFRESH_BYTES:
            return response
        header = (response.headers.get("Refresh") or b"").decode(errors="replace")
        if not header and not META_REFRESH.search(response.body):
            return response
        as_tag = f'<meta http-equiv="refresh" content="{html.escape(header)}">' if header else ""
        page = turbohtml.parse(as_tag + response.body.decode(errors="replace"))
        with suppress(ValueError):  # from a malformed target
            delay, written = page.meta_refresh() or (0, "")
            target = absolute(written, page.base_url(response.url))
            is_bare = len(page.to_text().split()) <= (MAX_REFRESH_WORDS if delay <= MAX_REFRESH_SECONDS else 0)
            if written and is_bare and target.partition("#")[0] != response.url:
                return Response(response.url, 302, {"Location": target})
        return response
