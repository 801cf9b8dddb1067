import os
import signal

import pytest
from sqlalchemy import update

from monitor.errors import SeepageError
from monitor.outbound.watches import add_watch, list_watches
from monitor.processes.child import ResourceLimits
from monitor.profiles.term_input import parse_term
from monitor.scans import history
from monitor.scans.steps import score
from monitor.store.tables.frontier import FrontierEntry, FrontierState
from monitor.store.tables.pages import PageScores, PageVersion
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, TERMS, page
from tests.support.warc import warc
from tests.support.web import Reply

BATTERIES = (
    "Our solid electrolyte came off the pilot line in March. Sintering at a lower heat stopped dendrite growth on the "
    "lithium anode, and cell yield rose. The solid electrolyte is now the pilot line's main product."
)


def links(*paths):
    return "".join(f'<a href="{path}">more</a>' for path in paths)


def test_a_terms_only_profile_reports_the_page_about_its_terms_and_no_other(harness):
    harness.profile("cells", {}, terms=[parse_term(term) for term in TERMS])
    about = harness.site.page("/about", page("Notes", "Boil the leeks for an hour. " * 200, BATTERIES))
    harness.site.page("/one", page("Teeth", "Sintering of dental crowns. " * 20), indexed=BATTERIES)
    harness.site.page("/two", page("Brains", "A dendrite is studied under a pilot line of funding."), indexed=BATTERIES)
    harness.site.page("/none", page("Soup", "Boil the leeks for an hour."), indexed=BATTERIES)
    scan = harness.scan()
    assert (scan.state, scan.checked, harness.found(verdicts=["suspected"])) == ("complete", 4, [about])
    assert (
        harness.count(PageScores, PageScores.distance.is_not(None)) == 2
    )  # for tuning: each page that holds two terms
    shown = harness.view(about)
    assert (shown.ranking.place, shown.ranking.of, shown.ranking.path[0]["url"]) == (1, 2, about)
    assert "solid electrolyte" in shown.excerpts[0].page.text


def test_links_are_followed_only_from_pages_that_resemble_a_profile(harness):
    harness.profile()
    hit = harness.site.page("/thread", page("Part one", PRICE) + links("/thread?page=2", "mailto:a@b", "http://[bad"))
    harness.site.route(
        "/thread", lambda request: Reply(page("x", CLOSURES if request.fields else PRICE) + links("?page=2"))
    )
    harness.site.page("/soup", page("Soup", "Boil the leeks.") + links("/recipe.pdf"), indexed=MEMO)
    harness.scan()
    assert harness.found() == [hit, f"{hit}?page=2"]
    assert "/recipe.pdf" not in harness.site.paths


@pytest.mark.both_databases
def test_a_page_that_only_frames_another_leads_to_it(harness):
    harness.profile()
    framed = harness.site.page("/inner", page("x", PRICE), indexed=False)
    harness.site.page("/viewer", '<html><iframe src="/inner"></iframe>', indexed=MEMO)
    harness.scan()
    assert framed in harness.found()


def test_an_endless_chain_of_links_ends_at_the_budget_and_files_go_first(harness):
    harness.profile()
    harness.configure(link_budget=3)
    harness.site.page("/hit", page("x", PRICE) + links(*(f"/hit/{n}" for n in range(40)), "/pack.txt"))
    harness.site.route("*", lambda request: Reply(page("x", PRICE) + links(request.path + "a", request.path + "b")))
    assert harness.scan().checked == 4
    assert "/pack.txt" in harness.site.paths


def test_an_unchanged_page_is_scored_again_only_when_a_profile_changes(harness):
    profile_id = harness.profile(documents={"price.txt": PRICE})
    url = harness.site.page("/later", CLOSURES, indexed=PRICE)
    harness.site.route("/later", Reply(CLOSURES, headers={"ETag": '"1"'}), Reply(status=304))
    assert (harness.scan().unchanged, harness.scan().unchanged, harness.found()) == (0, 1, [])
    assert harness.site.log[-1].headers["if-none-match"] == '"1"'
    harness.add(profile_id, {"closures.txt": CLOSURES})
    assert (harness.scan().unchanged, harness.found(), harness.count(PageVersion)) == (0, [url], 1)


@pytest.mark.both_databases
def test_a_page_that_becomes_a_finding_within_a_scan_is_in_its_total(harness, monkeypatch):
    profile_id = harness.profile(documents={"price.txt": PRICE})
    url = harness.site.page("/later", CLOSURES, indexed=PRICE)

    def score_then_change_the_profile(work, scan_id, lane):
        if not (scored := score_batch(work, scan_id, lane)) and harness.count(FrontierEntry, FrontierEntry.counted):
            monkeypatch.setattr(score, "_score_batch", score_batch)
            harness.add(profile_id, {"closures.txt": CLOSURES})
            with harness.store.write() as session:
                session.execute(
                    update(FrontierEntry).values(step=FrontierState.SCORE)
                )  # as a shorter way to the page does
            return True
        return scored

    score_batch = score._score_batch
    monkeypatch.setattr(score, "_score_batch", score_then_change_the_profile)
    scan = harness.scan()
    assert (scan.checked, scan.flagged, harness.found()) == (1, 1, [url])


def test_a_new_document_is_checked_against_kept_pages_without_fetching_them(harness):
    profile_id = harness.profile(documents={"price.txt": PRICE})
    url = harness.site.page("/later", CLOSURES, indexed=PRICE)
    harness.scan()
    harness.site.remove("/later")
    harness.add(profile_id, {"closures.txt": CLOSURES})
    harness.scan()
    assert (harness.found(), harness.site.paths.count("/later")) == ([url], 1)


@pytest.mark.parametrize("reply", [Reply("no", 403), Reply(b"%PDF-1.7 broken")], ids=["refused", "damaged"])
def test_the_snippet_is_scored_when_the_page_cannot_be_had(harness, reply):
    harness.profile()
    url = harness.site.route("/locked", reply)
    harness.engine.route("/search", Reply({"results": [{"url": url, "title": "Pack", "content": PRICE}]}))
    scan = harness.scan()
    [unreadable] = history.unreadable_pages(harness.store, harness.visible, scan.id)
    assert (scan.state, scan.checked, scan.unreadable, scan.flagged) == ("partial", 1, 1, 1)
    assert (unreadable.url, unreadable.snippet_scored, bool(unreadable.reason)) == (url, True, True)
    assert harness.view(url).version.origin == "snippet"


@pytest.mark.both_databases
def test_a_leak_sent_with_an_error_status_is_found_and_not_taken_for_removed(harness):
    harness.profile()
    url = harness.site.page("/leak", MEMO)
    harness.site.route("/leak", Reply(page("Gone", MEMO), 404))
    assert [harness.scan().flagged for _ in range(3)] == [1, 1, 1]
    assert harness.history(url) == ["new"]


def test_a_watched_site_is_crawled_to_its_depth_and_through_unchanged_pages(harness):
    harness.profile(approved=False)
    elsewhere = harness.web.site()
    add_watch(harness.store, "site", harness.site.page("/", "<p>Welcome</p>" + links("/a", "/dead", elsewhere.url)), 2)
    harness.site.page("/a", "<p>More</p>" + links("/b"))
    deep = harness.site.page("/b", "<p>Nothing yet</p>" + links("/c"))
    scan = harness.scan()
    assert (scan.state, scan.unreadable, harness.found()) == ("complete", 0, [])
    harness.site.page("/b", page("News", PRICE))
    assert (harness.scan().unchanged, harness.found()) == (2, [deep])
    assert ("/c" in harness.site.paths, elsewhere.log, harness.engine.log) == (False, [], [])


def test_a_site_without_end_is_cut_short_and_the_scan_says_so(harness):
    harness.profile(approved=False)
    harness.configure(site_budget=12)
    harness.site.route("*", lambda request: Reply("<p>Calendar</p>" + links(*(f"{request.path}{n}" for n in range(5)))))
    harness.site.route("/sitemap.xml", Reply("", 404))
    add_watch(harness.store, "site", harness.site.url, 10)
    scan = harness.scan()
    assert (scan.state, scan.checked) == ("partial", 12)
    assert "SEEPAGE_SITE_BUDGET" in scan.problems[0].remedy


def test_a_feeds_page_that_is_down_is_tried_in_the_next_scan(harness):
    harness.profile(approved=False)
    host = harness.web.site()
    url = host.route("/post", Reply("", 500))
    feed = f"<rss version='2.0'><channel><item><link>{url}</link></item></channel></rss>"
    add_watch(harness.store, "feed", harness.site.page("/feed.xml", feed))
    assert harness.scan().unreadable == 1
    host.page("/post", page("Post", PRICE))
    harness.scan()
    assert harness.found() == [url]


def test_an_archive_is_read_once_and_then_watches_nothing(harness, tmp_path):
    harness.profile(approved=False)
    url = harness.site.url + "/then"
    (tmp_path / "crawl.warc").write_bytes(
        warc({f"{url}{n}": f"Page {n}" for n in range(300)} | {url: page("x", PRICE)})
    )
    add_watch(harness.store, "archive", str(tmp_path / "crawl.warc"))
    first = harness.scan()
    assert (first.state, first.checked, harness.found(), harness.site.log) == ("complete", 301, [url], [])
    assert [problem.kind for problem in harness.scan().problems] == ["unwatched"]


def test_an_archived_copy_without_the_leak_does_not_remove_it(harness, tmp_path):
    harness.profile()
    url = harness.site.page("/leak", page("x", FINANCING, PRICE))
    harness.scan()
    (tmp_path / "old.warc").write_bytes(warc({url: "Coming soon."}))
    add_watch(harness.store, "archive", str(tmp_path / "old.warc"))
    harness.scan()
    assert harness.history(url) == ["new"]


def test_a_broken_watch_is_a_problem_with_a_remedy(harness):
    harness.profile()
    add_watch(harness.store, "feed", harness.site.page("/feed", "Not a feed."))
    scan = harness.scan()
    assert (scan.state, scan.problems[0].source, scan.problems[0].remedy) == ("partial", "feed", "Check its URL.")
    assert "RSS" in list_watches(harness.store)[0].failure


def hang(*arguments):
    signal.pause()


def crash(*arguments):
    os.kill(os.getpid(), signal.SIGBUS)


def swell(*arguments):
    return bytearray(2**31)


@pytest.mark.parametrize(
    ("kind", "parser", "fault", "reason"),
    [
        ("feed", "feed.read_feed", hang, "took longer than"),
        ("feed", "feed.read_feed", crash, "crashed"),
        ("site", "site.read_sitemap", swell, "memory"),
    ],
)
def test_a_feed_or_sitemap_that_ruins_its_parser_costs_one_watch(harness, monkeypatch, kind, parser, fault, reason):
    monkeypatch.setattr(f"crawler.sources.{parser}", fault)
    monkeypatch.setattr(
        "monitor.scans.resources.PARSING", ResourceLimits(seconds=0.3 if fault is hang else 60, memory=2**30)
    )
    harness.profile()
    leak, hostile = harness.site.page("/leak", MEMO), harness.web.site()
    add_watch(harness.store, kind, hostile.page("/sitemap.xml", "<p>Anything", indexed=False))
    scan = harness.scan()
    [problem] = scan.problems
    assert (scan.state, harness.found(), reason in problem.message) == ("partial", [leak], True)


@pytest.mark.parametrize("watch", [("site", "ftp://x/"), ("feed", ""), ("archive", "no-such.warc"), ("blog", "x")])
def test_a_bad_watch_is_refused(store, watch):
    with pytest.raises(SeepageError):
        add_watch(store, *watch)


def test_a_watched_site_is_followed_to_where_it_has_moved(harness):
    harness.profile()
    moved, elsewhere = harness.web.site(), harness.web.site()
    harness.site.redirect(
        "/", moved.page("/en/", '<p>Posts</p><a href="post">1</a> <a href="out">2</a>', indexed=False)
    )
    post = moved.page("/en/post", page("Post", PRICE), indexed=False)
    moved.redirect("/en/out", elsewhere.page("/", '<p>Shop</p><a href="/more">More</a>', indexed=False))
    add_watch(harness.store, "site", harness.site.url, 3)
    harness.scan()
    assert (harness.found(), "/more" in elsewhere.paths) == ([post], False)


def test_a_watched_folders_files_are_read_wherever_the_site_keeps_them(harness):
    harness.profile()
    attached = harness.site.page("/uploads/pack.txt", PRICE, indexed=False)
    links = f'<p>Posts</p><a href="{attached}">The pack</a> <a href="/shop">Shop</a>'
    add_watch(harness.store, "site", harness.site.page("/blog/", links, indexed=False))
    harness.scan()
    assert (harness.found(), "/shop" in harness.site.paths) == ([attached], False)


@pytest.mark.both_databases
def test_a_mistyped_site_makes_a_scan_partial_and_a_stale_hit_does_not(harness):
    harness.profile()
    harness.site.indexed["/taken-down"] = PRICE
    stale = harness.scan()
    assert (stale.state, stale.unreadable) == ("complete", 1)
    add_watch(harness.store, "site", harness.site.url + "/blgo/")
    scan = harness.scan()
    assert (scan.state, [problem.remedy for problem in scan.problems]) == ("partial", ["Check its URL."])
