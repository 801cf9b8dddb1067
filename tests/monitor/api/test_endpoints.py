import base64
import re
import threading

import pytest
from sqlalchemy import update
from sqlalchemy.exc import OperationalError

from monitor.accounts import access, audit, users
from monitor.api import app, warm_pool
from monitor.store.tables.findings import Evidence
from tests.monitor.api.conftest import client, token_of
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, page
from tests.support.web import Reply


def file(name, content):
    return {"name": name, "content": base64.encodebytes(content.encode()).decode()}


def every_page(api, path, **parameters):
    items, cursor = [], 0
    while cursor is not None:
        reply = api.get(path, params=parameters | {"cursor": cursor, "limit": 3}).json()
        items, cursor = items + reply["items"], reply["next"]
    return items


def operations(api):
    paths = api.get("/openapi.json").json()["paths"]
    return [(method, re.sub(r"{.*?}", "1", path)) for path, methods in paths.items() for method in methods]


def test_a_program_registers_approves_scans_and_reads_the_finding(harness):
    api, leak = client(harness.store), harness.site.page("/leak", page("Paste", PRICE))
    documents = [file("memo.txt", MEMO), file("broken.pdf", "%PDF-1.7 cut off")]
    made = api.post("/profiles", json={"name": "merger", "documents": documents, "restricted": True}).json()
    assert (made["profile"]["restricted"], made["files"]["confidential"]["unreadable"][0][0]) == (True, "broken.pdf")

    word = api.get("/profiles/1/disclosure").json()["words"][0]["word"]
    assert api.post("/profiles/1/struck-words", json={"words": [word]}).json()["withdrawn"] >= 1
    disclosure = api.get("/profiles/1/disclosure").json()
    assert api.post("/profiles/1/approvals", json={"up_to": 0}).json() == {"searxng": 0}
    approved = api.post("/profiles/1/approvals", json={"up_to": disclosure["up_to"]}).json()
    assert approved == {"searxng": len(every_page(api, "/profiles/1/queries"))}

    assert api.post("/scans").status_code == 202
    [scanning] = [thread for thread in threading.enumerate() if thread.name == "scan"]
    scanning.join(120)
    assert api.get("/scans/1").json()["state"] == "complete"
    assert [row["url"] for row in every_page(api, "/findings")] == [leak]
    assert "41 euros" in api.get("/findings/1").json()["excerpts"][0]["document"]["text"]
    assert sorted(
        one["query"] for one in every_page(api, "/ledger", searches=True) if one["purpose"] == "search"
    ) == sorted(one["text"] for one in every_page(api, "/profiles/1/queries"))
    assert api.post("/reports").json()["sentence"] == "1 new leak was found."
    assert api.post("/profiles/1/revocations", json={}).json() == {"withdrawn": approved["searxng"]}

    assert api.post("/findings/1/reviews", json={"action": "confirm"}).json()["finding"]["state"] == "confirmed"
    assert "confirmed findings" in api.delete("/profiles/1").json()["error"]
    assert api.get("/profiles/1/evidence").content.startswith(b"PK")
    assert api.delete("/profiles/1", params={"discard_evidence": True}).status_code == 204
    assert {"register profile", "approve queries", "delete profile"} <= {
        one.action for one in audit.entries(harness.store)
    }


def test_a_check_scores_texts_files_and_urls_and_stores_no_finding(harness):
    harness.profile()
    api, url = client(harness.store), harness.site.page("/leak", page("Paste", CLOSURES))
    check = {"texts": [PRICE, "/etc/hostname"], "files": [file("a.pdf", "%PDF-1.7")], "urls": [url]}
    checked = api.post("/checks", json=check).json()
    verdicts = [("text 1", "copied"), ("text 2", "clear"), ("a.pdf", "unreadable"), (url, "copied")]
    assert [(one["page"], one["verdict"]) for one in checked] == verdicts
    assert (checked[0]["matches"][0]["document"], harness.findings()) == ("memo.txt", [])


def test_checks_share_workers_until_a_profile_changes(api, monkeypatch):
    loads, load = [], warm_pool.load_scorer
    monkeypatch.setattr(warm_pool, "load_scorer", lambda *arguments: loads.append(1) or load(*arguments))

    def verdict(text):
        return api.post("/checks", json={"texts": [text]}).json()[0]["verdict"]

    assert (verdict(PRICE), verdict("Operation Kestrel is on."), len(loads)) == ("copied", "clear", 1)
    api.post("/profiles/1/contents", json={"tripwires": ["Operation Kestrel"]})
    assert (verdict("Operation Kestrel is on."), len(loads)) == ("suspected", 2)


def test_kept_workers_serve_no_profile_that_is_hidden_or_deleted(scanned_store):
    owner = client(scanned_store, "owner")
    outsider = {"Authorization": f"Bearer {token_of(scanned_store, 'outsider')}"}
    owner.post("/profiles", json={"name": "bid", "tripwires": ["Operation Kestrel"], "restricted": True})

    def verdict(headers=None):
        return owner.post("/checks", json={"texts": ["Operation Kestrel is on."]}, headers=headers).json()[0]["verdict"]

    assert [verdict(), verdict(outsider), verdict()] == ["suspected", "clear", "suspected"]
    owner.delete("/profiles/3")
    assert verdict() == "clear"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"name": "new"}, 400, "something to watch"),
        ({"name": "new", "documents": [file("a.pdf", "%PDF-1.7")]}, 400, "a.pdf"),
        ({"name": "halden MERGER", "tripwires": ["Nightjar"]}, 400, "already"),
        ({"name": "new", "terms": [{"words": "secret", "never_sent": True}]}, 422, "never_sent"),
        ({"name": "new", "documents": [{"name": "a.txt", "content": "Not Base64, but plain text"}]}, 422, "content"),
    ],
)
def test_a_refused_profile_names_the_cause_and_leaves_nothing(api, body, status, cause):
    reply = api.post("/profiles", json=body)
    assert (reply.status_code, cause in reply.json()["error"], "plain text" in reply.text) == (status, True, False)
    assert len(api.get("/profiles").json()) == 2


def test_a_body_that_is_not_declared_as_json_is_told_so(api):
    reply = api.post("/checks", content='{"texts": ["A text"]}', headers={"Content-Type": "text/plain"})
    assert (reply.status_code, "Content-Type" in reply.json()["error"]) == (422, True)


def test_findings_are_filtered_and_paged(api):
    everything = every_page(api, "/findings")
    assert len({row["id"] for row in everything}) == len(everything) > 6
    leaks = every_page(api, "/findings", verdict=["copied", "reworded"], state="open")
    assert leaks == [row for row in everything if row["verdict"] != "suspected"]
    assert {row["site"] for row in every_page(api, "/findings", site=leaks[0]["url"])} == {leaks[0]["site"]}
    assert every_page(api, "/findings", until="2001-01-01T00:00:00Z") == []


def test_polling_gives_each_change_once(api):
    seen, reply = [], {"cursor": 0, "more": True}
    while reply["more"]:
        reply = api.get("/changes", params={"cursor": reply["cursor"], "limit": 2}).json()
        seen += [row["id"] for row in reply["items"]]
    assert sorted(seen) == sorted(row["id"] for row in every_page(api, "/findings"))
    assert api.get("/changes", params={"cursor": reply["cursor"]}).json() == reply | {"items": []}

    api.post("/findings/2/reviews", json={"action": "dismiss", "text": "Not ours"})
    [changed] = api.get("/changes", params={"cursor": reply["cursor"]}).json()["items"]
    assert (changed["id"], changed["state"]) == (2, "dismissed")


def test_text_that_has_no_utf8_is_still_served(api, scanned_store):
    with scanned_store.write() as session:
        session.execute(update(Evidence).values(title="half \ud83d"))
    assert api.get("/findings").json()["items"][0]["title"] == api.get("/findings/1").json()["finding"]["title"]
    assert api.post("/reports").status_code == 201


def test_all_but_health_need_a_valid_token(api, scanned_store):
    users.remove(scanned_store, users.find_account(scanned_store, "analyst").id)
    for authorization in (api.headers["Authorization"], "Bearer", "Basic YTpi", ""):
        api.headers["Authorization"] = authorization
        open_to_all = [
            path for method, path in operations(api) if api.request(method, path, content="{").status_code != 401
        ]
        assert open_to_all == ["/health"]


def test_a_restricted_profile_shows_nowhere_to_others(api, scanned_store):
    api.post("/reports")
    assert api.post("/checks", json={"texts": [PRICE]}).json()[0]["verdict"] == "copied"
    hidden = every_page(api, "/findings", profile_id=1)[0]["id"]
    [query, *_] = every_page(api, "/profiles/1/queries")
    access.restrict(scanned_store, 1, [users.add(scanned_store, "member").id])
    for method, path in operations(api):
        path = path.replace("/findings/1", f"/findings/{hidden}")
        if path.startswith(("/profiles/1", "/findings/")):
            body = {"action": "confirm"} if path.endswith("reviews") else {}
            assert api.request(method, path, json=body).status_code == 404, path
        elif method == "get":
            text = api.get(path).text.replace('\\"', '"')
            assert not any(secret in text for secret in ("Halden", "board-paper", query["text"])), path
    assert api.get("/scans/1").json()["new_findings"] == len(every_page(api, "/findings"))
    assert api.post("/checks", json={"texts": [PRICE], "profile_ids": [1]}).status_code == 404
    assert api.post("/checks", json={"texts": [PRICE]}).json()[0]["verdict"] == "clear"


def test_the_pages_found_for_a_restricted_profile_are_not_counted_for_others(harness):
    api, member = client(harness.store), client(harness.store, "member")
    access.restrict(harness.store, harness.profile(), [users.find_account(harness.store, "member").id])
    harness.site.page("/leak", page("Paste", PRICE))
    harness.site.route("/members", Reply("Forbidden", 403))
    harness.site.indexed["/members"] = FINANCING
    harness.scan()
    harness.scan()
    report = f"/reports/{api.post('/reports').json()['id']}"
    counts = ("searches", "candidates", "checked", "unreadable")
    for scan in [*every_page(api, "/scans"), api.get("/scans/1").json()]:
        assert [scan[name] for name in counts] == [0, 0, 0, 0]
    assert all(member.get("/scans/1").json()[name] for name in counts)
    assert (api.get(report).json()["checked"], member.get(report).json()["checked"]) == (0, 4)


def test_a_body_past_the_limit_is_refused(scanned_store, monkeypatch):
    monkeypatch.setattr(app, "MAX_BODY_BYTES", 1000)
    api = client(scanned_store)
    for content in (b" " * 1001, iter([b" " * 600] * 2)):
        reply = api.post("/checks", content=content, headers={"Content-Type": "application/json"})
        assert (reply.status_code, "several calls" in reply.json()["error"]) == (413, True)


@pytest.mark.parametrize(
    ("error", "status"), [(OperationalError("", (), OSError("Halden")), 503), (KeyError("Halden"), 500)]
)
def test_health_fails_with_the_database_and_quotes_nothing(api, scanned_store, monkeypatch, caplog, error, status):
    def fail():
        raise error

    assert api.get("/health").json() == {"status": "ok"}
    monkeypatch.setattr(scanned_store, "read", fail)
    reply = api.get("/health")
    assert (reply.status_code, list(reply.json()), "Halden" in reply.text + caplog.text) == (status, ["error"], False)
