"""Redirects, as a browser follows them. Scrapy's own middlewares miss the Refresh header and misread odd targets."""

import html
import re
from contextlib import suppress
from urllib.parse import quote_from_bytes

import turbohtml
from scrapy import Request
from scrapy.http import Response

from crawler.fetch.failures import FetchError
from crawler.fetch.messages import Outcome
from crawler.urls import BadUrlError, absolute

MOST_REDIRECTS = 20
MOST_VISITS = 3  # to one URL, since a site may come back to it with a cookie
STATUSES = frozenset({301, 302, 303, 307, 308})
SIGNPOST_BYTES = 32 * 1024
SIGNPOST_WORDS = 18
SIGNPOST_SECONDS = 10
META_REFRESH = re.compile(rb"http-equiv\W{1,9}refresh", re.IGNORECASE)
ASCII = bytes(range(128))


class Redirects:
    def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (target := _location(response) or _signpost(response)):
            return response
        trail = (*request.meta.get("trail", ()), request.url)
        if len(trail) > MOST_REDIRECTS or trail.count(target) == MOST_VISITS:
            raise FetchError(Outcome.REFUSED, "the site redirects without end")
        return request.replace(url=target, meta=request.meta | {"trail": trail})


def _location(response: Response) -> str | None:
    if response.status in STATUSES and (location := response.headers.get("Location")):
        with suppress(BadUrlError):
            return absolute(quote_from_bytes(location, ASCII), response.url)
    return None


def _signpost(response: Response) -> str | None:
    """Where a refresh leads, from a page with next to no text: any other could hide a leak behind one."""
    header = response.headers.get("Refresh") or b""
    if response.status != 200 or len(response.body) > SIGNPOST_BYTES:
        return None
    if not header and not META_REFRESH.search(response.body):
        return None
    as_meta = f'<meta http-equiv="refresh" content="{html.escape(header.decode(errors="replace"))}">' if header else ""
    page = turbohtml.parse(as_meta + response.body.decode(errors="replace"))
    with suppress(ValueError):  # from a malformed target
        delay, written = page.meta_refresh() or (0, "")
        target = absolute(written, page.base_url(response.url))
        is_bare = len(page.to_text().split()) <= (SIGNPOST_WORDS if delay <= SIGNPOST_SECONDS else 0)
        if written and is_bare and target.partition("#")[0] != response.url.partition("#")[0]:
            return target
    return None
