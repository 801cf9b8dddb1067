import subprocess
import sys
from xml.etree import ElementTree

import pytest
from sqlalchemy import select

from monitor.profiles.loading import load_profile
from monitor.store.tables.scans import LedgerEntry
from tests.monitor.profiles.texts import GARDEN, MERGER, RECALL
from tests.support.files import zip_of
from tests.support.warc import warc
from tests.support.web import Web

LOGIN = '<html><title>Sign in</title><form><input name="user"><input type="password"><button>Sign in</button></form>'


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def test_help_imports_no_heavy_library():
    script = "import sys, monitor.cli; print({'sqlalchemy', 'numpy', 'pydantic', 'rich', 'httpx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_check_prints_a_line_for_every_page(seepage, folder, write):
    assert seepage("profile", "add", "board", "--documents", folder).status == 0
    pages = write("pages/a.txt", f"{GARDEN} {MERGER}").parent
    write("pages/b.html", f"<p>{GARDEN}</p>")
    write("pages/c.html", LOGIN)
    run = seepage("check", pages, pages / "missing", "--json")
    assert run.status == 1
    assert [record["verdict"] for record in run.records] == ["copied", "clear", "unreadable", "unreadable"]
    [match] = run.records[0]["matches"]
    assert (match["profile"], match["document"], match["verdict"]) == ("board", "merger.txt", "copied")
    assert match["passages"][0]["page_start"] - match["passages"][0]["document_start"] == len(GARDEN) + 1
    assert run.err.count("fewer rewordings are found") == run.err.count("Translations are not looked for") == 1


def test_a_check_says_that_it_left_out_a_paused_profile(seepage, profile_id, write):
    seepage("profile", "add", "other", "--term", "heron", "--queries=none")
    seepage("profile", "pause", "board")
    assert "Left out 1 paused profile" in seepage("check", write("leak.txt", MERGER)).err


def test_exit_status_tells_clean_from_partial_and_from_failed(seepage, profile_id, write):
    clear = write("clear.txt", GARDEN)
    assert seepage("check", clear).status == 0
    assert seepage("check", write("part.zip", zip_of({"a.txt": GARDEN.encode(), "b": b"%PDF-1.7\nx"}))).status == 3
    seepage("profile", "pause", "board")
    assert seepage("check", clear).status == 2
    assert seepage("check", write("leak.txt", MERGER), "--profile", "board").status == 1
    seepage("profile", "resume", "board")
    assert "passages" in seepage("check", clear, "--every-detector", "--json").records[0]["detectors"]


def test_check_reads_web_archives(seepage, profile_id, write):
    archive = write("crawl.warc.gz", warc({"http://a.test/1": GARDEN.encode(), "http://a.test/2": RECALL.encode()}))
    run = seepage("check", archive, write("bad.warc", "nonsense"), "--json")
    assert [record["verdict"] for record in run.records] == ["clear", "copied", "unreadable"]
    assert run.records[1]["page"] == "http://a.test/2"


def test_check_fetches_urls_and_enters_them_in_the_ledger(seepage, store, profile_id):
    with Web() as web:
        site = web.site()
        leak = site.page("/leak", f"<p>{MERGER}</p>")
        run = seepage("check", leak, f"{leak}-gone", "--json")
        requested = sorted(request.url for request in web.log)
    assert {each["page"]: each["verdict"] for each in run.records} == {leak: "copied", f"{leak}-gone": "unreadable"}
    with store.read() as session:
        assert sorted(session.scalars(select(LedgerEntry.url))) == requested


def test_a_tripwire_alone_makes_a_profile(seepage, write):
    seepage("profile", "add", "code name", "--tripwire", "Project Falcon")
    [record] = seepage("check", write("page.txt", f"{GARDEN} Ask about project falcon."), "--json").records
    assert record["matches"] == [
        {
            "profile": "code name",
            "document": None,
            "verdict": "suspected",
            "kind": None,
            "passages": [],
            "records": None,
        }
    ]
    assert seepage("profile", "remove", "code name", "--tripwire", 1).status == 0
    assert seepage("profile", "tripwires", "code name", "--json").records == []


@pytest.mark.parametrize(
    "options", [[], ["--documents", "missing"], ["--term", "ferry=heavy"], ["--term", "ferry", "--released", "now"]]
)
def test_a_refused_registration_leaves_no_profile(seepage, options):
    run = seepage("profile", "add", "board", *options)
    assert (run.status, run.err[:6]) == (2, "Error:")
    assert seepage("profile", "list", "--json").records == []


def test_registration_names_what_it_could_not_read(seepage, folder, write):
    broken = write("secret/broken.pdf", b"%PDF-1.7\nx")
    assert seepage("profile", "add", "board", "--documents", broken).status == 2
    run = seepage("profile", "add", "board", "--documents", folder)
    assert run.status == 3
    assert "broken.pdf" in run.err
    assert seepage("profile", "show", "board", "--json").records[0]["documents"] == 2


def test_terms_from_a_table_and_from_options_are_joined(seepage, write):
    table = write("terms.csv", "Term;Weight\nferry;2,5\nHalvorsen;4\n")
    seepage("profile", "add", "deal", "--terms", table, "--term", "shipyard|dockyard", "--never-send", "halvorsen")
    listed = seepage("profile", "terms", "deal", "--json").records
    assert [(each["term"], each["weight"], each["never_send"]) for each in listed] == [
        ("Halvorsen", 4, True),
        ("ferry", 2.5, False),
        ("shipyard", 1, False),
    ]
    words = {each["word"].lower() for each in seepage("queries", "words", "deal", "--json").records}
    assert "ferry" in words
    assert "halvorsen" not in words


def test_a_release_time_is_taken_in_the_owners_zone(seepage, profile_id, write, monkeypatch):
    monkeypatch.setenv("SEEPAGE_TIMEZONE", "Europe/Berlin")
    adding = ("profile", "add", "board", "--public", write("release.txt", GARDEN), "--released")
    assert seepage(*adding, "01/03/2027").status == 2
    assert seepage(*adding, "2027-03-01 09:00").status == 0
    assert seepage("profile", "documents", "board", "--json").records[-1]["released"] == "2027-03-01T08:00:00+00:00"
    assert "2027-03-01 09:00 CET" in seepage("profile", "documents", "board").out
    assert "is not an id" in seepage("profile", "release", "board", "9" * 20, "now").err


def test_approval_shows_the_words_and_their_recipient_and_asks(seepage, profile_id):
    word = seepage("queries", "words", "board", "--json").records[0]["word"]
    refused = seepage("queries", "approve", "board", answer="\n")
    assert word in refused.out
    assert "DuckDuckGo" in refused.out
    assert not any(query["approved_for"] for query in seepage("queries", "list", "board", "--json").records)
    seepage("queries", "strike", "board", word)
    assert word not in seepage("queries", "approve", "board", answer="y\n").out.split()
    assert seepage("queries", "list", "board", "--waiting", "--json").records == []


def test_deleting_asks_first(seepage, profile_id):
    assert seepage("profile", "delete", "board").status == 2
    assert "critical" in seepage("profile", "change", "board", "--name", "deal", "--severity", "critical").out
    assert seepage("profile", "delete", "deal", "--yes").status == 0
    assert seepage("profile", "list", "--json").records == []


def test_names_cannot_drive_the_terminal(seepage, write):
    name = "[red]x\x1b]0;owned\x07"
    page = write("leak\x1b[2J\n.txt", MERGER)
    runs = [seepage("profile", "add", name, "--documents", page), seepage("profile", "list"), seepage("check", page)]
    assert all("[red]x\\x1b" in run.out and "\x1b" not in run.out + run.err for run in runs)
    assert len(runs[-1].out.splitlines()) == 1


def test_a_crash_is_status_2_and_quotes_nothing(seepage, monkeypatch):
    monkeypatch.setattr("monitor.profiles.catalogue.list_profiles", lambda store: int(MERGER))
    run = seepage("profile", "list")
    assert run.status == 2
    assert "ValueError" in run.err
    assert "board" not in run.err


def test_a_closed_pipe_is_not_taken_for_a_finding(profile_id, write):
    command = [sys.executable, "-u", "-c", "from monitor.cli import main; main()", "check", write("clear.txt", GARDEN)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 2


def test_clear_pages_of_a_scan_become_the_background_and_leaks_do_not(seepage, store, profile_id, monkeypatch):
    assert seepage("profile", "learn", "board").status == 2
    with Web() as web:
        site = web.site()
        site.page("/leak", f"<p>{MERGER} Tomatoes.</p>")
        site.page("/clear", f"<p>{GARDEN}</p>")
        monkeypatch.setenv("SEEPAGE_SOURCES", "searxng")
        monkeypatch.setenv("SEEPAGE_SEARXNG_URL", web.searxng().url)
        seepage("queries", "add", "board", "tomatoes")
        seepage("queries", "approve", "board", "--yes")
        assert seepage("scan").status == 1
    assert seepage("profile", "learn", "board").status == 0
    with store.read() as session:
        assert [page.text.strip() for page in load_profile(session, profile_id).background] == [GARDEN]


def test_a_damaged_database_is_named(seepage, write):
    write("home/seepage.db", "not a database" * 100)
    run = seepage("profile", "list")
    assert run.status == 2
    assert "database cannot be used" in run.err


def test_compare_answers_for_each_pair_in_order_and_opens_no_home(seepage, folder, write, tmp_path):
    page = write("page.txt", f"{GARDEN} {RECALL}")
    lines = [f"{page}\t{folder / name}\r\n" for name in ("recall.txt", "merger.txt", "missing.txt")]
    run = seepage("compare", "--pairs", write("pairs", "\n".join(lines)), "--json")
    assert [record["verdict"] for record in run.records] == ["copied", "clear", "unreadable"]
    assert [len(record["passages"]) for record in run.records] == [1, 0, 0]
    assert run.status == 1
    assert "cooling valve" in seepage("compare", page, folder / "recall.txt").out
    assert "line 1" in seepage("compare", "--pairs", page).err
    assert not (tmp_path / "home").exists()


def test_evaluate_scores_the_detectors_against_the_labels(seepage, folder, write, tmp_path):
    folder.rename(tmp_path / "confidential")
    for name, text in {"a": MERGER, "b": RECALL, "c": GARDEN}.items():
        write(f"pages/{name}", text)
    write("truth.csv", "Labels\nPage,Kind,Document\na,whole,merger.txt\nb,whole,merger.txt\nc,Innocent,\n")
    [result] = seepage("evaluate", tmp_path, "--json").records
    assert {each["kind"]: each["alarms"] for each in result["outcomes"]} == {"innocent": 0, "whole": 0.5}
    assert {each["detector"]: each["auc"] for each in result["curves"]}["passages"] == 1
    assert len(ElementTree.parse(tmp_path / "roc.svg").findall(".//{*}polyline")) == len(result["curves"])
    write("truth.csv", "page,kind\na,whole\n")
    assert "innocent" in seepage("evaluate", tmp_path).err
