"""Which of a page's requests are sent, and what the browser is told of their results."""

from collections import defaultdict, deque
from collections.abc import Iterator, MutableMapping
from dataclasses import replace

from w3lib.url import safe_url_string

from crawler.browser.messages import BrowserReply, BrowserRequest
from crawler.fetch import FetchRequest, FetchResult, Outcome
from crawler.guard import is_onion
from crawler.policy import MEBIBYTE
from crawler.urls import BadUrlError, absolute, host

MAX_REQUESTS = 100
MAX_REPLY_BYTES = 16 * MEBIBYTE
MAX_BYTES = 64 * MEBIBYTE
MAX_POSTED_BYTES = 64 * 1024

_CALLS = frozenset({"XHR", "Fetch", "Preflight"})
_FOR_TEXT = _CALLS | {"Document", "Script", "Other"}  # the last for workers
_FOR_LOOKS = frozenset({"Stylesheet", "Image", "Font"})
_SHOWN_TYPES = ("text/html", "text/plain", "application/xhtml")
# The fetcher sets its own, and sends no cookie, referrer or hint about this machine.
_OWN_HEADERS = ("user-agent", "referer", "cookie", "sec-", "accept-encoding", "host", "content-length", "if-", "proxy-")
# The body is decoded already, and a report or a login box would only be one more thing to refuse.
_SPENT_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "content-security", "www-auth", "link")


class PageRequests:
    """The requests of one visit. Results name only their URL, so those for one URL are sent one after another."""

    def __init__(self, url: str, scripts: MutableMapping[str, FetchResult], *, with_looks: bool) -> None:
        """`scripts` is a cache that visits share, since a site's pages mostly load the same."""
        self.page: FetchResult | None = None
        self.files: list[str] = []
        """What it frames or forwards to, but only a reader of files can show."""
        self.own_failure: str | None = None
        self.other_failure: str | None = None
        """Why the text may lack something: from the page's own site, and from any other."""
        self._url = url
        self._scripts = scripts
        self._wanted = _FOR_TEXT | _FOR_LOOKS if with_looks else _FOR_TEXT
        self._waiting: defaultdict[str, deque[BrowserRequest]] = defaultdict(deque)
        self._redirected: dict[str, FetchResult] = {}
        self._requests, self._bytes = 0, 0

    def ask(self, request: BrowserRequest) -> Iterator[BrowserReply | FetchRequest]:
        if request.kind not in self._wanted:
            # Some scripts wait for their styles, and give up if those fail.
            yield BrowserReply(request.id, 200 if request.kind == "Stylesheet" else None, {"content-type": "text/css"})
        elif known := self._known(request):
            yield self._reply(request, known)
        elif refusal := self._refusal(request):
            yield self._fail(request, refusal)
        else:
            self._requests += 1
            self._waiting[request.url].append(request)
            if len(self._waiting[request.url]) == 1:
                yield self._fetch_request(request)

    def answer(self, result: FetchResult) -> Iterator[BrowserReply | FetchRequest]:
        request = (waiting := self._waiting[result.url]).popleft()
        self.page = self.page or result
        self._bytes += len(result.body)
        if request.kind == "Script" and result.outcome is Outcome.OK and not result.cut_off:
            self._scripts[result.url] = result
        yield self._reply(request, result)
        if waiting:
            yield self._fetch_request(waiting[0])

    def _known(self, request: BrowserRequest) -> FetchResult | None:
        if result := self._redirected.pop(request.url, None):
            return result
        script = self._scripts.get(request.url) if request.kind == "Script" and self.page else None
        return script if script and not (script.is_private and self._is_public) else None

    @property
    def _is_public(self) -> bool:
        return bool(self.page and not self.page.is_private)

    def _refusal(self, request: BrowserRequest) -> str | None:
        if self._requests >= MAX_REQUESTS:
            return f"it makes more than {MAX_REQUESTS} requests"
        if self._bytes >= MAX_BYTES:
            return f"it loads more than {MAX_BYTES // MEBIBYTE} MiB"
        if request.method == "GET":
            return None
        is_query = request.kind in _CALLS and request.method in ("POST", "OPTIONS") and self._is_own(request.url)
        return None if is_query and len(request.body) <= MAX_POSTED_BYTES else "the browser submits and changes nothing"

    def _fetch_request(self, request: BrowserRequest) -> FetchRequest:
        addresses = (self._url, self.page.final_url) if self.page else ()
        return FetchRequest(
            request.url,
            max_bytes=MAX_REPLY_BYTES,
            method=request.method,
            headers=tuple(header for header in request.headers.items() if not header[0].startswith(_OWN_HEADERS)),
            body=request.body,
            through_tor=any(is_onion(host(address)) for address in addresses),
            public_only=self._is_public,
        )

    def _reply(self, request: BrowserRequest, result: FetchResult) -> BrowserReply:
        if result.status is None or result.cut_off or 300 <= result.status < 400:
            return self._fail(request, result.cut_off or result.failure or "no reply came")
        if (final_url := _sans_fragment(result.final_url)) != _sans_fragment(request.url):
            # The browser must see the redirect, or it would let the page read another site as its own.
            self._redirected[final_url] = replace(result, url=final_url)
            return BrowserReply(request.id, 307, {"location": final_url, "access-control-allow-origin": "*"})
        if result.failure and result.outcome is not Outcome.GONE:
            self._fail(request, result.failure)
        elif request.kind == "Document" and not _is_shown(result):
            self.files.append(result.final_url)
            return BrowserReply(request.id)
        headers = {name: value for name, value in result.headers.items() if not name.startswith(_SPENT_HEADERS)}
        return BrowserReply(request.id, result.status, headers, result.body)

    def _fail(self, request: BrowserRequest, reason: str) -> BrowserReply:
        if request.kind in _FOR_TEXT and self._is_own(request.url):
            self.own_failure = self.own_failure or reason
        elif request.kind in _FOR_TEXT:
            self.other_failure = self.other_failure or reason
        return BrowserReply(request.id)

    def _is_own(self, url: str) -> bool:
        """Whether it is on the page's host, or one below it such as its API's."""
        try:
            site = host(self.page.final_url if self.page else self._url).removeprefix("www.")
            return f".{host(url)}".endswith(f".{site}")
        except BadUrlError:
            return False


def _is_shown(result: FetchResult) -> bool:
    is_download = result.headers.get("content-disposition", "").lower().startswith("attachment")
    return (result.content_type or "text/html").lower().startswith(_SHOWN_TYPES) and not is_download


def _sans_fragment(url: str) -> str:
    """The URL as the fetcher would spell it."""
    return safe_url_string(absolute(url)).partition("#")[0]
