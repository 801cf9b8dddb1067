"""Renders pages one at a time, answering the browser's requests through the fetcher."""

import html
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection, wait
from time import monotonic

from cachetools import LRUCache

from crawler.browser.messages import BrowserReply, BrowserRequest, Snapshot, Visit
from crawler.browser.process import BrowserProcess
from crawler.browser.requests import MAX_BYTES, PageRequests
from crawler.fetch import Fetcher, FetchRequest, FetchResult, FetchSession, OutboundRequest, Outcome
from crawler.policy import NetworkPolicy

BROWSER_SECONDS = 30.0  # in which the page awaits no reply
FETCHING_SECONDS = 180.0  # after which its requests fail: at the usual pace, one host answers ninety
NEW_TEXT = 500  # characters, from which a page is taken to have got its content
CANNOT_START = "it needs a browser, and Chromium did not start"
_TOO_SLOW = "its parts took too long to come"


@dataclass(frozen=True)
class Rendering:
    """A page as a browser shows it, or why it cannot be shown."""

    failure: str | None = None
    page: FetchResult | None = None
    """Its body is the markup after the scripts have run, and its `cut_off` says what they could not fetch."""
    screenshot: bytes = field(default=b"", repr=False)
    """A PNG, if one was asked for."""


class Renderer(AbstractContextManager["Renderer"]):
    """For one thread at a time. Chromium starts with the first page, and each page has a private window of its own."""

    def __init__(self, fetcher: Fetcher, policy: NetworkPolicy) -> None:
        self._fetcher = fetcher
        self._user_agent = policy.user_agent
        self._process: BrowserProcess | None = None
        self._cannot_start = False
        self._scripts = LRUCache[str, FetchResult](MAX_BYTES, lambda script: len(script.body) + 1024)

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends Chromium, and forgets the scripts that were fetched. The next page starts afresh."""
        self._stop()
        self._scripts.clear()
        self._cannot_start = False

    def render(
        self,
        url: str,
        announce: Callable[[list[OutboundRequest]], None],
        answered: Callable[[FetchResult], None],
        *,
        screenshot: bool = False,
    ) -> Rendering:
        """`announce` hears of each request before it leaves, and `answered` of each result. Raises as a fetch does."""
        if not (browser := self._start()):
            return Rendering(CANNOT_START)
        requests, snapshot = PageRequests(url, self._scripts, with_looks=screenshot), None
        with closing(self._fetcher.session(announce)) as session:
            try:
                snapshot = _Relay(browser, session, requests, answered).run(Visit(url, self._user_agent, screenshot))
            finally:
                if not snapshot or snapshot.failure:
                    self._stop()
            session.withdraw()
            for result in iter(session.receive, None):
                answered(result)
        return _rendering(snapshot, requests)

    def _start(self) -> Connection | None:
        if not (self._process or self._cannot_start):
            self._process = BrowserProcess()
            if not self._process.wait_until_ready():
                self._cannot_start = True
                self._stop()
        return self._process.connection if self._process else None

    def _stop(self) -> None:
        if self._process:
            self._process.stop()
            self._process = None


@dataclass
class _Relay:
    """Carries one visit's messages between the browser and the fetcher."""

    browser: Connection
    session: FetchSession
    requests: PageRequests
    answered: Callable[[FetchResult], None]

    def run(self, visit: Visit) -> Snapshot:
        self._tell(visit)
        patience, deadline = BROWSER_SECONDS, monotonic() + FETCHING_SECONDS
        is_late = False
        while patience > 0:
            if not is_late and monotonic() > deadline:
                is_late = True
                self.session.withdraw()
            begun, is_browsers_time = monotonic(), is_late or not self.session.pending
            ready = wait([self.browser.fileno(), self.session.fileno()][: 1 + bool(self.session.pending)], 1)
            if self.browser.fileno() in ready:
                if isinstance(message := self._hear(), Snapshot):
                    return message
                self._pass_on(self.requests.ask(message))
            if self.session.fileno() in ready and (result := self.session.receive(0.001)):
                self.answered(result)
                is_withdrawn = result.outcome is Outcome.WITHDRAWN
                self._pass_on(self.requests.answer(replace(result, failure=_TOO_SLOW) if is_withdrawn else result))
            patience -= (monotonic() - begun) * is_browsers_time
        return Snapshot(failure=f"its scripts ran for more than {BROWSER_SECONDS:g} seconds")

    def _pass_on(self, messages: Iterable[BrowserReply | FetchRequest]) -> None:
        for message in messages:
            self.session.submit([message]) if isinstance(message, FetchRequest) else self._tell(message)

    def _tell(self, message: Visit | BrowserReply) -> None:
        with suppress(OSError):  # `_hear` notices the end too
            self.browser.send(message)

    def _hear(self) -> BrowserRequest | Snapshot:
        try:
            message: BrowserRequest | Snapshot = self.browser.recv()
        except (EOFError, OSError):
            return Snapshot(failure="the browser ended, perhaps for lack of memory")
        return message


def _rendering(snapshot: Snapshot, requests: PageRequests) -> Rendering:
    page = requests.page
    if failure := (page and page.failure) or snapshot.failure:
        return Rendering(f"it needs a browser, but {failure}")
    if not page:
        return Rendering("it needs a browser, but its address is not one that a browser opens")
    # Nearly every page calls some tracker that robots.txt forbids, so other sites count only if little came.
    came_with = page.body.decode(errors="replace")
    new_text = sum(len(line) for line in snapshot.lines[:1000] if line not in came_with)
    lacks = requests.own_failure
    if new_text < NEW_TEXT:
        lacks = lacks or requests.other_failure or ("no WebSocket is opened" if snapshot.used_websocket else None)
    files = "".join(f'<embed src="{html.escape(url)}">' for url in requests.files)
    shown = FetchResult(
        page.url,
        snapshot.url if snapshot.url.startswith("http") else page.final_url,
        Outcome.OK,
        status=page.status,
        headers={name: value for name, value in page.headers.items() if name not in ("etag", "last-modified")}
        | {"content-type": "text/html; charset=utf-8"},
        body=snapshot.markup + files.encode(),
        cut_off=lacks and f"its scripts did not get all that they asked for: {lacks}",
    )
    return Rendering(None, shown, snapshot.screenshot)
