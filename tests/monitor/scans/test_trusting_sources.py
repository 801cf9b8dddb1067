"""A source's silence is an all-clear only if it has shown that it would find a page."""

import re
from pathlib import Path

import pytest

from crawler.sources.base import CONTROL_QUERIES
from monitor.outbound import ledger
from monitor.outbound.sources import list_sources
from monitor.profiles import catalogue
from monitor.profiles.queries.editing import list_queries, strike_words
from monitor.reports.building import make_report
from monitor.reports.views import get_report
from monitor.searching.testing import try_source
from tests.monitor.api.conftest import client
from tests.support.databases import only_sqlite
from tests.support.scene import MEMO
from tests.support.web import Reply

pytestmark = pytest.mark.usefixtures("late_fits")

DOWN = [["qwant", "timeout"]]
THROTTLED = [*DOWN, ["google", "Suspended: too many requests"]]


def unsent(harness, profile_id):
    return [query.text for query in list_queries(harness.store, profile_id) if not query.last_sent_at]


def no_phrases(query):
    return "nothing" if '"' in query else query


def nothing(failed=()):
    return Reply({"results": [], "unresponsive_engines": list(failed)})


@only_sqlite
def test_engines_that_answer_with_nothing_fail_the_scan(harness):
    profile_id = harness.profile()
    queries = unsent(harness, profile_id)
    harness.engine.route("/search", nothing())
    scan = harness.scan()
    assert (scan.state, scan.searches, unsent(harness, profile_id)) == ("failed", 0, queries)
    assert list_sources(harness.store)[0].failure


@only_sqlite
def test_queries_stay_due_from_where_the_engines_stopped(harness):
    def three_only(request):
        return nothing(THROTTLED) if len(harness.engine.queries) > 3 else harness.engine.search(request)

    profile_id = harness.profile()
    queries = unsent(harness, profile_id)
    harness.engine.unresponsive = DOWN
    harness.engine.route("/search", three_only)
    scan = harness.scan()
    assert (scan.state, scan.searches, unsent(harness, profile_id)) == ("partial", 3, queries[3:])
    assert list_sources(harness.store)[0].resumes_at


@only_sqlite
def test_an_engine_that_is_always_down_is_a_note_until_the_address_changes(harness):
    profile_id = harness.profile()
    harness.engine.unresponsive = DOWN
    scan = harness.scan()
    assert (scan.state, unsent(harness, profile_id), "qwant" in scan.notes[0].message) == ("complete", [], True)
    assert get_report(harness.store, harness.visible, make_report(harness.store)).notes == [scan.notes[0].message]
    status = list_sources(harness.store)[0]
    assert (status.failure, status.note) == (None, scan.notes[0].message)
    harness.configure(searxng_url=harness.site.url)
    after = list_sources(harness.store)[0]
    assert (after.answered_at, after.note, after.proofs, after.spent_today) == (None, None, [], status.spent_today)


@only_sqlite
def test_a_test_measures_what_the_source_honours(harness, seepage):
    harness.engine.rewrite, harness.engine.old = lambda query: re.sub(r"\bOR\b|[()]", "", query), set()
    [result] = seepage("sources", "test", "--json").records
    assert [proof["works"] for proof in result["proofs"]] == [True, False, False]
    assert "brought back 3 of 3 known pages" in seepage("sources", "list").out
    status = client(harness.store).get("/sources").json()[0]
    assert (status["spent_today"], status["proofs"][0]["works"]) == (0, True)


@only_sqlite
def test_a_leak_is_never_taken_for_a_known_page_even_of_a_paused_profile(harness):
    catalogue.change_profile(harness.store, profile_id := harness.profile(), paused=True)
    strike_words(harness.store, profile_id, ["somewhat", "water"])
    harness.site.page("/leak", f"{CONTROL_QUERIES[0]}. {MEMO}")
    assert try_source(harness.store, "searxng").proofs[0].works
    assert harness.engine.queries == []
    with harness.store.read() as session:
        assert not re.search("somewhat|water", str([entry.query for entry in ledger.entries(session, [])]))


@only_sqlite
def test_a_source_that_brings_back_no_known_page_gives_no_all_clear_and_gets_no_more_phrases(harness):
    harness.trusts_sources = False
    harness.engine.rewrite = no_phrases
    profile_id = harness.profile()
    queries = unsent(harness, profile_id)
    scan = harness.scan()
    assert (scan.state, "0 of 3 known pages" in scan.problems[0].message) == ("partial", True)
    assert (harness.scan().state, harness.engine.queries, unsent(harness, profile_id)) == ("failed", queries, queries)
    harness.engine.rewrite = str
    harness.wait(days=1)
    assert (harness.scan().state, unsent(harness, profile_id)) == ("complete", [])


def test_the_shipped_searxng_asks_only_web_engines():
    settings = (Path(__file__).parents[3] / "deploy/searxng.yml").read_text()
    [kept] = re.findall(r"^use_default_settings:\n  engines:\n    keep_only: \[(.*)\]", settings, re.MULTILINE)
    assert set(kept.split(", ")) <= {"brave", "duckduckgo", "google", "startpage"}
