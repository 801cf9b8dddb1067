"""Records and file names, from registering to the breach notice."""

# ruff: noqa: F811 - the harness is a fixture of the scans' tests

import csv
import io
import random

import pytest
from sqlalchemy import update

from crawler.formats import limits
from monitor.accounts import access, audit, users
from monitor.alerts.messages import compose
from monitor.findings import review
from monitor.findings.takedown import draft_notice
from monitor.outbound.watches import add_watch
from monitor.profiles import catalogue, large_tables
from monitor.profiles.documents import list_documents
from monitor.profiles.tables import list_tables
from monitor.store.tables.alerts import Alert
from monitor.store.tables.profiles import AppendixPart, Document
from monitor.web import context
from scoring.records import tables
from tests.monitor.api.conftest import client
from tests.monitor.scans.conftest import fetchers, harness  # noqa: F401
from tests.monitor.web.client import Client
from tests.scoring.records.people import Customer, as_table, customers
from tests.support.databases import database  # noqa: F401
from tests.support.scene import MEMO

OURS = customers(1, 1200)
OURS[3] = OURS[3]._replace(town='=HYPERLINK("http://evil.example")')
LEAKED = [OURS[3], *random.Random(1).sample(OURS[10:], 79)]
on_sqlite = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    """So that these customers are a large table, in several parts."""
    monkeypatch.setattr(tables, "BLOCK_ROWS", 500)


def dump(rows):
    return "\n".join(f"{one.email}:hunter2" for one in rows)


def exported(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def publish(harness, text, path="/dump.txt"):
    return harness.site.page(path, f"<pre>{text}</pre>")


@pytest.fixture
def leak(harness):
    harness.profile(documents={"customers.csv": as_table(OURS)})
    add_watch(harness.store, "site", url := publish(harness, dump(LEAKED)))
    harness.scan()
    return harness.view(url)


def alert_text(harness, finding):
    message = compose(harness.store, Alert(id=1, finding_id=finding.row.id), harness.visible, details=False)
    return f"{message.title}: {message.text}"


@pytest.mark.both_databases
def test_a_scan_counts_the_records_and_their_rows_are_exported(harness, leak, seepage, tmp_path):
    assert (leak.row.verdict, leak.row.records, harness.count(AppendixPart)) == ("copied", 80, 3)
    assert leak.row.why == "The page holds 80 of the 1,200 records (7%) in customers.csv, with “email”."
    assert leak.excerpts[1].document.text == ",".join(LEAKED[1])
    assert "A page holds 80 records from your confidential tables." in alert_text(harness, leak)

    harness.act(review.confirm, leak.row.url)
    notice = draft_notice(harness.store, harness.visible, leak.row.id).text
    assert ("lists 80 records" in notice, "@" in notice, "hunter2" in notice) == (True, False, False)

    assert seepage("records", leak.row.id, "-o", tmp_path / "rows.csv").status == 0
    rows = exported((tmp_path / "rows.csv").read_bytes())
    assert list(rows[0]) == ["Exposed document", "Exposed columns", *Customer._fields]
    assert [(row["email"], row["Exposed columns"]) for row in rows] == [(one.email, "email") for one in sorted(LEAKED)]
    assert rows[0]["town"] == f"'{OURS[3].town}"
    assert audit.entries(harness.store)[0].action == "export records"

    harness.add(1, {"customers.csv": as_table(OURS[4:])})
    assert seepage("records", leak.row.id, "-o", tmp_path / "later.csv").status == 3
    *rows, last = exported((tmp_path / "later.csv").read_bytes())
    assert (len(rows), last["Exposed document"][:40]) == (79, "Incomplete: the page held 80 records whe")


@on_sqlite
def test_more_records_open_a_dismissed_finding_and_another_sample_is_no_copy(harness, leak):
    harness.act(review.dismiss, leak.row.url, "Known")
    publish(harness, dump(LEAKED + OURS[4:10]))
    add_watch(harness.store, "site", other := publish(harness, dump(OURS[5::14]), "/other.txt"))
    harness.wait(days=2)
    harness.scan()
    now = harness.view(leak.row.url)
    assert (now.row.state, now.row.records, now.history[-1].difference) == ("open", 86, "more")
    assert harness.view(other).row.leak_id != now.row.leak_id


@on_sqlite
def test_the_dashboard_and_the_api_export_rows_only_to_the_profiles_users(harness, leak):
    store, path = harness.store, f"/findings/{leak.row.id}"
    api, stranger, analyst = client(store), client(store, "stranger"), users.add(store, "reader")
    page = Client(store).signed_in(analyst)
    assert all(said in page.read(path) for said in ("80 of 1,200 records", "Exposed columns email"))
    assert api.get(path).json()["records"] == {"1": {"count": 80, "total": 1200, "columns": ["email"]}}
    assert len(exported(page.get(f"{path}/records").content)) == len(exported(api.get(f"{path}/records").content)) == 80
    assert [entry.actor for entry in audit.entries(store) if entry.action == "export records"] == ["analyst", "reader"]
    access.restrict(store, 1, [analyst.id])
    assert {stranger.get(one).status_code for one in (f"{path}/records", "/profiles/1/tables")} == {404}


@on_sqlite
def test_columns_are_corrected_everywhere_and_outlive_a_new_version(harness, seepage, monkeypatch):
    def identified_by():
        return " ".join(list_tables(harness.store, 1)[0].identified_by)

    monkeypatch.setattr(context, "JOB_WAIT_SECONDS", 120)
    harness.profile(documents={"customers.csv": as_table(OURS[:50])})
    assert identified_by() == "account name email phone iban"
    assert seepage("profile", "columns", "merger", "customers.csv", "--not-identifying", "PHONE").status == 0
    assert "Choose from account, name" in seepage("profile", "columns", "merger", "1", "--identifying", "fax").err
    api, page = client(harness.store), Client(harness.store).signed_in(users.add(harness.store, "reader"))
    assert api.patch("/profiles/1/documents/1/columns", json={"identifying": ["born"]}).status_code == 200
    page.submit("/profiles/1/tables/1/1", ticked=["email", "iban", "born"])
    harness.add(1, {"customers.csv": as_table(OURS[:60])})
    assert identified_by() == "email iban born"
    page.submit("/profiles/1/tables/1/1", reset="1")
    assert identified_by() == "account name email phone iban"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_large_file_is_read_in_chunks(encoding, tmp_path, monkeypatch):
    monkeypatch.setattr(large_tables, "_CHUNK", 30_000)
    (tmp_path / "customers.csv").write_text(as_table(OURS), encoding)
    parts = large_tables.read_large_file(tmp_path / "customers.csv").appendix
    assert "".join(part.text() for part in parts).lstrip() == as_table(OURS)


def test_only_a_table_may_be_over_the_readers_limit(seepage, tmp_path, monkeypatch):
    for module in ("crawler.files", "monitor.profiles.ingest"):
        monkeypatch.setattr(f"{module}.MAX_BYTES", 50_000)
    (folder := tmp_path / "papers").mkdir()
    (folder / "customers.csv").write_text(as_table(customers(1, 10_100)))
    (folder / "novel.txt").write_text(MEMO * 100)
    (tmp_path / "dump.txt").write_text(dump(LEAKED))
    added = seepage("profile", "add", "crm", "--documents", folder)
    assert "customers.csv: 10,100 records, identified by account, name, email, phone, iban." in added.out
    assert (added.status, f"novel.txt: {limits.TOO_LARGE}" in added.err) == (3, True)
    [checked] = seepage("check", tmp_path / "dump.txt", "--json", "--save-records", tmp_path / "rows.csv").records
    assert checked["matches"][0]["records"] == {"count": 80, "total": 10_100, "columns": ["email"]}
    assert len(exported((tmp_path / "rows.csv").read_bytes())) == 80


@pytest.mark.both_databases
def test_a_table_that_was_stored_whole_is_set_apart_at_its_next_fit(harness):
    harness.profile()
    with harness.store.write() as session:
        text = f"{MEMO}\n\n{as_table(OURS)}"
        session.execute(update(Document).values(text=text, length=len(text), appendix_length=None))
        catalogue.bump_revision(session, 1)
    assert [table.rows for table in list_tables(harness.store, 1)] == [1200]
    assert (harness.count(AppendixPart), list_documents(harness.store, 1)[0].length) == (3, len(text) + 2)


@on_sqlite
def test_a_listing_of_our_files_alerts_like_a_tripwire(harness):
    names = ["budget.xlsx", "salaries.csv", "board minutes.txt", "org chart.txt", "suppliers.csv"]
    harness.profile(documents={name: f"{MEMO} {name}" for name in names})
    add_watch(harness.store, "site", url := publish(harness, "\n".join(names[:4])))
    harness.scan()
    found = harness.view(url)
    assert (found.row.verdict, found.row.tripped, found.row.documents) == ("suspected", True, names[:4])
    assert "found file names (finding 1): A page names 4 of your confidential files." in alert_text(harness, found)
    harness.act(review.dismiss, url, "Known")
    publish(harness, "\n".join(names))
    harness.wait(days=2)
    harness.scan()
    assert harness.view(url).row.state == "open"


@pytest.mark.parametrize("file_names", [False, True])
def test_a_sealed_file_holds_no_records_and_names_only_if_asked(file_names, seepage, tmp_path):
    (table := tmp_path / "Nightjar customer book.csv").write_text(as_table(OURS[:100]))
    (tmp_path / "dump.txt").write_text(dump(OURS[:100]))
    (tmp_path / "listing.txt").write_text(table.name)
    options = ["--queries=none", "-o", tmp_path / "sealed", *["--file-names"] * file_names]
    said = seepage("seal", "crm", "--documents", table, *options).out
    assert all(word in said for word in ("figures and retellings", "translations", "- records", "same template"))
    assert ("- file names" in said) != file_names == (b"Nightjar" in (tmp_path / "sealed").read_bytes())
    seepage("profile", "import", tmp_path / "sealed")
    assert not seepage("profile", "tables", "crm", "--json").records
    checked = seepage("check", tmp_path / "dump.txt", tmp_path / "listing.txt", table, "--json").records
    kinds = [[match["kind"] for match in page["matches"] if match["kind"]] for page in checked]
    assert kinds == [[], ["file-name"] * file_names, ["wording"]]
