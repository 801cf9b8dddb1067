"""The guard under the sources' HTTP client, with real connections."""

import socket
import ssl
from dataclasses import replace

import httpx
import pytest
import trustme

from crawler.guard import ForbiddenAddressError
from crawler.routing import Router
from crawler.sources.http import GuardedTransport
from tests.support.web import LOOPBACK, Raw

INNER = "127.0.0.200"
POLICY = replace(LOOPBACK, allow_networks=("127.0.0.0/25",))


@pytest.mark.parametrize("later", [INNER, f"::ffff:{INNER}"])
def test_a_name_that_resolves_differently_the_second_time_gains_nothing(site, monkeypatch, later):
    def look_up(name, *arguments, **options):
        return real(next(answers, later) if name == "localhost" else name, *arguments, **options)

    answers, real = iter([site.host]), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    site.route("/", Raw(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"))
    with socket.create_server((INNER, site.port)) as inner:
        with httpx.Client(transport=GuardedTransport(Router(POLICY).default), trust_env=False) as client:
            client.get(f"http://localhost:{site.port}/")
            with pytest.raises(ForbiddenAddressError):
                client.get(f"http://localhost:{site.port}/")
        inner.setblocking(False)
        with pytest.raises(BlockingIOError):
            inner.accept()
    assert site.paths == ["/"]


def test_a_certificate_is_checked_against_the_name_and_not_the_address(web):
    authority, trusted = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trusted)
    site = web.site("127.0.0.1", authority)  # its certificate names only the address
    with httpx.Client(transport=GuardedTransport(Router(POLICY).default, trusted), trust_env=False) as client:
        assert client.get(site.url).status_code == 404
        with pytest.raises(httpx.ConnectError, match="not valid for 'localhost'"):
            client.get(f"https://localhost:{site.port}/")
