"""The services with an API, against doubles that answer as the vendors' documentation says."""

import gzip
import logging
import time
import traceback
from dataclasses import replace
from itertools import repeat

import pytest
import trustme

from crawler.sources.base import Candidate, FailureKind, Period, Search, SourceError
from tests.support.web import LOOPBACK, Raw, Reply

QUERY = Search('"secret words" here')


def searxng(urls):
    return {"results": [{"url": url, "title": "T", "content": "a &amp; b"} for url in urls], "unresponsive_engines": []}


def brave(urls):
    hits = [{"url": url, "title": "T", "description": "a &amp; b"} for url in urls]
    return {"query": {"more_results_available": bool(urls)}} | ({"web": {"results": hits}} if urls else {})


def serper(urls):
    return {"organic": [{"link": url, "title": "T", "snippet": "a & b"} for url in urls]}


def github(urls):
    hits = [{"html_url": url, "title": "T", "text_matches": [{"fragment": "a & b"}]} for url in urls]
    return {"total_count": 99, "incomplete_results": False, "items": hits}


ANSWERS = {"searxng": searxng, "brave": brave, "serper": serper, "github-code": github, "github-issues": github}
every_service = pytest.mark.parametrize("name", ANSWERS)


def full_page(name, number):
    return Reply(ANSWERS[name]([f"https://site.example/{number}/{n}" for n in range(30)]))


def failure(source):
    with pytest.raises(SourceError) as raised:
        source.search(QUERY)
    assert "secret" not in "".join(traceback.format_exception(raised.value))
    assert raised.value.remedy
    return raised.value


@every_service
def test_one_query_is_one_announced_request_and_no_log_line(name, site, build, announced, caplog):
    urls = ["https://Site.example/a?utm_source=x", "https://site.example/a"]
    site.route("*", Reply(ANSWERS[name](urls)))
    with caplog.at_level(logging.DEBUG):
        results = build(name).search(QUERY)
    shown = () if name == "brave" else ("T", "a & b")  # Brave's terms forbid storing them
    assert (results.candidates, results.error) == ([Candidate("https://site.example/a", *shown)], None)
    (visit,), (request,) = site.log, announced
    assert visit.fields["q"].startswith(QUERY.text)
    assert (request.source, request.purpose, request.query) == (name, "search", visit.fields["q"])
    assert request.url == site.url + visit.path
    assert "secret" not in caplog.text


@every_service
def test_no_hits_is_not_a_failure(name, site, build):
    site.route("*", Reply(ANSWERS[name]([])))
    results = build(name).search(QUERY)
    assert (results.candidates, results.error, len(site.log)) == ([], None, 1)


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("searxng", {"language": "ja", "time_range": "week", "pageno": "2"}),
        ("brave", {"search_lang": "jp", "freshness": "pw", "offset": "1"}),
        ("serper", {"hl": "ja", "tbs": "qdr:w", "page": 2}),
    ],
)
def test_language_period_and_page_are_sent_in_the_services_own_terms(name, fields, site, build, announced):
    site.route("*", full_page(name, 1))
    build(name).search(Search("words", "ja", Period.WEEK, 2, "control"))
    assert site.log[0].fields.items() >= fields.items()
    assert announced[0].purpose == "control"


@every_service
def test_a_throttled_service_is_left_alone_for_as_long_as_it_asks(name, site, build, clock):
    site.route("*", Reply(status=429, headers={"Retry-After": "90"}), full_page(name, 1))
    source = build(name)
    error = failure(source)
    assert (error.kind, error.retry_after) == (FailureKind.THROTTLED, 90)
    assert (failure(source).kind, len(site.log)) == (FailureKind.THROTTLED, 1)
    clock.sleep(90)
    assert source.search(QUERY).candidates


@every_service
def test_a_reply_of_another_shape_is_never_taken_for_no_hits(name, site, build):
    source = build(name)
    odd = {"results": 1, "web": [], "organic": [1], "items": None}
    for reply in [Reply("<p>Sign in, secret</p>"), Reply({}), Reply([]), Reply(odd), Reply("[" * 99_999), Raw(b"?")]:
        site.route("*", reply)
        assert failure(source).kind in (FailureKind.MISCONFIGURED, FailureKind.UNREACHABLE)


@pytest.mark.parametrize(
    ("name", "reply", "kind", "remedy"),
    [
        ("searxng", Reply(status=403), "misconfigured", "search.formats"),
        ("searxng", Reply(status=429), "throttled", "pass_ip"),
        ("searxng", Reply({"error": "secret"}, 500), "unreachable", "later"),
        ("brave", Reply({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422), "misconfigured", "BRAVE_KEY"),
        ("brave", Reply({"error": {"code": "RATE_LIMITED"}}, 422), "throttled", "later"),
        ("brave", Reply({"error": {"code": "QUOTA_LIMITED"}}, 429), "throttled", "QUERY_BUDGET"),
        ("serper", Reply({"message": "Not enough credits"}, 400), "blocked", "credits"),
        ("serper", Reply({"message": "Query pattern not allowed for free accounts"}, 400), "blocked", "paid"),
        ("serper", Reply({"message": "Unauthorized."}, 403), "misconfigured", "SERPER_KEY"),
        ("github-code", Reply({"message": "Bad credentials"}, 401), "misconfigured", "GITHUB_TOKEN"),
        ("github-code", Reply({"message": "You have exceeded a secondary rate limit"}, 403), "throttled", "later"),
        ("github-code", Reply({"message": "Resource not accessible"}, 403), "blocked", "GITHUB_TOKEN"),
    ],
)
def test_each_refusal_names_its_remedy(name, reply, kind, remedy, site, build):
    site.route("*", reply)
    error = failure(build(name))
    assert (error.kind, remedy in error.remedy) == (kind, True)


@pytest.mark.parametrize(
    ("name", "setting"),
    [("searxng", "searxng_url"), ("brave", "brave_key"), ("serper", "serper_key"), ("github-code", "github_token")],
)
def test_a_missing_setting_is_named(name, setting, build):
    with pytest.raises(SourceError, match=f"SEEPAGE_{setting.upper()}"):
        build(name, **{setting: None})


@pytest.mark.parametrize(
    ("name", "header", "gap"),
    [("brave", "x-subscription-token", 1.1), ("serper", "x-api-key", 1), ("github-code", "authorization", 6)],
)
def test_the_key_goes_in_a_header_at_the_slower_of_two_rates(name, header, gap, site, build, clock):
    site.route("*", replace(full_page(name, 1), headers={"Set-Cookie": "id=1"}))
    source = build(name, policy=replace(LOOPBACK, polite_delay=1))
    source.search(Search("one")), source.search(Search("two"))
    assert clock.now == gap
    assert site.log[1].headers[header].endswith("secret-key")
    assert "cookie" not in site.log[1].headers


@pytest.mark.parametrize("title", ["&#" + "9" * 5000, "\ud800", "\0", ["a list"]], ids=lambda title: ascii(title)[:9])
def test_no_title_of_a_hit_breaks_a_search(site, build, title):
    site.route("*", Reply({"results": [{"url": site.url, "title": title}]}))
    (hit,) = build("searxng").search(QUERY).candidates
    assert hit.title in ("", "\ufffd")


def test_a_veto_stops_the_request(site, build):
    def veto(request):
        raise OverflowError("the budget is spent")

    with pytest.raises(OverflowError):
        build("brave", announce=veto).search(QUERY)
    assert site.log == []


def test_a_query_does_not_follow_a_redirect(web, site, build):
    other = web.searxng()
    site.redirect("/search", other.url + "/search", 307)
    assert (failure(build("searxng")).kind, other.log) == (FailureKind.MISCONFIGURED, [])


def test_replies_are_limited_in_size(site, build):
    source = build("searxng", policy=replace(LOOPBACK, max_bytes=100_000))
    bomb = Reply(gzip.compress(bytes(9_000_000)), headers={"Content-Encoding": "gzip"})
    site.route("*", Reply(repeat(b" " * 1000)), bomb)
    assert all("more than 100,000 bytes" in failure(source).message for _ in range(2))


def test_certificates_are_checked(web, build, monkeypatch):
    authority = trustme.CA()
    secure = web.site(authority=authority)
    secure.route("*", full_page("brave", 1))
    assert "certificate" in failure(build("brave", brave_url=secure.url)).message
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        assert build("brave", brave_url=secure.url).search(QUERY).candidates


def test_only_the_operators_searxng_may_be_private_unlisted(site, build):
    site.route("*", full_page("searxng", 1))
    unlisted = replace(LOOPBACK, allow_networks=())
    for url in (site.url, f"http://localhost:{site.port}"):
        assert "ALLOW_NETWORKS" in failure(build("searxng", policy=unlisted, searxng_url=url)).message
        public = replace(unlisted, public_web=True)
        assert "ALLOW_NETWORKS" in failure(build("brave", policy=public, brave_url=url)).message
    assert site.log == []
    assert build("searxng", policy=public).search(QUERY).candidates


def test_searxng_is_sent_words_in_a_form_and_no_commands(web, site, build):
    url, engine = site.page("/a", "<p>It would have been late.</p>"), web.searxng()
    source = build("searxng", searxng_url=engine.url.replace("//", "//me:pw@") + "/search/")
    assert [hit.url for hit in source.search(Search('!! "would have been" :late')).candidates] == [url]
    assert (engine.queries, engine.log[0].target) == (['"would have been" late'], "/search")
    assert engine.log[0].headers["authorization"].startswith("Basic")


def test_searxng_behind_a_gateway_that_refuses_forms(site, build):
    site.route("/search", lambda visit: Reply(status=405) if visit.method == "POST" else full_page("searxng", 1))
    source = build("searxng")
    assert source.search(Search("one")).candidates == source.search(Search("two")).candidates != []
    assert [visit.method for visit in site.log] == ["POST", "GET", "GET"]


def test_searxng_names_its_failed_engines_and_not_their_reasons(web, build):
    engine = web.searxng()
    engine.unresponsive = [["google", "Suspended: too many requests"], ["<secret>", "secret"]]
    results = build("searxng", searxng_url=engine.url).search(QUERY)
    assert results.failed_engines == {"google", "one without a name"}
    assert (results.error.kind, results.error.retry_after) == (FailureKind.THROTTLED, 180)
    assert "secret" not in str(results.error)


def test_github_gives_public_hits_only(site, build):
    answer = github(["https://site.example/private", "https://site.example/public"]) | {"incomplete_results": True}
    answer["items"][0]["repository"] = {"private": True}
    site.route("*", Reply(answer))
    results = build("github-code").search(QUERY)
    assert [hit.url for hit in results.candidates] == ["https://site.example/public"]
    assert "timed out" in results.error.message
    build("github-issues", github_token=None).search(QUERY)
    assert site.log[1].fields["q"] == f"{QUERY.text} is:issue is:public"
    assert "authorization" not in site.log[1].headers


def test_github_says_when_its_limit_resets(site, build):
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": int(time.time()) + 500}
    site.route("*", Reply({}, 403, headers))
    assert failure(build("github-code")).retry_after == pytest.approx(500, abs=5)


def test_one_unacceptable_query_does_not_fail_the_source(site, build):
    site.route("*", Reply({"message": "Validation Failed"}, 422))
    assert "parse" in build("github-code").search(QUERY).error.message
    for name in ("github-code", "brave"):
        assert "at most" in build(name).search(Search("word " * 100)).error.message
    assert len(site.log) == 1
