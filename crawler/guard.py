"""The address guard: which hosts may be reached. Sources and the fetcher ask it on every hop."""

import socket
from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from crawler.policy import NetworkPolicy
from crawler.urls import MALFORMED_HOST

Address = IPv4Address | IPv6Address
LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".home.arpa")


class ForbiddenAddressError(Exception):
    """The policy does not allow this host. The message names neither host nor address."""


def is_public(address: Address) -> bool:
    # `is_global` alone lets through multicast, NAT64, site-local and, in some Pythons, 6to4.
    if isinstance(address, IPv6Address) and (address.is_site_local or address.sixtofour or address.teredo):
        return False
    return address.is_global and not address.is_multicast and not address.is_reserved


def is_onion(host: str) -> bool:
    return host.lower().removesuffix(".").endswith(".onion")


def is_local(host: str) -> bool:
    """Whether the name alone shows that a host is not public."""
    name = host.lower().removesuffix(".")
    address = _literal(name)
    return not is_public(address) if address else "." not in name or name.endswith(LOCAL_SUFFIXES)


def check_address(address: Address, policy: NetworkPolicy) -> None:
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    if any(address in network for network in _networks(policy.allow_networks)):
        return
    if not is_public(address):
        raise ForbiddenAddressError("the address is not public, and SEEPAGE_ALLOW_NETWORKS does not list it")
    if not policy.public_web:
        raise ForbiddenAddressError("the address is public, and SEEPAGE_PUBLIC_WEB is false")


def check_host(host: str, policy: NetworkPolicy) -> None:
    """Raises ForbiddenAddressError if the name alone is refused. Behind a proxy this is the only check."""
    name = host.lower().removesuffix(".")
    if address := _literal(name):
        check_address(address, policy)
    elif is_onion(name):  # looking it up would tell the resolver what we are after
        raise ForbiddenAddressError("it is an onion address, which only the Tor of SEEPAGE_TOR_PROXY can reach")
    elif name == MALFORMED_HOST:
        raise ForbiddenAddressError("its address is not that of a web page")
    elif name == "localhost":
        if policy.proxy:
            check_address(IPv4Address("127.0.0.1"), policy)
    elif not policy.public_web:
        raise ForbiddenAddressError("names are not looked up while SEEPAGE_PUBLIC_WEB is false")
    elif policy.proxy and not policy.allow_networks and is_local(name):
        raise ForbiddenAddressError("the name is a local one, and SEEPAGE_ALLOW_NETWORKS is empty")


def resolve(host: str, policy: NetworkPolicy) -> list[Address]:
    """The host's allowed addresses. Connect to these, never to the name, which may resolve differently next time."""
    check_host(host, policy)
    answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    allowed, refusals = [], []
    for address in dict.fromkeys(ip_address(answer[4][0]) for answer in answers):
        try:
            check_address(address, policy)
            allowed.append(address)
        except ForbiddenAddressError as refusal:
            refusals.append(refusal)
    if not allowed:
        raise refusals[0]
    return allowed


def _literal(host: str) -> Address | None:
    try:
        # inet_aton also reads 127.1, 0x7f.1 and 2130706433, as a resolver or a proxy would.
        return IPv6Address(host) if ":" in host else IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return None


@cache
def _networks(names: tuple[str, ...]) -> list[IPv4Network | IPv6Network]:
    return [ip_network(name, strict=False) for name in names]
