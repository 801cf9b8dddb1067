from datetime import timedelta

import pytest
from sqlalchemy import delete, update

from monitor import clock
from monitor.findings import inbox
from monitor.profiles import catalogue
from monitor.scans.runner import run_scan
from monitor.store.tables.findings import Evidence, Finding
from monitor.store.tables.scans import ProblemKind, Scan, ScanProblem, ScanStage, ScanState
from monitor.web.routes import inbox as inbox_page
from scoring.detectors import DETECTOR_NAMES
from tests.monitor.web.client import notice, soup, titles, words
from tests.support.scene import HOSTILE_TITLE, TERMS

PASTE, REWORDING = "Halden offer, from the board pack", "Depot closures rumoured"


def row_of(store, title):
    return next(row for row in inbox.inbox(store, [1, 2]) if row.title == title)


def change(store, statement):
    with store.write() as session:
        session.execute(statement)


def test_the_inbox_filters_by_profile_document_verdict_site_and_date(analyst):
    def found(**chosen):
        reply = analyst.submit("/findings/filter", **{"profile": "", "since": ""} | chosen)
        assert "127.0.0" not in str(reply.url)
        return set(titles(reply))

    today = clock.now().date()
    assert found(profile=1) == found(document=1) == {PASTE, REWORDING, HOSTILE_TITLE}
    assert found(verdict="reworded") == {REWORDING}
    assert found(site_name=row_of(analyst.store, PASTE).site) == {PASTE}
    assert PASTE in found(since=today - timedelta(1), until=today)
    assert found(since=today + timedelta(1)) == set()
    assert "No finding here matches" in analyst.read("/?profile=2&verdict=copied")


def test_pages_of_the_inbox_hold_each_finding_once(analyst, monkeypatch):
    everything = titles(analyst.get("/"))
    monkeypatch.setattr(inbox_page, "ROWS", 2)
    reply = analyst.get("/")
    paged = titles(reply)
    while link := soup(reply).select_one("[rel=next]"):
        reply = analyst.get(link["href"])
        paged += titles(reply)
    assert paged == everything
    assert titles(analyst.get("/?page=99")) == everything[:2]


@pytest.mark.parametrize(
    ("action", "state"), [("confirm", "confirmed"), ("dismiss", "dismissed"), ("taken-down", "taken-down")]
)
def test_a_bulk_action_moves_findings_and_can_be_undone(analyst, action, state):
    ids = [row_of(analyst.store, title).id for title in (PASTE, REWORDING)]
    reply = analyst.submit(f"/findings/{action}", page="/", ids=ids, reason="Not our text")
    assert PASTE not in titles(reply)
    assert set(titles(analyst.get(f"/?state={state}"))) == {PASTE, REWORDING}
    offered = soup(reply).select_one(".notice [name=action_id]")["value"]
    assert {PASTE, REWORDING} <= set(titles(analyst.submit("/findings/undo", page="/", action_id=offered)))


def test_a_dismissal_needs_a_reason_and_an_action_needs_a_finding(analyst):
    assert "Give a reason" in notice(analyst.submit("/findings/dismiss", ids=1))
    assert "Tick the findings" in notice(analyst.submit("/findings/confirm"))


def test_an_ignored_site_is_listed_until_it_is_taken_back(analyst):
    analyst.submit("/findings/ignore", ids=row_of(analyst.store, REWORDING).id)
    assert titles(analyst.get("/?profile=1")) == [PASTE]
    analyst.submit(soup(analyst.get("/?state=ignored")).select_one("[action*=ignored-sites]")["action"])
    assert len(titles(analyst.get("/?profile=1"))) == 3


def test_a_finding_shows_both_passages_its_query_and_every_detector(analyst):
    page = soup(analyst.get(f"/findings/{row_of(analyst.store, REWORDING).id}"))
    theirs, ours = page.select(".sides blockquote")
    assert "are to be shut" in theirs.get_text()
    assert "we would close" in ours.get_text()
    for side in (theirs, ours):
        marked = " ".join(mark.get_text() for mark in side.select("mark"))
        assert "refrigerated traffic" in marked
        assert not {"shut", "close"} & set(marked.split())
    assert '"' in page.select_one("dd.query").get_text()
    assert len(page.select(".detectors h3")) == len(DETECTOR_NAMES)


def test_a_stored_page_is_shown_as_text_and_only_under_its_own_finding(analyst):
    own, other = (row_of(analyst.store, title).id for title in (HOSTILE_TITLE, PASTE))
    link = soup(analyst.get(f"/findings/{own}")).select_one("[href*=versions]")["href"]
    stored = soup(analyst.get(link)).select_one(".stored")
    assert "Has anyone else seen this?" in stored.get_text()
    assert not stored.find_all()
    assert analyst.get(link.replace(f"/{own}/", f"/{other}/", 1)).status_code == 404


def test_a_passage_declared_public_is_listed_with_the_profile(analyst):
    analyst.submit(f"/findings/{row_of(analyst.store, REWORDING).id}/public", passage=1)
    assert "refrigerated traffic" in analyst.read("/profiles/1/documents?kind=exclusion")


def test_stepping_follows_the_inbox(analyst):
    first, second, *_, last = (row.id for row in inbox.inbox(analyst.store, [1, 2]))
    assert analyst.get(f"/findings/{first}/step").url.path == f"/findings/{second}"
    assert analyst.get(f"/findings/{second}/step?to=previous").url.path == f"/findings/{first}"
    assert "last finding" in words(analyst.get(f"/findings/{last}/step"))


def test_an_empty_inbox_says_why_it_is_empty(newcomer, analyst):
    assert "Nothing is watched yet" in newcomer.read("/")
    catalogue.create_profile(newcomer.store, "Plans")
    assert "No scan has finished" in newcomer.read("/")
    change(analyst.store, delete(Finding))
    assert "Nothing found The last scan made" in analyst.read("/")


@pytest.mark.parametrize(
    "broken",
    [
        {"state": ScanState.FAILED},
        {"state": ScanState.PARTIAL},
        {"state": ScanState.STOPPED, "finished_at": None},
        {"state": ScanState.RUNNING, "finished_at": None, "progressed_at": clock.now() - timedelta(hours=1)},
        {"finished_at": clock.now() - timedelta(days=2)},
    ],
)
def test_a_scan_in_trouble_never_reads_as_all_clear(analyst, broken):
    change(analyst.store, delete(Finding))
    change(analyst.store, update(Scan).values(broken))
    if broken.get("state") is ScanState.PARTIAL:
        with analyst.store.write() as session:
            session.add(ScanProblem(scan_id=1, kind=ProblemKind.SOURCE, message="It is down.", remedy="Wait."))
    page = soup(analyst.get("/"))
    assert page.title.get_text().startswith("(!)")
    assert page.select(".callout.bad, .callout.warning")
    assert not page.select(".good")


def test_a_profile_that_the_last_scan_missed_is_not_all_clear(analyst):
    change(analyst.store, delete(Finding))
    catalogue.create_profile(analyst.store, "Added since")
    assert "not an all-clear The last scan did not look for Added since" in analyst.read("/")


def test_pages_say_when_the_model_is_absent(newcomer):
    assert "embedding model is not installed" in newcomer.read("/")


def test_a_suspected_page_shows_the_terms_that_were_seen(analyst):
    row = next(row for row in inbox.inbox(analyst.store, [2]) if not row.tripped)
    marked = {mark.get_text() for mark in soup(analyst.get(f"/findings/{row.id}")).select("blockquote mark")}
    assert len(marked) > 1
    assert marked <= {term.partition("=")[0] for term in TERMS}


def test_a_title_that_is_not_valid_unicode_does_not_break_the_inbox(analyst):
    change(analyst.store, update(Evidence).values(title="Half \ud83d a pair"))
    assert "Half ? a pair" in titles(analyst.get("/"))


def test_a_scan_is_stopped_and_resumed(analyst, monkeypatch):
    monkeypatch.setattr("monitor.web.routes.scans.scan_in_background", lambda store: run_scan(store).id)
    unfinished = {
        "state": ScanState.RUNNING,
        "stage": ScanStage.RANK,
        "finished_at": None,
        "progressed_at": clock.now(),
    }
    change(analyst.store, update(Scan).values(unfinished))
    assert soup(analyst.get("/scans/1")).select("[data-live]")
    assert "Resume the scan" in words(analyst.submit("/scans/stop", page="/scans/1"))
    resumed = analyst.submit("/scans/start")
    assert (resumed.url.path, soup(resumed).select_one("main .status").get_text()) == ("/scans/1", "Complete")
