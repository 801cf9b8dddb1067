"""Whatever has no query is reported wherever "nothing found" is."""

import pytest

from monitor.accounts import access, users
from monitor.outbound.watches import add_watch
from monitor.profiles import catalogue
from monitor.profiles.queries import approvals, editing
from monitor.profiles.queries.gaps import gaps, what_else_watches
from monitor.profiles.term_input import parse_term
from monitor.reports.building import make_report
from monitor.reports.views import get_report
from monitor.store.tables.profiles import QueryMode
from tests.monitor.web.client import Client
from tests.support.databases import only_sqlite
from tests.support.scene import MEMO

SALARIES = "\n".join(f"Employee {number},Leeds,{30_000 + number}" for number in range(40))


def report(harness):
    return get_report(harness.store, harness.visible, make_report(harness.store))


def test_a_table_without_a_query_is_no_all_clear_until_a_query_stands_in(harness):
    profile_id = harness.profile(documents={"memo.txt": MEMO, "salaries.csv": SALARIES})
    analyst = Client(harness.store).signed_in(users.add(harness.store, "analyst"))
    harness.scan()
    assert (report(harness).tone, "has no query" in report(harness).sentence) == ("warning", True)
    assert "not an all-clear No query looks for 1 document of the profile “merger”" in analyst.read("/")
    assert "Partly watched" in analyst.read("/profiles")

    editing.add_query(harness.store, profile_id, "Halden payroll")
    assert [gap.waiting for gap in gaps(harness.store, harness.visible)] == [True]
    approvals.approve(harness.store, profile_id)
    assert (report(harness).tone, "(1 document without a query)" in report(harness).sentence) == ("good", True)
    assert "Nothing found" in analyst.read("/")


def test_another_profiles_name_stands_in_unless_it_is_hidden_from_a_user(harness):
    payroll = harness.profile("payroll", {"salaries.csv": SALARIES})
    named = harness.profile(organisation=["Halden Freight"])
    ann, bob = (users.add(harness.store, name).id for name in ("ann", "bob"))
    for of_payroll, of_named, stands_in in [
        (None, None, True),
        ([ann], None, True),
        ([ann], [ann, bob], True),
        ([ann, bob], [ann], False),
        (None, [ann, bob], False),
    ]:
        access.restrict(harness.store, payroll, of_payroll)
        access.restrict(harness.store, named, of_named)
        assert ("the organisation's name can" in what_else_watches(harness.store, payroll)) is stands_in
        assert (not gaps(harness.store, [payroll])) is stands_in


@pytest.mark.both_databases
def test_a_quiet_feed_does_not_hide_that_a_profile_has_no_query(harness):
    profile_id = harness.profile(documents={}, terms=[parse_term("XR-7")])
    add_watch(harness.store, "feed", harness.site.page("/feed.xml", "<rss version='2.0'><channel/></rss>"))
    harness.scan()
    assert [warning.message for warning in report(harness).troubles] == ["No query looks for the profile “merger”."]
    analyst = Client(harness.store).signed_in(users.add(harness.store, "analyst"))
    assert "No query is made for XR-7" in analyst.read(f"/profiles/{profile_id}/queries")

    catalogue.change_profile(harness.store, profile_id, query_mode=QueryMode.NONE)
    assert report(harness).tone == "good"


@only_sqlite
def test_the_commands_name_what_is_not_searched_for(harness, seepage, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "memo.txt").write_text(MEMO, encoding="utf-8")
    (folder / "salaries.csv").write_text(SALARIES, encoding="utf-8")
    added = seepage("profile", "add", "merger", "--documents", folder, "--term", "XR-7", "--approve-queries")
    assert "a figure or an address: XR-7." in added.err
    assert all("No query looks for 1 document" in run.err for run in (added, seepage("scan")))
