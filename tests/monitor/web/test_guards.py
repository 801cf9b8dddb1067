"""What must hold for every route, those added later included."""

import html
import logging
import re
import tempfile

import pytest

from monitor.accounts import users
from monitor.findings import inbox
from monitor.profiles.queries.editing import list_queries
from monitor.web import app
from monitor.web.routes import login, single_sign_on
from tests.monitor.web.client import Client, notice, soup, titles, words
from tests.support.scene import HOSTILE_TITLE, MEMO

ROUTES = [
    (method, re.sub(r"\{\w+\}", "1", route.path))
    for group in app.PAGE_GROUPS
    for route in group.router.routes
    for method in route.methods
    if group not in (login, single_sign_on)
]
PAGES = [path for method, path in ROUTES if method == "GET"]
EXPORTS = ["/reports/1/export?format=csv", "/reports/1/export?format=json"]
SECRETS = re.compile("Halden|board-paper|Aarhus|Depot|refrigerated", re.IGNORECASE)


def merger_findings(store):
    return [row.id for row in inbox.inbox(store, [1])]


def test_every_route_needs_a_login(store):
    stranger = Client(store, follow_redirects=False)
    for method, path in ROUTES:
        assert stranger.request(method, path).headers.get("location", "").startswith("/login"), path


def test_every_form_needs_the_sessions_own_token(newcomer):
    newcomer.csrf = Client(newcomer.store).signed_in(newcomer.account).csrf
    for path in (path for method, path in ROUTES if method == "POST"):
        assert newcomer.submit(path).status_code == 403, path


@pytest.mark.parametrize("headers", [{"Sec-Fetch-Site": "same-site"}, {"Origin": "http://other"}, {"Origin": "null"}])
def test_another_site_cannot_even_send_the_login_form(store, headers):
    assert Client(store).post("/login", headers=headers).status_code == 403
    assert Client(store).post("/login", headers={"Origin": "http://testserver"}).status_code == 400


def test_pages_keep_to_their_policy_and_keep_secrets_out_of_addresses_titles_and_logs(analyst, caplog):
    caplog.set_level(logging.INFO, "monitor")
    analyst.submit("/reports")
    analyst.submit("/findings/confirm", ids=merger_findings(analyst.store)[0])
    for path in [*PAGES, f"/findings/{merger_findings(analyst.store)[0]}"]:
        reply = analyst.get(path)
        assert reply.status_code in (200, 404), path
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert reply.headers["cache-control"] == "no-store"
        if "attachment" not in reply.headers.get("content-disposition", ""):
            page = soup(reply)
            assert not page.select("[style], style, script:not([src])"), path
            links = [tag.get(name) for name in ("href", "src", "action") for tag in page.select(f"[{name}]")]
            assert all(link.startswith(("/", "#")) for link in links), path
            assert not SECRETS.search(f"{links} {page.title}"), path
    assert "/profiles/1/queries" in caplog.text
    assert not SECRETS.search(caplog.text)


def test_a_restricted_profile_is_hidden_everywhere_even_from_an_administrator(analyst):
    outsider = Client(analyst.store).signed_in(users.add(analyst.store, "outsider", admin=True))
    assert SECRETS.search(outsider.read("/"))
    analyst.submit("/reports")
    analyst.submit("/profiles/1/access", restricted="on")

    traces = [row.url for row in inbox.inbox(analyst.store, [1])] + [one.text for one in list_queries(analyst.store, 1)]
    others = [path.replace("/profiles/1", "/profiles/2") for path in PAGES if path.startswith("/profiles/1")]
    for path in (*PAGES, *others, *EXPORTS, "/?profile=1", "/?document=1", "/?leak=1", "/ledger?searches=1"):
        shown = html.unescape(outsider.get(path).text)
        assert not SECRETS.search(shown), path
        assert [trace for trace in traces if trace in shown] == [], path
    for method, path in (route for route in ROUTES if route[1].startswith("/profiles/1")):
        assert (outsider.get if method == "GET" else outsider.submit)(path).status_code == 404, path
    assert f"New findings{len(inbox.inbox(analyst.store, [2]))} " in outsider.read("/scans/1")
    for finding_id in merger_findings(analyst.store):
        for path in (path for path in PAGES if path.startswith("/findings/1") and not path.endswith("step")):
            assert outsider.get(path.replace("1", str(finding_id), 1)).status_code == 404, path
        assert outsider.submit("/findings/confirm", ids=finding_id).status_code == 404

    analyst.submit("/profiles/1/access", restricted="on", user_ids=outsider.account.id)
    assert "Halden merger" in outsider.read("/profiles")


def test_only_an_administrator_manages_the_service(store):
    client = Client(store).signed_in(users.add(store, "plain"))
    managing = [route for route in ROUTES if route[1].startswith(("/users", "/audit", "/schedule", "/alerts"))]
    for method, path in [*managing, ("POST", "/sources")]:
        assert (client.get if method == "GET" else client.submit)(path).status_code == 403, path
    assert client.submit("/watches", kind="archive", target=__file__).status_code == 403


def test_a_pages_markup_stays_text(analyst):
    reply = analyst.get("/")
    assert HOSTILE_TITLE in titles(reply)
    assert "<script>alert" not in reply.text


def test_a_users_markup_stays_text_on_every_page(analyst):
    markup, finding = '"><xss>', f"/findings/{merger_findings(analyst.store)[0]}"
    analyst.submit("/profiles/1/settings", name=markup, severity=2, query_mode="discreet")
    analyst.submit("/profiles/1/documents", {"files": ("<xss>.txt", b"A short note")}, kind="confidential")
    analyst.submit("/findings/note", ids=merger_findings(analyst.store), note=markup)
    forms = {"/profiles/1/terms/add": "written", "/profiles/1/queries/add": "text", "/users": "name"}
    for action, field in (forms | {"/account/tokens": "label", "/reports": "unused"}).items():
        assert "<xss" not in analyst.submit(action, **{field: markup}).text, action
    pages = {path: analyst.get(path).text for path in (*PAGES, finding)}
    assert [path for path, text in pages.items() if "<xss" in text] == []
    for path in (finding, "/profiles/1/documents", "/profiles/1/terms", "/users", "/account", "/reports/1/export"):
        assert "&lt;xss" in pages[path], path


def test_a_crash_shows_and_logs_none_of_its_message(newcomer, monkeypatch, caplog):
    monkeypatch.setattr(inbox, "counts", lambda *_: {}[MEMO])
    reply = newcomer.get("/")
    assert reply.status_code == 500
    assert "KeyError" in caplog.text
    assert not SECRETS.search(reply.text + caplog.text)


@pytest.mark.parametrize(
    ("path", "status"),
    [("/findings/" + "9" * 30, 404), ("/Halden", 404), ("/?verdict=Halden", 400), ("/?until=9999-12-31", 400)],
)
def test_a_bad_address_is_refused_without_being_repeated(newcomer, path, status):
    reply = newcomer.get(path)
    assert reply.status_code == status
    assert "Halden" not in words(reply)


def test_a_large_upload_never_spills_to_a_temporary_file(newcomer, monkeypatch):
    spilt = []
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", lambda file: spilt.append(file))
    reply = newcomer.submit("/profiles/new", {"documents": ("blank.txt", b" " * 5_000_000)}, name="Blank")
    assert "blank.txt: empty" in notice(reply)
    assert not spilt


def test_a_stranger_cannot_send_a_large_body(store):
    reply = Client(store).post("/login", data={"name": "x" * 100_000})
    assert (reply.status_code, "That form is too large" in words(reply)) == (413, True)
