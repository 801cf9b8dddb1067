import socket

import pytest
from pydantic import SecretStr

from crawler.sources import SourceConfig
from monitor.errors import SeepageError
from monitor.profiles import approvals
from monitor.scans import history, ledger, sources
from monitor.scans.watches import add_watch
from tests.support.scene import MEMO, PRICE, page
from tests.support.web import Reply


def sent(world, visible=None):
    with world.store.read() as session:
        return ledger.entries(session, world.visible if visible is None else visible, limit=1000)


def test_a_leak_is_found_once_with_its_evidence_and_the_query_that_led_there(world):
    world.profile()
    url = world.site.page("/leak", page("Board pack", "Seen on a drive.", MEMO))
    scan = world.scan()
    shown = world.view(url)
    assert (scan.state, scan.candidates, scan.flagged, scan.new_findings) == ("complete", 1, 1, 1)
    assert world.site.paths.count("/leak") == 1
    assert (shown.row.verdict, shown.row.documents, shown.row.title) == ("copied", ["memo.txt"], "Board pack")
    assert all(one.document.text == MEMO[one.document.start : one.document.end] for one in shown.excerpts)
    assert "41 euros a share" in shown.excerpts[0].page.text
    assert shown.query in world.engine.queries


def test_the_results_of_all_sources_are_merged(world, monkeypatch):
    both, serper = world.site.page("/both", MEMO), world.web.site()
    only = world.site.page("/only", PRICE, indexed=False)
    serper.route("/search", Reply({"organic": [{"link": f"{both}?utm_source=x#top"}, {"link": only}]}))
    config = SourceConfig(searxng_url=world.engine.url, serper_key="key", serper_url=serper.url)
    monkeypatch.setattr("monitor.scans.search.source_config", lambda _: config)
    world.configure(sources=("searxng", "serper"), query_budget=1)
    world.profile()
    scan = world.scan()
    assert (scan.searches, scan.candidates, world.found()) == (2, 2, [both, only])


def test_the_ledger_holds_exactly_what_was_sent_and_hides_it_from_other_profiles_users(world):
    world.profile()
    world.site.page("/leak", MEMO)
    world.site.redirect("/leak", world.site.page("/moved", MEMO, indexed=False))
    world.scan()
    assert sorted(entry.url for entry in sent(world)) == sorted(visit.url for visit in world.web.log)
    assert [entry.query for entry in reversed(sent(world)) if entry.query] == world.engine.queries
    assert sent(world, visible=set()) == []


def test_each_request_is_in_the_ledger_by_the_time_it_arrives(world):
    def on_record(reply):
        def answer(visit):
            arrivals.append([entry.purpose for entry in sent(world) if entry.url == visit.url])
            return reply

        return answer

    world.profile()
    arrivals, site = [], world.web.site()
    site.route("/robots.txt", on_record(Reply(status=404)))
    site.route("/moved", on_record(Reply(status=500)), on_record(Reply(MEMO)))
    site.route("/leak", on_record(Reply(status=302, headers={"Location": "/moved"})))
    site.indexed["/leak"] = MEMO
    world.scan()
    assert arrivals == [["robots"], ["page"], ["redirect"], ["retry", "redirect"]]
    assert [entry.status for entry in sent(world)[:4]] == [200, 500, 302, 404]


def test_a_profile_that_nothing_watches_makes_the_scan_partial(world):
    world.profile()
    unwatched = world.profile("other", {"note.txt": PRICE}, approved=False)
    scan = world.scan()
    [problem] = scan.problems
    assert (scan.state, problem.kind, problem.profile_id) == ("partial", "unwatched", unwatched)
    assert "Approve" in problem.remedy
    assert history.visible_problems(scan, world.visible - {unwatched}) == []
    assert [(row.approved > 0, row.searches) for row in history.coverage(world.store, world.visible, scan.id)] == [
        (True, len(world.engine.queries)),
        (False, 0),
    ]


def test_there_is_no_scan_without_a_profile(world):
    with pytest.raises(SeepageError, match="no active profile"):
        world.scan()


def test_the_budget_holds_for_the_day_and_the_next_goes_on_where_it_ended(world):
    world.profile()
    world.configure(query_budget=2)
    first, again = world.scan(), world.scan()
    assert (first.state, first.searches, first.deferred > 0) == ("complete", 2, True)
    assert (again.state, again.searches) == ("partial", 0)
    assert "budget" in again.problems[0].message
    world.wait(days=1)
    world.scan()
    assert len(set(world.engine.queries)) == len(world.engine.queries) == 4


def test_queries_are_due_after_the_clock_is_set_back(world):
    world.profile()
    first = world.scan()
    world.wait(days=-400)
    assert world.scan().searches == first.searches > 0


def test_a_source_that_never_answers_fails_the_scan_and_names_the_remedy(world):
    world.profile()
    world.engine.route("/search", Reply("Forbidden", 403))
    scan = world.scan()
    [problem] = scan.problems
    assert (scan.state, problem.source) == ("failed", "searxng")
    assert "search.formats" in problem.remedy
    assert sources.list_sources(world.store)[0].remedy == problem.remedy


def test_a_source_failing_midway_keeps_its_hits_and_leaves_the_rest_due(world):
    world.profile()
    url = world.site.page("/leak", MEMO)
    world.engine.route("/search", world.engine.search, Reply("", 429, {"Retry-After": "3600"}))
    scan = world.scan()
    answered, refused = world.engine.queries
    assert (scan.state, scan.searches, world.found()) == ("partial", 1, [url])
    world.engine.route("/search", world.engine.search)
    assert world.scan().state == "complete"
    assert (world.engine.queries[2], world.engine.queries[-1]) == (refused, answered)
    assert sources.list_sources(world.store)[0].failure is None


def test_a_query_that_some_engines_missed_goes_again_unless_they_keep_failing(world):
    world.profile()
    world.configure(query_budget=1)
    world.site.page("/leak", MEMO)
    world.engine.unresponsive = [["google", "timeout"]]
    for _ in range(3):
        assert world.scan().state == "partial"
        world.wait(days=1)
    first, again, onward = world.engine.queries
    assert first == again != onward


def test_one_query_that_a_source_chokes_on_does_not_hold_up_the_others(world):
    world.profile()
    world.engine.route("/search", Reply("", 500), world.engine.search)
    scan = world.scan()
    assert (scan.state, scan.searches) == ("partial", len(world.engine.queries) - 1)
    assert scan.searches > 0


def test_an_approval_taken_back_during_a_scan_stops_its_queries(world):
    def revoke(visit):
        approvals.revoke(world.store, profile_id)
        return world.engine.search(visit)

    profile_id = world.profile()
    world.engine.route("/search", revoke)
    world.scan()
    assert len(world.engine.queries) == 1


def test_a_failed_proxy_stops_the_scan_and_nothing_goes_round_it(world):
    world.profile()
    url = world.site.page("/leak", MEMO)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        world.configure(proxy=SecretStr(f"http://127.0.0.1:{not_listening.getsockname()[1]}"), searxng_direct=True)
        scan = world.scan()
    assert (scan.state, [problem.kind for problem in scan.problems], world.site.log) == ("failed", ["fatal"], [])
    world.configure(proxy=None, sources=())
    add_watch(world.store, "site", world.web.site().page("/", "Nothing here.", indexed=False))
    world.scan()
    assert world.found() == [url]  # though no search led there again


def test_trying_a_source_sends_only_the_harmless_query(world):
    world.profile()
    world.site.page("/weather", "The weather forecast is fine.")
    assert sources.try_source(world.store, "searxng") == sources.Trial("searxng", 1)
    assert [entry.query for entry in sent(world)] == world.engine.queries == ["weather forecast"]
    assert "SEEPAGE_BRAVE_KEY" in sources.try_source(world.store, "brave").remedy


def test_a_scan_is_counted_for_each_reader_without_the_profiles_hidden_from_them(world):
    world.profile()
    world.site.page("/leak", MEMO)
    whole, hidden = world.scan(), history.get_scan(world.store, 1)
    history.narrow(world.store, world.visible, [whole])
    history.narrow(world.store, [], [hidden])
    assert (whole.checked, hidden.checked, hidden.searches) == (1, 0, 0)
