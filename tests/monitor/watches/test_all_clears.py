"""What a watch did not read never passes for read, and what it did read is counted truly."""

from datetime import timedelta

import pytest

from monitor.alerts.channels import add_channel
from monitor.alerts.delivery import deliver
from monitor.outbound.watches import add_watch, list_watches
from monitor.reports.building import make_report
from monitor.reports.exports import ExportFormat, export
from monitor.reports.views import get_report
from monitor.scans import history
from monitor.watches.health import state_of
from monitor.web.scan_health import scan_health
from tests.monitor.watches.conftest import add_hits
from tests.support.databases import only_sqlite
from tests.support.scene import PRICE, page
from tests.support.watched import Feed
from tests.support.web import Reply


def states(harness):
    return [state_of(watch) for watch in list_watches(harness.store)]


def post(feed, count):
    for _ in range(count):
        feed.post(f"Post number {len(feed.items)}")


def test_a_feed_that_rolled_over_makes_the_scan_partial(harness):
    harness.profile()
    add_watch(harness.store, "feed", (feed := Feed(harness.site)).url + "?key=hunter2")
    post(feed, 3)
    assert harness.scan().state == "complete"
    post(feed, 6)
    [problem] = (scan := harness.scan()).problems
    assert (scan.state, problem.kind, feed.url in problem.message) == ("partial", "gap", True)
    assert ("hunter2" in problem.message, states(harness), harness.scan().state) == (False, ["answering"], "complete")
    assert [one.fault for one in get_report(harness.store, harness.visible, make_report(harness.store)).troubles] == [
        "gap"
    ]


def test_a_gap_in_one_poll_is_shown_until_it_has_been_reported(harness, service):
    harness.profile()
    add_watch(harness.store, "feed", (feed := Feed(harness.site)).url)
    service.report(harness.visible)
    for count in (3, 6, 1):
        post(feed, count)
        service.poll(minutes=15)
    assert scan_health(harness.store, harness.visible).needs_attention
    assert "gap" in [one.fault for one in service.report(harness.visible).troubles]
    assert not scan_health(harness.store, harness.visible).needs_attention


@only_sqlite
@pytest.mark.parametrize("refusal", [403, 404, 429, 503, "robots", "most pages"])
def test_a_site_that_refuses_us_is_failing_by_name_with_one_alert(harness, mail, refusal):
    harness.profile()
    site = harness.web.site(f"127.0.2.{hash(refusal) % 200 + 1}")  # which the fetcher may rest for long
    site.route("/robots.txt", Reply("User-agent: *\nDisallow: /" if refusal == "robots" else ""))
    site.route("/sitemap.xml", Reply(status=404))
    site.route("*", Reply(status=refusal if isinstance(refusal, int) else 403))
    if refusal == "most pages":
        site.page("/", '<p>Posts</p><a href="/1">1</a> <a href="/2">2</a>', indexed=False)
    add_watch(harness.store, "site", site.url)
    add_channel(harness.store, mail.url(), details=True)
    for _ in range(3):
        [problem] = (scan := harness.scan()).problems
        deliver(harness.store)
    assert (scan.state, states(harness), site.url in problem.message) == ("partial", ["failing"], True)
    assert (mail.subjects, site.url in mail.texts[0]) == (["Seepage: 1 watch keeps failing"], True)


def test_polls_alert_of_each_outage_that_lasts_and_of_no_moments_fault(harness, service, mail):
    def poll_for(minutes):
        for _ in range(minutes // 10):
            service.poll(minutes=10)
            deliver(harness.store)
        return len(mail.subjects)

    harness.profile()
    first, second = Feed(harness.site), Feed(harness.web.site())
    for feed in (first, second):
        add_watch(harness.store, "feed", feed.url, interval=timedelta(minutes=10))
    add_channel(harness.store, mail.url())
    first.site.route("/feed.xml", Reply(status=403), Reply(status=403), first.answer, Reply(status=403))
    assert (poll_for(30), poll_for(50)) == (0, 1)
    second.site.route("/feed.xml", Reply(status=404))
    assert (poll_for(40), states(harness)) == (2, ["failing"] * 2)
    assert ("Watch 2 (feed)" in mail.texts[1], second.site.host in mail.texts[1]) == (True, False)


@only_sqlite
def test_a_daily_site_that_was_down_is_tried_again_soon_and_the_dashboard_recovers(harness, service):
    harness.profile()
    add_watch(harness.store, "site", harness.site.route("/", Reply(status=403), Reply("Welcome")))
    assert harness.scan().state == "partial"
    assert (service.poll(minutes=5), states(harness)) == (True, ["answering"])
    assert not scan_health(harness.store, harness.visible).needs_attention


@only_sqlite
@pytest.mark.parametrize("listing", ["links", "sitemap", "both"])
def test_a_site_that_just_fits_its_budget_is_complete(harness, listing):
    harness.profile()
    harness.configure(site_budget=2)
    links = '<a href="/a">a</a> <a href="/">home</a>' if listing != "sitemap" else ""
    harness.site.page("/a", f"<p>A page</p>{links}")
    if listing != "links":
        harness.site.page("/sitemap.xml", f"{harness.site.url}/\n{harness.site.url}/a", indexed=False)
    add_watch(harness.store, "site", harness.site.page("/", f"<p>Home</p>{links}"))
    assert [(scan.state, scan.checked) for scan in (harness.scan(), harness.scan())] == [("complete", 2)] * 2


@only_sqlite
def test_a_site_that_is_polled_again_is_crawled_again_and_counts_each_page_once(harness, service):
    harness.profile()
    harness.configure(site_budget=2)
    url = harness.site.page("/a", "Nothing yet.", indexed=False)
    add_watch(harness.store, "site", harness.site.page("/", '<p>Home</p><a href="/a">a</a>'), 1, timedelta(hours=1))
    service.poll()
    harness.site.page("/a", PRICE, indexed=False)
    service.poll(hours=1)
    [polls] = history.list_scans(harness.store, watch_id=1)
    assert (polls.state, polls.candidates, polls.checked, harness.found()) == ("complete", 2, 2, [url])


def test_addresses_that_end_at_one_page_make_one_finding_which_outlives_the_redirect(harness):
    harness.profile()
    leak = harness.site.page("/leak", page("x", PRICE), indexed=False)
    add_hits(harness, [short := harness.site.redirect("/short", leak)])
    harness.scan()
    add_hits(harness, [harness.site.redirect("/other", leak), leak, short])
    assert (harness.scan().flagged, harness.found()) == (1, [short])
    harness.site.remove("/short")
    for _ in range(3):
        harness.scan()
    assert [row.url for row in harness.findings() if not row.removed_at] == [leak]


@only_sqlite
def test_a_hit_that_redirects_to_another_hit_makes_one_finding_there(harness):
    harness.profile()
    leak = harness.site.page("/leak", page("x", PRICE), indexed=False)
    add_hits(harness, [harness.site.redirect("/short", leak + "?utm_source=x"), leak])
    assert (harness.scan().flagged, harness.found()) == (1, [leak])


@only_sqlite
def test_a_link_that_only_a_person_may_open_is_listed_in_the_report(harness):
    harness.profile()
    host = harness.web.site()
    host.page("/robots.txt", "User-agent: *\nDisallow: /p/-/", indexed=False)
    link, onion = f"{host.url}/p/-/blob/main/pack.pdf", f"http://{'a' * 56}.onion/pack.pdf"
    harness.site.page("/hit", page("x", PRICE) + f'<a href="{link}">here</a> <a href="{onion}">or here</a>')
    harness.scan()
    report_id = make_report(harness.store)
    shown = export(harness.store, harness.visible, report_id, ExportFormat.HTML).data.decode()
    by_hand, _, unread = shown.partition("Links to open yourself")[2].partition("Pages that could not be read")
    assert (f'href="{link}"' in by_hand, onion in unread, "SEEPAGE_TOR_PROXY" in unread) == (True, True, True)
