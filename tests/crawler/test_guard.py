"""The guard as a pure function: nothing here opens a connection or looks up a name."""

import socket
from ipaddress import ip_address

import pytest

from crawler.guard import ForbiddenAddressError, check_host, resolve
from crawler.policy import NetworkPolicy, ProxyError
from crawler.routing import Router

NOT_PUBLIC = """
    127.0.0.1 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 0 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1
    224.0.0.1 255.255.255.255 240.0.0.1 :: ::1 fe80::1 fc00::1 fec0::1 ff02::1 ff0e::1 ::ffff:10.0.0.1
    ::ffff:100.64.0.1 ::a00:1 64:ff9b::a00:1 2002:a00:1:: 2001:0:a00:1::
"""


@pytest.fixture(autouse=True)
def answers(monkeypatch):
    """What the next look-ups return. One more than was planned fails the test."""
    planned = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (a, 0)) for a in planned.pop(0)])
    return planned


@pytest.mark.parametrize("host", NOT_PUBLIC.split())
def test_no_spelling_of_a_non_public_address_passes(host):
    with pytest.raises(ForbiddenAddressError, match="not public"):
        check_host(host, NetworkPolicy())


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"])
def test_a_public_address_passes_unless_the_public_web_is_off(address, answers):
    answers.append([address])
    assert resolve("site.example", NetworkPolicy()) == [ip_address(address)]
    with pytest.raises(ForbiddenAddressError, match="SEEPAGE_PUBLIC_WEB"):
        check_host(address, NetworkPolicy(public_web=False))


def test_only_the_listed_networks_are_opened():
    policy = NetworkPolicy(allow_networks=("10.1.0.0/16",))
    check_host("10.1.2.3", policy)
    check_host("::ffff:10.1.2.3", policy)
    with pytest.raises(ForbiddenAddressError):
        check_host("10.2.0.1", policy)


def test_a_name_is_judged_anew_by_each_answer(answers):
    answers += [["10.0.0.1", "93.184.216.34"], ["10.0.0.1"]]
    assert resolve("site.example", NetworkPolicy()) == [ip_address("93.184.216.34")]
    with pytest.raises(ForbiddenAddressError):
        resolve("site.example", NetworkPolicy())


def test_without_the_public_web_only_localhost_is_looked_up(answers):
    policy = NetworkPolicy(public_web=False, allow_networks=("127.0.0.0/8",))
    with pytest.raises(ForbiddenAddressError, match="not looked up"):
        resolve("site.example", policy)
    answers.append(["::1", "127.0.0.1"])
    assert resolve("localhost", policy) == [ip_address("127.0.0.1")]


@pytest.mark.parametrize("name", ["localhost", "LOCALHOST.", "intranet", "printer.local", "a.localhost", "db.internal"])
def test_a_proxy_is_not_asked_for_local_names(name):
    with pytest.raises(ForbiddenAddressError):
        check_host(name, NetworkPolicy(proxy="http://proxy.example"))


def test_the_proxy_may_be_private_and_always_looks_up_names_itself():
    assert Router(NetworkPolicy(proxy="socks5://me:pw@10.0.0.1")).default.proxy == "socks5h://me:pw@10.0.0.1:1080"


@pytest.mark.parametrize("proxy", ["secret.example:3128", "ftp://secret@x", "http://x:secret", "http://secret.example"])
def test_an_unusable_proxy_is_refused_without_being_quoted(proxy):
    with pytest.raises(ProxyError) as refusal:
        Router(NetworkPolicy(proxy=proxy, public_web=False))
    assert "secret" not in str(refusal.value)
