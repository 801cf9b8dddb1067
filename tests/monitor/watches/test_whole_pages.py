"""Shells, pictures and listings: their budgets, who may learn of them, and polls.

A double stands in for Chromium, which tests/crawler/browser and test_every_form.py run.
"""

from datetime import timedelta

import pytest
from PIL import Image

from crawler import browser
from crawler.browser import Rendering
from crawler.fetch import FetchResult, Outcome
from crawler.formats import ocr
from crawler.formats.extracted import ExtractedText
from monitor.outbound.ledger import entries
from monitor.outbound.watches import add_watch
from monitor.scans import history, resources
from monitor.scans.notes import visible_notes
from monitor.store.tables.profiles import Profile
from tests.monitor.watches.conftest import add_hits
from tests.support.databases import only_sqlite
from tests.support.files import png, saved
from tests.support.scene import CLOSURES, PRICE, page
from tests.support.watched import Feed
from tests.support.web import Reply

SHELL = '<html><div id="root"></div><script src="/app.js"></script>'
INDEX = "<html><title>Index of /files</title>" + "".join(f'<a href="{n}.txt">{n}.txt</a> ' for n in range(3))
SCREENSHOT = png(PRICE)
PHOTOGRAPH = saved(Image.radial_gradient("L").resize((600, 400)), "JPEG")


@pytest.fixture
def shown(monkeypatch):
    """What the browser makes of each URL. It fails on any other."""
    shown = {}

    def render(self, url, *callbacks, **options):
        if url not in shown:
            return Rendering("it needs a browser, but that ended")
        return Rendering(page=FetchResult(url, url, Outcome.OK, status=200, body=f"<html>{shown[url]}".encode()))

    monkeypatch.setattr(browser, "is_installed", lambda: True)
    monkeypatch.setattr(browser.Renderer, "render", render)
    return shown


@pytest.fixture
def ocr_runs(monkeypatch, tmp_path):
    """Makes OCR read PRICE in any picture. Returns a function that counts its runs, in any process."""
    (log := tmp_path / "ocr").touch()

    def recognise(*_):
        with log.open("a") as file:
            file.write(".")
        return ExtractedText(PRICE, "image")

    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "recognise", recognise)
    return lambda: len(log.read_text())


def unread(harness, scan, visible=None):
    pages = history.unreadable_pages(harness.store, harness.visible if visible is None else visible, scan.id)
    return {one.url: one.reason for one in pages}


def thread(*sources):
    return page("Seen on a train", "Have a look.") + "".join(f'<img src="{source}">' for source in sources)


@only_sqlite
def test_a_poll_reads_the_shells_and_pictures_that_a_feed_leads_to(harness, service, shown, ocr_runs):
    site = harness.site
    harness.profile(approved=False)
    add_watch(harness.store, "feed", (feed := Feed(harness.web.site())).url, interval=timedelta(minutes=5))
    harness.configure(render_budget=1, picture_budget=2)
    for number in range(2):  # each poll has the budgets anew
        first, second = (site.page(f"/{number}{name}.png", SCREENSHOT) for name in "ab")
        shown[shell := site.page(f"/paste/{number}", SHELL)] = page("A paste", CLOSURES) + thread(first)
        feed.post(thread(second), shell)
        assert service.poll(minutes=5)
        assert {shell, first, second} <= set(harness.found())


def test_pictures_past_the_budget_are_named_and_each_scan_gets_further(harness, ocr_runs, seepage):
    site = harness.site
    profile_id = harness.profile(approved=False)
    photograph, shot = site.page("/view.png", PHOTOGRAPH), site.page("/shot.png", SCREENSHOT)
    others = [site.page(f"/{number}.jpg", PHOTOGRAPH) for number in range(2)]
    add_watch(harness.store, "site", site.page("/", thread("/logo.png", photograph, shot, *others)))
    harness.configure(picture_budget=1, site_budget=1)
    scan = harness.scan()
    reason = "a picture past SEEPAGE_PICTURE_BUDGET, as are 2 more on its page"
    assert (scan.state, unread(harness, scan)) == ("complete", {shot: reason})
    assert unread(harness, harness.scan()).keys() == {others[0]}
    row = harness.view(shot).row
    assert (row.title, row.found_on) == ("Seen on a train", f"{site.url}/")
    told = seepage("findings", str(row.id)).out
    assert f"Found on {site.url}/\n" in told
    assert "The leak is a picture" in told
    harness.add(profile_id, {"more.txt": "The canteen will serve herring on Fridays, until the kitchen is rebuilt."})
    harness.scan()
    assert (harness.history(shot), ocr_runs(), "/logo.png" in site.paths) == (["new"], 1, False)


@only_sqlite
def test_a_finding_rests_on_the_rendered_page_and_outlasts_the_browsers_failure(harness, shown):
    site = harness.site
    harness.profile(approved=False)
    shells = [site.page("/bare", SHELL), site.page("/teaser", f'{SHELL}<meta name="description" content="{PRICE}">')]
    add_watch(harness.store, "site", site.page("/", "".join(f'<a href="{url}">A paste</a> ' for url in shells)))
    shown |= dict.fromkeys(shells, page("A paste", PRICE, CLOSURES))
    harness.configure(render_budget=0)
    assert unread(harness, harness.scan()) == {shells[0]: "it needs a browser, and is past SEEPAGE_RENDER_BUDGET"}
    harness.configure(render_budget=2)
    shown[shells[0]] = page("A paste", "Nothing of note.")
    assert unread(harness, harness.scan()) == {}
    shown[shells[0]] = shown[shells[1]]
    harness.scan()
    shown.clear()
    assert unread(harness, harness.scan()) == dict.fromkeys(shells, "it needs a browser, but that ended")
    assert list(map(harness.history, shells)) == [["new"], ["new", "changed"]]


@only_sqlite
def test_what_a_restricted_profiles_hits_lead_to_is_shown_to_its_users_alone(harness, monkeypatch):
    site = harness.site
    profile_id = harness.profile()
    with harness.store.write() as session:
        session.get(Profile, profile_id).restricted = True
    site.route("*", Reply("Minutes of no interest."))
    site.page("/shot.png", SCREENSHOT, indexed=False)
    hits = [site.page(path, body) for path, body in {"/t": thread("/shot.png"), "/files/": INDEX, "/p": SHELL}.items()]
    add_hits(harness, hits)
    harness.configure(link_budget=2)
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    monkeypatch.setattr(browser, "is_installed", lambda: False)
    scan = harness.scan()
    assert unread(harness, scan).keys() == {site.url + path for path in ("/shot.png", "/files/2.txt", "/p")}
    assert (scan.state, unread(harness, scan, ())) == ("complete", {})
    assert [any("not installed" in note.message for note in visible_notes(scan, ids)) for ids in ([1], [])] == [1, 0]
    with harness.store.read() as session:
        assert not [one.url for one in entries(session, ()) if one.url.startswith(site.url)]


@only_sqlite
def test_a_check_reads_a_shell_and_its_pictures_as_one_page_and_each_listed_file(
    harness, seepage, shown, ocr_runs, monkeypatch
):
    site = harness.site
    harness.profile(approved=False)
    monkeypatch.setattr("monitor.analysis.live_pages.Fetcher", lambda policy: resources.Fetcher(policy, None))  # reused
    site.route("*", Reply(CLOSURES))
    site.route("/closed.png", Reply(status=403))
    shown[shell := site.page("/paste", SHELL)] = thread(site.page("/shot.png", SCREENSHOT))
    album, closed = site.page("/a", thread(site.page("/view.jpg", PHOTOGRAPH))), site.page("/c", thread("/closed.png"))
    index, broken = site.page("/files/", INDEX), site.page("/broken", SHELL)
    results = {one["page"]: one for one in seepage("check", shell, album, closed, index, broken, "--json").records}
    listed = {f"{index}{number}.txt": "copied" for number in range(3)}
    expected = {shell: "copied", album: "clear", closed: "unreadable", index: "clear", broken: "unreadable"} | listed
    assert ({url: one["verdict"] for url, one in results.items()}, ocr_runs()) == (expected, 1)
    assert "/closed.png" in results[closed]["why"]
    monkeypatch.setattr("monitor.cli.commands.check.FEW_URLS", 0)
    assert "Add --pictures" in seepage("check", closed).err
    assert site.paths.count("/closed.png") == 1
