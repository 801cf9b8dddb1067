from monitor.accounts import audit
from monitor.profiles.catalogue import create_profile
from tests.monitor.api.conftest import client, token_of


def test_only_an_administrator_pages_through_the_audit_log(store):
    api = client(store)
    assert api.get("/audit").status_code == 403
    api.headers["Authorization"] = f"Bearer {token_of(store, 'chief', admin=True)}"
    for action in ("first", "second", "third"):
        audit.record(store, "chief", action, "/users", address="127.0.0.1")
    newest = api.get("/audit", params={"limit": 2}).json()
    rest = api.get("/audit", params={"cursor": newest["next"]}).json()
    assert [entry["action"] for entry in newest["items"] + rest["items"]] == ["third", "second", "first"]
    assert rest["next"] is None
    assert api.get("/audit", params={"since": newest["items"][1]["at"]}).json()["items"] == newest["items"]


def test_a_change_is_logged_with_its_values_but_no_name(store):
    client(store).patch(f"/profiles/{create_profile(store, 'Plans').id}", json={"name": "Falcon", "query_mode": "none"})
    assert audit.entries(store)[0].subject.endswith("name changed; query_mode → none")
