from datetime import UTC, datetime

import pytest
from sqlalchemy import func, select

from monitor.analysis.check import try_profile
from monitor.errors import NotFoundError, SeepageError
from monitor.profiles import catalogue, documents, fits, terms
from monitor.profiles.graph_edits import store_edit
from monitor.profiles.ingest import add_files, add_uploads
from monitor.profiles.registration import ProfileAdditions, refresh, register
from monitor.profiles.term_input import TermInput
from monitor.store.columns import TableBase
from monitor.store.tables.profiles import DocumentKind
from scoring.matching.matcher import IndexedDocuments
from scoring.numeric.packing import pack
from tests.monitor.profiles.texts import GARDEN, MERGER, RECALL
from tests.support.contents import exclude_passage
from tests.support.databases import database  # noqa: F401
from tests.support.files import docx


def ids_by_name(store, profile_id):
    return {document.name: document.id for document in documents.list_documents(store, profile_id)}


def verdict(store, profile_id, text):
    return try_profile(store, profile_id, text).scored.verdict


def test_adding_a_folder_again_picks_up_what_changed(store, profile_id, folder):
    before = ids_by_name(store, profile_id)
    (folder / "merger.txt").write_text(GARDEN)
    (folder / "recall.txt").unlink()
    (folder / "minutes.docx").write_bytes(docx(MERGER))
    intake = add_files(store, profile_id, [folder])
    assert (intake.added, intake.changed, intake.removed) == (["minutes.docx"], ["merger.txt"], ["recall.txt"])
    after = ids_by_name(store, profile_id)
    assert after["merger.txt"] == before["merger.txt"]
    assert after["minutes.docx"] not in before.values()
    assert [verdict(store, profile_id, text) for text in (GARDEN, RECALL)] == ["copied", "clear"]


def test_an_unchanged_folder_changes_nothing(store, profile_id, folder):
    revision = catalogue.get_profile(store, profile_id).revision
    assert len(add_files(store, profile_id, [folder]).unchanged) == 2
    assert catalogue.get_profile(store, profile_id).revision == revision


def test_a_renamed_file_stays_the_same_document(store, profile_id, folder):
    before = ids_by_name(store, profile_id)
    (folder / "merger.txt").rename(folder / "deal.txt")
    add_files(store, profile_id, [folder])
    assert ids_by_name(store, profile_id) == {"deal.txt": before["merger.txt"], "recall.txt": before["recall.txt"]}


def test_a_folder_that_is_suddenly_empty_keeps_its_documents(store, profile_id, folder):
    for file in folder.iterdir():
        file.unlink()
    assert add_files(store, profile_id, [folder]).removed == []
    assert len(ids_by_name(store, profile_id)) == 2


def test_files_that_fail_are_named_and_lose_nothing(store, profile_id, folder):
    (folder / ".notes").write_text(GARDEN)
    (folder / "blank.txt").write_text("\n")
    (folder / "merger.txt").write_bytes(b"%PDF-1.7\nbroken")
    (folder / "zeta.txt").write_text(GARDEN)
    intake = add_files(store, profile_id, [folder])
    assert [reason for _, reason in intake.skipped] == ["hidden", "empty"]
    assert [path for path, _ in intake.unreadable] == [str(folder / "merger.txt")]
    assert intake.added == ["zeta.txt"]
    assert verdict(store, profile_id, MERGER) == "copied"


def test_uploads_of_one_name_are_all_kept_and_known_again(store):
    profile_id = catalogue.create_profile(store, "uploads").id
    uploads = [("memo.txt", MERGER.encode()), ("memo.txt", RECALL.encode())]
    assert len(add_uploads(store, profile_id, uploads).added) == 2
    assert len(add_uploads(store, profile_id, uploads).unchanged) == 2


def test_public_text_counts_only_from_its_release(store, profile_id):
    embargo = ProfileAdditions(
        uploaded_public=[("release", MERGER.encode())], released_at=datetime(2999, 1, 1, tzinfo=UTC)
    )
    register(store, profile_id, embargo)
    assert verdict(store, profile_id, MERGER) == "copied"
    documents.set_release(store, profile_id, ids_by_name(store, profile_id)["release"], None)
    assert verdict(store, profile_id, MERGER) == "clear"


def test_an_exclusion_silences_a_passage_until_it_is_undone(store, profile_id):
    exclusion = exclude_passage(store, profile_id, MERGER, "in the annual report")
    assert [each.text for each in documents.list_documents(store, profile_id, DocumentKind.EXCLUSION)] == [MERGER]
    assert verdict(store, profile_id, MERGER) == "clear"
    documents.remove_documents(store, profile_id, [exclusion])
    assert verdict(store, profile_id, MERGER) == "copied"


@pytest.mark.both_databases
def test_one_profile_cannot_reach_the_documents_of_another(store, profile_id):
    other, document_id = catalogue.create_profile(store, "other").id, ids_by_name(store, profile_id)["merger.txt"]
    with pytest.raises(NotFoundError):
        documents.get_document(store, other, document_id)
    with pytest.raises(NotFoundError):
        documents.remove_documents(store, other, [document_id])
    assert documents.get_document(store, profile_id, document_id).text == MERGER


@pytest.mark.both_databases
def test_edits_to_proposed_terms_survive_new_documents(store, profile_id):
    first, second, *_ = terms.list_terms(store, profile_id)
    terms.set_terms(store, profile_id, [TermInput(first.words.upper(), 0.25)])
    terms.remove_terms(store, profile_id, [second.words])
    register(store, profile_id, ProfileAdditions(uploaded_documents=[("garden", GARDEN.encode())]))
    weights = {term.words: term.weight for term in terms.list_terms(store, profile_id)}
    assert weights[first.words] == 0.25
    assert second.words not in weights
    assert any(words in GARDEN and words not in MERGER + RECALL for words in weights)


def test_typed_terms_are_not_diluted_by_proposals(store, folder):
    profile_id = catalogue.create_profile(store, "typed").id
    register(
        store, profile_id, ProfileAdditions(terms=[TermInput("ferry"), TermInput("kettle", 3)], documents=[folder])
    )
    assert [term.words for term in terms.list_terms(store, profile_id)] == ["kettle", "ferry"]


def test_a_fit_is_kept_until_the_profile_or_the_version_changes(store, profile_id, monkeypatch):
    assert fits.is_fitted(store, profile_id)
    store_edit(store, profile_id, "ferry", 0)
    assert not fits.is_fitted(store, profile_id)
    refresh(store, profile_id)
    assert fits.is_fitted(store, profile_id)
    assert catalogue.get_profile(store, profile_id).graph_edits == {"ferry": 0}
    monkeypatch.setattr(fits, "VERSION", "later")
    assert not fits.is_fitted(store, profile_id)


def test_the_passage_index_is_built_again_only_when_a_text_changes(store, profile_id, monkeypatch):
    built, build = [], IndexedDocuments.build
    monkeypatch.setattr(IndexedDocuments, "build", lambda *given: built.append(given) or build(*given))

    terms.set_terms(store, profile_id, [TermInput("heron", 3)])
    assert "heron" in fits.load_fitted(store, profile_id).terms.names
    assert not built

    exclude_passage(store, profile_id, "These nine words were declared public by a reviewer.")
    assert len(fits.load_fitted(store, profile_id).documents.store.public.hashes) == 2
    assert len(built) == 1


def test_a_large_fit_is_stored_in_parts(store, profile_id, monkeypatch):
    monkeypatch.setattr(fits, "_PART_BYTES", 1000)
    exclude_passage(store, profile_id, GARDEN)
    fresh = fits.load_fitted(store, profile_id)
    cached = fits.load_fitted(store, profile_id, lambda *_: pytest.fail("fitted again"))
    assert pack(cached) == pack(fresh)


def test_a_fit_that_was_overtaken_by_a_change_is_not_kept(store, profile_id):
    def change_meanwhile(step, done, total):
        if step == "Storing the fit":
            exclude_passage(store, profile_id, MERGER)

    exclude_passage(store, profile_id, GARDEN)
    fits.load_fitted(store, profile_id, change_meanwhile)
    assert verdict(store, profile_id, MERGER) == "clear"


def test_names_are_unique_whatever_their_case(store, profile_id):
    assert catalogue.find_profile(store, " BOARD ").id == profile_id
    with pytest.raises(SeepageError, match="already"):
        catalogue.create_profile(store, "board")
    with pytest.raises(SeepageError, match="already"):
        catalogue.change_profile(store, catalogue.create_profile(store, "other").id, name="board")


def test_deleting_a_profile_leaves_no_row_and_frees_no_id(store, profile_id):
    catalogue.delete_profile(store, profile_id)
    with store.read() as session:
        count = {
            name: session.scalar(select(func.count()).select_from(t)) for name, t in TableBase.metadata.tables.items()
        }
    assert [name for name, rows in count.items() if rows] == ["home"]
    assert catalogue.create_profile(store, "Board").id > profile_id
