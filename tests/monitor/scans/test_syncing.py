"""Scans and polls find what was put in a registered folder since."""

from contextlib import closing

import pytest

from monitor.outbound.watches import add_watch
from monitor.profiles.interruptions import files_lock
from monitor.profiles.registration import ProfileAdditions, register_new
from monitor.reports.building import make_report
from monitor.reports.views import get_report
from monitor.scans.control import start_scan
from monitor.scans.polls import running_polls
from monitor.scans.runner import finish_scan
from monitor.scans.tasks import pending
from monitor.schedule.scheduler import DueWork
from monitor.store.tables.scans import Scan
from tests.monitor.profiles.texts import GARDEN
from tests.monitor.watches.conftest import wait_for
from tests.support.databases import only_sqlite
from tests.support.files import zip_of
from tests.support.scene import MEMO


@pytest.fixture
def folder(harness, late_fits, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "memo.txt").write_text(MEMO)
    harness.configure(sources=())
    register_new(harness.store, "merger", ProfileAdditions(documents=[folder]))
    return folder


@only_sqlite
def test_a_new_paper_is_tried_on_fetched_pages_and_on_a_share_of_the_older_ones(harness, folder, monkeypatch):
    monkeypatch.setattr("monitor.scans.frontier.OLDER_PAGES", 1)
    links = [harness.site.page(f"/{number}", f"{GARDEN} Copy {number}.") for number in range(3)]
    items = "".join(f"<item><link>{link}</link></item>" for link in links)
    add_watch(harness.store, "feed", harness.site.page("/feed", f"<rss version='2.0'><channel>{items}</channel></rss>"))
    assert not harness.scan().flagged

    harness.wait(days=3)
    (folder / "garden.txt").write_text(GARDEN)
    add_watch(harness.store, "site", posted := harness.web.site().page("/", GARDEN))
    scan = harness.scan()
    assert (scan.state, len(harness.found()), posted in harness.found()) == ("complete", 2, True)
    assert "older stored pages" in scan.notes[0].message


@only_sqlite
def test_a_poll_waits_for_the_folders(harness, folder):
    def polls_have_ended():
        with harness.store.read() as session:
            return not running_polls(session)

    (folder / "garden.txt").write_text(GARDEN)
    add_watch(harness.store, "site", posted := harness.site.page("/", GARDEN))
    with closing(DueWork()) as work:
        work.start_polls(harness.store)
        wait_for(polls_have_ended)
    assert harness.found() == [posted]


@only_sqlite
def test_a_folder_that_was_not_synced_is_a_problem_of_the_scan_and_once_of_the_report(harness, folder, monkeypatch):
    monkeypatch.setattr("monitor.profiles.folders.PATIENCE", 0)
    folder.rename(folder.with_name("elsewhere"))
    scan_id = start_scan(harness.store)
    with harness.store.read() as session:
        assert pending(harness.store, session, session.get(Scan, scan_id)) == []  # for a worker
    problem = finish_scan(harness.store, scan_id).problems[0]
    assert (problem.kind, problem.profile_id, str(folder) in problem.message) == ("folder", 1, True)
    report = get_report(harness.store, harness.visible, make_report(harness.store))
    assert [warning.message for warning in report.troubles if warning.fault == "folder"] == [problem.message]
    with files_lock(harness.store, 1):
        assert "were not synced" in harness.scan().problems[0].message


@only_sqlite
def test_the_report_names_a_file_that_a_sync_read_only_in_part(harness, folder):
    add_watch(harness.store, "site", harness.site.page("/", "The canteen is open as usual."))
    (folder / "pack.zip").write_bytes(zip_of({"garden.txt": GARDEN, "annex.pdf": b"%PDF-1.4"}))
    harness.scan()
    report = get_report(harness.store, harness.visible, report_id := make_report(harness.store))
    assert "(1 document watched only in part)" in report.sentence
    assert "would be missed: pack.zip (annex.pdf: a damaged PDF)." in "".join(report.limits)
    assert "pack.zip" not in str(get_report(harness.store, [], report_id))
