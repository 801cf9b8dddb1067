"""What the middlewares and download handlers share about one FetchRequest, and the errors that they raise."""

from dataclasses import dataclass, field
from typing import Self

from scrapy import Request

from crawler.fetch.messages import FetchRequest, Outcome, SentRequest


@dataclass
class FetchContext:
    """Travels in `meta` with every Scrapy request that serves it: robots.txt, redirects and retries too."""

    request: FetchRequest
    sent: list[SentRequest] = field(default_factory=list)
    share_link: str | None = None
    """The link that was swapped for the address of its file, if one was."""

    @classmethod
    def of(cls, request: Request) -> Self:
        context: Self = request.meta["context"]
        return context


class FetchError(Exception):
    """Why a reply is missing or cut off, in plain words that never quote the URL."""

    def __init__(self, reason: str, outcome: Outcome = Outcome.TRANSIENT) -> None:
        super().__init__(reason)
        self.outcome = outcome


class HostPausedError(FetchError):
    """The host is being left alone, so nothing was sent."""


class TimedOutError(FetchError):
    """Counts towards pausing the host."""


class ConnectionLostError(FetchError):
    """Is retried."""


class MalformedReplyError(FetchError):
    """Is retried with the lenient transport."""
