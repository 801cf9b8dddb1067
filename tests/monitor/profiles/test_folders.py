"""Folders that keep their documents current, and fits that are supplemented."""

import shutil
from datetime import timedelta

import pytest

from monitor import clock
from monitor.analysis.check import try_profile
from monitor.errors import SeepageError
from monitor.profiles import catalogue, documents, fits, folders
from monitor.profiles.ingest import add_uploads
from monitor.profiles.registration import ProfileAdditions, refresh, register
from monitor.scans.control import start_scan
from tests.monitor.profiles.texts import GARDEN, MERGER, RECALL
from tests.support.databases import database, only_sqlite  # noqa: F401
from tests.support.prose import prose


def names(store, profile_id):
    return {document.name: document.id for document in documents.list_documents(store, profile_id)}


def sync(store, profile_id):
    [(folder, result)] = folders.sync_profile(store, profile_id)
    return folder, result


def leaked(store, profile_id, text):
    return [match["document"] for match in try_profile(store, profile_id, text).record()["matches"]]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_a_sync_reads_what_is_new_and_keeps_what_has_vanished(store, profile_id, folder):
    write(folder, {"later/garden.txt": GARDEN})
    (folder / "recall.txt").unlink()

    synced, result = sync(store, profile_id)

    assert (result.added, result.removed, synced.missing) == (["later/garden.txt"], [], 1)
    assert leaked(store, profile_id, RECALL) == ["recall.txt"]
    register(store, profile_id, ProfileAdditions(documents=[folder]))
    assert names(store, profile_id).keys() == {"merger.txt", "later/garden.txt"}


def test_a_sync_that_finds_nothing_changes_nothing(store, profile_id, folder):
    revision = catalogue.get_profile(store, profile_id).revision
    (folder / "merger.txt").touch()

    assert len(sync(store, profile_id)[1].unchanged) == 2
    assert catalogue.get_profile(store, profile_id).revision == revision


@pytest.mark.parametrize("unmounted", [False, True])
@pytest.mark.both_databases
def test_a_folder_that_cannot_be_read_is_a_problem_until_it_can(store, profile_id, folder, unmounted):
    folder.rename(elsewhere := folder.with_name("elsewhere"))
    if unmounted:
        folder.mkdir()
    folders.sync_all(store)

    [problem] = folders.folder_problems(store, [profile_id])
    assert problem.is_failure
    assert str(folder) in problem.message
    assert len(names(store, profile_id)) == 2
    shutil.copytree(elsewhere, folder, dirs_exist_ok=True)
    folders.sync_all(store)
    assert not list(folders.folder_problems(store, [profile_id]))


@only_sqlite
def test_frequent_syncs_read_a_refused_file_again_only_once_it_has_changed(store, profile_id, folder):
    def steps():
        folders.sync_all(store, lambda step, *_: taken.append(step), refused)
        return len(taken), len(folders.list_folders(store, profile_id)[0].unreadable)

    taken, refused = [], {}
    (folder / "notes.txt").write_bytes(b"%PDF-1.7 and no more")
    assert [steps(), steps()] == [(1, 1), (1, 1)]
    (folder / "notes.txt").write_text(GARDEN)
    assert (steps(), "notes.txt" in names(store, profile_id)) == ((2, 0), True)


@pytest.mark.both_databases
def test_a_new_file_that_cannot_be_read_is_named_until_it_is_excluded(store, profile_id, folder):
    (folder / "locked.pdf").write_bytes(b"%PDF-1.7 and no more")
    synced, _ = sync(store, profile_id)

    assert "locked.pdf" in next(folders.folder_problems(store, [profile_id])).message
    folders.exclude(store, profile_id, synced.id, ["*.pdf"])
    assert sync(store, profile_id)[0].unreadable == []
    with pytest.raises(SeepageError, match="files to skip"):
        folders.exclude(store, profile_id, synced.id, ["!*.pdf"])


def test_a_removed_document_stays_removed_until_its_file_is_named(store, profile_id, folder):
    documents.remove_documents(store, profile_id, [names(store, profile_id)["recall.txt"]])
    write(folder, {"recall.txt": RECALL + " Amended.", "copy.txt": RECALL})

    sync(store, profile_id)
    register(store, profile_id, ProfileAdditions(documents=[folder]))
    assert names(store, profile_id).keys() == {"merger.txt"}
    register(store, profile_id, ProfileAdditions(documents=[folder / "recall.txt"]))
    write(folder, {"recall.txt": GARDEN})
    assert sync(store, profile_id)[1].changed == ["recall.txt"]


def test_a_new_exclude_removes_nothing_and_is_remembered(store, profile_id, folder):
    register(store, profile_id, ProfileAdditions(documents=[folder], excludes=["re*.txt"]))
    write(folder, {"recall.txt": GARDEN, "review.txt": RECALL})

    _, result = sync(store, profile_id)

    assert (result.added, result.changed, result.skipped) == (
        [],
        ["recall.txt"],
        [(str(folder / "review.txt"), "excluded")],
    )


@pytest.mark.parametrize("is_repository", [False, True])
def test_what_is_not_the_owners_writing_is_skipped(store, profile_id, folder, is_repository):
    always = ["node_modules/a/index.js", "app.min.js", "package-lock.json", "LICENSE", "api_pb2.py"]
    banners = {
        "lib.js": "/*! Lib v1.2 | MIT */",
        "client.go": "// Code generated by a tool. DO NOT EDIT.",
        "b.js": "a();" * 400,
    }
    in_repository = {"vendor/terms.txt", "logo.svg"}
    write(folder, dict.fromkeys([*always, *in_repository, "Licence agreement.txt"], GARDEN) | banners)
    write(folder, {".git/HEAD": "main"} if is_repository else {})

    added = set(sync(store, profile_id)[1].added)

    assert added == {"Licence agreement.txt"} | (set() if is_repository else in_repository)


def test_a_sync_follows_no_link_out_of_the_folder(store, profile_id, folder, tmp_path):
    write(tmp_path, {"private.txt": GARDEN})
    (folder / "link.txt").symlink_to(tmp_path / "private.txt")

    assert sync(store, profile_id)[1].added == []


def test_an_upload_replaces_a_folders_document_until_its_file_changes(store, profile_id, folder):
    before = names(store, profile_id)

    assert add_uploads(store, profile_id, [("merger.txt", GARDEN.encode())]).changed == ["merger.txt"]
    sync(store, profile_id)
    assert (names(store, profile_id), leaked(store, profile_id, GARDEN)) == (before, ["merger.txt"])
    write(folder, {"merger.txt": MERGER + " Amended."})
    assert sync(store, profile_id)[1].changed == ["merger.txt"]


@pytest.fixture
def large(store, profile_id, folder, monkeypatch):
    """Lists the full fits that follow."""
    monkeypatch.setattr(fits, "LARGE_PROFILE", 10_000)
    write(folder, {"long.txt": prose(6000, seed=1)})
    register(store, profile_id, ProfileAdditions(documents=[folder]))
    full_fits, fit = [], fits.fit
    monkeypatch.setattr(fits, "fit", lambda *arguments: full_fits.append(1) or fit(*arguments))
    return full_fits


def test_a_large_profile_takes_new_and_changed_documents_without_a_full_fit(store, profile_id, folder, large):
    for files in ({"draft.txt": MERGER + " One more sentence closes this draft of it."}, {"recall.txt": GARDEN}):
        write(folder, files)
        sync(store, profile_id)
        refresh(store, profile_id)

    assert fits.is_fitted(store, profile_id)
    found = [leaked(store, profile_id, text) for text in (GARDEN, RECALL, MERGER, (folder / "draft.txt").read_text())]
    assert found == [["recall.txt"], [], ["merger.txt"], ["draft.txt"]]
    assert not large


def test_a_supplemented_profile_is_fitted_in_full_after_a_week(store, profile_id, folder, large, monkeypatch):
    write(folder, {"garden.txt": GARDEN})
    folders.sync_all(store)
    assert (leaked(store, profile_id, GARDEN), large) == (["garden.txt"], [])

    later = clock.now() + timedelta(days=8)
    monkeypatch.setattr(clock, "now", lambda: later)
    start_scan(store)
    assert (leaked(store, profile_id, GARDEN), large) == (["garden.txt"], [1])
