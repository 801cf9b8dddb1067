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
from monitor.findings import review
from monitor.profiles import catalogue
from monitor.reports import making
from monitor.reports.exports import Format, export
from monitor.reports.opening import opening
from monitor.reports.parts import Fault, Part, ProfileCoverage, Tally, Trouble
from monitor.reports.reading import get_report, list_reports
from monitor.store.tables.findings import Evidence
from monitor.store.tables.reports import ReportLine, ReportPart
from tests.support.databases import only_sqlite
from tests.support.scene import CLOSURES, FINANCING, HOSTILE_TITLE, PRICE, page
from tests.support.web import Reply

BOTH = {1, 2}


def daily(world):
    drafted = making.draft(world.store, date(2027, 3, 1))
    with world.store.write() as session:
        report_id = making.keep(session, drafted)
    return get_report(world.store, world.visible, report_id)


def urls(rows):
    return [row.url for row in rows]


def test_reports_follow_a_leak_from_new_to_changed_to_removed(world):
    world.profile()
    world.scan()
    clean = daily(world)
    assert re.fullmatch(r"Nothing was found in \d+ searches and 0 pages\.", clean.sentence)
    assert (clean.tone, clean.coverage[0].covered) == ("good", 1)

    leak = world.site.page("/leak", page("Paste", PRICE))
    world.scan()
    making.make_report(world.store)  # an interim one takes nothing from the daily one
    first = daily(world)
    assert (first.sentence, urls(first.new)) == ("1 new leak was found.", [leak])

    assert get_report(world.store, world.visible, making.make_report(world.store)).sentence == first.sentence

    world.scan()
    quiet = daily(world)
    assert re.fullmatch(r"Nothing new was found in .*, and 1 earlier leak is still online\.", quiet.sentence)
    assert (quiet.tone, quiet.new) == ("warning", [])

    world.site.page("/leak", page("Paste", PRICE, CLOSURES))
    world.scan()
    assert urls(daily(world).changed) == [leak]

    world.site.page("/leak", page("Paste", "Removed by the moderators."))
    world.scan()
    assert urls(daily(world).removed) == [leak]

    kept = get_report(world.store, world.visible, first.id)
    assert (kept.sentence, kept.new[0].exposure) == (first.sentence, first.new[0].exposure)
    assert kept.new[0].exposure < world.findings()[0].exposure


@only_sqlite
def test_copies_do_not_pass_for_so_many_separate_leaks(world):
    world.profile()
    for number, passage in enumerate([PRICE, PRICE, PRICE, FINANCING]):
        world.site.page(f"/{number}", page(f"Paste {number}", passage))
    world.scan()
    assert daily(world).sentence == "4 new leaks were found (2 are copies of others)."


@only_sqlite
def test_a_report_without_news_says_what_was_broken(world):
    assert daily(world).sentence.startswith("Nothing is being watched")
    profile_id = world.profile()
    assert daily(world).sentence.startswith("No scan has run")

    world.engine.route("/search", Reply("Too many requests", 500))
    world.scan()
    failed = daily(world)
    assert "source failed" in failed.sentence
    assert failed.troubles[0].remedy

    world.add(profile_id, {"other.txt": FINANCING.replace("banks", "lenders")[::-1]})
    world.profile("late")
    world.scan()
    world.profile("later", approved=False)
    assert {Fault.SOURCE, Fault.UNSCANNED, Fault.UNAPPROVED} <= {one.fault for one in daily(world).troubles}


@only_sqlite
def test_an_old_scan_does_not_pass_for_a_clean_day(world):
    world.profile()
    world.scan()
    world.wait(days=3)
    report = get_report(world.store, world.visible, making.make_report(world.store))
    assert (report.tone, "but no scan has run lately" in report.sentence) == ("warning", True)


@given(st.sets(st.sampled_from(Fault)), st.dictionaries(st.sampled_from(Tally), st.integers(0, 3)), st.integers(0, 3))
def test_the_opening_is_one_sentence_and_is_calm_only_when_all_is_well(faults, counts, searches):
    coverage = ProfileCoverage(1, "Secret", False, 1, 1.0, 5, 0, searches, 0)
    part = Part(coverage, Counter(counts), [Trouble(fault, "Secret", "Secret") for fault in faults])
    sentence, tone = opening([part], 0)
    assert re.fullmatch(r"[A-Z1-9][^.]+\.", sentence)
    assert "Secret" not in sentence
    assert (":" in sentence) == bool(faults)
    worrying = (Tally.NEW, Tally.CHANGED, Tally.ONLINE, Tally.SUSPECTED)
    assert (tone == "good") == (not faults and not any(map(counts.get, worrying)))


def test_a_report_lists_the_strongest_suspected_and_the_unreadable(scene, monkeypatch):
    monkeypatch.setattr("monitor.reports.making.STRONGEST", 2)
    report = get_report(scene, BOTH, making.make_report(scene))
    assert {row.verdict for row in report.new} == {"copied", "reworded", "suspected"}
    assert all(row.tripped for row in report.new if row.verdict == "suspected")
    strongest, second = report.suspected
    assert strongest.score >= second.score
    assert [one.url.rpartition("/")[2] for one in report.unreadable] == ["members"]

    review.dismiss(scene, BOTH, [strongest.id, report.new[0].id], "analyst", "Not ours")
    later = get_report(scene, BOTH, making.make_report(scene))
    assert (later.suspected[0].id, len(later.new)) == (second.id, len(report.new) - 1)


@pytest.mark.parametrize("format", Format)
def test_a_reader_learns_nothing_of_a_profile_that_they_may_not_see(scene, format):
    report_id = making.make_report(scene)
    assert b"Halden" in export(scene, BOTH, report_id, format).data
    text = export(scene, {2}, report_id, format).data.decode()
    assert "Battery research" in text
    assert not re.search("Halden|board-paper|/t/1", text)
    assert list_reports(scene, {2})[0].sentence.startswith("1 new leak was found")
    assert list_reports(scene, set())[0].tone == "warning"


def test_nothing_of_a_deleted_profile_stays_in_a_report(scene):
    making.make_report(scene)
    drafted = making.draft(scene, None)
    catalogue.delete_profile(scene, 1)
    with scene.write() as session:
        making.keep(session, drafted)
        assert set(session.scalars(select(ReportLine.profile_id))) == {2}
        assert "Halden" not in str(session.scalars(select(ReportPart.content)).all())


def test_the_html_export_stands_alone_and_shows_titles_as_text(scene):
    text = export(scene, BOTH, making.make_report(scene), Format.HTML).data.decode()
    assert "Freight gossip" in text
    assert HOSTILE_TITLE not in text
    assert not re.search(r"<(script|link|img)|url\(|@import", text)
    assert all(link.startswith(scene.settings.link("/")) for link in re.findall(r'href="(.*?)"', text))


@pytest.mark.parametrize("title", ["=1+1", " \t@SUM(A1)", "-2+3", "a;=1+1", 'a";"+1', "a\r\n=1", "\ud800\0=1"])
def test_the_csv_export_holds_no_formula(scene, title):
    with scene.write() as session:
        session.execute(update(Evidence).values(title=title))
    text = export(scene, BOTH, making.make_report(scene), Format.CSV).data.decode("utf-8-sig")
    assert [row["section"] for row in csv.DictReader(io.StringIO(text))][:2] == ["summary", "new"]
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_a_page_lists_some_findings_and_an_export_all(scene):
    report_id = making.make_report(scene)
    short = get_report(scene, BOTH, report_id, limit=1)
    whole = json.loads(export(scene, BOTH, report_id, Format.JSON).data)
    assert len(short.new) == 1 < short.counts[Tally.NEW] == len(whole["new"])
    with pytest.raises(NotFoundError):
        get_report(scene, BOTH, 2**70)


def test_the_commands_show_list_and_save_reports(scene, seepage, tmp_path):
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
