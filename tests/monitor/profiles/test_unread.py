"""What cannot be read of a document or a page is named, and stays named."""

import pytest
from sqlalchemy import select, update

from crawler.formats import sevenzip_rar
from monitor.analysis.check import CheckTargets, check
from monitor.processes.reading import RawContent
from monitor.processes.scoring import ScoreRequest
from monitor.profiles import catalogue, documents
from monitor.profiles.ingest import add_files, add_uploads
from monitor.profiles.registration import ProfileAdditions, refresh, register
from monitor.store.tables.profiles import Document
from monitor.store.tables.queries import Query
from tests.crawler.formats.test_dumps import rar5_of
from tests.monitor.profiles.texts import GARDEN, MERGER
from tests.support.files import zip_of

PARTLY_READABLE = zip_of({"garden.txt": GARDEN, "annex.pdf": b"%PDF-1.4"})
GARBAGE = "".join(chr(0xE000 + ord(letter)) if letter.isalpha() else letter for letter in MERGER)


def named(store, profile_id, name):
    return next(one for one in documents.list_documents(store, profile_id) if one.name == name)


def store_as_release_1_did(store, document, **columns):
    with store.write() as session:
        session.execute(update(Document).filter_by(id=document.id).values(not_read=None, **columns))


def test_garbage_is_refused_by_name(store, profile_id):
    [(name, reason)] = add_uploads(store, profile_id, [("export.txt", GARBAGE.encode())]).unreadable
    assert (name, "garbage" in reason) == ("export.txt", True)
    assert len(documents.list_documents(store, profile_id)) == 2


def test_garbage_that_is_already_stored_makes_no_queries(store, profile_id):
    document = named(store, profile_id, "merger.txt")
    store_as_release_1_did(store, document, text=GARBAGE * 3 + MERGER, queries_stale=True)
    refresh(store, profile_id)
    with store.read() as session:
        assert not session.scalar(select(Query).filter_by(document_id=document.id))


def test_a_part_that_is_left_out_stays_named(store, profile_id, folder):
    (folder / "pack.zip").write_bytes(PARTLY_READABLE)
    register(store, profile_id, ProfileAdditions(documents=[folder]))
    assert named(store, profile_id, "pack.zip").not_read == ["annex.pdf: a damaged PDF"]
    revision = catalogue.get_profile(store, profile_id).revision
    assert add_files(store, profile_id, [folder]).incomplete == [(str(folder / "pack.zip"), "annex.pdf: a damaged PDF")]
    assert catalogue.get_profile(store, profile_id).revision == revision


def test_a_saved_page_that_is_empty_without_scripts_says_so(store, profile_id):
    shell = b'<html><title>Board portal</title><div id="root"></div><script src="app.js"></script>'
    [(_, part)] = add_uploads(store, profile_id, [("memo.html", shell)]).incomplete
    assert "JavaScript" in part


def test_a_file_is_read_again_once_the_missing_program_is_there(store, profile_id, folder, monkeypatch):
    if not sevenzip_rar.is_installed():
        pytest.skip("RAR needs libarchive")
    (folder / "pack.zip").write_bytes(zip_of({"a.txt": "Cover", "b.rar": rar5_of({"garden.txt": GARDEN.encode()})}))
    with monkeypatch.context() as without:
        without.setattr(sevenzip_rar, "is_installed", lambda: False)
        assert add_files(store, profile_id, [folder]).incomplete
    assert add_files(store, profile_id, [folder]).changed == ["pack.zip"]
    assert named(store, profile_id, "pack.zip").not_read == []


def test_what_release_1_misread_is_read_again(store, profile_id, folder):
    store_as_release_1_did(store, named(store, profile_id, "merger.txt"), text=MERGER[::-1])
    store_as_release_1_did(store, named(store, profile_id, "recall.txt"))
    result = add_files(store, profile_id, [folder])
    assert (result.changed, result.unchanged) == (["merger.txt"], ["recall.txt"])


def test_a_page_that_was_read_only_in_part_is_never_clear(store, profile_id):
    leak = zip_of({"merger.txt": MERGER, "annex.pdf": b"%PDF-1.4"})
    targets = CheckTargets(files=[ScoreRequest(RawContent("pack.zip", data)) for data in (PARTLY_READABLE, leak)])
    records = [checked.record() for checked in check(store, targets)]
    assert [record["verdict"] for record in records] == ["unreadable", "copied"]
    assert [record["not_read"] for record in records] == [("annex.pdf: a damaged PDF",)] * 2
