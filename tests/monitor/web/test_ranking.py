import pytest

from monitor.findings import inbox
from monitor.profiles.tuning import load_tuning, save_measure
from monitor.ranking.listing import RankBy, ranked_pages
from monitor.reports.building import make_report
from monitor.reports.views import get_report
from tests.monitor.api.conftest import client
from tests.monitor.web.client import Form, notice, soup, words


@pytest.fixture(autouse=True)
def commands_use_the_scanned_home(scanned_store, monkeypatch):
    monkeypatch.setenv("SEEPAGE_HOME", str(scanned_store.settings.home))


@pytest.mark.parametrize("by", list(RankBy))
def test_the_page_the_command_and_the_api_give_one_order(analyst, seepage, by):
    name, profile_id = ("Halden merger", 1) if by is RankBy.COBAN else ("Battery research", 2)
    records = seepage("ranking", name, "--by", by, "--json").records
    scores = [record["fusion"] if by is RankBy.FUSION else record["detectors"][by] for record in records]
    assert scores == sorted(scores, reverse=True)
    assert (len(set(scores)) > 2, "clear" in {record["verdict"] for record in records}) == (True, True)
    items = client(analyst.store, "script").get(f"/profiles/{profile_id}/ranking", params={"by": by}).json()["items"]
    assert items == records
    rows = soup(analyst.get(f"/profiles/{profile_id}/ranking?by={by}")).select("[data-row]")
    assert all(record["page"] in row.get_text() for record, row in zip(records, rows, strict=True))


def test_the_fusion_orders_suspected_pages_in_the_inbox_and_the_report(scanned_store):
    suspected = [row.id for row in inbox.inbox(scanned_store, [2]) if not row.tripped]
    assert len(suspected) > 3
    fusion = {page.finding: page.fusion for page in ranked_pages(scanned_store, 2)}
    reported = [row.id for row in get_report(scanned_store, [2], make_report(scanned_store)).suspected]
    for ids in (suspected, reported):
        assert [fusion[one] for one in ids] == sorted((fusion[one] for one in ids), reverse=True)


def test_a_point_on_the_disc_opens_its_page_which_can_be_made_a_finding(analyst):
    links = [link["href"] for link in soup(analyst.get("/profiles/2/tuning")).select(".disc a")]
    assert any(link.startswith("/findings/") for link in links)
    near_miss = next(link for link in links if "/ranking/" in link)
    assert "It raises no alarm" in analyst.read(near_miss)
    stale = Form(analyst, near_miss, f"{near_miss}/finding")
    made = Form(analyst, near_miss, f"{near_miss}/finding").send()
    assert ("now a finding" in notice(made), "Made a finding by analyst" in words(made)) == (True, True)
    again = stale.send()
    assert (again.url, "Nothing was changed" in notice(again)) == (made.url, True)


def test_the_command_makes_a_finding_by_its_address(scanned_store, seepage):
    last = seepage("ranking", "Battery research", "--json").records[-1]
    assert "is now finding" in seepage("review", "make-finding", "Battery research", last["page"]).out
    assert seepage("review", "make-finding", "Halden merger", last["page"]).status == 2
    assert "I²R's activation: the profile -> http" in seepage("ranking", "Battery research").out


def test_an_open_tuning_tab_previews_with_the_reviews_made_since(analyst):
    def leaving():
        return int(
            soup(analyst.get("/profiles/2/tuning/preview?threshold=0.99")).select_one("#outcome b").text.split()[0]
        )

    analyst.get("/profiles/2/tuning")
    before = leaving()
    analyst.submit("/findings/confirm", ids=next(row.id for row in inbox.inbox(analyst.store, [2]) if not row.tripped))
    assert leaving() == before - 1


def test_a_line_saved_beyond_the_measured_pages_outdates_them_so_that_the_next_scan_measures_more(scanned_store):
    tuning = load_tuning(scanned_store, 1)
    save_measure(scanned_store, 1, tuning, tuning.choose(threshold=0.1))
    assert (tuning.outdated, load_tuning(scanned_store, 1).outdated) == (False, True)


def test_tuning_through_the_api(scanned_store):
    api = client(scanned_store)
    preview = api.get("/profiles/2/tuning", params={"threshold": 0.99}).json()
    assert (bool(preview["leaving"]), preview["saved"]) == (True, preview["default"])
    saved = api.put("/profiles/2/tuning", json={"threshold": 0.99}).json()
    assert (saved["saved"]["threshold"], saved["leaving"]) == (0.99, preview["leaving"])


def test_a_graph_edit_that_changes_nothing_says_so(analyst):
    reply = analyst.submit("/profiles/1/tuning/graph", page="/profiles/1/tuning", term="giraffe", score=0)
    assert "is not in the graph" in notice(reply)
