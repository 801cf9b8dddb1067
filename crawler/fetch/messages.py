"""What is asked of the fetcher, and what it answers."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum


class Outcome(StrEnum):
    OK = "ok"
    NOT_MODIFIED = "not-modified"
    GONE = "gone"
    """404 or 410: the site says that there is no such page."""
    REFUSED = "refused"
    """Trying again will not help: robots.txt, the address guard, a login, a redirect loop."""
    PASSING = "passing"
    """Worth trying later: a time-out, a lost connection, throttling, a server error."""


@dataclass(frozen=True)
class Request:
    url: str
    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True)
class Departure:
    """A request that is about to leave. The address guard or a host's rest can still hold it back."""

    url: str
    purpose: str
    """One of "page", "robots", "redirect" and "retry"."""
    page: str
    """The URL of the Request that it serves."""


@dataclass(frozen=True)
class Claim:
    """Asks for a host's turn, where other fetchers may want it too. One with a pause only passes that on to them."""

    host: str
    delay: float
    """Seconds that the host is to be left alone before and after the request."""
    pause: float = 0


@dataclass(frozen=True)
class Wait:
    """Why a claim is refused, in seconds: until the host's next turn, and until the end of its pause."""

    turn: float
    pause: float


Notices = list[Departure | Claim]
"""What the child says before requests leave. The parent replies with the Waits, by host."""


@dataclass(frozen=True)
class Sent:
    """A request that did leave."""

    url: str
    purpose: str
    at: datetime
    status: int | None = None


@dataclass(frozen=True)
class Fetched:
    url: str
    """Exactly as it was asked for."""
    final_url: str
    outcome: Outcome
    failure: str | None = None
    """A plain reason, which never quotes the URL. None when the outcome is OK or NOT_MODIFIED."""
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    """With names in lower case."""
    body: bytes = field(default=b"", repr=False)
    """Also what came with an error status, since a browser would show it."""
    cut_off: str | None = None
    """Why `body` is only the start of the page, if it is. The outcome can still be OK."""
    sent: tuple[Sent, ...] = ()

    @property
    def content_type(self) -> str | None:
        return self.headers.get("content-type")
