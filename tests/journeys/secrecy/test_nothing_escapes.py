"""Marker text goes through every feature of real processes, and is then looked for wherever it must not be."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pytest
from bs4 import BeautifulSoup
from typer.main import get_command

from crawler.browser import is_installed as has_browser
from crawler.browser.chromium import playwright_folder
from crawler.formats import ocr
from monitor.accounts import credentials, links, users
from monitor.cli.app import app
from monitor.findings.inbox import inbox
from monitor.scans.control import has_workers
from monitor.settings import load_settings
from monitor.store.database import Store
from tests.journeys.secrecy.tap import tapped
from tests.scoring.records.people import as_table, customers
from tests.support.databases import database  # noqa: F401
from tests.support.files import docx, pdf, png, zip_of
from tests.support.mail import MailServer
from tests.support.scene import CLOSURES, FINANCING, PRICE, page
from tests.support.warc import warc
from tests.support.web import Reply, Web

pytestmark = pytest.mark.both_databases

MARKER = "Zyxwquorth"
LEAK_PATH = "qvwleakpath"  # known to the leaking site, but confidential all the same
SECRET = f"The code name is {MARKER}. {PRICE} {MARKER} is to close in May. {CLOSURES}"
FEED = f"<rss version='2.0'><channel><item><guid>1</guid><description>{SECRET}</description></item></channel></rss>"
CUSTOMERS = [one._replace(email=f"{MARKER}.{one.email}") for one in customers(1, 40)]
HERE = Path(__file__).parent
SEEPAGE = Path(sys.executable).with_name("seepage")
TAKE_NO_SECRET = {"demo", "model"}  # every other command must be run here
REFUSE_TRIPWIRES = {
    "sqlite": "CREATE TRIGGER fault BEFORE INSERT ON tripwires BEGIN SELECT RAISE(ABORT, 'no'); END",
    "postgresql": "ALTER TABLE tripwires ADD CHECK (false) NOT VALID",
}


def holds_secret(data, *more):
    data = (data if isinstance(data, bytes) else repr(data).encode()).lower().replace(b"\0", b"")
    spellings = [secret.lower().encode() for secret in (MARKER, "founders hold two fifths", *more)]
    return any(spelling in data for spelling in [*spellings, MARKER.encode().hex().encode()])


def run_commands(environment, *commands):
    """Runs commands, none of which may fail. Returns what the process wrote besides their own output."""
    lines = "".join(json.dumps([str(part) for part in command]) + "\n" for command in commands)
    done = subprocess.run(
        [sys.executable, HERE / "commands.py"], input=lines, env=environment, capture_output=True, text=True, check=True
    )
    for command, line in zip(commands, done.stdout.splitlines(), strict=True):
        status, said = json.loads(line)
        assert status != 2, (command, said)
    return done.stderr


@contextmanager
def serving(environment, log):
    command = [SEEPAGE, "serve", "--port", "0"]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True) as service,
    ):
        try:
            address = re.search(r"http://\S+", service.stdout.readline())[0]
            with httpx.Client(base_url=address, follow_redirects=True, trust_env=False, timeout=120) as browser:
                yield browser
        finally:
            service.terminate()


@contextmanager
def with_worker(environment, store, log):
    """Runs a worker, where the database allows one."""
    with log.open("w") as errors:
        if store.engine.dialect.name == "sqlite":
            yield
            return
        with subprocess.Popen([SEEPAGE, "worker"], env=environment, stdout=errors, stderr=errors) as worker:
            try:
                while not has_workers(store):
                    assert worker.poll() is None
                    time.sleep(0.1)
                yield
            finally:
                worker.terminate()


@pytest.fixture
def postgresql_traffic(database, monkeypatch):  # noqa: F811
    if database == "sqlite":
        yield None
        return
    with tapped(os.environ["SEEPAGE_DATABASE_URL"]) as (url, traffic):
        monkeypatch.setenv("SEEPAGE_DATABASE_URL", url)
        yield traffic


def use_the_dashboard(browser, store):
    """Follows every kind of link, and submits the forms that take text. Returns the error pages."""
    browser.get(links.sign_in_link(store, account := users.add(store, MARKER, admin=True)))
    csrf = BeautifulSoup(browser.get("/account").text, "html.parser").select_one("[name=csrf]")["value"]

    def submit(action, files=None, **fields):
        reply = browser.post(action, data={"csrf": csrf} | fields, files=files)
        while reply.url.path.startswith("/jobs/") and "Look again" in reply.text:
            time.sleep(0.2)
            reply = browser.get(reply.url)
        assert reply.status_code == 200, action

    large = docx(f"{FINANCING} {MARKER}") + bytes(2_000_000)  # past the size at which uploads would go to disk
    submit("/profiles/new", {"documents": (f"{MARKER}.docx", large)}, name=f"{MARKER} uploaded", tripwires=MARKER)
    submit("/profiles/1/try", text=SECRET)
    submit("/profiles/1/queries", word=MARKER)
    submit("/findings/note", ids=1, note=SECRET)
    submit("/account/tokens", label=MARKER)
    submit("/reports")

    seen, waiting = {}, ["/"]
    while waiting:
        path = waiting.pop()
        if (kind := re.sub(r"\d+|=[^&]*", "", path)) not in seen:
            reply = seen[kind] = browser.get(path)
            assert reply.status_code == 200, path
            waiting += re.findall(r'href="(/[^"#]*)', reply.text.replace("&amp;", "&"))
    assert len(seen) > 20
    assert holds_secret(seen["/findings/"].content)

    api = {"Authorization": f"Bearer {credentials.issue(store, credentials.CredentialKind.TOKEN, account.id, 'test')}"}
    assert holds_secret(browser.get("/api/findings/1", headers=api).content)
    assert browser.post("/api/checks", json={"texts": [SECRET]}, headers=api).status_code == 200

    with store.engine.begin() as connection:  # so that pages fail with confidential values in hand
        connection.exec_driver_sql(REFUSE_TRIPWIRES[connection.dialect.name])
    errors = [
        browser.post("/profiles/1/tripwires", data={"csrf": csrf, "written": f"{MARKER} two"}),
        browser.post("/api/profiles/1/contents", json={"tripwires": [f"{MARKER} two"]}, headers=api),
        browser.post("/api/checks", json={"texts": SECRET}, headers=api),
        browser.get("/findings/999"),
        browser.get("/", params={"profile": MARKER}),
    ]
    browser.cookies.clear()
    errors += [browser.get("/api/findings/1"), browser.post("/login", data={"name": "nobody", "password": MARKER})]
    assert all(reply.is_error for reply in errors)
    assert [reply.status_code for reply in errors[:2]] == [500, 500]
    return [reply.content for reply in errors]


def label_pages(folder):
    files = {"confidential/a.txt": SECRET, "pages/leak.txt": SECRET, "pages/clear.txt": FINANCING}
    for name, text in (files | {"truth.csv": "page,kind\nleak.txt,copied\nclear.txt,innocent\n"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_nothing_escapes(postgresql_traffic, tmp_path, monkeypatch):
    own, home, scratch, saved, cache = (tmp_path / name for name in ("own", "home", "scratch", "saved", "cache"))
    for folder in (own, scratch, saved, cache):
        folder.mkdir()
    (own / f"{MARKER}.txt").write_text(SECRET)
    (own / f"{MARKER}.zip").write_bytes(zip_of({f"{MARKER}.pdf": pdf(f"{MARKER} is the buyer's name.")}))
    (own / "customers.csv").write_text(as_table(CUSTOMERS))
    if ocr.is_installed():
        (own / f"{MARKER}.png").write_bytes(png(f"{MARKER} is the name"))
    labelled = label_pages(tmp_path / "labelled")

    with Web() as web, MailServer() as mail:
        engine, site, hook = web.searxng(), web.site(), web.site()
        leak = site.page(f"/{LEAK_PATH}", page(MARKER, SECRET, '<a href="/attached.docx">more</a>'))
        site.page("/attached.docx", docx(SECRET), indexed=False)
        site.page("/broken.pdf", b"%PDF-1.7 " + MARKER.encode(), indexed=SECRET)
        (archive := tmp_path / f"{MARKER}.warc.gz").write_bytes(warc({f"{leak}-old": page(MARKER, SECRET)}))
        webhook = hook.route("/hook", Reply("ok")).replace("http:", "json:")
        monkeypatch.setenv("SEEPAGE_SOURCES", "searxng")
        monkeypatch.setenv("SEEPAGE_SEARXNG_URL", engine.url)
        environment = os.environ | {
            "SEEPAGE_TEST_WITNESS": str(tmp_path / "witnessed"),
            "PYTHONPATH": str(HERE / "witness"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "XDG_CACHE_HOME": str(cache),
            "PLAYWRIGHT_BROWSERS_PATH": playwright_folder(),
            **dict.fromkeys(("TMPDIR", "HOME", "XDG_DATA_HOME"), str(scratch)),
        }
        name = f"{MARKER} merger"
        watched = ["--documents", own, "--tripwire", MARKER, "--never-send", f"{MARKER} offer"]
        commands = [
            ["alerts", "add", mail.url()],
            ["alerts", "add", webhook],
            ["alerts", "heartbeat", hook.route("/beat", Reply("ok"))],
            ["profile", "add", name, *watched, "--approve-queries"],
            ["profile", "add", "unapproved", "--term", MARKER, "--term", "two fifths"],
            ["queries", "add", "unapproved", f"{MARKER} typed"],
            ["seal", "sealed", "-o", saved / "sealed", *watched, "--approve-queries"],
            ["profile", "import", saved / "sealed", "--approve-queries"],
            ["profile", "sync", name],
            ["sources", "test"],
            ["watch", "add", "site", leak],
            ["watch", "add", "feed", site.page("/feed.xml", FEED, indexed=False)],
            ["watch", "add", "site", site.page("/dump.txt", " ".join(one.email for one in CUSTOMERS), indexed=False)],
            ["watch", "add", "archive", archive],
            ["scan"],
            ["check", own, leak, "--every-detector"],
            ["compare", own / f"{MARKER}.txt", own / f"{MARKER}.txt"],
            ["drill", name],
            ["tune", name],
            ["evaluate", labelled],
            ["review", "confirm", 1],
            ["review", "note", 1, "--text", SECRET],
            ["bundle", 1, "-o", tmp_path / "exported"],
            ["takedown", 1],
            ["ranking", name],
            ["user", "add", f"{MARKER} two"],
            *([listing] for listing in ("findings", "scans", "ledger", "report", "reports", "doctor")),
            ["profile", "delete", "unapproved", "--yes"],
            ["key", "rotate"],
            ["backup", saved / "backup"],
        ]
        restored = {"SEEPAGE_HOME": str(saved / "restored"), "SEEPAGE_DATABASE_URL": ""}
        with closing(Store(load_settings())) as store:
            with with_worker(environment, store, tmp_path / "worker.log"):
                unasked = run_commands(environment, *commands)
            exposed = next(row.id for row in inbox(store, [1]) if row.records)
            shown = next(row.id for row in inbox(store, [1]) if row.url == leak)
            later = [
                ["restore", saved / "backup", "--key", store.keyring.path],
                ["records", exposed, "-o", tmp_path / "exported.csv"],
                *([["review", "confirm", shown], ["screenshot", shown]] if has_browser() else []),
            ]
            unasked += run_commands(environment | restored, *later)
            with serving(environment, tmp_path / "serve.log") as browser:
                error_pages = use_the_dashboard(browser, store)
                files = [path for kept in (home, saved, cache) for path in kept.rglob("*") if path.is_file()]
                on_disk = {path: path.read_bytes() for path in files}

    witnessed = defaultdict(list)
    for kind, what in map(json.loads, (tmp_path / "witnessed").read_text().splitlines()):
        witnessed[kind].append(what)
    log = "".join(path.read_text() for path in tmp_path.glob("*.log"))
    untried = set(get_command(app).commands) - {command[0] for command in commands + later} - {"serve", "worker"}
    assert untried == TAKE_NO_SECRET | (set() if has_browser() else {"screenshot"})
    assert engine.queries and mail.received and hook.log and witnessed["program"] and "failed" in log

    assert [path for path, data in on_disk.items() if holds_secret(data, LEAK_PATH)] == []
    if postgresql_traffic is not None:
        assert any(b"procrastinate_finish_job" in traffic for traffic in postgresql_traffic)
        assert not any(holds_secret(bytes(traffic), LEAK_PATH, *engine.queries) for traffic in postgresql_traffic)
    assert not holds_secret(log + unasked, LEAK_PATH)
    assert not holds_secret(witnessed["program"], LEAK_PATH)
    assert not any(map(holds_secret, error_pages))
    assert not holds_secret([mail.subjects, mail.texts, [request.body for request in hook.log]], LEAK_PATH)
    assert not holds_secret([(request.target, request.headers, request.fields) for request in web.log])
    assert {host for host in witnessed["host"] if not host.startswith("127.")} <= {socket.gethostname()}
    allowed = (*map(str, (home, saved, cache, tmp_path / "exported", labelled / "roc.svg")), os.devnull)
    assert [file for file in witnessed["file"] if not file.startswith(allowed)] == []
    assert list(scratch.iterdir()) == []
