from datetime import timedelta

import pytest
from sqlalchemy import func, select

from monitor import clock
from monitor.findings import review
from monitor.outbound.watches import add_watch
from monitor.profiles import catalogue
from monitor.store.columns import TableBase
from monitor.store.tables.pages import Page, PageBody, PageVersion
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, page
from tests.support.web import Reply


def leak(harness, *paragraphs, path="/leak"):
    return harness.site.page(path, page("Pack", *paragraphs), indexed=MEMO)


@pytest.mark.both_databases
def test_a_leak_changes_is_removed_and_comes_back(harness):
    harness.profile()
    url = leak(harness, PRICE)
    for paragraphs in ([PRICE], [PRICE, "Visitors today: 17"], [PRICE, CLOSURES], ["Removed on request."], [PRICE]):
        harness.site.page("/leak", page("Pack", *paragraphs), indexed=not harness.findings() and MEMO)
        harness.scan()
    assert harness.history(url) == ["new", "changed", "removed", "back"]
    assert "Malmö" not in str(harness.view(url).excerpts[0].page.text)


@pytest.mark.both_databases
def test_one_failed_fetch_is_not_a_removal(harness):
    harness.profile()
    url = leak(harness, PRICE)
    harness.scan()
    harness.site.route("/leak", Reply("", 403))
    harness.scan(), harness.scan()
    harness.site.remove("/leak")
    harness.scan()
    assert harness.history(url) == ["new"]
    assert (harness.scan().flagged, harness.history(url)) == (0, ["new", "removed"])
    leak(harness, PRICE)
    assert (harness.scan().flagged, harness.history(url)) == (1, ["new", "removed", "back"])


def test_a_profile_can_turn_following_up_off(harness):
    catalogue.change_profile(harness.store, harness.profile(), follow_up=False)
    leak(harness, PRICE)
    harness.scan()
    harness.site.indexed.clear()
    harness.scan()
    assert harness.site.paths.count("/leak") == 1


def test_a_leak_marked_taken_down_that_is_still_there_is_back(harness):
    harness.profile()
    url = leak(harness, PRICE)
    harness.scan()
    harness.act(review.mark_taken_down, url)
    harness.scan()
    assert (harness.history(url), harness.view(url).row.state) == (["new", "taken-down", "back"], "confirmed")


def test_evidence_outlives_the_document(harness):
    profile_id = harness.profile()
    url = leak(harness, PRICE)
    harness.scan()
    harness.add(profile_id, {"memo.txt": FINANCING})
    scan, shown = harness.scan(), harness.view(url)
    assert (scan.flagged, shown.row.state, harness.history(url)) == (1, "open", ["new"])
    assert "41 euros" in shown.excerpts[0].document.text


def test_a_page_seen_before_the_release_stays_a_finding_even_as_it_changes(harness):
    profile_id = harness.profile()
    early = leak(harness, PRICE)
    harness.scan()
    harness.add(
        profile_id, {}, uploaded_public=[("release.txt", PRICE.encode())], released_at=clock.now() + timedelta(1)
    )
    harness.wait(days=2)
    leak(harness, PRICE, "Visitors today: 17")
    leak(harness, PRICE, path="/reprint")
    harness.scan()
    assert harness.found(states=["open"]) == [early]


def test_storage_stops_growing_but_every_version_of_a_confirmed_finding_stays(harness):
    def rows():
        with harness.store.read() as session:
            growing = {"scans", "coverage", "versions", "bodies"}
            tables = [table for table in TableBase.metadata.sorted_tables if table.name not in growing]
            return sum(session.scalar(select(func.count()).select_from(table)) for table in tables)

    harness.profile()
    harness.configure(keep_days=2, history_days=2)
    sizes = []
    for day in range(6):
        url = leak(harness, PRICE, f"Visitors today: {day}")
        leak(harness, f"The soup of day {day}", path=f"/soup/{day}")
        harness.scan()
        harness.act(review.confirm, url)
        harness.site.remove(f"/soup/{day}")
        sizes.append(rows())
        harness.wait(days=1)
    assert sizes[3] == sizes[4] == sizes[5]
    assert (len(harness.view(url).versions), harness.count(PageVersion)) == (6, 6 + 2)


def test_clear_pages_are_kept_only_up_to_a_size(harness):
    harness.profile()
    harness.configure(keep_megabytes=1)
    url = leak(harness, PRICE, "filler " * 200_000)
    for number in range(4):
        leak(harness, f"{number} " + "soup " * 80_000, path=f"/soup/{number}")
    harness.scan()
    assert (harness.found(), harness.count(PageBody)) == ([url], 1 + 2)


@pytest.mark.both_databases
def test_deleting_a_profile_leaves_nothing_derived_from_it(harness):
    profile_id = harness.profile()
    url = leak(harness, PRICE)
    leak(harness, "Soup", path="/soup")
    harness.scan()
    harness.site.remove("/soup")  # so that only an earlier scan led there
    harness.scan()
    harness.act(review.ignore_sites, url)
    catalogue.delete_profile(harness.store, profile_id)
    assert {table.name for table in TableBase.metadata.sorted_tables if harness.count(table)} == {
        "home",
        "scans",
        "sources",
        "source_proofs",
    }


def test_deleting_a_profile_spares_the_pages_of_anothers_findings(harness):
    first = harness.profile()
    harness.profile("second", {"price.txt": PRICE})
    url = leak(harness, PRICE)
    harness.scan()
    catalogue.delete_profile(harness.store, first)
    assert (harness.count(Page), harness.view(url).row.profile) == (1, "second")
    assert harness.view(url).query


def post_in_feed(harness, on_page, in_feed):
    harness.profile()
    url = harness.site.page("/post", page("Post", *on_page), indexed=False)
    item = f"<item><link>{url}</link><description>{' '.join(in_feed)}</description></item>"
    feed = harness.site.page("/feed.xml", f"<rss version='2.0'><channel>{item}</channel></rss>", indexed=False)
    add_watch(harness.store, "feed", feed)
    harness.scan()
    return url, feed


def test_a_post_and_its_feed_entry_are_one_finding_that_goes_with_the_post(harness):
    url, _ = post_in_feed(harness, [PRICE], [PRICE])
    assert harness.found() == [url]
    harness.site.page("/post", page("Post", "Withdrawn."), indexed=False)
    harness.scan()
    assert harness.history(url) == ["new", "removed"]


@pytest.mark.parametrize("teaser", ["Subscribers can read on.", PRICE])
def test_a_leak_that_the_feed_shows_stands_though_the_post_holds_less(harness, teaser):
    url, feed = post_in_feed(harness, [teaser], [PRICE, FINANCING])
    harness.scan()
    assert (harness.history(url), harness.view(url).version.final_url) == (["new"], feed)


def test_a_leak_that_only_the_feed_shows_goes_when_its_post_does(harness):
    url, _ = post_in_feed(harness, ["Subscribers can read on."], [PRICE])
    harness.act(review.mark_taken_down, url)
    harness.scan()
    assert (harness.site.paths.count("/post"), "back" in harness.history(url)) == (2, False)
    harness.site.remove("/post")
    harness.scan(), harness.scan()
    assert harness.history(url)[-1] == "removed"


def test_a_leak_in_a_feed_stands_if_its_link_never_led_anywhere(harness):
    harness.profile(approved=False)
    url = harness.site.url + "/no-such-post"
    item = f"<item><link>{url}</link><description>{PRICE}</description></item>"
    add_watch(
        harness.store, "feed", harness.site.page("/feed.xml", f"<rss version='2.0'><channel>{item}</channel></rss>")
    )
    harness.scan(), harness.scan()
    assert harness.history(url) == ["new"]
