from datetime import timedelta

import pytest
from sqlalchemy import func, select

from monitor import clock
from monitor.findings import review
from monitor.profiles import catalogue
from monitor.scans.watches import add_watch
from monitor.store.columns import Table
from monitor.store.tables.pages import Body, Page, Version
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, page
from tests.support.web import Reply


def leak(world, *paragraphs, path="/leak"):
    return world.site.page(path, page("Pack", *paragraphs), indexed=MEMO)


def test_a_leak_changes_is_removed_and_comes_back(world):
    world.profile()
    url = leak(world, PRICE)
    for paragraphs in ([PRICE], [PRICE, "Visitors today: 17"], [PRICE, CLOSURES], ["Removed on request."], [PRICE]):
        world.site.page("/leak", page("Pack", *paragraphs), indexed=not world.findings() and MEMO)
        world.scan()
    assert world.history(url) == ["new", "changed", "removed", "back"]
    assert "Malmö" not in str(world.view(url).excerpts[0].page.text)


def test_one_failed_fetch_is_not_a_removal(world):
    world.profile()
    url = leak(world, PRICE)
    world.scan()
    world.site.route("/leak", Reply("", 403))
    world.scan(), world.scan()
    world.site.remove("/leak")
    world.scan()
    assert world.history(url) == ["new"]
    assert (world.scan().flagged, world.history(url)) == (0, ["new", "removed"])
    leak(world, PRICE)
    assert (world.scan().flagged, world.history(url)) == (1, ["new", "removed", "back"])


def test_a_profile_can_turn_following_up_off(world):
    catalogue.change_profile(world.store, world.profile(), follow_up=False)
    leak(world, PRICE)
    world.scan()
    world.site.indexed.clear()
    world.scan()
    assert world.site.paths.count("/leak") == 1


def test_a_leak_marked_taken_down_that_is_still_there_is_back(world):
    world.profile()
    url = leak(world, PRICE)
    world.scan()
    world.act(review.mark_taken_down, url)
    world.scan()
    assert (world.history(url), world.view(url).row.state) == (["new", "taken-down", "back"], "confirmed")


def test_evidence_outlives_the_document(world):
    profile_id = world.profile()
    url = leak(world, PRICE)
    world.scan()
    world.add(profile_id, {"memo.txt": FINANCING})
    scan, shown = world.scan(), world.view(url)
    assert (scan.flagged, shown.row.state, world.history(url)) == (1, "open", ["new"])
    assert "41 euros" in shown.excerpts[0].document.text


def test_a_page_seen_before_the_release_stays_a_finding_even_as_it_changes(world):
    profile_id = world.profile()
    early = leak(world, PRICE)
    world.scan()
    world.add(profile_id, {}, uploaded_public=[("release.txt", PRICE.encode())], released_at=clock.now() + timedelta(1))
    world.wait(days=2)
    leak(world, PRICE, "Visitors today: 17")
    leak(world, PRICE, path="/reprint")
    world.scan()
    assert world.found(states=["open"]) == [early]


def test_storage_stops_growing_but_every_version_of_a_confirmed_finding_stays(world):
    def rows():
        with world.store.read() as session:
            growing = {"scans", "coverage", "versions", "bodies"}
            tables = [table for table in Table.metadata.sorted_tables if table.name not in growing]
            return sum(session.scalar(select(func.count()).select_from(table)) for table in tables)

    world.profile()
    world.configure(keep_days=2, history_days=2)
    sizes = []
    for day in range(6):
        url = leak(world, PRICE, f"Visitors today: {day}")
        leak(world, f"The soup of day {day}", path=f"/soup/{day}")
        world.scan()
        world.act(review.confirm, url)
        world.site.remove(f"/soup/{day}")
        sizes.append(rows())
        world.wait(days=1)
    assert sizes[3] == sizes[4] == sizes[5]
    assert (len(world.view(url).versions), world.count(Version)) == (6, 6 + 2)


def test_clear_pages_are_kept_only_up_to_a_size(world):
    world.profile()
    world.configure(keep_megabytes=1)
    url = leak(world, PRICE, "filler " * 200_000)
    for number in range(4):
        leak(world, f"{number} " + "soup " * 80_000, path=f"/soup/{number}")
    world.scan()
    assert (world.found(), world.count(Body)) == ([url], 1 + 2)


def test_deleting_a_profile_leaves_nothing_derived_from_it(world):
    profile_id = world.profile()
    url = leak(world, PRICE)
    leak(world, "Soup", path="/soup")
    world.scan()
    world.site.remove("/soup")  # so that only an earlier scan led there
    world.scan()
    world.act(review.ignore_sites, url)
    catalogue.delete_profile(world.store, profile_id)
    assert {table.name for table in Table.metadata.sorted_tables if world.count(table)} == {"home", "scans", "sources"}


def test_deleting_a_profile_spares_the_pages_of_anothers_findings(world):
    first = world.profile()
    world.profile("second", {"price.txt": PRICE})
    url = leak(world, PRICE)
    world.scan()
    catalogue.delete_profile(world.store, first)
    assert (world.count(Page), world.view(url).row.profile, world.view(url).query) == (1, "second", None)


def post_in_feed(world, on_page, in_feed):
    world.profile()
    url = world.site.page("/post", page("Post", *on_page), indexed=False)
    item = f"<item><link>{url}</link><description>{' '.join(in_feed)}</description></item>"
    feed = world.site.page("/feed.xml", f"<rss version='2.0'><channel>{item}</channel></rss>", indexed=False)
    add_watch(world.store, "feed", feed)
    world.scan()
    return url, feed


def test_a_post_and_its_feed_entry_are_one_finding_that_goes_with_the_post(world):
    url, _ = post_in_feed(world, [PRICE], [PRICE])
    assert world.found() == [url]
    world.site.page("/post", page("Post", "Withdrawn."), indexed=False)
    world.scan()
    assert world.history(url) == ["new", "removed"]


@pytest.mark.parametrize("teaser", ["Subscribers can read on.", PRICE])
def test_a_leak_that_the_feed_shows_stands_though_the_post_holds_less(world, teaser):
    url, feed = post_in_feed(world, [teaser], [PRICE, FINANCING])
    world.scan()
    assert (world.history(url), world.view(url).version.final_url) == (["new"], feed)


def test_a_leak_that_only_the_feed_shows_goes_when_its_post_does(world):
    url, _ = post_in_feed(world, ["Subscribers can read on."], [PRICE])
    world.act(review.mark_taken_down, url)
    world.scan()
    assert (world.site.paths.count("/post"), "back" in world.history(url)) == (2, False)
    world.site.remove("/post")
    world.scan(), world.scan()
    assert world.history(url)[-1] == "removed"


def test_a_leak_in_a_feed_stands_if_its_link_never_led_anywhere(world):
    world.profile(approved=False)
    url = world.site.url + "/no-such-post"
    item = f"<item><link>{url}</link><description>{PRICE}</description></item>"
    add_watch(world.store, "feed", world.site.page("/feed.xml", f"<rss version='2.0'><channel>{item}</channel></rss>"))
    world.scan(), world.scan()
    assert world.history(url) == ["new"]
