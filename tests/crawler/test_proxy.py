"""One proxy covers the fetcher and the sources, and nothing ever goes round it."""

from dataclasses import replace

import pytest
import trustme

from crawler.fetch import Fetcher, FetchRequest, Outcome
from crawler.policy import ProxyError
from crawler.sources.base import Search, SourceConfig, SourceContext, SourceError
from crawler.sources.registry import query_source
from tests.support.proxies import OUTGOING_ADDRESS, Proxy
from tests.support.web import LOOPBACK, Raw, Reply, Web

both_kinds = pytest.mark.parametrize("scheme", ["http", "socks5"])


@pytest.fixture
def web():
    """With a log of its own for each test."""
    with Web() as web:
        yield web


def search(url, policy, **config):
    context = SourceContext("searxng", SourceConfig(searxng_url=url, **config), policy, lambda _: None)
    return query_source(context).search(Search("words"))


@both_kinds
def test_all_goes_through_the_proxy_until_it_fails_and_then_nothing_goes(web, scheme):
    plain, secure, engine, closed = web.site(), web.site(authority=trustme.CA()), web.searxng(), web.site()
    closed.close()
    plain.route("/a", Raw(b"HTTP/1.1 200 OK\r\nno colon\r\n\r\nwords"))  # needs the lenient transport too
    by_name = f"localhost:{plain.port}"
    urls = [f"http://{by_name}/a", secure.page("/a", "words"), plain.route("/b", Reply(status=407)), closed.url]
    proxy = Proxy(scheme, "me:secret")
    policy = replace(LOOPBACK, proxy=proxy.url)
    with Fetcher(policy) as fetcher:
        with proxy:
            answers = {result.url: result.outcome for result in fetcher.fetch(map(FetchRequest, urls))}
            assert [answers[url] for url in urls] == [Outcome.OK, Outcome.OK, Outcome.REFUSED, Outcome.TRANSIENT]
            assert len(search(engine.url, policy).candidates) == 1
            with pytest.raises(SourceError):
                search(closed.url, policy)
        assert by_name in proxy.targets
        assert {visit.caller for visit in web.log} == {OUTGOING_ADDRESS}
        web.log.clear()
        with pytest.raises(ProxyError, match="cannot be reached"):
            list(fetcher.fetch([FetchRequest(web.site().url)]))
    with pytest.raises(ProxyError, match="cannot be reached"):
        search(engine.url, policy)
    assert web.log == []


@pytest.mark.parametrize(("scheme", "secure"), [("http", False), ("http", True), ("socks5", False)])
def test_a_rejected_login_stops_the_work(web, scheme, secure):
    site = web.site(authority=trustme.CA() if secure else None)
    with Proxy(scheme, "me:secret") as proxy:
        policy = replace(LOOPBACK, proxy=proxy.url.replace("secret", "wrong"))
        with Fetcher(policy) as fetcher, pytest.raises(ProxyError, match="password"):
            list(fetcher.fetch([FetchRequest(site.url)]))
        with pytest.raises(ProxyError, match="password"):
            search(site.url, policy)
    assert web.log == []


@pytest.mark.parametrize(("scheme", "headers"), [("http", {}), ("socks5", {"Proxy-Authenticate": "Basic"})])
def test_a_site_cannot_stop_the_work_by_posing_as_the_proxy(site, scheme, headers):
    site.route("*", Reply(status=407, headers=headers))
    with Proxy(scheme) as proxy, pytest.raises(SourceError, match="407"):
        search(site.url, replace(LOOPBACK, proxy=proxy.url))


def test_only_a_setting_exempts_searxng_from_the_proxy(web):
    engine = web.searxng()
    with Proxy() as proxy:
        search(engine.url, replace(LOOPBACK, proxy=proxy.url), searxng_direct=True)
    assert (proxy.targets, engine.queries) == ([], ["words"])


def test_the_environment_exempts_no_host_from_the_proxy(web, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Proxy() as proxy, Fetcher(replace(LOOPBACK, proxy=proxy.url)) as fetcher:
        list(fetcher.fetch([FetchRequest(web.site().url)]))
    assert {visit.caller for visit in web.log} == {OUTGOING_ADDRESS}


def test_the_environment_names_no_proxy(web, monkeypatch):
    engine = web.searxng()
    with Proxy() as proxy, Fetcher(LOOPBACK) as fetcher:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        search(engine.url, LOOPBACK)
        list(fetcher.fetch([FetchRequest(engine.url)]))
    assert (proxy.targets, engine.paths) == ([], ["/search", "/robots.txt", "/"])
