"""ddgs with its real DuckDuckGo reader, which is pointed at a loopback double and is the only engine left."""

from dataclasses import replace
from urllib.parse import quote

import pytest
from ddgs.engines import ENGINES

from crawler.policy import ProxyError
from crawler.sources.base import CONTROL_QUERIES, Candidate, FailureKind, Period, Search, SourceError
from tests.support.proxies import OUTGOING_ADDRESS, Proxy
from tests.support.web import LOOPBACK, Reply

PUBLIC = replace(LOOPBACK, public_web=True)
URL = "https://site.example/Board%20minutes.pdf?a=1&b=2"
LINK = f"//duckduckgo.com/l/?uddg={quote(URL, safe='')}&amp;rut=1"
HITS = Reply(f'<html><div class="result__body"><h2>Minutes</h2><a href="{LINK}">Some words</a></div></html>')
NOTHING = Reply("<html><p>No results.</p></html>")


@pytest.fixture(autouse=True)
def engines(monkeypatch, site):
    real = ENGINES["text"]["duckduckgo"]
    names = ("duckduckgo", "spare", "wikipedia")
    doubles = {name: type(name, (real,), {"search_url": f"{site.url}/{name}"}) for name in names}
    monkeypatch.setitem(ENGINES, "text", doubles)


def test_a_hit_keeps_its_exact_url(site, build, announced):
    site.route("*", HITS)
    assert build("ddgs", policy=PUBLIC).search(Search("!g some words")).candidates == [
        Candidate(URL, "Minutes", "Some words")
    ]
    assert [visit.fields["q"] for visit in site.log] == [request.query for request in announced] == ["g some words"]


def test_an_engine_that_finds_nothing_even_for_a_control_query_gives_way_to_the_next(site, build, announced):
    site.route("/duckduckgo", NOTHING)
    site.route("/spare", HITS)
    assert build("ddgs", policy=PUBLIC, ddgs_backends=("duckduckgo", "spare")).search(Search("one")).candidates
    assert [request.query for request in announced] == ["one", CONTROL_QUERIES[0], "one"]


def test_the_language_picks_a_region_and_the_period_a_limit(site, build):
    site.route("*", HITS)
    source = build("ddgs", policy=PUBLIC)
    source.search(Search("one", "de", Period.DAY)), source.search(Search("two"))
    assert [(visit.fields["l"], visit.fields.get("df")) for visit in site.log] == [("de-de", "d"), ("wt-wt", None)]


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Reply(status=202), FailureKind.THROTTLED),
        (Reply(status=403), FailureKind.BLOCKED),
        (Reply("<p>Solve this CAPTCHA</p>"), FailureKind.BLOCKED),
        (Reply(status=500), FailureKind.UNREACHABLE),
        (Reply(" "), FailureKind.UNREACHABLE),
    ],
)
def test_a_block_that_begins_midway_is_not_taken_for_no_hits(site, build, reply, kind):
    site.route("*", HITS, reply)
    source = build("ddgs", policy=PUBLIC)
    source.search(Search("one"))
    with pytest.raises(SourceError) as raised:
        source.search(Search("two"))
    assert raised.value.kind == kind


def test_a_second_engine_is_asked_only_when_the_first_fails(site, build, announced):
    site.route("/duckduckgo", HITS, Reply(status=202))
    site.route("/spare", HITS)
    source = build("ddgs", policy=PUBLIC, ddgs_backends=("duckduckgo", "spare"))
    assert all(source.search(Search(query)).candidates for query in ("one", "two", "three"))
    assert [request.url.rpartition("/")[2] for request in announced] == ["duckduckgo", "duckduckgo", "spare", "spare"]


@pytest.mark.parametrize("backends", [(), ("auto",), ("wikipedia",), ("duckduckgo", "gogle")])
def test_only_real_search_engines_can_be_chosen(build, backends):
    with pytest.raises(SourceError, match="duckduckgo, spare"):
        build("ddgs", policy=PUBLIC, ddgs_backends=backends)


def test_it_refuses_without_the_public_web(build):
    with pytest.raises(SourceError, match="SEEPAGE_SOURCES=searxng"):
        build("ddgs")


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_it_never_goes_round_the_proxy(site, build, scheme, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    site.route("*", HITS)
    with Proxy(scheme) as proxy:
        policy = replace(PUBLIC, proxy=proxy.url)
        build("ddgs", policy=policy).search(Search("one"))
    with pytest.raises(ProxyError):
        build("ddgs", policy=policy).search(Search("two"))
    assert [visit.caller for visit in site.log] == [OUTGOING_ADDRESS]
