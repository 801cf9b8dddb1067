"""A report is about leaks, not addresses, and stays as it was made."""

import csv
import io

import pytest
from sqlalchemy import update

from monitor.findings import review
from monitor.findings.view import view
from monitor.profiles import catalogue
from monitor.reports.exports import ExportFormat, export
from monitor.reports.views import get_report
from monitor.scans.history import get_scan, subtract_hidden, unreadable_pages
from monitor.store.tables.reports import ReportLine
from tests.monitor.service.test_reports import daily, urls
from tests.support.databases import only_sqlite
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, page
from tests.support.web import Reply


def publish(site, path, *paragraphs):
    return site.page(path, page("Paste", *paragraphs), indexed=MEMO)


def test_a_leak_is_listed_once_however_many_pages_repeat_it(harness):
    harness.profile()
    copies = [publish(harness.site, f"/{number}", f"Post {number}.", PRICE) for number in range(4)]
    other = publish(harness.site, "/other", FINANCING)
    harness.scan()
    first = daily(harness)
    assert first.sentence == "2 new leaks were found on 5 pages."
    listed = get_report(harness.store, harness.visible, first.id, limit=2).new
    assert sorted((leak.copies, leak.url == other) for leak in listed) == [(0, True), (3, False)]
    table = export(harness.store, harness.visible, first.id, ExportFormat.CSV).data.decode("utf-8-sig")
    rows = [row for row in csv.DictReader(io.StringIO(table)) if row["finding"]]
    assert sorted(row["section"] for row in rows) == ["copy"] * 3 + ["new"] * 2
    assert (sorted(row["url"] for row in rows), len({row["leak"] for row in rows})) == ([*copies, other], 2)

    mirror = publish(harness.web.site(), "/mirror", PRICE)
    harness.scan()
    spread = daily(harness)
    assert (spread.sentence, urls(spread.changed)) == ("1 leak changed, spread or came back.", [mirror])
    assert spread.changed[0].leak_first_site == listed[0].site != spread.changed[0].site

    for number in range(2):
        publish(harness.site, f"/{number}", "Removed by the moderators.")
    harness.scan()
    shrunk = daily(harness)
    assert "1 leak was removed (1 is still online elsewhere), and 2 earlier leaks" in shrunk.sentence
    assert (shrunk.removed[0].pages, shrunk.removed[0].online) == (2, 3)


@pytest.mark.both_databases
def test_the_plot_counts_new_and_open_leaks_by_day(harness):
    harness.profile()
    publish(harness.site, "/a", PRICE), publish(harness.site, "/copy", PRICE)
    harness.scan()
    harness.wait(days=1)
    taken_down, dismissed = publish(harness.site, "/b", CLOSURES), publish(harness.site, "/c", FINANCING)
    harness.scan()
    harness.act(review.dismiss, dismissed, "Not ours")
    harness.wait(days=2)
    harness.act(review.mark_taken_down, taken_down)
    report = daily(harness)
    assert [(day.new, day.open) for day in report.trend[-5:]] == [(0, 0), (1, 1), (1, 2), (0, 2), (0, 1)]
    assert get_report(harness.store, set(), report.id).trend == []


@only_sqlite
def test_an_export_is_the_same_whatever_happens_later(harness):
    harness.profile()
    url = publish(harness.site, "/a", PRICE, CLOSURES)
    harness.scan()
    report = daily(harness)

    def exports():
        return [export(harness.store, harness.visible, report.id, format).data for format in ExportFormat]

    that_day = exports()
    harness.site.page("/a", page("Another title", PRICE))
    publish(harness.site, "/copy", PRICE)
    harness.scan()
    harness.act(review.confirm, url)
    assert exports() == that_day

    with harness.store.write() as session:  # as 1.0.0 stored it
        session.execute(update(ReportLine).values(content=None))
    [then], [old] = report.new, get_report(harness.store, harness.visible, report.id).new
    assert (old.exposure, old.state) == (then.exposure, "open")
    assert f"{then.exposure:.0%}" in old.why


@pytest.mark.parametrize("hidden_by", ["ignoring", "dismissal"])
@only_sqlite
def test_a_leak_that_no_report_listed_is_new_once_it_is_back_in_sight(harness, hidden_by):
    harness.profile()
    known = publish(harness.site, "/a", PRICE)
    harness.scan()
    daily(harness)
    if hidden_by == "ignoring":
        harness.act(review.ignore_sites, known)
    unseen = publish(harness.site, "/b", FINANCING)
    harness.scan()
    if hidden_by == "dismissal":
        harness.act(review.dismiss, unseen, "By mistake")
    assert daily(harness).new == []

    if hidden_by == "ignoring":
        review.stop_ignoring(harness.store, harness.visible, 1, "analyst")
    else:
        harness.act(review.reopen, unseen)
    assert (urls(daily(harness).new), daily(harness).new) == ([unseen], [])


@pytest.mark.both_databases
def test_a_page_that_two_profiles_searches_return_counts_for_each_and_once_in_all(harness):
    profile_ids = harness.profile("one", {"a.txt": PRICE}), harness.profile("two", {"b.txt": CLOSURES})
    publish(harness.site, "/both", PRICE, CLOSURES)
    harness.site.route("/members", Reply("Forbidden", 403))
    harness.site.indexed["/members"] = f"{'Sign in to read on. ' * 40} {MEMO}"
    scan_id, report_id = harness.scan().id, daily(harness).id
    for visible in ({profile_ids[0]}, {profile_ids[1]}, set(profile_ids)):
        report, scan = get_report(harness.store, visible, report_id), get_scan(harness.store, scan_id)
        subtract_hidden(harness.store, visible, [scan])
        assert [one.candidates for one in report.coverage] == [2] * len(visible)
        assert (report.checked, report.counts["unreadable"], len(report.unreadable)) == (2, 1, 1)
        assert (scan.checked, scan.unreadable, len(unreadable_pages(harness.store, visible, scan_id))) == (2, 1, 1)
    assert get_report(harness.store, set(), report_id).checked == 0
    for row in harness.findings():
        assert view(harness.store, harness.visible, row.id).query

    catalogue.delete_profile(harness.store, profile_ids[0])
    assert len(unreadable_pages(harness.store, harness.visible, scan_id)) == 1
