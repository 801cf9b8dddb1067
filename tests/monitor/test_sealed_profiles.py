import pytest

from monitor.findings import review
from monitor.profiles import catalogue, documents
from tests.support.contents import contents
from tests.support.databases import database  # noqa: F401
from tests.support.scanning import ScanHarness
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, page
from tests.support.web import Web


@pytest.fixture
def seal(seepage, tmp_path):
    def run(name, *options, answer="y", **texts):
        (folder := tmp_path / f"{name} documents").mkdir()
        for stem, text in texts.items():
            (folder / f"{stem}.txt").write_text(text)
        return seepage("seal", "merger", "-o", tmp_path / name, "--documents", folder, *options, answer=answer)

    return run


@pytest.fixture
def harness(store, monkeypatch):
    with Web() as web:
        yield ScanHarness(store, web, monkeypatch)


def test_sealing_needs_no_home_and_writes_nothing_unless_the_queries_are_approved(seal, tmp_path):
    refused = seal("refused", answer="n", halden=MEMO)
    assert (refused.status, (tmp_path / "refused").exists()) == (2, False)
    assert "the most telling first" in refused.out

    approved = seal("approved", halden=MEMO)
    assert approved.status == 0
    assert "halden.txt" in approved.out
    assert b"halden" not in (tmp_path / "approved").read_bytes().lower()
    assert not (tmp_path / "home").exists()


def test_a_note_too_short_to_be_found_is_named_and_a_second_copy_left_out(seal):
    done = seal("file", halden=MEMO, same=MEMO.upper(), note="Offer Brightwater 12.50 a share on Friday.")

    assert done.status == 3
    assert "Could not seal note.txt" in done.err
    assert "Skipped same.txt" in done.err
    assert "Sealed 1 document " in done.out


@pytest.mark.both_databases
def test_sealed_terms_and_tripwires_are_counted(seal, seepage, store, tmp_path):
    seal("file", "--term", "bridge loan", "--term", "depot", "--tripwire", "Nightjar")
    seepage("profile", "import", tmp_path / "file")
    seepage("profile", "add", "merger", "--tripwire", "Kestrel")

    [shown] = seepage("profile", "show", "merger", "--json").records
    assert (shown["terms"], shown["tripwires"]) == (2, 2)
    assert seepage("profile", "terms", "merger").err == "Its sealed file holds 2 terms, which cannot be listed.\n"


def test_a_scan_finds_a_copy_of_text_that_the_server_never_had(seal, seepage, harness, tmp_path):
    seal("file", halden=MEMO)
    assert "Waiting for approval" in seepage("profile", "import", tmp_path / "file").out
    assert "Bergen" not in repr(contents(harness.store))
    leak = harness.site.page("/leak", page("Gossip", CLOSURES))
    harness.scan()
    assert not harness.engine.queries

    seepage("queries", "approve", "merger", "--yes")
    harness.scan()

    [excerpt] = harness.view(leak).excerpts
    assert (excerpt.document_name, excerpt.document) == ("document 1", None)
    assert excerpt.page.text in CLOSURES
    assert "document 1" in seepage("findings", harness.view(leak).row.id).out

    review.declare_public(harness.store, harness.visible, harness.view(leak).row.id, "analyst", 1)
    (tmp_path / "page.txt").write_text(CLOSURES)
    assert not seepage("check", tmp_path / "page.txt", "--json").records[0]["matches"]


@pytest.mark.both_databases
def test_a_new_file_keeps_what_has_not_changed(seal, seepage, store, tmp_path):
    seal("first", "--file-names", price=PRICE, closures=CLOSURES)
    seal("second", "--file-names", price=PRICE, financing=FINANCING)
    seepage("profile", "import", tmp_path / "first", "--approve-queries")
    profile_id = catalogue.find_profile(store, "merger").id
    before = {document.name: document.id for document in documents.list_documents(store, profile_id)}

    assert "already is a profile" in seepage("profile", "import", tmp_path / "second").err
    assert seepage("profile", "import", tmp_path / "second", "--replace", "merger").status == 0

    after = {document.name: document.id for document in documents.list_documents(store, profile_id)}
    assert (after.keys(), after["price.txt"]) == ({"price.txt", "financing.txt"}, before["price.txt"])
    queries = seepage("queries", "list", "merger", "--json").records
    assert {(query["document"], bool(query["approved_for"])) for query in queries} == {
        ("price.txt", True),
        ("financing.txt", True),  # by the rule
    }
    checked = seepage("check", tmp_path / "first documents", "--json").records
    assert [record["verdict"] for record in checked] == ["clear", "copied"]


def test_what_would_spoil_a_profile_is_refused(seal, seepage, store, tmp_path):
    seal("file", halden=MEMO)
    seepage("profile", "import", tmp_path / "file")
    seepage("profile", "add", "ordinary", "--term", "bridge loan")

    assert "terms are in its file" in seepage("profile", "add", "merger", "--term", "bond").err
    assert "not a sealed one" in seepage("profile", "import", tmp_path / "file", "--replace", "ordinary").err
    assert "not a sealed profile" in seepage("profile", "import", tmp_path / "file documents/halden.txt").err
    assert len(catalogue.list_profiles(store)) == 2
