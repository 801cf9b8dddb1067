"""Watched sites, feeds and the gist feed."""

import gzip
import random
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest
import trustme

from crawler.sources import github
from crawler.sources.base import Candidate, Checkpoint, PolledCandidate, SourceError
from crawler.sources.latest import SeenEntries
from crawler.urls import canonical
from tests.support.warc import record
from tests.support.web import LOOPBACK, Raw, Reply

ROUNDS = 30


def urls(polled):
    return [item.candidate.url for item in polled if isinstance(item, PolledCandidate)]


def missed(polled):
    return " ".join(item.missed for item in polled if isinstance(item, Checkpoint) and item.missed)


def until_failure(polled, match):
    items = []
    with pytest.raises(SourceError, match=match):
        items.extend(polled)
    return items


def sitemap(*locations, kind="url", extra=""):
    entries = "".join(f"<{kind}><loc> {location} </loc>{extra}</{kind}>" for location in locations)
    root = "urlset" if kind == "url" else "sitemapindex"
    return f'\n<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def test_a_site_without_a_sitemap_is_its_first_page(site, build):
    site.page("*", "<html><p>Every address gives this page.")
    (seed,) = build("site", site.url + "/forum/index.html").poll(None)
    assert seed.candidate == Candidate(site.url + "/forum/index.html", depth=2, within=site.url + "/forum/")


def test_sitemaps_of_every_kind_are_read_within_bounds(site, build, announced):
    site.page("/robots.txt", "Sitemap: /index.xml")
    site.page("/index.xml", sitemap("/index.xml", "/a.xml.gz", "/b.txt", "/missing.xml", kind="sitemap"))
    listed = sitemap("/docs/a", "/shop/b", "http://[", "mailto:x", extra="<lastmod>2026-01-02</lastmod>")
    site.page("/a.xml.gz", gzip.compress(listed.encode()))
    site.page("/b.txt", f"\ufeff{site.url}/docs/c\r\n")
    _, first, second = (item.candidate for item in build("site", site.url + "/docs/").poll(None))
    assert (first.url, first.depth) == (site.url + "/docs/a", 1)
    assert second.url == site.url + "/docs/c"
    assert [request.url for request in announced] == [visit.url for visit in site.log]


@pytest.mark.parametrize("moved", [False, True])
def test_watches_and_the_crawler_share_one_robots_txt(site, build, get, moved):
    site.page("/rules" if moved else "/robots.txt", "User-agent: *\nDisallow: /private\nSitemap: /private/map.xml")
    if moved:
        site.redirect("/robots.txt", "/rules")
    site.page("/private/map.xml", sitemap("/private/a", "/b"))
    assert [len(list(build("site", site.url + folder).poll(None))) for folder in ("/", "/private/")] == [3, 2]
    assert "robots.txt forbids" in get(site.url + "/private/a").failure
    assert site.paths.count("/robots.txt") == 1


def test_a_feed_s_certificate_is_checked(web, build, monkeypatch):
    authority = trustme.CA()
    url = web.site(authority=authority).page("/feed.xml", rss("<description>text</description>"))
    assert until_failure(build("feed", url).poll(None), "certificate") == []
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        assert len(list(build("feed", url, policy=replace(LOOPBACK)).poll(None))) == 1


def test_a_sloppy_sitemap_loses_no_page(site, build):
    listed = sitemap("/a?x=1&y=2", "/b?x=1&#038;y=2", "<![CDATA[/c]]>", extra="<image:loc>/photo.jpg</image:loc>")
    site.page("/sitemap.xml", "<b>Warning</b>: headers already sent" + listed.removesuffix("</url></urlset>"))
    assert urls(build("site", site.url).poll(None))[1:] == [site.url + p for p in ("/a?x=1&y=2", "/b?x=1&y=2", "/c")]


def test_a_site_resumes_where_it_stopped_and_comes_round_again(site, build):
    site.page("/sitemap.xml", sitemap("/a", "/b", "/c"))
    source = build("site", site.url)
    *_, last = islice(source.poll(None), 3)
    assert urls(source.poll(last.cursor)) == [site.url + path for path in ("/", "/c", "/a", "/b")]


def test_a_site_that_has_moved_is_watched_at_its_new_address(web, site, build):
    moved = web.site(site.host)
    site.redirect("/robots.txt", moved.url + "/robots.txt", 301)
    (seed,) = build("site", site.url + "/docs/").poll(None)
    assert seed.candidate.url == seed.candidate.within == moved.url + "/docs/"


def test_a_sitemap_cannot_lead_past_the_guard_or_read_files(web, site, build, tmp_path):
    inner, secret = web.site(), tmp_path / "secret"
    secret.write_text("secret")
    entity = f'<!DOCTYPE set [<!ENTITY e SYSTEM "{secret.as_uri()}">]><set><url><loc>/a&e;</loc></url></set>'
    site.page("/robots.txt", f"Sitemap: {site.redirect('/r', inner.url)}\nSitemap: {site.page('/e', entity)}")
    source = build("site", site.url, policy=replace(LOOPBACK, allow_networks=(site.host,)))
    assert urls(until_failure(source.poll(None), "not public")) == [site.url + "/", site.url + "/a&e;"]
    assert inner.log == []


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\n\r\n"], ids=["head", "body"])
def test_a_dripping_site_is_hung_up_on(web, site, build, start):
    def drip():
        yield start
        while not web.closing.wait(0.02):
            yield b"a"

    site.route("*", lambda _: Raw(drip()))
    policy = replace(LOOPBACK, timeout=0.3)
    assert len(until_failure(build("site", site.url, policy=policy).poll(None), r"0\.3 seconds")) == 1
    assert until_failure(build("gists", "", policy=policy).poll(None), r"0\.3 seconds") == []


def mangled(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data))
        data[at : at + rng.randint(0, 5)] = rng.choice(
            [b"", b"<", b"&#x", b"&#" + b"9" * 5000, b"//[", b"\0", b"\xff", b"\n", b"%", b":"]
        )
    return bytes(data)


def test_mangled_files_give_valid_candidates_or_a_source_error(site, build):
    files = {
        "/robots.txt": f"User-agent: *\nCrawl-delay: 1\nSitemap: /sitemap.xml\nSitemap: {site.url}/sitemap.xml",
        "/sitemap.xml": sitemap("/a", site.url + "/b", extra="<lastmod>2026-01-02T03:04+01:00</lastmod>"),
        "/feed": rss(f"<title>T</title><link>{site.url}/a</link><description>&lt;p&gt;&#233;</description>"),
        "/crawl": record(site.url, "4\r\ntext\r\n0\r\n\r\n", headers="Transfer-Encoding: chunked\r\n").decode() * 2,
    }
    policy = replace(LOOPBACK, obey_robots=False)  # so that robots.txt is not cached
    sources = [
        build("site", site.url, policy=policy),
        build("feed", site.url + "/feed"),
        build("archive", site.url + "/crawl"),
    ]
    rng, found = random.Random(1), []
    for _ in range(ROUNDS):
        for path, text in files.items():
            site.route(path, Reply(mangled(rng, text.encode())))
        for source in sources:
            with suppress(SourceError):
                found += urls(source.poll(None))
    assert len(found) > ROUNDS
    assert found == [canonical(url) for url in found]


def test_endless_sitemaps_are_given_up_aloud(site, build):
    site.route("*", lambda visit: Reply(sitemap(visit.path + "x", kind="sitemap")))
    assert len(until_failure(build("site", site.url).poll(None), "more than 100 sitemaps")) == 1


def test_too_many_pages_are_cut_short_aloud(site, build, monkeypatch):
    monkeypatch.setattr("crawler.sources.site.MAX_PAGES", 2)
    site.page("/sitemap.xml", sitemap("/a", "/b", "/c"))
    assert len(until_failure(build("site", site.url).poll(None), "more than 2 pages")) == 3


def test_sitemaps_that_keep_failing_are_not_all_waited_for(site, build):
    site.page("/robots.txt", "".join(f"Sitemap: /{n}.xml\n" for n in range(50)))
    site.route("*", Reply(status=500))
    until_failure(build("site", site.url).poll(None), "answered 500")
    assert set(site.paths) == {"/robots.txt", "/0.xml", "/1.xml", "/2.xml"}


def rss(*items):
    return f"<rss version='2.0'><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"


def test_a_feed_entry_gives_its_link_its_attachment_and_its_own_text(site, build):
    entry = "<title>T</title><link>/post</link><description>Caf\xe9 &lt;b&gt;leak</description><enclosure url='%s'/>"
    feed = ('<?xml version="1.0" encoding="iso-8859-1"?>' + rss(entry % f"{site.url}/a.pdf")).encode("latin-1")
    own, attachment, link = (item.candidate for item in build("feed", site.page("/feed.xml", feed)).poll(None))
    assert (link, attachment) == (Candidate(site.url + "/post", "T"), Candidate(site.url + "/a.pdf", "T"))
    assert own.url == link.url
    assert "Café <b>leak" in own.body.decode()


def test_what_a_feed_says_of_another_site_is_not_put_down_to_that_site(site, build):
    feed = site.page("/feed.xml", rss("<link>http://127.0.0.99/post</link><description>A leak</description>"))
    own, _ = (item.candidate for item in build("feed", feed).poll(None))
    assert own.url.startswith(feed + "?entry=")


def test_plain_text_in_atom_stays_text(site, build):
    atom = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><content type="text">a &lt;leak</content></entry></feed>'
    (own,) = build("feed", site.page("/feed.xml", atom)).poll(None)
    assert b"a &lt;leak" in own.candidate.body


def test_a_feed_gives_only_what_is_new_or_edited(site, build):
    one, two, three = (f"<guid isPermaLink='false'>{n}</guid><description>text {n}</description>" for n in "123")
    source = build("feed", site.page("/feed.xml", rss(two, one)))
    first, second = source.poll(None)
    assert second.candidate.url in urls(source.poll(first.cursor))
    assert urls(source.poll(second.cursor)) == []
    site.page("/feed.xml", rss(three, two.replace("text", "edited")))
    edited, new = source.poll(second.cursor)
    assert (edited.candidate.url, b"text 3" in new.candidate.body) == (second.candidate.url, True)
    assert len(new.cursor) == len(second.cursor)


def posts(names):
    return rss(*(f"<guid isPermaLink='false'>{name}</guid><description>text {name}</description>" for name in names))


@pytest.mark.parametrize(
    ("before", "now", "is_gap"),
    [
        ("321", "987", True),
        ("P321", "P987", True),  # a pinned entry hides none
        ("321", "543", False),
        ("123", "345", False),
        ("321", "4321", False),
        ("321", "32", False),
        ("", "987", False),
    ],
)
def test_a_feed_that_has_rolled_over_says_so(site, build, before, now, is_gap):
    source = build("feed", site.route("/feed.xml", Reply(posts(before)), Reply(posts(now))))
    *_, cursor = [None, *(item.cursor for item in source.poll(None))]
    polled = list(source.poll(cursor))
    assert (bool(missed(polled)), len(urls(polled))) == (is_gap, len(set(now) - set(before)))
    assert list(source.poll(polled[-1].cursor)) == []


def test_a_feed_whose_entries_were_all_edited_has_no_gap(site, build):
    source = build("feed", site.route("/feed.xml", Reply(posts("21")), Reply(posts("21").replace("text", "new"))))
    *_, last = source.poll(None)
    assert [type(item) for item in source.poll(last.cursor)] == [PolledCandidate] * 2


def test_the_cursor_of_the_first_release_is_understood(site, build):
    source = build("feed", site.route("/feed.xml", Reply(posts("21")), Reply(posts("321")), Reply(posts("87"))))
    *_, last = source.poll(None)
    cursor = " ".join(SeenEntries.of(last.cursor).candidates)
    assert len(list(source.poll(cursor))) == 1
    assert missed(source.poll(cursor))


def test_an_unchanged_feed_is_not_sent_again(site, build):
    source = build("feed", site.route("/feed.xml", Reply(posts("1"), headers={"ETag": '"1"'}), Reply(status=304)))
    [first] = source.poll(None)
    assert (list(source.poll(first.cursor)), site.log[-1].headers["if-none-match"]) == ([], '"1"')


@pytest.mark.parametrize("reply", [Reply("<html><p>Sign in"), Reply(""), Reply(bytes(range(256))), Reply(status=404)])
def test_what_is_not_a_feed_is_an_error_and_an_empty_feed_is_not(site, build, reply):
    source = build("feed", site.route("/feed.xml", reply, Reply(rss())))
    assert until_failure(source.poll(None), "Check its URL") == list(source.poll(None))


@pytest.mark.parametrize(("limit", "value"), [("MAX_CANDIDATES", 2), ("MAX_TEXT", 40)])
def test_a_vast_feed_is_cut_short_aloud(site, build, monkeypatch, limit, value):
    monkeypatch.setattr(f"crawler.sources.feed.{limit}", value)
    source = build("feed", site.page("/feed.xml", rss(*(f"<description>text {n}</description>" for n in range(9)))))
    assert len(until_failure(source.poll(None), "Only its start")) == 2


class GistFeed:
    """Newest first, two gists to a second, two to a page."""

    def __init__(self, site, count):
        self.count, self.failing_page = count, None
        site.route("/gists/public", self.answer)

    def answer(self, visit):
        page = int(visit.fields.get("page", 1))
        if page == self.failing_page:
            return Reply(status=502)
        listed = [self.gist(number) for number in reversed(range(self.count))]
        return Reply([g for g in listed if g["updated_at"] > visit.fields.get("since", "")][page * 2 - 2 : page * 2])

    def gist(self, number):
        time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=number // 2)
        files = {name: {"raw_url": f"https://gists.example/{number}{name}"} for name in "ab"}
        return {"id": f"{number:03}", "updated_at": f"{time:%Y-%m-%dT%H:%M:%SZ}", "files": files}


def names(polled):
    return " ".join(url.rpartition("/")[2] for url in urls(polled))


@pytest.mark.parametrize("flaw", [{"updated_at": None}, {"updated_at": "soon"}, {"id": "\ud800"}])
def test_a_malformed_gist_never_gets_into_the_cursor(site, build, flaw):
    site.route("/gists/public", Reply([GistFeed(site, 0).gist(0) | flaw]))
    assert until_failure(build("gists", "").poll(None), "other than its usual") == []


def test_the_gist_feed_loses_nothing_between_polls_or_to_a_failure(site, build, monkeypatch):
    monkeypatch.setattr(github, "GISTS_PER_PAGE", 2)
    feed, source = GistFeed(site, 1), build("gists", "")
    cursor = next(source.poll(None)).cursor
    feed.count, feed.failing_page = 4, 2
    partial = until_failure(source.poll(cursor), "502")
    assert names(partial) == "2a 2b 3a 3b"
    feed.failing_page = None
    rest = list(source.poll(partial[-1].cursor))
    assert names(rest) == "0b 1a 1b 2a 2b 3a 3b"
    assert names(source.poll(rest[-1].cursor)) == ""
    feed.count = 100
    assert "were missed" in missed(latest := list(source.poll(rest[-1].cursor)))
    assert names(source.poll(latest[-1].cursor)) == ""
