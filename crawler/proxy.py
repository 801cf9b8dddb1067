"""The one proxy that sources and the fetcher share, and telling its failures from a site's."""

import socket
from collections.abc import Container
from urllib.parse import urlsplit

from crawler import guard
from crawler.policy import Policy, ProxyError

DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
PROBE_SECONDS = 10
REJECTED = "The proxy rejected its user name or password, so nothing was sent. Check SEEPAGE_PROXY."


def proxy_url(policy: Policy) -> str | None:
    """The proxy's URL, checked and with its port. A SOCKS proxy always looks names up itself."""
    if not policy.proxy:
        return None
    try:
        parts = urlsplit(policy.proxy)
        port = parts.port
    except ValueError:
        raise ProxyError("The proxy's host or port is malformed. Check SEEPAGE_PROXY.") from None
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise ProxyError("SEEPAGE_PROXY must be an http://, https:// or socks5:// URL.")
    try:
        guard.check_host(parts.hostname, policy.for_own_server())
    except guard.ForbiddenAddressError as refusal:
        raise ProxyError(f"The proxy may not be reached: {refusal}.") from None
    scheme = "socks5h" if parts.scheme == "socks5" else parts.scheme
    return f"{scheme}://{parts.netloc}" + ("" if port else f":{DEFAULT_PORTS[scheme]}")


def asks_for_login(policy: Policy, scheme: str, status: int, headers: Container[str]) -> bool:
    """Any site can answer 407. It may be the proxy's own only for plain HTTP, which is not sent through a tunnel."""
    is_relayed = scheme == "http" and (policy.proxy or "").lower().startswith("http")
    return is_relayed and status == 407 and "Proxy-Authenticate" in headers


def check_proxy(policy: Policy) -> None:
    """After a failed request: raises ProxyError if there is a proxy and it takes no connections."""
    if not (url := proxy_url(policy)):
        return
    parts = urlsplit(url)
    try:
        socket.create_connection((parts.hostname, parts.port or 0), min(policy.timeout, PROBE_SECONDS)).close()
    except OSError:
        raise ProxyError(
            "The proxy cannot be reached, and nothing is sent without it. Start it, or check SEEPAGE_PROXY."
        ) from None
