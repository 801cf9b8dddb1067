"""The rules that every outgoing request obeys, a source's and the crawler's alike."""

from dataclasses import dataclass, field, replace

MEBIBYTE = 1024 * 1024


class ProxyError(Exception):
    """The proxy cannot be used. Nothing is sent directly instead, so the work must stop."""


@dataclass(frozen=True)
class NetworkPolicy:
    public_web: bool = True
    """When false, only `allow_networks` are reached, and no name but localhost is looked up."""
    allow_networks: tuple[str, ...] = ()
    """Non-public networks that may be reached, such as "10.0.0.0/8"."""
    polite_delay: float = 1.0
    """Seconds between requests to one host."""
    proxy: str | None = field(default=None, repr=False)
    """An http, https or socks5 URL."""
    tor_proxy: str | None = field(default=None, repr=False)
    """A socks5 URL, for onion addresses alone."""
    github_token: str | None = field(default=None, repr=False)
    """Raises the rate at which GitHub's API gives gists. It is sent for nothing else."""
    obey_robots: bool = True
    timeout: float = 60.0
    """Seconds for one whole reply."""
    max_bytes: int = 50 * MEBIBYTE
    """The most that is kept of one reply, after decompression."""
    user_agent: str = "Mozilla/5.0 (compatible; crawler)"
    """Names neither the owner nor the product: a leaker's logs should not show that anyone is looking."""

    def for_own_server(self) -> "NetworkPolicy":
        """The policy for a server that the operator named, such as the proxy: any address, if `public_web` is on."""
        return replace(self, allow_networks=("0.0.0.0/0", "::/0")) if self.public_web else self
