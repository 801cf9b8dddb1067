"""Chooses each request's route (direct, by the proxy or by Tor), and tells the proxy's failures from a site's."""

import socket
from collections.abc import Container
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from crawler import guard
from crawler.policy import NetworkPolicy, ProxyError
from crawler.urls import host

DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
PROBE_SECONDS = 10
LOGIN_REJECTED = "The proxy rejected its user name or password, so nothing was sent. Check SEEPAGE_PROXY."


class TorError(guard.ForbiddenAddressError):
    """Tor cannot be used just now. That costs the onion pages, and stops no other work."""


@dataclass(eq=False)
class Route:
    policy: NetworkPolicy
    """Judges the address that is connected to, which is the proxy's if there is one."""
    proxy: str | None = field(default=None, repr=False)
    is_tor: bool = False
    has_worked: bool = False

    def login_rejected(self) -> Exception:
        return TorError("Tor rejected the login in SEEPAGE_TOR_PROXY") if self.is_tor else ProxyError(LOGIN_REJECTED)

    def check_login(self, url: str, status: int, headers: Container[str]) -> None:
        """Raises ProxyError for the proxy's own 407. Any site can send one, so only the first reply counts."""
        is_relayed = url.startswith("http:") and (self.proxy or "").startswith("http")  # not in a tunnel
        if is_relayed and not self.has_worked and status == 407 and "Proxy-Authenticate" in headers:
            raise ProxyError(LOGIN_REJECTED)
        self.has_worked = True

    def check_proxy(self) -> None:
        """After a failed request: raises ProxyError or TorError if there is a proxy and it takes no connections."""
        if not self.proxy:
            return
        parts = urlsplit(self.proxy)
        try:
            socket.create_connection((parts.hostname, parts.port or 0), min(self.policy.timeout, PROBE_SECONDS)).close()
        except OSError:
            if self.is_tor:
                raise TorError("Tor takes no connection at SEEPAGE_TOR_PROXY") from None
            raise ProxyError(
                "The proxy cannot be reached, and nothing is sent without it. Start it, or check SEEPAGE_PROXY."
            ) from None


class Router:
    """The crawler and the sources ask it before every hop. Raises ProxyError if the policy's proxy is malformed."""

    def __init__(self, policy: NetworkPolicy) -> None:
        self._policy = policy
        own = policy.for_own_server()
        self.default = Route(own, _checked(policy.proxy, own, "SEEPAGE_PROXY")) if policy.proxy else Route(policy)
        self._tor = None
        if policy.tor_proxy:
            self._tor = Route(own, _checked(policy.tor_proxy, own, "SEEPAGE_TOR_PROXY"), is_tor=True)

    def choose(self, url: str, *, through_tor: bool = False) -> Route:
        """Raises ForbiddenAddressError if the URL's host is refused without a look-up, or BadUrlError."""
        name = host(url)
        if self._tor and guard.is_onion(name):
            return self._tor
        if self._tor and through_tor:
            guard.check_host(name, replace(self._policy, proxy=self._tor.proxy))
            return self._tor
        guard.check_host(name, self._policy)
        return self.default


def _checked(proxy: str, policy: NetworkPolicy, setting: str) -> str:
    """The proxy's URL, with its port and the scheme that leaves looking names up to it."""
    try:
        parts = urlsplit(proxy)
        port = parts.port
    except ValueError:
        raise ProxyError(f"The proxy's host or port is malformed. Check {setting}.") from None
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise ProxyError(f"{setting} must be an http://, https:// or socks5:// URL.")
    try:
        guard.check_host(parts.hostname, policy)
    except guard.ForbiddenAddressError as refusal:
        raise ProxyError(f"The proxy may not be reached: {refusal}.") from None
    scheme = "socks5h" if parts.scheme == "socks5" else parts.scheme
    return f"{scheme}://{parts.netloc}" + ("" if port else f":{DEFAULT_PORTS[scheme]}")
