import csv
import io
import json
import re
from collections import Counter
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select, update

from monitor.errors import NotFoundError
from monitor.findings import inbox, review
from monitor.profiles import catalogue
from monitor.reports import building
from monitor.reports.exports import ExportFormat, export
from monitor.reports.parts import ProfileCoverage, ReportCount, ReportPartData, ReportWarning, WarningKind
from monitor.reports.summary import summarise
from monitor.reports.views import get_report, list_reports
from monitor.store.tables.findings import Evidence
from monitor.store.tables.reports import ReportLine, ReportPart
from tests.support.databases import only_sqlite
from tests.support.scene import CLOSURES, FINANCING, HOSTILE_TITLE, PRICE, page
from tests.support.web import Reply

BOTH = {1, 2}


def daily(harness):
    drafted = building.draft(harness.store, date(2027, 3, 1))
    with harness.store.write() as session:
        report_id = building.save(session, drafted)
    return get_report(harness.store, harness.visible, report_id)


def urls(rows):
    return [row.url for row in rows]


def test_reports_follow_a_leak_from_new_to_changed_to_removed(harness):
    harness.profile()
    harness.scan()
    clean = daily(harness)
    assert re.fullmatch(r"Nothing was found in \d+ searches and 0 pages\.", clean.sentence)
    assert (clean.tone, clean.coverage[0].covered) == ("good", 1)

    leak = harness.site.page("/leak", page("Paste", PRICE))
    harness.scan()
    building.make_report(harness.store)  # an interim one takes nothing from the daily one
    first = daily(harness)
    assert (first.sentence, urls(first.new)) == ("1 new leak was found.", [leak])

    assert get_report(harness.store, harness.visible, building.make_report(harness.store)).sentence == first.sentence

    harness.scan()
    quiet = daily(harness)
    assert re.fullmatch(r"Nothing new was found in .*, and 1 earlier leak is still online\.", quiet.sentence)
    assert (quiet.tone, quiet.new) == ("warning", [])

    harness.site.page("/leak", page("Paste", PRICE, CLOSURES))
    harness.scan()
    assert urls(daily(harness).changed) == [leak]

    harness.site.page("/leak", page("Paste", "Removed by the moderators."))
    harness.scan()
    assert urls(daily(harness).removed) == [leak]

    kept = get_report(harness.store, harness.visible, first.id)
    assert (kept.sentence, kept.new[0].exposure) == (first.sentence, first.new[0].exposure)
    assert kept.new[0].exposure < harness.findings()[0].exposure


@only_sqlite
def test_a_report_without_news_says_what_was_broken(harness):
    assert daily(harness).sentence.startswith("Nothing is being watched")
    profile_id = harness.profile()
    assert daily(harness).sentence.startswith("No scan has run")

    harness.engine.route("/search", Reply("Too many requests", 500))
    harness.scan()
    failed = daily(harness)
    assert "source failed" in failed.sentence
    assert failed.troubles[0].remedy

    harness.add(profile_id, {"other.txt": FINANCING.replace("banks", "lenders")[::-1]})
    harness.profile("late")
    harness.scan()
    harness.profile("later", approved=False)
    assert {WarningKind.SOURCE, WarningKind.UNSCANNED, WarningKind.UNAPPROVED} <= {
        one.fault for one in daily(harness).troubles
    }


@only_sqlite
def test_an_old_scan_does_not_pass_for_a_clean_day(harness):
    harness.profile()
    harness.scan()
    harness.wait(days=3)
    report = get_report(harness.store, harness.visible, building.make_report(harness.store))
    assert (report.tone, "but no scan has run lately" in report.sentence) == ("warning", True)


@given(
    st.sets(st.sampled_from(WarningKind)),
    st.dictionaries(st.sampled_from(ReportCount), st.integers(0, 3)),
    st.integers(0, 3),
)
def test_the_opening_is_one_sentence_and_is_calm_only_when_all_is_well(faults, counts, searches):
    coverage = ProfileCoverage(1, "Secret", False, 1, 1.0, 5, 0, searches, 0)
    part = ReportPartData(coverage, Counter(counts), [ReportWarning(fault, "Secret", "Secret") for fault in faults])
    sentence, tone = summarise([part], 0)
    assert re.fullmatch(r"[A-Z1-9][^.]+\.", sentence)
    assert "Secret" not in sentence
    assert (":" in sentence) == bool(faults)
    worrying = (ReportCount.NEW, ReportCount.CHANGED, ReportCount.ONLINE, ReportCount.SUSPECTED)
    assert (tone == "good") == (not faults and not any(map(counts.get, worrying)))


def test_a_report_lists_the_strongest_suspected_and_the_unreadable(scanned_store, monkeypatch):
    monkeypatch.setattr("monitor.reports.leaks.STRONGEST", 2)
    report = get_report(scanned_store, BOTH, building.make_report(scanned_store))
    assert {row.verdict for row in report.new} == {"copied", "reworded", "suspected"}
    assert all(row.tripped for row in report.new if row.verdict == "suspected")
    strongest, second = report.suspected
    assert [strongest.id, second.id] == [row.id for row in inbox.inbox(scanned_store, [2]) if not row.tripped][:2]
    assert [one.url.rpartition("/")[2] for one in report.unreadable] == ["members"]

    review.dismiss(scanned_store, BOTH, [strongest.id, report.new[0].id], "analyst", "Not ours")
    later = get_report(scanned_store, BOTH, building.make_report(scanned_store))
    assert (later.suspected[0].id, len(later.new)) == (second.id, len(report.new) - 1)


@pytest.mark.parametrize("format", ExportFormat)
def test_a_reader_learns_nothing_of_a_profile_that_they_may_not_see(scanned_store, format):
    report_id = building.make_report(scanned_store)
    assert b"Halden" in export(scanned_store, BOTH, report_id, format).data
    text = export(scanned_store, {2}, report_id, format).data.decode()
    assert "Battery research" in text
    assert not re.search("Halden|board-paper|/t/1", text)
    assert list_reports(scanned_store, {2})[0].sentence.startswith("1 new leak was found")
    assert list_reports(scanned_store, set())[0].tone == "warning"


def test_nothing_of_a_deleted_profile_stays_in_a_report(scanned_store):
    building.make_report(scanned_store)
    drafted = building.draft(scanned_store, None)
    catalogue.delete_profile(scanned_store, 1)
    with scanned_store.write() as session:
        building.save(session, drafted)
        assert set(session.scalars(select(ReportLine.profile_id))) == {2}
        assert "Halden" not in str(session.scalars(select(ReportPart.content)).all())


def test_the_html_export_stands_alone_and_shows_titles_as_text(scanned_store):
    text = export(scanned_store, BOTH, building.make_report(scanned_store), ExportFormat.HTML).data.decode()
    assert "Freight gossip" in text
    assert HOSTILE_TITLE not in text
    assert not re.search(r"<(script|link|img)|url\(|@import", text)
    assert all(link.startswith(scanned_store.settings.link("/")) for link in re.findall(r'href="(.*?)"', text))


@pytest.mark.parametrize("title", ["=1+1", " \t@SUM(A1)", "-2+3", "a;=1+1", 'a";"+1', "a\r\n=1", "\ud800\0=1"])
def test_the_csv_export_holds_no_formula(scanned_store, title):
    with scanned_store.write() as session:
        session.execute(update(Evidence).values(title=title))
    text = export(scanned_store, BOTH, building.make_report(scanned_store), ExportFormat.CSV).data.decode("utf-8-sig")
    assert [row["section"] for row in csv.DictReader(io.StringIO(text))][:2] == ["summary", "new"]
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_a_page_lists_some_findings_and_an_export_all(scanned_store):
    report_id = building.make_report(scanned_store)
    short = get_report(scanned_store, BOTH, report_id, limit=1)
    whole = json.loads(export(scanned_store, BOTH, report_id, ExportFormat.JSON).data)
    assert len(short.new) == 1 < short.counts[ReportCount.NEW] == len(whole["new"])
    with pytest.raises(NotFoundError):
        get_report(scanned_store, BOTH, 2**70)


def test_the_commands_show_list_and_save_reports(scanned_store, seepage, tmp_path):
    shown = seepage("report")
    assert (shown.status, "new leaks were found" in shown.out, "/p/1" in shown.out) == (0, True, True)
    assert [record["id"] for record in seepage("reports", "--json").records] == [1]
    assert seepage("report", 1, "--json").records[0]["id"] == 1

    saved = tmp_path / "Report.CSV"
    assert seepage("report", 1, "-o", saved).status == 0
    assert (saved.read_text("utf-8-sig")[:9], saved.stat().st_mode & 0o077) == ('"section"', 0)
    assert "exists already" in seepage("report", 1, "-o", saved).err
    assert "--format" in seepage("report", 1, "-o", tmp_path / "report.pdf").err
    assert "no report 9" in seepage("report", 9).err
