import socket

import pytest
from pydantic import SecretStr

from crawler.sources.base import CONTROL_QUERIES, SourceConfig
from monitor.errors import SeepageError
from monitor.outbound import ledger, sources
from monitor.outbound.watches import add_watch
from monitor.profiles.queries import approvals
from monitor.profiles.queries.editing import list_queries
from monitor.scans import history
from monitor.scans.context import ScanContext
from monitor.scans.control import start_scan
from monitor.scans.steps.search import rested_sources, search
from tests.support.scene import MEMO, PRICE, page
from tests.support.web import Reply

GERMAN = (
    "Der Vorstand hat gestern beschlossen, dass die Fabrik geschlossen werden soll, weil sich die Lage seit dem Sommer "
    "nicht verbessert hat. Die Mitarbeiter wissen davon bisher nichts und sollen erst nach der Sitzung davon erfahren."
)


def sent(harness, visible=None):
    with harness.store.read() as session:
        return ledger.entries(session, harness.visible if visible is None else visible, limit=1000)


def test_a_leak_is_found_once_with_its_evidence_and_the_query_that_led_there(harness):
    harness.profile()
    url = harness.site.page("/leak", page("Board pack", "Seen on a drive.", MEMO))
    scan = harness.scan()
    shown = harness.view(url)
    assert (scan.state, scan.candidates, scan.flagged, scan.new_findings) == ("complete", 1, 1, 1)
    assert harness.site.paths.count("/leak") == 1
    assert (shown.row.verdict, shown.row.documents, shown.row.title) == ("copied", ["memo.txt"], "Board pack")
    assert all(one.document.text == MEMO[one.document.start : one.document.end] for one in shown.excerpts)
    assert "41 euros a share" in shown.excerpts[0].page.text
    assert shown.query in harness.engine.queries


def test_the_results_of_all_sources_are_merged(harness, monkeypatch):
    both, serper = harness.site.page("/both", MEMO), harness.web.site()
    only = harness.site.page("/only", PRICE, indexed=False)
    serper.route("/search", Reply({"organic": [{"link": f"{both}?utm_source=x#top"}, {"link": only}]}))
    config = SourceConfig(searxng_url=harness.engine.url, serper_key="key", serper_url=serper.url)
    monkeypatch.setattr("monitor.outbound.config.source_config", lambda _: config)
    harness.configure(sources=("searxng", "serper"), query_budget=1)
    harness.profile()
    scan = harness.scan()
    assert (scan.searches, scan.candidates, harness.found()) == (2, 2, [both, only])


@pytest.mark.both_databases
def test_the_ledger_holds_exactly_what_was_sent_and_hides_it_from_other_profiles_users(harness):
    harness.profile()
    harness.site.page("/leak", MEMO)
    harness.site.redirect("/leak", harness.site.page("/moved", MEMO, indexed=False))
    harness.scan()
    assert sorted(entry.url for entry in sent(harness)) == sorted(request.url for request in harness.web.log)
    assert [entry.query for entry in reversed(sent(harness)) if entry.purpose == "search"] == harness.engine.queries
    assert {entry.query for entry in sent(harness, visible=set())} <= set(CONTROL_QUERIES)


def test_each_request_is_in_the_ledger_by_the_time_it_arrives(harness):
    def on_record(reply):
        def answer(request):
            arrivals.append([entry.purpose for entry in sent(harness) if entry.url == request.url])
            return reply

        return answer

    harness.profile()
    arrivals, site = [], harness.web.site()
    site.route("/robots.txt", on_record(Reply(status=404)))
    site.route("/moved", on_record(Reply(status=500)), on_record(Reply(MEMO)))
    site.route("/leak", on_record(Reply(status=302, headers={"Location": "/moved"})))
    site.indexed["/leak"] = MEMO
    harness.scan()
    assert arrivals == [["robots"], ["page"], ["redirect"], ["retry", "redirect"]]
    assert [entry.status for entry in sent(harness)[:4]] == [200, 500, 302, 404]


def test_a_profile_that_nothing_watches_makes_the_scan_partial(harness):
    harness.profile()
    unwatched = harness.profile("other", {"note.txt": PRICE}, approved=False)
    scan = harness.scan()
    [problem] = scan.problems
    assert (scan.state, problem.kind, problem.profile_id) == ("partial", "unwatched", unwatched)
    assert "Approve" in problem.remedy
    assert history.visible_problems(scan, harness.visible - {unwatched}) == []
    assert [(row.approved > 0, row.searches) for row in history.coverage(harness.store, harness.visible, scan.id)] == [
        (True, len(harness.engine.queries)),
        (False, 0),
    ]


def test_there_is_no_scan_without_a_profile(harness):
    with pytest.raises(SeepageError, match="no active profile"):
        harness.scan()


def test_the_budget_holds_for_the_day_and_the_next_goes_on_where_it_ended(harness):
    harness.profile()
    harness.configure(query_budget=2)
    first, again = harness.scan(), harness.scan()
    assert (first.state, first.searches, first.deferred > 0) == ("complete", 2, True)
    assert (again.state, again.searches) == ("partial", 0)
    assert "budget" in again.problems[0].message
    harness.wait(days=1)
    harness.scan()
    assert len(set(harness.engine.queries)) == len(harness.engine.queries) == 4


def test_queries_are_due_after_the_clock_is_set_back(harness):
    harness.profile()
    first = harness.scan()
    harness.wait(days=-400)
    assert harness.scan().searches == first.searches > 0


def test_a_source_that_never_answers_fails_the_scan_and_names_the_remedy(harness):
    harness.profile()
    harness.engine.route("/search", Reply("Forbidden", 403))
    scan = harness.scan()
    [problem] = scan.problems
    assert (scan.state, problem.source) == ("failed", "searxng")
    assert "search.formats" in problem.remedy
    assert sources.list_sources(harness.store)[0].remedy == problem.remedy


@pytest.mark.both_databases
def test_a_throttled_source_keeps_its_hits_and_goes_on_after_its_rest(harness):
    def rested():
        with harness.store.read() as session:
            return rested_sources(harness.store, session)

    harness.profile()
    url = harness.site.page("/leak", MEMO)
    harness.engine.route("/search", harness.engine.search, Reply("", 429, {"Retry-After": "600"}))
    scan = harness.scan()
    answered, refused = harness.engine.queries
    assert (scan.state, scan.searches, harness.found(), rested()) == ("partial", 1, [url], [])
    harness.engine.route("/search", harness.engine.search)
    harness.wait(minutes=11)
    assert rested() == ["searxng"]
    assert harness.scan().state == "complete"
    assert (harness.engine.queries[2], harness.engine.queries.count(answered), rested()) == (refused, 1, [])
    assert sources.list_sources(harness.store)[0].failure is None


def test_the_step_can_be_called_in_slices_and_repeats_nothing(harness):
    profile_id = harness.profile(organisation=["Halden Freight"])
    harness.trust_sources()
    scan_id, calls = start_scan(harness.store), 1
    with ScanContext(harness.store) as ctx:
        while not search(ctx, scan_id, "searxng", seconds=0):
            calls += 1
    assert calls > 3
    assert len(set(harness.engine.queries)) == len(harness.engine.queries)
    assert {query.text for query in list_queries(harness.store, profile_id)} <= set(harness.engine.queries)


def test_queries_are_sent_in_their_documents_language_and_names_in_any(harness):
    harness.profile(documents={"vorstand.txt": GERMAN}, organisation=["Halden"])
    harness.scan()
    assert {("Halden" in one["q"], one["language"]) for one in harness.engine.searches} == {
        (True, "all"),
        (False, "de"),
    }


def test_one_query_that_a_source_chokes_on_does_not_hold_up_the_others(harness):
    harness.profile()
    harness.engine.route("/search", Reply("", 500), harness.engine.search)
    scan = harness.scan()
    assert (scan.state, scan.searches) == ("partial", len(harness.engine.queries) - 1)
    assert scan.searches > 0


def test_an_approval_taken_back_during_a_scan_stops_its_queries(harness):
    def revoke(request):
        approvals.revoke(harness.store, profile_id)
        return harness.engine.search(request)

    profile_id = harness.profile()
    harness.engine.route("/search", revoke)
    harness.scan()
    assert len(harness.engine.queries) == 1


@pytest.mark.both_databases
def test_a_failed_proxy_stops_the_scan_and_nothing_goes_round_it(harness):
    harness.profile()
    url = harness.site.page("/leak", MEMO)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        harness.configure(proxy=SecretStr(f"http://127.0.0.1:{not_listening.getsockname()[1]}"), searxng_direct=True)
        scan = harness.scan()
    assert (scan.state, [problem.kind for problem in scan.problems], harness.site.log) == ("failed", ["fatal"], [])
    harness.configure(proxy=None, sources=())
    add_watch(harness.store, "site", harness.web.site().page("/", "Nothing here.", indexed=False))
    harness.scan()
    assert harness.found() == [url]  # though no search led there again


@pytest.mark.both_databases
def test_a_scan_is_counted_for_each_reader_without_the_profiles_hidden_from_them(harness):
    harness.configure(query_budget=2)
    harness.profile()
    harness.site.page("/leak", MEMO)
    whole, hidden = harness.scan(), history.get_scan(harness.store, 1)
    history.subtract_hidden(harness.store, harness.visible, [whole])
    history.subtract_hidden(harness.store, [], [hidden])
    assert (whole.checked, whole.deferred > 0) == (1, True)
    assert (hidden.checked, hidden.searches) == (0, 0)
