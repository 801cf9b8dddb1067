"""Onion addresses go to the operator's Tor, for which a SOCKS proxy on loopback stands in, and never to a resolver."""

import socket
from dataclasses import replace

import pytest

from crawler import guard
from crawler.fetch import Fetcher, FetchRequest, Outcome
from crawler.sources.base import SourceConfig, SourceContext, SourceError
from crawler.sources.registry import polled_source
from tests.support.proxies import OUTGOING_ADDRESS, Proxy
from tests.support.warc import warc
from tests.support.web import LOOPBACK

ONION = "leaks" + "a" * 51 + ".onion"


def fetch(fetcher, url):
    [result] = fetcher.fetch([FetchRequest(url)])
    return result


def test_an_onion_site_and_all_that_it_redirects_to_see_only_tor(web, site):
    plain, decoy, tor = web.site(), web.site(), Proxy("socks5")
    tor.names[ONION], onion = site.host, f"http://{ONION}:{site.port}"
    site.redirect("/out", decoy.page("/", "decoy"))
    site.page("/dump.warc.gz", warc({"https://a.example/": "text"}), indexed=False)
    policy = replace(LOOPBACK, tor_proxy=tor.url)
    with Fetcher(policy) as fetcher:
        archive = polled_source(SourceContext("archive", SourceConfig(), policy, id), f"{onion}/dump.warc.gz", fetcher)
        with tor:
            assert fetch(fetcher, f"{onion}/out").body == b"decoy"
            assert next(fetcher.fetch([FetchRequest(decoy.page("/part", "part"), through_tor=True)])).body == b"part"
            assert fetch(fetcher, plain.page("/", "plain")).body == b"plain"
            assert len(list(archive.poll(None))) == 1
        assert f"{ONION}:{site.port}" in tor.targets
        assert {visit.caller for visit in site.log + decoy.log} == {OUTGOING_ADDRESS}
        assert OUTGOING_ADDRESS not in {visit.caller for visit in plain.log}

        stopped = fetch(fetcher, f"http://www.{ONION}/")
        assert (stopped.outcome, "Tor takes no connection" in stopped.failure) == (Outcome.TRANSIENT, True)
        assert fetch(fetcher, plain.url).body == b"plain"
        with pytest.raises(SourceError, match="Tor takes no connection"):
            list(archive.poll(None))


def test_without_tor_an_onion_address_is_unread_and_reaches_no_other_proxy(site):
    with Proxy("socks5") as proxy, Fetcher(replace(LOOPBACK, proxy=proxy.url)) as fetcher:
        result = fetch(fetcher, site.redirect("/a", f"http://{ONION}/"))
    assert (result.outcome, "SEEPAGE_TOR_PROXY" in result.failure) == (Outcome.REFUSED, True)
    assert ONION not in str(proxy.targets)


@pytest.mark.parametrize("name", [ONION, f"WWW.{ONION.upper()}."])
def test_the_guard_looks_up_no_onion_name(name, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("it was looked up"))
    with pytest.raises(guard.ForbiddenAddressError, match="onion"):
        guard.resolve(name, replace(LOOPBACK, public_web=True))
