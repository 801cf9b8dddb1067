"""The errors that middlewares and download handlers raise."""

from crawler.fetch.messages import Outcome


class FetchError(Exception):
    """Why a reply is missing or cut off, in plain words that never quote the URL."""

    def __init__(self, reason: str, outcome: Outcome = Outcome.TRANSIENT) -> None:
        super().__init__(reason)
        self.outcome = outcome


class HostPausedError(FetchError):
    """The host is being left alone, so nothing was sent."""


class WithdrawnError(FetchError):
    """The parent no longer wants the reply, so nothing more is sent for it."""

    def __init__(self) -> None:
        super().__init__("it was withdrawn", Outcome.WITHDRAWN)


class TimedOutError(FetchError):
    """The time limit passed. Several in a row pause the host."""


class ConnectionLostError(FetchError):
    """The connection closed before any reply. The request is retried."""


class MalformedReplyError(FetchError):
    """libcurl rejected the reply. The request is retried with the lenient transport."""
