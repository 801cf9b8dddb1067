from dataclasses import replace
from itertools import pairwise

import pytest

from crawler.fetch import Fetcher, FetchRequest, Outcome
from crawler.fetch.robots import product_token
from tests.support.web import LOOPBACK, Raw, Reply


def test_robots_txt_is_obeyed_and_remembered_between_batches(site, get):
    site.page("/robots.txt", "\ufeffUser-agent: *\nDisallow: /private")
    refused = get(site.page("/private/a", "a"))
    assert (refused.outcome, refused.failure) == (Outcome.REFUSED, "the site's robots.txt forbids it")
    assert get(site.page("/b", "b")).body == b"b"
    assert site.paths == ["/robots.txt", "/b"]


@pytest.mark.parametrize(
    "reply",
    [
        Reply("User-agent: *\nDisallow: /", 404),
        Reply(bytes(range(256)) * 4000),
        Reply(status=302, headers={"Location": "/robots.txt"}),
    ],
    ids=["error page", "junk", "loop"],
)
def test_a_robots_txt_without_rules_forbids_nothing(site, get, reply):
    site.route("/robots.txt", reply)
    assert get(site.page("/a", "a")).body == b"a"


def test_rules_for_thousands_of_other_crawlers_cost_nothing_and_do_not_apply(site, get):
    others = "".join(f"User-agent: a{n}\n" for n in range(12_000)) + "".join(f"Disallow: /{n}\n" for n in range(12_000))
    site.page("/robots.txt", others + "User-agent: *\nDisallow: /\n\nUser-Agent: Crawler # us\nDisallow: /private")
    assert get(site.page("/1", "a")).body == b"a"
    assert get(site.page("/private", "a")).outcome == Outcome.REFUSED


@pytest.mark.parametrize(
    ("agent", "is_us"),
    [("Mozilla/4.0 (compatible; SomeBot)", False), ("compatible", False), ("crawl", False), ("CRAWLER/2", True)],
)
def test_only_rules_for_our_own_product_token_apply(site, get, agent, is_us):
    site.page("/robots.txt", f"User-agent: {agent}\nDisallow: /")
    assert get(site.page("/a", "a")).outcome == (Outcome.REFUSED if is_us else Outcome.OK)


def test_the_product_token_of_a_chosen_user_agent():
    agents = ["AcmeBot/1.0 (+https://acme.example)", "Mozilla/5.0 (compatible; AcmeBot/1.0; +https://acme.example)"]
    assert list(map(product_token, agents)) == ["acmebot"] * 2


@pytest.mark.parametrize("reply", [Reply(status=503), Raw(), Raw(b"nonsense")], ids=["503", "hung up", "not HTTP"])
def test_an_unreachable_robots_txt_puts_the_site_off(site, get, reply):
    site.route("/robots.txt", reply)
    assert get(site.page("/a", "a")).outcome == Outcome.TRANSIENT
    assert "/a" not in site.paths


def test_requests_to_one_host_are_spaced_across_batches(web, site):
    slower = web.site()
    slower.page("/robots.txt", "User-agent: *\nCrawl-delay: 0.3")
    with Fetcher(replace(LOOPBACK, polite_delay=0.15)) as fetcher:
        answers = list(fetcher.fetch(FetchRequest(f"{each.url}/{n}") for each in (site, slower) for n in range(2)))
        answers += fetcher.fetch([FetchRequest(slower.url), FetchRequest(site.url)])
    for each, delay in [(site, 0.15), (slower, 0.3)]:
        times = sorted(sent.at for answer in answers for sent in answer.sent if sent.url.startswith(each.url))
        assert len(times) == len(each.log) == 4
        assert min((b - a).total_seconds() for a, b in pairwise(times)) > delay * 0.8


def test_retry_after_is_waited_for(site, get):
    assert get(site.route("/a", Reply(status=429, headers={"Retry-After": "1"}), Reply("now"))).body == b"now"
    assert site.log[-1].at - site.log[-2].at >= 1


def test_a_long_retry_after_leaves_the_whole_host_alone(site, get):
    assert get(site.route("/a", Reply(status=429, headers={"Retry-After": "3600"}))).status == 429
    later = get(site.page("/b", "b"))
    assert (later.outcome, later.failure) == (Outcome.TRANSIENT, "the site asked for a pause before any more requests")
    assert site.paths == ["/robots.txt", "/a"]


def test_waiting_requests_stay_spaced_after_a_pause_and_fail_at_once_in_a_long_one(web, site):
    closed = web.site()
    site.route("*", Reply(status=404), Reply(status=429, headers={"Retry-After": "1"}), Reply("a"))
    closed.route("*", Reply(status=404), Reply(status=429, headers={"Retry-After": "3600"}))
    urls = [f"{each.url}/{n}" for each, pages in [(site, 3), (closed, 1000)] for n in range(pages)]
    with Fetcher(replace(LOOPBACK, polite_delay=0.2)) as fetcher:
        assert [result.body for result in fetcher.fetch(map(FetchRequest, urls))].count(b"a") == 3
    _, paused, *later = site.log
    assert all(visit.at - paused.at >= 1 + n * 0.2 for n, visit in enumerate(later))
    assert len(closed.log) < 5


def test_robots_txt_can_be_set_aside(site):
    site.page("/robots.txt", "User-agent: *\nDisallow: /")
    with Fetcher(replace(LOOPBACK, obey_robots=False)) as fetcher:
        assert [result.body for result in fetcher.fetch([FetchRequest(site.page("/a", "a"))])] == [b"a"]
    assert site.paths == ["/a"]
