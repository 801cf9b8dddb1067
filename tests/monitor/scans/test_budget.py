"""How a short budget is spent, and what the report then says of it."""

from collections import Counter

import pytest
from sqlalchemy import update

from monitor.outbound.watches import add_watch
from monitor.profiles import catalogue
from monitor.profiles.queries.editing import list_queries
from monitor.profiles.queries.status import query_status
from monitor.reports.building import make_report
from monitor.reports.views import get_report
from monitor.scans import history
from monitor.searching.coverage import profile_coverage
from monitor.store.tables.profiles import Severity
from monitor.store.tables.searching import SearchFeature, SourceProof
from tests.scoring.queries.asking import wordy
from tests.support.databases import only_sqlite
from tests.support.scene import CLOSURES, FINANCING, MEMO

pytestmark = pytest.mark.usefixtures("late_fits")


def papers(count, first=0):
    return {f"{number}.txt": wordy(90, number) for number in range(first, first + count)}


def searched(harness, profile_id):
    return Counter(query.document for query in list_queries(harness.store, profile_id) if query.last_sent_at)


def trust_or(harness):
    harness.trust_sources()
    harness.trusts_sources = False
    with harness.store.write() as session:
        session.execute(update(SourceProof).filter_by(feature=SearchFeature.OR).values(passed=1))


@only_sqlite
def test_profiles_share_the_budget_by_severity_and_leave_what_they_do_not_need(harness):
    ids = [harness.profile(name, papers(6, first)) for name, first in (("large", 0), ("critical", 10))]
    small = harness.profile("small", {"note.txt": wordy(30)})
    catalogue.change_profile(harness.store, ids[1], severity=Severity.CRITICAL)
    needed = len(list_queries(harness.store, small))
    harness.configure(query_budget=15 + needed)
    rows = history.coverage(harness.store, harness.visible, (scan := harness.scan()).id)
    assert [row.searches for row in rows] == [3, 12, needed]
    history.subtract_hidden(harness.store, [ids[0], small], [scan])
    assert (scan.deferred, bool(rows[1].deferred)) == (rows[0].deferred, True)


@only_sqlite
def test_new_and_changed_documents_go_first_and_then_the_one_that_waited_longest(harness):
    def next_day(budget):
        before = searched(harness, profile_id)
        harness.wait(days=1)
        harness.configure(query_budget=budget)
        harness.scan()
        return searched(harness, profile_id) - before

    profile_id = harness.profile(documents=papers(4))
    assert next_day(4) == dict.fromkeys(papers(4), 1)
    harness.add(profile_id, {"board.txt": MEMO, "1.txt": f"{wordy(90, 1)}\n\n{wordy(60, 99)}"})
    assert set(next_day(4)) == {"board.txt", "1.txt"}
    assert set(next_day(3)) == {"0.txt", "2.txt", "3.txt"}


@only_sqlite
def test_a_short_budget_packs_queries_and_narrows_a_pack_that_fills_a_page(harness):
    def crowded_unless_narrow(request):
        reply = harness.engine.search(request)
        if '"would probably put us on"' in (query := request.fields["q"]) and " OR " in query and "(" not in query:
            reply.body["results"] = [{"url": f"{harness.site.url}/{number}"} for number in range(10)]
        return reply

    harness.profile(documents={"memo.txt": MEMO} | papers(3))
    url = harness.site.page("/leak", FINANCING + CLOSURES)
    harness.engine.route("/search", crowded_unless_narrow)
    harness.configure(query_budget=12)
    trust_or(harness)
    harness.scan()
    first, *again = (query for query in harness.engine.queries if '"would probably put us on"' in query)
    assert (" OR " in first, "(" in first) == (True, False)
    assert any("(" in query or " OR " not in query for query in again)
    assert harness.found() == [url]
    assert all(len(search.replace(" OR ", " ").split()) <= 32 for search in harness.engine.queries)


@only_sqlite
def test_coverage_counts_what_was_searched_and_a_starved_profile_is_a_problem(harness):
    profile_id = harness.profile(documents=papers(5))
    add_watch(harness.store, "feed", harness.site.page("/feed.xml", "<rss version='2.0'><channel/></rss>"))
    harness.configure(query_budget=0)
    assert "Nothing was searched" in harness.scan().problems[0].message  # though the watch answered
    assert get_report(harness.store, harness.visible, make_report(harness.store)).coverage[0].searched.month == 0
    harness.configure(query_budget=1)
    assert harness.scan().state == "complete"
    harness.wait(days=9)
    assert (scan := harness.scan()).state == "partial"
    coverage = profile_coverage(harness.store, profile_id)
    assert (coverage.day, coverage.week, coverage.month, coverage.longest_wait) == (1, 1, 2, 9)
    assert f"A budget of {coverage.weekly_budget} " in scan.problems[0].remedy
    for budget, within_a_week in ((coverage.weekly_budget, True), (coverage.weekly_budget - 1, False)):
        harness.configure(query_budget=budget)
        assert (query_status(harness.store, profile_id).sources[0].days <= 7) is within_a_week
