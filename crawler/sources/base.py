"""The interface of sources: their settings, results and errors. A source answers queries, or is polled."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Protocol, Self, TypeVar

from crawler.policy import NetworkPolicy
from crawler.replies import retry_after

T = TypeVar("T")

CONTROL_QUERIES = ("weather forecast", "water supply", "history", "winter", "garden")
"""Harmless, and sure to have hits on the public web."""
TRY_LATER = "A later scan will try again."
DEFAULT_PAUSE = 60.0


@dataclass(frozen=True)
class SourceConfig:
    searxng_url: str | None = field(default=None, repr=False)
    searxng_direct: bool = False
    """Reach SearXNG without the proxy, as when it runs on a network that the proxy cannot see."""
    brave_key: str | None = field(default=None, repr=False)
    serper_key: str | None = field(default=None, repr=False)
    github_token: str | None = field(default=None, repr=False)
    ddgs_backends: tuple[str, ...] = ("duckduckgo",)
    brave_url: str = "https://api.search.brave.com"
    serper_url: str = "https://google.serper.dev"
    github_url: str = "https://api.github.com"


class FailureKind(StrEnum):
    BLOCKED = "blocked"
    THROTTLED = "throttled"
    MISCONFIGURED = "misconfigured"
    UNREACHABLE = "unreachable"


@dataclass(eq=False)
class SourceError(Exception):
    """A source could not answer, which is not the same as finding nothing. Its text never holds a query or a key."""

    kind: FailureKind
    message: str
    remedy: str
    retry_after: float | None = None

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}"

    @classmethod
    def unreachable(cls, message: str) -> Self:
        return cls(FailureKind.UNREACHABLE, message, "Check its URL, and that it is running.")

    @classmethod
    def throttled(cls, subject: str, seconds: float | None, remedy: str = TRY_LATER) -> Self:
        """`subject` is what messages call the other end, at the start of a sentence."""
        seconds = DEFAULT_PAUSE if seconds is None else seconds
        return cls(FailureKind.THROTTLED, f"{subject} is limiting requests.", remedy, seconds)

    @classmethod
    def for_status(cls, subject: str, status: int, headers: Mapping[str, str], remedy: str = "Check its URL.") -> Self:
        """The error for an unwanted HTTP status, where the source has no more specific one."""
        message, wait = f"{subject} answered {status}.", retry_after(headers.get("retry-after"))
        if status == 429 or (status == 503 and wait is not None):
            return cls.throttled(subject, wait)
        if status >= 500:
            return cls(FailureKind.UNREACHABLE, message, TRY_LATER)
        return cls(FailureKind.BLOCKED if status in (403, 451) else FailureKind.MISCONFIGURED, message, remedy)


@dataclass(frozen=True)
class Candidate:
    """A page that may hold a leak, by its canonical URL."""

    url: str
    title: str = ""
    snippet: str = ""
    body: bytes | None = field(default=None, repr=False)
    """The page itself, where the source brings it; it is then not fetched."""
    content_type: str | None = None
    depth: int = 0
    """How many links deep to follow from here, whatever the page holds, among URLs that start with `within`."""
    within: str = ""
    unread: str | None = None
    """Why it cannot be had, where the source knows that already; it is then only listed."""


class Period(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    YEAR = "year"


@dataclass(frozen=True)
class Search:
    """One request to a source that takes queries."""

    text: str
    language: str | None = None
    """Of the pages that are wanted, by wordfreq's code. None is any."""
    period: Period | None = None
    """Asks only for the pages that are new within it."""
    page: int = 1
    purpose: str = "search"
    """As in `SourceRequest`."""


@dataclass(frozen=True)
class SearchResults:
    candidates: list[Candidate] = field(default_factory=list)
    error: SourceError | None = None
    """Set when these came although part of the search failed, so that there may be more."""
    has_next_page: bool = False
    failed_engines: frozenset[str] = frozenset()
    """Those of a metasearch engine that did not answer, which `error` then explains."""


@dataclass(frozen=True)
class PolledCandidate:
    candidate: Candidate
    cursor: str
    """Resumes the source after this candidate. It can hold a URL."""


@dataclass(frozen=True)
class Checkpoint:
    """Progress without a candidate."""

    cursor: str
    missed: str | None = None
    """What has been lost for good, as when a feed rolled over between two polls. The source itself still works."""
    remedy: str = ""
    backlog: int | None = None
    """How many files are still to be read."""


Polled = PolledCandidate | Checkpoint


@dataclass(frozen=True)
class SourceRequest:
    """A request that a source is about to send."""

    source: str
    purpose: str
    """One of "search", "control" (a harmless query that tests the source) and "poll"."""
    url: str
    """Without the query, and without any key."""
    query: str | None = None


Announce = Callable[[SourceRequest], None]
"""Told of each request before it goes. If it raises, nothing is sent and the exception reaches the source's caller."""


@dataclass(frozen=True)
class SourceContext:
    """What every source is built from."""

    name: str
    config: SourceConfig
    policy: NetworkPolicy
    announce: Announce
    wait: Callable[[float], None] = time.sleep
    """Sleeps so many seconds. A long download calls it with 0 as it goes, and it may raise to end the poll."""
    now: Callable[[], datetime] = field(default=lambda: datetime.now(UTC))


class Sandbox(Protocol):
    def __call__(self, job: Callable[[], T], /) -> T:
        """Runs a picklable job where it can be killed. A hang, a crash or a lack of memory is a SourceError."""


class PolledSource(Protocol):
    def poll(self, cursor: str | None) -> Iterator[Polled]:
        """What is new since the cursor. May raise SourceError or ProxyError midway; what it yielded stands."""
