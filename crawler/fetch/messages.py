"""The messages between the fetcher and its child process. They are sent as pickles: both ends are our own."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

MAX_ROBOTS_BYTES = 500 * 1024  # as RFC 9309 allows
FORBIDDEN_BY_ROBOTS = "the site's robots.txt forbids it"
OPEN_BY_HAND = "its host's robots.txt forbids crawlers the file, so a person must open it"


class Outcome(StrEnum):
    OK = "ok"
    NOT_MODIFIED = "not-modified"
    GONE = "gone"
    """404 or 410: the site says that there is no such page."""
    REFUSED = "refused"
    """Trying again will not help: robots.txt, the address guard, a login, a redirect loop."""
    TRANSIENT = "transient"
    """Worth trying later: a time-out, a lost connection, throttling, a server error."""
    WITHDRAWN = "withdrawn"
    """The caller took the request back before it was answered."""


@dataclass(frozen=True)
class FetchRequest:
    url: str
    etag: str | None = None
    last_modified: str | None = None
    max_bytes: int | None = None
    """In place of the policy's."""
    obey_robots: bool = True
    verify_certificate: bool = False
    """Off for pages: a leak behind an expired certificate is still a leak, and no secret is sent."""
    transport: str | None = None
    """A key of `child.TRANSPORTS`, in place of the default download handler."""
    method: str = "GET"
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    body: bytes = field(default=b"", repr=False)
    through_tor: bool = False
    """For a part of an onion page, which must not tell that page's owner our address."""
    public_only: bool = False
    """Refuses even the allowed private networks: a public page's scripts must not read the intranet."""


@dataclass(frozen=True)
class OutboundRequest:
    """A request for the ledger, before it is sent. The address guard or a paused host can still hold it back."""

    url: str
    purpose: str
    """One of "page", "robots", "redirect" and "retry"."""
    page: str
    """The URL of the FetchRequest that it serves."""


@dataclass(frozen=True)
class SentRequest:
    url: str
    purpose: str
    at: datetime
    status: int | None = None


@dataclass(frozen=True)
class HostClaim:
    """Asks to send a request to a host that other fetchers share. One with a pause only passes that on to them."""

    host: str
    delay: float
    """Seconds that the host is to be left alone before and after the request."""
    pause: float = 0


@dataclass(frozen=True)
class HostWait:
    """Why a claim is refused, in seconds: until the host's next turn, and until the end of its pause."""

    turn: float
    pause: float


@dataclass(frozen=True)
class FetchResult:
    url: str
    """Exactly as it was asked for."""
    final_url: str
    outcome: Outcome
    failure: str | None = None
    """A plain reason, which never quotes the URL. With the outcome OK, only OPEN_BY_HAND."""
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    """With names in lower case."""
    body: bytes = field(default=b"", repr=False)
    """Also what came with an error status, since a browser would show it."""
    cut_off: str | None = None
    """Why `body` is only the start of the page, if it is. The outcome can still be OK."""
    sent: tuple[SentRequest, ...] = ()
    is_private: bool = False
    """Whether the reply is known to have come from an address that is not public."""

    @property
    def content_type(self) -> str | None:
        return self.headers.get("content-type")
