"""Search engines' own result pages, read by ddgs: the source that needs no set-up.

Its engines are called one at a time. `DDGS.text` would ask several at once, unannounced, and report a block as
"no results". They keep their own HTTP client, which passes for a browser; httpx would be turned away.
"""

import logging
import re
from contextlib import suppress
from math import ceil
from typing import Any, cast
from urllib.parse import unquote

from ddgs.base import BaseSearchEngine
from ddgs.engines import ENGINES
from ddgs.exceptions import DDGSException
from ddgs.http_client import HttpClient, Response
from ddgs.results import TextResult
from lxml.etree import LxmlError

from crawler.routing import Router
from crawler.sources.base import (
    CONTROL_QUERIES,
    Candidate,
    FailureKind,
    Search,
    SearchResults,
    SourceContext,
    SourceError,
    SourceRequest,
)
from crawler.sources.search import QuerySource, RateLimiter, candidates

INTERVAL = 3.0
PAUSE = 600.0
ENCYCLOPAEDIAS = {"wikipedia", "grokipedia"}
# DuckDuckGo has no language apart from a region.
_REGIONS = """xa-ar bg-bg ct-ca cz-cs dk-da de-de gr-el us-en es-es fi-fi fr-fr il-he hu-hu id-id it-it lt-lt lv-lv
    my-ms nl-nl pl-pl pt-pt ro-ro ru-ru sk-sk sl-sl se-sv tr-tr ua-uk vn-vi cn-zh"""
REGIONS = {region[3:]: region for region in _REGIONS.split()} | {"ja": "jp-jp", "ko": "kr-kr", "nb": "no-no"}
ANY_REGION = "wt-wt"
CHALLENGE = re.compile(r"captcha|anomaly-modal|unusual traffic", re.IGNORECASE)
REMEDY = "Try later, raise SEEPAGE_POLITE_DELAY, or use a source with an API: searxng, brave or serper."

# Below this level they may log URLs, queries included.
for library in ("ddgs", "primp"):
    logging.getLogger(library).setLevel(logging.WARNING)


class DdgsSource(QuerySource):
    def __init__(self, context: SourceContext) -> None:
        if not context.policy.public_web:
            message = "ddgs searches the public web, and SEEPAGE_PUBLIC_WEB is false."
            remedy = "Set SEEPAGE_SOURCES=searxng and SEEPAGE_SEARXNG_URL, or allow the public web."
            raise SourceError(FailureKind.MISCONFIGURED, message, remedy)
        usable = sorted(ENGINES["text"].keys() - ENCYCLOPAEDIAS)
        if not context.config.ddgs_backends or not set(context.config.ddgs_backends) <= set(usable):
            remedy = f"Choose SEEPAGE_DDGS_BACKENDS from {', '.join(usable)}."
            raise SourceError(FailureKind.MISCONFIGURED, "ddgs has no such search engine.", remedy)
        self._backends = [EngineClient(engine, context) for engine in context.config.ddgs_backends]

    def request(self, search: Search) -> SearchResults:
        """The results of the first engine that works."""
        *preferred, last = self._backends
        for backend in preferred:
            with suppress(SourceError):
                return backend.search(search, has_spare=True)
        return last.search(search, has_spare=False)


class DdgsResult(TextResult):
    """Keeps the URL as it came. ddgs would turn "Board%20minutes.pdf" into "Board+minutes.pdf", another page."""

    def __setattr__(self, name: str, value: str) -> None:
        if name == "href":
            object.__setattr__(self, name, value)
        else:
            super().__setattr__(name, value)

    @property
    def url(self) -> str:
        # DuckDuckGo's links hold their target as an escaped parameter.
        return self.href if "://" in self.href else unquote(self.href)


class EngineClient:
    """One engine. It stands in for the engine's HTTP client, so as to see every request and its status."""

    def __init__(self, name: str, context: SourceContext) -> None:
        self._name = name
        self._route = Router(context.policy).default
        self._announce = context.announce
        self._rate = RateLimiter(max(INTERVAL, context.policy.polite_delay))
        self._has_found = False
        engine = type(name, (ENGINES["text"][name],), {"result_type": DdgsResult})
        self._engine: BaseSearchEngine[DdgsResult] = engine(self._route.proxy, ceil(context.policy.timeout))
        self._http: HttpClient = self._engine.http_client
        self._engine.http_client = cast(HttpClient, self)
        self._purpose, self._query, self._challenged = "", "", False

    def search(self, search: Search, *, has_spare: bool) -> SearchResults:
        found = self._hits(search)
        may_be_blocked = not found and (self._challenged or (has_spare and not self._has_found))
        if may_be_blocked and not self._hits(Search(CONTROL_QUERIES[0], purpose="control")):
            message = f"{self._name} finds nothing even for a harmless query, so it is blocking this machine."
            raise self._rate.obey(SourceError(FailureKind.BLOCKED, message, REMEDY, PAUSE))
        return SearchResults(found, has_next_page=True)

    def request(self, method: str, url: str, **options: Any) -> Response:
        # Startpage's form is fetched first, with no query.
        has_query = bool(options)
        purpose, query = (self._purpose, self._query) if has_query else ("poll", None)
        self._announce(SourceRequest("ddgs", purpose, url, query))
        response = self._http.request(method, url, **options)
        if response.status_code != 200:
            raise self._status_error(response.status_code)
        self._challenged = bool(CHALLENGE.search(response.text))
        return response

    def _hits(self, search: Search) -> list[Candidate]:
        self._rate.wait()
        self._purpose, self._query = search.purpose, search.text
        region, period = REGIONS.get(search.language or "", ANY_REGION), search.period and search.period[0]
        try:
            hits = self._engine.search(search.text, region, safesearch="off", timelimit=period, page=search.page) or []
        except (DDGSException, LxmlError, ValueError):
            self._route.check_proxy()
            message = f"{self._name} cannot be reached, or sent a broken reply."
            raise SourceError(FailureKind.UNREACHABLE, message, "Check the connection and any proxy.") from None
        found = candidates((hit.url, hit.title, hit.body) for hit in hits)
        self._has_found |= bool(found)
        return found

    def _status_error(self, status: int) -> SourceError:
        message = f"{self._name} answered {status} instead of results."
        if status >= 500:
            return SourceError(FailureKind.UNREACHABLE, message, REMEDY)
        kind = FailureKind.THROTTLED if status in (202, 429) else FailureKind.BLOCKED  # DuckDuckGo throttles with 202
        return self._rate.obey(SourceError(kind, message, REMEDY, PAUSE))
