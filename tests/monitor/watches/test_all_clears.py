"""What a watch did not read never passes for read, and what it did read is counted truly."""

from datetime import timedelta

from monitor.alerts.channels import add_channel
from monitor.alerts.delivery import deliver
from monitor.outbound.watches import add_watch, list_watches
from monitor.reports.building import make_report
from monitor.reports.exports import ExportFormat, export
from monitor.reports.views import get_report
from monitor.scans import history
from monitor.watches.health import state_of
from monitor.web.scan_health import scan_health
from tests.monitor.watches.conftest import add_hits, add_profile
from tests.support.scene import PRICE, page
from tests.support.watched import Feed
from tests.support.web import Reply

REFUSALS = (403, 404, 429, 503, "robots", "most pages")


def states(harness):
    return [state_of(watch) for watch in list_watches(harness.store)]


def post(feed, count):
    for _ in range(count):
        feed.post(f"Post number {len(feed.items)}")


def test_a_feed_that_rolled_over_makes_the_scan_partial(harness):
    add_profile(harness)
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
    add_profile(harness)
    add_watch(harness.store, "feed", (feed := Feed(harness.site)).url)
    service.report(harness.visible)
    for count in (3, 6, 1):
        post(feed, count)
        service.poll(minutes=15)
    assert scan_health(harness.store, harness.visible).needs_attention
    assert "gap" in [one.fault for one in service.report(harness.visible).troubles]
    assert not scan_health(harness.store, harness.visible).needs_attention


def refusing_site(harness, refusal):
    site = harness.web.site(f"127.0.2.{REFUSALS.index(refusal) + 1}")  # which the fetcher may rest for long
    site.route("/robots.txt", Reply("User-agent: *\nDisallow: /" if refusal == "robots" else ""))
    site.route("/sitemap.xml", Reply(status=404))
    site.route("*", Reply(status=refusal if isinstance(refusal, int) else 403))
    if refusal == "most pages":
        site.page("/", '<p>Posts</p><a href="/1">1</a> <a href="/2">2</a>', indexed=False)
    return site.url


def test_sites_that_refuse_us_are_failing_by_name_with_one_alert(harness, mail):
    add_profile(harness)
    urls = [add_watch(harness.store, "site", refusing_site(harness, refusal)).target for refusal in REFUSALS]
    add_channel(harness.store, mail.url(), details=True)
    for _ in range(2):
        scan = harness.scan()
        deliver(harness.store)
    deliver(harness.store)
    assert (scan.state, states(harness), mail.subjects) == (
        "partial",
        ["failing"] * 6,
        ["Seepage: 6 watches keep failing"],
    )
    assert all(url in one.message and url in mail.texts[0] for url, one in zip(urls, scan.problems, strict=True))


def test_polls_alert_of_each_outage_that_lasts_and_of_no_moments_fault(harness, service, mail):
    def poll_for(minutes):
        for _ in range(minutes // 10):
            service.poll(minutes=10)
            deliver(harness.store)
        return len(mail.subjects)

    add_profile(harness)
    first, second = Feed(harness.site), Feed(harness.web.site())
    for feed in (first, second):
        add_watch(harness.store, "feed", feed.url, interval=timedelta(minutes=10))
    add_channel(harness.store, mail.url())
    first.site.route("/feed.xml", Reply(status=403), Reply(status=403), first.answer, Reply(status=403))
    assert (poll_for(30), poll_for(50)) == (0, 1)
    second.site.route("/feed.xml", Reply(status=404))
    assert (poll_for(40), states(harness)) == (2, ["failing"] * 2)
    assert ("Watch 2 (feed)" in mail.texts[1], second.site.host in mail.texts[1]) == (True, False)


def test_a_daily_site_that_was_down_is_tried_again_soon_and_the_dashboard_recovers(harness, service):
    add_profile(harness)
    add_watch(harness.store, "site", harness.site.route("/", Reply(status=403), Reply("Welcome")))
    assert harness.scan().state == "partial"
    assert (service.poll(minutes=5), states(harness)) == (True, ["answering"])
    assert not scan_health(harness.store, harness.visible).needs_attention


def test_sites_that_just_fit_their_budget_are_complete(harness):
    add_profile(harness)
    harness.configure(site_budget=2)
    for listing in ("links", "sitemap", "both"):
        site, links = harness.web.site(), '<a href="/a">a</a> <a href="/">home</a>' if listing != "sitemap" else ""
        site.page("/a", f"<p>A page</p>{links}")
        if listing != "links":
            site.page("/sitemap.xml", f"{site.url}/\n{site.url}/a", indexed=False)
        add_watch(harness.store, "site", site.page("/", f"<p>Home</p>{links}"))
    assert [(scan.state, scan.checked) for scan in (harness.scan(), harness.scan())] == [("complete", 6)] * 2


def test_a_site_that_is_polled_again_is_crawled_again_and_counts_each_page_once(harness, service):
    add_profile(harness)
    harness.configure(site_budget=2)
    url = harness.site.page("/a", "Nothing yet.", indexed=False)
    add_watch(harness.store, "site", harness.site.page("/", '<p>Home</p><a href="/a">a</a>'), 1, timedelta(hours=1))
    service.poll()
    harness.site.page("/a", PRICE, indexed=False)
    service.poll(hours=1)
    [polls] = history.list_scans(harness.store, watch_id=1)
    assert (polls.state, polls.candidates, polls.checked, harness.found()) == ("complete", 2, 2, [url])


def test_addresses_that_end_at_one_page_make_one_finding_which_outlives_the_redirect(harness):
    add_profile(harness)
    leak = harness.site.page("/leak", page("x", PRICE), indexed=False)
    add_hits(harness, [short := harness.site.redirect("/short", leak)])
    harness.scan()
    add_hits(harness, [harness.site.redirect("/other", leak), leak, short])
    assert (harness.scan().flagged, harness.found()) == (1, [short])
    harness.site.remove("/short")
    for _ in range(3):
        harness.scan()
    assert [row.url for row in harness.findings() if not row.removed_at] == [leak]


def test_a_hit_that_redirects_to_another_hit_makes_one_finding_there(harness):
    add_profile(harness)
    leak = harness.site.page("/leak", page("x", PRICE), indexed=False)
    add_hits(harness, [harness.site.redirect("/short", leak + "?utm_source=x"), leak])
    assert (harness.scan().flagged, harness.found()) == (1, [leak])


def test_a_hit_with_a_bad_address_counts_as_unread_and_its_snippet_is_scored(harness):
    add_profile(harness)
    hits = [{"url": "http://bad host/pack", "content": PRICE}, {"url": "ftp://files.example/pack"}]
    harness.engine.route("/search", Reply({"results": hits}))
    scan = harness.scan()
    unread = history.unreadable_pages(harness.store, harness.visible, scan.id)
    assert (scan.state, scan.candidates, scan.unreadable, len(harness.found())) == ("partial", 2, 2, 1)
    assert ["not that of a web page" in one.reason for one in unread] == [True, True]
    assert any("ftp://files.example/pack" in one.url for one in unread)


def test_a_link_that_only_a_person_may_open_is_listed_in_the_report(harness):
    add_profile(harness)
    host = harness.web.site()
    host.page("/robots.txt", "User-agent: *\nDisallow: /p/-/", indexed=False)
    link, onion = f"{host.url}/p/-/blob/main/pack.pdf", f"http://{'a' * 56}.onion/pack.pdf"
    harness.site.page("/hit", page("x", PRICE) + f'<a href="{link}">here</a> <a href="{onion}">or here</a>')
    harness.scan()
    report_id = make_report(harness.store)
    shown = export(harness.store, harness.visible, report_id, ExportFormat.HTML).data.decode()
    by_hand, _, unread = shown.partition("Links to open yourself")[2].partition("Pages that could not be read")
    assert (f'href="{link}"' in by_hand, onion in unread, "SEEPAGE_TOR_PROXY" in unread) == (True, True, True)
