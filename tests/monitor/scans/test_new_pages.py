"""The searches among new pages, for the organisation's names and the typed terms."""

import pytest
from sqlalchemy import update

from monitor.profiles.queries import approvals
from monitor.profiles.queries.editing import strike_words
from monitor.profiles.term_input import parse_term
from monitor.ranking.listing import ranked_pages
from monitor.reports.building import make_report
from monitor.reports.views import get_report
from monitor.scans.history import subtract_hidden
from monitor.store.tables.searching import SearchFeature, SourceProof
from scoring.queries.organisation import NARROWINGS
from tests.support.scene import CLOSURES, REWORDED
from tests.support.web import Reply

NAME = '"Nordlys Line"'


def named(harness, name="merger", **more):
    return harness.profile(name, {"memo.txt": CLOSURES}, organisation=["Nordlys Line"], **more)


def mentions(harness, count):
    return [
        harness.site.page(f"/{number}", f"Nordlys Line in the news. Nordlys Line {number}.") for number in range(count)
    ]


def pages_asked(harness, query=NAME):
    return [(one.get("time_range"), int(one["pageno"])) for one in harness.engine.searches if one["q"] == query]


def dates_proof(harness, **outcome):
    harness.trust_sources()
    harness.trusts_sources = False
    with harness.store.write() as session:
        session.execute(update(SourceProof).filter_by(feature=SearchFeature.DATES).values(**outcome))


def test_a_rewording_behind_other_mentions_is_found_by_the_name_alone(harness):
    named(harness)
    mentions(harness, 22)
    url = harness.site.page("/story", f"A paper from Nordlys Line says: {REWORDED}")
    assert harness.scan().state == "complete"
    assert (harness.found(), pages_asked(harness)) == ([url], [("month", 1), ("month", 2), ("month", 3)])


@pytest.mark.both_databases
def test_each_search_reaches_back_to_the_last_and_narrowings_take_turns(harness):
    strike_words(harness.store, named(harness), ["confidential", "reddit"])
    for days in (0, 1, 3, 1, 20):
        harness.wait(days=days)
        harness.scan()
    assert [period for period, _ in pages_asked(harness)] == ["month", "day", "week", "day", "month"]
    narrowed = [query.removeprefix(f"{NAME} ") for query in harness.engine.queries if query.startswith(f"{NAME} ")]
    assert narrowed == [one for one in NARROWINGS if one not in ("confidential", "site:reddit.com")]


@pytest.mark.both_databases
def test_they_take_a_third_of_the_budget_at_most_and_say_when_that_is_too_little(harness):
    named(harness)
    mentions(harness, 45)
    harness.configure(query_budget=9)
    scan = harness.scan()
    assert sum(query.startswith(NAME) for query in harness.engine.queries) == 3 < len(harness.engine.queries)
    assert "third of the budget" in scan.notes[0].message


def test_a_name_is_not_sent_under_the_rule_alone(harness):
    approvals.approve(harness.store, named(harness, approved=False), up_to=0)
    harness.scan()
    assert harness.engine.queries
    assert not any("Nordlys" in query for query in harness.engine.queries)


def test_two_profiles_share_the_search_for_one_name_and_its_hits(harness):
    named(harness), named(harness, "other")
    hits = mentions(harness, 1)
    assert (harness.scan().state, pages_asked(harness)) == ("complete", [("month", 1)])
    assert [[one.page for one in ranked_pages(harness.store, profile_id)] for profile_id in (1, 2)] == [hits, hits]


@pytest.mark.both_databases
def test_a_shared_search_counts_for_each_profile_and_once_in_all(harness):
    for name in ("merger", "other"):
        harness.profile(name, {}, organisation=["Nordlys Line"])
    scan, sent = harness.scan(), len(harness.engine.queries)
    report = get_report(harness.store, [1, 2], make_report(harness.store))
    assert [one.searches for one in report.coverage] == [sent, sent]
    assert (scan.state, scan.searches, report.searches) == ("complete", sent, sent)
    assert f"in {sent} searches" in report.sentence

    subtract_hidden(harness.store, [2], [scan])
    assert scan.searches == get_report(harness.store, [2], report.id).searches == sent


def test_a_typed_term_is_searched_for_among_new_pages_too_but_never_narrowed(harness):
    harness.profile(documents={}, terms=[parse_term("solid electrolyte")])
    harness.scan()
    assert pages_asked(harness, '"solid electrolyte"') == [("month", 1), (None, 1)]
    assert len(harness.engine.queries) == 2


def test_a_source_that_ignores_dates_is_sent_none(harness):
    named(harness)
    mentions(harness, 45)
    dates_proof(harness, passed=0)
    harness.scan()
    assert pages_asked(harness) == [(None, 1), (None, 2), (None, 3)]


@pytest.mark.both_databases
def test_a_source_that_answers_dated_searches_with_nothing_is_asked_without(harness):
    named(harness)
    url = harness.site.page("/story", f"A paper from Nordlys Line says: {REWORDED}")
    harness.engine.route(
        "/search", lambda one: Reply({"results": []}) if "time_range" in one.fields else harness.engine.search(one)
    )
    dates_proof(harness, passed=0, tried=0)
    harness.scan()
    assert (harness.found(), pages_asked(harness)) == ([url], [("month", 1), (None, 1)])


@pytest.mark.both_databases
def test_a_word_struck_during_a_scan_stops_its_narrowing(harness):
    def strike(request):
        strike_words(harness.store, profile_id, [NARROWINGS[0]])
        return harness.engine.search(request)

    profile_id = named(harness)
    harness.engine.route("/search", strike, harness.engine.search)
    harness.scan()
    assert [f"{NAME} {one}" in harness.engine.queries for one in NARROWINGS[:2]] == [False, True]
