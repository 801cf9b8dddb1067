"""What a source is: it answers queries, or is polled with a cursor."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol, TypeVar

T = TypeVar("T")

TEST_QUERY = "weather forecast"
"""Harmless, and sure to have hits on the public web."""


class Trouble(StrEnum):
    BLOCKED = "blocked"
    THROTTLED = "throttled"
    MISCONFIGURED = "misconfigured"
    UNREACHABLE = "unreachable"


class SourceError(Exception):
    """A source could not answer, which is not the same as finding nothing. Its text never holds a query or a key."""

    def __init__(self, kind: Trouble, message: str, remedy: str, retry_after: float | None = None) -> None:
        super().__init__(kind, message, remedy, retry_after)
        self.kind = kind
        self.message = message
        self.remedy = remedy
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}"


@dataclass(frozen=True)
class Candidate:
    url: str
    """Canonical."""
    title: str = ""
    snippet: str = ""
    body: bytes | None = field(default=None, repr=False)
    """The page itself, where the source brings it; it is then not fetched."""
    content_type: str | None = None
    depth: int = 0
    """How many links deep to follow from here, whatever the page holds, among URLs that start with `within`."""
    within: str = ""


@dataclass(frozen=True)
class Results:
    candidates: list[Candidate]
    trouble: SourceError | None = None
    """Set when these came although part of the search failed, so that there may be more."""


@dataclass(frozen=True)
class Polled:
    candidate: Candidate
    cursor: str
    """Resumes the source after this candidate. It can hold a URL."""


@dataclass(frozen=True)
class Outgoing:
    """A request that a source is about to send."""

    source: str
    purpose: str
    """One of "search", "control" (a fixed, harmless query that tells blocked from empty) and "poll"."""
    url: str
    """Without the query, and without any key."""
    query: str | None = None


Announce = Callable[[Outgoing], None]
"""Told of each request before it goes. If it raises, nothing is sent and the exception reaches the source's caller."""


class Isolate(Protocol):
    def __call__(self, job: Callable[[], T], /) -> T:
        """Runs a picklable job where it can be killed. A hang, a crash or a lack of memory is a SourceError."""


class QuerySource(Protocol):
    def search(self, query: str) -> Results:
        """Waits for its turn, then searches. Raises SourceError or ProxyError."""

    def close(self) -> None: ...


class PolledSource(Protocol):
    def poll(self, cursor: str | None) -> Iterator[Polled]:
        """What is new since the cursor. May raise SourceError or ProxyError midway; what it yielded stands."""

    def close(self) -> None: ...
