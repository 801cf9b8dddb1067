import gzip
from collections import Counter

import pytest
import trustme

from crawler.fetch import FetchRequest, Outcome
from crawler.fetch.messages import OPEN_BY_HAND
from tests.support.web import Raw, Reply


def trail(result):
    return [(sent.purpose, sent.url.rpartition("/")[2], sent.status) for sent in result.sent]


def test_a_page_comes_with_its_headers_and_all_that_was_sent(site, get):
    url = site.page("/a", gzip.compress(b"text"), "text/plain", headers={"ETag": '"1"', "Content-Encoding": "gzip"})
    result = get(url + "#part")
    assert (result.url, result.final_url) == (url + "#part", url)
    assert (result.outcome, result.failure, result.cut_off) == (Outcome.OK, None, None)
    assert (result.body, result.content_type, result.headers["etag"]) == (b"text", "text/plain", '"1"')
    assert trail(result) == [("robots", "robots.txt", 404), ("page", "a", 200)]


def test_pages_are_announced_together_and_none_leaves_if_that_fails(site, fetcher):
    def announce(outbound):
        lists.append(outbound)
        if outbound[0].purpose == "redirect":
            raise OSError("the disk is full")

    lists = []
    list(fetcher.fetch((FetchRequest(f"{site.url}/{n}") for n in range(100)), announce))
    assert sorted(one.url for each in lists for one in each) == sorted(visit.url for visit in site.log)
    assert len(lists) < 5
    with pytest.raises(OSError, match="full"):
        list(fetcher.fetch([FetchRequest(site.redirect("/a", "/b"))], announce))
    assert site.paths[-1] == "/a"


def test_every_request_is_answered_once_even_twins_and_nonsense(site, fetcher):
    urls = [site.page("/a", "a")] * 2 + ["file:///a", "data:,a", "", "http://[", site.url + "/none"]
    answers = list(fetcher.fetch(map(FetchRequest, urls)))
    assert Counter(answer.url for answer in answers) == Counter(urls)
    assert Counter(answer.outcome for answer in answers) == {Outcome.OK: 2, Outcome.REFUSED: 4, Outcome.GONE: 1}
    assert [sent.url for answer in answers for sent in answer.sent].count(site.url + "/robots.txt") == 1


@pytest.mark.parametrize(
    ("status", "outcome"),
    [(404, "gone"), (410, "gone"), (401, "refused"), (403, "refused"), (407, "refused"), (503, "transient")],
)
def test_an_error_status_is_classed_and_keeps_its_body(site, get, status, outcome):
    result = get(site.route("/a", Reply("shown anyway", status)))
    assert (result.outcome, result.body) == (outcome, b"shown anyway")
    assert str(status) in result.failure


def test_an_unchanged_page_is_not_sent_again(site, get):
    url = site.route("/a", Reply(status=304))
    result = get(url, etag='"1"', last_modified="Sat, 01 Jan 2000 00:00:00 GMT")
    assert (result.outcome, result.failure) == (Outcome.NOT_MODIFIED, None)
    assert site.log[-1].headers["if-none-match"] == '"1"'
    assert site.log[-1].headers["if-modified-since"].startswith("Sat, 01")
    assert get(url).outcome == Outcome.REFUSED


def test_a_request_says_nothing_of_who_asks_or_why(site, get):
    site.page("/b", "b", headers={"Set-Cookie": "id=1"})
    get(site.redirect("/a", "/b"))
    get(site.url.replace("//", "//me:secret@") + "/b")
    for visit in site.log:
        assert set(visit.headers) == {"host", "user-agent", "accept", "accept-encoding"}
        assert "seepage" not in visit.headers["user-agent"].lower()


def test_redirects_are_followed_and_recorded(web, site, get):
    target = web.site().page("/café b", "there")
    result = get(site.redirect("/a", target.encode().decode("latin-1")))
    assert result.body == b"there"
    assert result.final_url.endswith("/caf%C3%A9%20b")
    assert [sent.purpose for sent in result.sent] == ["robots", "page", "robots", "redirect"]


def test_a_cookie_lasts_for_one_chain_of_redirects(site, get):
    bounce = Reply(status=302, headers={"Location": "/a", "Set-Cookie": "ok=1"})
    url = site.route("/a", lambda visit: Reply("in") if visit.headers.get("cookie") == "ok=1" else bounce)
    assert [get(url).body, get(url).body] == [b"in", b"in"]
    assert ["cookie" in visit.headers for visit in site.log[1:]] == [False, True, False, True]


def test_a_cookie_does_not_follow_a_redirect_to_another_host(web, site, get):
    other = web.site()
    get(site.route("/a", Reply(status=302, headers={"Location": other.page("/b", "b"), "Set-Cookie": "id=1"})))
    assert ["cookie" in visit.headers for visit in other.log] == [False, False]


def test_a_refresh_is_followed_only_from_a_page_with_nothing_to_read(site, get):
    site.page("/on", "onward")
    refresh = '<meta http-equiv="Refresh" content="0; url=/on">'
    assert get(site.page("/signpost", refresh + "Moved.")).body == b"onward"
    assert get(site.page("/styled", f"<style>{'a { } ' * 900}</style>{refresh}")).body == b"onward"
    assert get(site.page("/header", "", headers={"Refresh": "30; url=/on"})).body == b"onward"
    assert b"leak" in get(site.page("/cover", refresh + "leak " * 20)).body
    assert b"leak" in get(site.page("/malformed", refresh.replace("/on", "http://[") + "leak")).body
    assert b"leak" in get(site.page("/slow", refresh.replace("0", "600") + "leak")).body


@pytest.mark.parametrize("location", ["\\a\\b", "http:/a/b", "/x/../a/\tb#part"])
def test_a_redirect_leads_where_a_browser_would_go(site, get, location):
    site.page("/a/b", "there")
    assert get(site.redirect("/from", location)).body == b"there"


def test_a_share_link_gives_its_file_even_behind_a_short_link(site, get):
    site.page("/p/-/raw/main/a.txt", "the file")
    link = site.page("/p/-/blob/main/a.txt", "a viewer")
    assert get(link).body == get(site.redirect("/short", link)).body == b"the file"
    assert "/p/-/blob/main/a.txt" not in site.paths


def test_a_download_is_confirmed_when_the_share_site_asks(site, get):
    form = '<form id="download-form" action="/file"><input name="id" value="7"><input name="confirm" value="t"></form>'
    site.page("/p/-/raw/main/a.zip", form)
    site.page("/file", "the file")
    assert get(site.url + "/p/-/blob/main/a.zip").body == b"the file"
    assert site.log[-1].fields == {"id": "7", "confirm": "t"}


def test_the_viewer_is_read_when_its_owner_withholds_the_file(site, get):
    site.route("/p/-/raw/main/a.txt", Reply(status=403))
    result = get(site.page("/p/-/blob/main/a.txt", "a viewer"))
    assert (result.body, result.failure) == (b"a viewer", None)


@pytest.mark.parametrize("form", ["blob", "raw"])
def test_a_file_that_robots_txt_forbids_is_asked_of_the_hosts_api(site, get, form):
    site.page("/robots.txt", "User-agent: *\nDisallow: /*/raw\nDisallow: /api/v*")
    site.page("/api/v4/projects/team/p/repository/files/docs/a b.txt/raw", "the file")
    result = get(site.redirect("/short", f"/team/p/-/{form}/main/docs/a%20b.txt"))
    assert (result.body, result.failure) == (b"the file", None)
    assert result.final_url == f"{site.url}/team/p/-/raw/main/docs/a%20b.txt"
    assert [visit.target for visit in site.log][1:] == [
        "/short",
        "/api/v4/projects/team%2Fp/repository/files/docs%2Fa%20b.txt/raw?ref=main",
    ]


def test_a_forbidden_file_that_no_api_gives_is_left_to_a_person(site, get):
    site.page("/robots.txt", "User-agent: *\nDisallow: /p/-/raw/")
    site.route("*", Reply(status=401))
    viewed = get(site.page("/p/-/blob/main/a.txt", "a viewer"))
    assert (viewed.body, viewed.failure, bool(viewed.cut_off)) == (b"a viewer", OPEN_BY_HAND, True)
    assert get(site.url + "/p/-/raw/main/a.txt").failure == OPEN_BY_HAND
    assert "/p/-/raw/main/a.txt" not in site.paths


def test_a_transient_failure_is_tried_again(site, get):
    result = get(site.route("/a", Reply(status=500), Raw(), Reply("at last")))
    assert result.body == b"at last"
    assert trail(result)[1:] == [("page", "a", 500), ("retry", "a", None), ("retry", "a", 200)]


def test_a_closed_site_is_a_transient_failure(site, get):
    site.close()
    result = get(site.url)
    assert (result.outcome, result.failure) == (
        Outcome.TRANSIENT,
        "robots.txt could not be fetched: the site took no connection",
    )


def test_a_page_behind_an_untrusted_certificate_is_still_read(web, get):
    assert get(web.site(authority=trustme.CA()).page("/a", "leak")).body == b"leak"


def test_localhost_is_the_only_name_looked_up_without_the_public_web(web, get):
    site = web.site("127.0.0.1")
    site.page("/a", "here")
    assert get(f"http://localhost:{site.port}/a").body == b"here"
    refused = get(f"http://other.localhost:{site.port}/a")
    assert (refused.outcome, refused.sent) == (Outcome.REFUSED, ())
