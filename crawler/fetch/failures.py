"""Why there is no reply to show, in plain words that never quote the URL."""

import aiohttp
from aiohttp_socks import ProxyConnectionError, ProxyTimeoutError
from aiohttp_socks import ProxyError as SocksError

from crawler.fetch.messages import Outcome

NETWORK_ERRORS = (aiohttp.ClientError, OSError, EOFError, SocksError, ProxyConnectionError, ProxyTimeoutError)
REASONS: list[tuple[type[Exception], str]] = [
    (aiohttp.ClientConnectorDNSError, "the host's name was not found"),
    (aiohttp.ClientSSLError, "no secure connection could be agreed"),
    (aiohttp.ClientConnectorError, "the site took no connection"),
    (aiohttp.ClientHttpProxyError, "the proxy could not reach the site"),
    (SocksError, "the proxy could not reach the site"),
]


class FetchError(Exception):
    def __init__(self, outcome: Outcome, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


class HeldError(FetchError):
    """The host is being left alone, so nothing was sent."""


class BrokenReplyError(FetchError):
    """A second try often mends it, as after a lost connection."""


class MalformedReplyError(BrokenReplyError):
    """The second try has to be a lenient one."""


def explain(error: Exception) -> FetchError:
    if isinstance(error, aiohttp.InvalidURL):
        return FetchError(Outcome.REFUSED, "the URL's host is malformed")
    for kind, reason in REASONS:
        if isinstance(error, kind):
            return FetchError(Outcome.PASSING, reason)
    if isinstance(error, aiohttp.ClientResponseError):
        return MalformedReplyError(Outcome.PASSING, "the reply was not HTTP")
    return BrokenReplyError(Outcome.PASSING, "the connection was lost")


def is_about_proxy_login(error: Exception) -> bool:
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return error.status == 407
    return isinstance(error, SocksError) and "authentication" in str(error).lower()
