import gzip
import random
import threading
from dataclasses import replace
from itertools import chain, repeat

import pytest
import trustme

from crawler.fetch import Fetcher, FetchRequest, Outcome
from crawler.formats import read
from tests.support.web import LOOPBACK, Raw, Reply

LIMIT = 2_000_000
HEAD = b"HTTP/1.1 200 OK\r\nETag: x\r\n"
LONG = b"leak" + random.Random(1).randbytes(5000).hex().encode()


@pytest.fixture(scope="module")
def fetcher():
    """Reaches 127.0.0.0 to 127.0.0.127; the rest of loopback stands for a forbidden network."""
    with Fetcher(replace(LOOPBACK, allow_networks=("127.0.0.0/25",), timeout=1.2, max_bytes=LIMIT)) as fetcher:
        yield fetcher


@pytest.mark.parametrize(
    "raw",
    [
        HEAD + b"Content-Length: 999\r\n\r\nleak",
        HEAD + b"Transfer-Encoding: chunked\r\n\r\n4\r\nleak\r\n",
        HEAD + b"Transfer-Encoding: chunked\r\n\r\n4\r\nleak\r\nnonsense\r\n",
        HEAD + b"no colon\r\nContent-Length: 999\r\n\r\nleak",
        HEAD + b"no colon\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nleak\r\n",
        HEAD + b"Content-Encoding: gzip\r\nContent-Length: 99999\r\n\r\n" + gzip.compress(LONG)[:-1000],
    ],
    ids=["short", "no last chunk", "bad chunk", "sloppy and short", "sloppy chunks", "half a gzip"],
)
def test_what_came_before_a_break_is_kept(site, get, raw):
    result = get(site.route("/a", Raw(raw)))
    assert (result.outcome, b"leak" in result.body) == (Outcome.OK, True)
    assert result.cut_off


@pytest.mark.parametrize("raw", [HEAD + b"X: ", HEAD + b"Content-Length: 999\r\n\r\n"])
def test_a_reply_that_breaks_off_before_its_body_is_no_empty_page(site, get, raw):
    assert get(site.route("/a", Raw(raw))).outcome == Outcome.TRANSIENT


@pytest.mark.parametrize(
    "raw",
    [
        b"HTTP/1.0 200 OK\n\nleak",
        b"HTTP/1.1 200\r\n\r\nleak",
        HEAD + b"X-Name: caf\xe9\r\n\r\nleak",
        HEAD + b"X-Long: " + b"a" * 30_000 + b"\r\n\r\nleak",
        HEAD + b"no colon here\r\n\r\nleak",
        HEAD + b"Bad Name: 1\r\n\r\nleak",
        HEAD + b"Name : 1\r\n: 2\r\n\r\nleak",
        HEAD + b"no colon\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nleak\r\n0\r\n\r\n",
        b"\r\nHTTP/1.1  200 OK\r\n\r\nleak",
        HEAD + b"Content-Length: 0\r\n\r\nleak",
        HEAD + b"Content-Length: -1\r\n\r\nleak",
        HEAD + b"Content-Length: many\r\n\r\nleak",
        HEAD + b"Content-Length: 4\r\nContent-Length: 4\r\n\r\nleak",
        HEAD + b"Content-Length: 4\r\n\r\nleak and trailing junk",
        HEAD + b"Content-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nleak\r\n0\r\n\r\n",
        HEAD + b"Content-Type: text/html\r\nContent-Type: text/plain\r\n\r\nleak",
        HEAD + b"Content-Encoding: utf-8\r\n\r\nleak",
        b"HTTP/1.1 103 Early Hints\r\n\r\n" + HEAD + b"\r\nleak",
        b"HTTP/1.1 100 Continue\r\n\r\n" + HEAD + b"no colon here\r\n\r\nleak",
        b"\xef\xbb\xbf" + HEAD + b"\r\nleak",
        b"HTTP/1.1\r\n\r\nleak",
        HEAD + b"".join(b"X-%d: a\r\n" % number for number in range(3000)) + b"\r\nleak",
        HEAD + b"Transfer-Encoding: chunked\r\n\r\n2\nle\n2\nak\n0\n\n",
        HEAD + b"Content-Encoding: gzip\r\n\r\nleak, not packed at all",
    ],
    ids=lambda raw: repr(raw.removeprefix(HEAD)[:30]),
)
def test_sloppy_replies_that_a_browser_shows_are_read(site, get, raw):
    result = get(site.route("/a", Raw(raw)))
    assert (result.failure, result.body[:4]) == (None, b"leak")


def test_a_note_after_a_compressed_page_does_not_hide_it(site, get):
    result = get(
        site.route("/a", Raw(HEAD + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(LONG) + b"<!-- 3 ms -->"))
    )
    assert read(result.body).text == LONG.decode()


def test_only_so_much_of_the_headers_is_kept(site, get):
    padding = b"".join(b"A-%d: %s\r\n" % (number, b"a" * 15_000) for number in range(15))
    result = get(site.route("/a", Raw(HEAD + padding + b"Content-Type: text/plain\r\n\r\nleak")))
    assert (result.body, result.content_type) == (b"leak", "text/plain")
    assert len(str(result.headers)) < 40_000


def test_a_sloppy_redirect_is_followed(site, get):
    site.page("/b", "there")
    assert get(site.route("/a", Raw(b"HTTP/1.1 302 Found\r\nno colon\r\nLocation: /b\r\n\r\n"))).body == b"there"


@pytest.mark.parametrize(
    "reply", [Raw(b"SSH-2.0-server\r\n"), lambda _: Raw(chain([HEAD], repeat(b"X: " + b"a" * 999 + b"\r\n")))]
)
def test_what_no_library_reads_is_a_failure(site, get, reply):
    result = get(site.route("/a", reply))
    assert (result.outcome, result.failure, result.body) == (Outcome.TRANSIENT, "the reply was not HTTP", b"")


def test_large_bodies_that_wait_their_turn_come_whole(web, fetcher):
    body = random.Random(1).randbytes(LIMIT)
    results = fetcher.fetch([FetchRequest(web.site().route("/a", Reply(body))) for _ in range(12)])
    assert [(result.body == body, result.cut_off) for result in results] == [(True, None)] * 12


def test_a_sloppy_reply_is_read_over_https_too(web, get):
    sloppy = Raw(HEAD + b"Content-Length: 2\r\n\r\n" + LONG * 100)
    assert get(web.site(authority=trustme.CA()).route("/a", sloppy)).body == LONG * 100


@pytest.mark.parametrize(
    "reply",
    [
        lambda _: Reply(chain([b"leak"], repeat(b" " * 65536))),
        Reply(gzip.compress(b"leak" + bytes(50_000_000), 1), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["endless", "bomb"],
)
def test_an_oversize_body_is_cut_at_the_limit(site, get, reply):
    result = get(site.route("/a", reply))
    assert (result.body[:4], len(result.body)) == (b"leak", LIMIT)
    assert "larger than 2,000,000 bytes" in result.cut_off


def test_stalled_replies_end_in_time_and_their_host_is_given_up(web, site, fetcher):
    def stall(start):
        yield start
        web.closing.wait()

    site.route("/robots.txt", Reply(status=404))
    site.route("*", lambda _: Raw(stall(b"")))
    dripping = web.site().route("/a", Reply(stall(b"leak")))
    answers = {a.url: a for a in fetcher.fetch(map(FetchRequest, [dripping, *(f"{site.url}/{n}" for n in range(100))]))}
    assert (answers[dripping].body, answers[dripping].cut_off) == (b"leak", "the reply had not ended after 1.2 seconds")
    assert answers[f"{site.url}/0"].failure == "the site did not answer within 1.2 seconds"
    assert "left alone" in answers[f"{site.url}/99"].failure
    assert len(site.log) < 20


def test_a_slow_host_does_not_hold_up_the_others(web, site, fetcher):
    released = threading.Event()
    site.route("/robots.txt", Reply(status=404))
    site.route("/slow", lambda _: released.wait() and Reply("late"))
    quick = web.site().page("/a", "a")
    answers = fetcher.fetch([*[FetchRequest(site.url + "/slow")] * 200, FetchRequest(quick)])
    assert next(answers).url == quick
    released.set()
    assert len(list(answers)) == 200


@pytest.mark.parametrize(
    "location", ["/a", "file:///etc/hostname", "http://[", "https://", "http://127.0.0.1:port/", "\x01", "//"]
)
def test_a_redirect_to_nowhere_is_refused(site, get, location):
    result = get(site.redirect("/a", location))
    assert result.outcome == Outcome.REFUSED
    assert len(site.log) <= 4


def test_an_endless_chain_of_redirects_is_refused(site, get):
    site.route("/robots.txt", Reply(status=404))
    site.route("*", lambda visit: Reply(status=302, headers={"Location": visit.path + "a"}))
    assert (get(site.url).failure, len(site.log)) == ("the site redirects without end", 22)


def test_the_guard_holds_on_every_hop(web, site, get):
    inner = web.site("127.0.0.200")
    secret = inner.page("/a", "internal")
    hosts = ["127.200", "2130706632", "%31%32%37.0.0.200.", "[::ffff:127.0.0.200]", "[0:0::FFFF:7f00:c8]"]
    spellings = [f"http://{host}:{inner.port}/a" for host in hosts]
    spellings.append(f"http://{inner.host}:{inner.port}\\@{site.host}:{site.port}/")
    site.redirect("/robots.txt", secret)
    refresh = site.page("/refresh", f'<meta http-equiv="refresh" content="0; url={secret}">')
    for url in [
        secret,
        *spellings,
        refresh,
        *(site.redirect(f"/{n}", to) for n, to in enumerate([secret, *spellings])),
    ]:
        result = get(url)
        assert (result.outcome, "not public" in result.failure) == (Outcome.REFUSED, True)
        assert all(sent.url.startswith(site.url) for sent in result.sent)
    assert inner.log == []


@pytest.mark.parametrize("transport", [None, "lenient"])
def test_a_name_that_resolves_to_a_forbidden_address_is_refused(web, transport):
    inner = web.site("127.0.0.1")
    with Fetcher(replace(LOOPBACK, allow_networks=())) as fetcher:
        (result,) = fetcher.fetch([FetchRequest(f"http://localhost:{inner.port}/", transport=transport)])
    assert (result.outcome, result.sent, inner.log) == (Outcome.REFUSED, (), [])


def test_mangled_replies_cost_one_page_each(web, fetcher, get):
    rng = random.Random(1)
    good = HEAD + b"Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n18\r\n%s\r\n0\r\n\r\n"
    urls, sites = [], [web.site() for _ in range(10)]
    for number in range(150):
        raw = bytearray(good % gzip.compress(b"leak", mtime=0))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(raw))
            raw[at : at + rng.randint(0, 3)] = rng.randbytes(rng.randint(0, 3))
        urls.append(sites[number % 10].route(f"/{number}", Raw(bytes(raw))))
    answers = list(fetcher.fetch(map(FetchRequest, urls)))
    assert sorted(answer.url for answer in answers) == sorted(urls)
    assert not [answer.failure for answer in answers if "could not be handled" in (answer.failure or "")]
    assert get(web.site().page("/a", "a")).body == b"a"
