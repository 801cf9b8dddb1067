"""Search engines' own result pages, read by ddgs: the source that needs no set-up.

Its engines are called one at a time. `DDGS.text` would ask several at once, unannounced, and report a block as
"no results". They keep their own HTTP client, which passes for a browser; httpx would be turned away.
"""

import logging
import re
from contextlib import suppress
from math import ceil
from typing import Any, ClassVar, cast
from urllib.parse import unquote

from ddgs.base import BaseSearchEngine
from ddgs.engines import ENGINES
from ddgs.exceptions import DDGSException
from ddgs.http_client import HttpClient, Response
from ddgs.results import TextResult
from lxml.etree import LxmlError

from crawler.policy import Policy
from crawler.proxy import check_proxy, proxy_url
from crawler.sources.base import TEST_QUERY, Announce, Candidate, Outgoing, SourceError, Trouble
from crawler.sources.pace import Pace
from crawler.sources.registry import SourceConfig
from crawler.sources.search import ResultPage, SearchSource, Trust, candidates

INTERVAL = 3.0
REST = 600.0
ENCYCLOPAEDIAS = {"wikipedia", "grokipedia"}
CHALLENGE = re.compile(r"captcha|anomaly-modal|unusual traffic", re.IGNORECASE)
REMEDY = "Try later, raise SEEPAGE_POLITE_DELAY, or use a source with an API: searxng, brave or serper."

# Below this level they may log URLs, queries included.
for library in ("ddgs", "primp"):
    logging.getLogger(library).setLevel(logging.WARNING)


class Ddgs(SearchSource):
    def __init__(self, name: str, config: SourceConfig, policy: Policy, announce: Announce) -> None:
        super().__init__(config.result_pages)
        if not policy.public_web:
            message = "ddgs searches the public web, and SEEPAGE_PUBLIC_WEB is false."
            remedy = "Set SEEPAGE_SOURCES=searxng and SEEPAGE_SEARXNG_URL, or allow the public web."
            raise SourceError(Trouble.MISCONFIGURED, message, remedy)
        usable = sorted(ENGINES["text"].keys() - ENCYCLOPAEDIAS)
        if not config.ddgs_backends or not set(config.ddgs_backends) <= set(usable):
            remedy = f"Choose SEEPAGE_DDGS_BACKENDS from {', '.join(usable)}."
            raise SourceError(Trouble.MISCONFIGURED, "ddgs has no such search engine.", remedy)
        self._backends = [Backend(engine, policy, announce) for engine in config.ddgs_backends]

    def close(self) -> None:
        """The engines' clients have no way to be closed."""

    def page(self, query: str, number: int) -> ResultPage:
        """From the first engine that works."""
        *preferred, last = self._backends
        for backend in preferred:
            with suppress(SourceError):
                return backend.page(query, number)
        return last.page(query, number)


class Hit(TextResult):
    """Keeps the URL as it came. ddgs would turn "Board%20minutes.pdf" into "Board+minutes.pdf", another page."""

    _normalizers: ClassVar = {name: TextResult._normalizers[name] for name in ("title", "body")}

    @property
    def url(self) -> str:
        # DuckDuckGo's links hold their target as an escaped parameter.
        return self.href if "://" in self.href else unquote(self.href)


class Backend:
    """One engine. It stands in for the engine's HTTP client, so as to see every request and its status."""

    def __init__(self, name: str, policy: Policy, announce: Announce) -> None:
        self._name = name
        self._policy = policy
        self._announce = announce
        self._pace = Pace(max(INTERVAL, policy.polite_delay))
        self._trust = Trust()
        engine = type(name, (ENGINES["text"][name],), {"result_type": Hit})
        self._engine: BaseSearchEngine[Hit] = engine(proxy_url(policy), ceil(policy.timeout))
        self._http: HttpClient = self._engine.http_client
        self._engine.http_client = cast(HttpClient, self)
        self._purpose, self._query, self._challenged = "", "", False

    def page(self, query: str, number: int) -> ResultPage:
        found = self._search(query, number, "search")
        doubtful = not found and (self._challenged or not self._trust)
        if doubtful and not self._search(TEST_QUERY, 1, "control"):
            self._pace.rest(REST)
            message = f"{self._name} finds nothing even for a harmless query, so it is blocking this machine."
            raise SourceError(Trouble.BLOCKED, message, REMEDY, REST)
        return ResultPage(found, more=True)

    def request(self, method: str, url: str, **options: Any) -> Response:
        # Startpage's form is fetched first, with no query.
        has_query = bool(options)
        purpose, query = (self._purpose, self._query) if has_query else ("poll", None)
        self._announce(Outgoing("ddgs", purpose, url, query))
        response = self._http.request(method, url, **options)
        if response.status_code != 200:
            raise self._refusal(response.status_code)
        self._challenged = bool(CHALLENGE.search(response.text))
        return response

    def _search(self, query: str, number: int, purpose: str) -> list[Candidate]:
        self._pace.wait()
        self._purpose, self._query = purpose, query
        try:
            hits = self._engine.search(query, safesearch="off", page=number) or []
        except (DDGSException, LxmlError, ValueError):
            check_proxy(self._policy)
            message = f"{self._name} cannot be reached, or sent a broken reply."
            raise SourceError(Trouble.UNREACHABLE, message, "Check the connection and any proxy.") from None
        found = candidates((hit.url, hit.title, hit.body) for hit in hits)
        if found:
            self._trust.renew()
        return found

    def _refusal(self, status: int) -> SourceError:
        message = f"{self._name} answered {status} instead of results."
        if status >= 500:
            return SourceError(Trouble.UNREACHABLE, message, REMEDY)
        self._pace.rest(REST)
        # DuckDuckGo throttles with 202.
        return SourceError(Trouble.THROTTLED if status in (202, 429) else Trouble.BLOCKED, message, REMEDY, REST)
