from monitor.accounts import audit, credentials, users
from tests.monitor.api.conftest import client


def test_only_an_administrator_pages_through_the_audit_log(store):
    api = client(store)
    assert api.get("/audit").status_code == 403
    token = credentials.issue(store, credentials.CredentialKind.TOKEN, users.add(store, "chief", admin=True).id)
    api.headers["Authorization"] = f"Bearer {token}"
    for action in ("first", "second", "third"):
        audit.record(store, "chief", action, "/users", address="127.0.0.1")
    newest = api.get("/audit", params={"limit": 2}).json()
    rest = api.get("/audit", params={"cursor": newest["next"]}).json()
    assert [entry["action"] for entry in newest["items"] + rest["items"]] == ["third", "second", "first"]
    assert rest["next"] is None
    assert api.get("/audit", params={"since": newest["items"][1]["at"]}).json()["items"] == newest["items"]
