from tests.monitor.api.conftest import client


def leaks(api):
    return api.get("/findings", params={"profile_id": 1, "by_leak": True}).json()["items"]


def test_a_review_that_says_what_it_saw_overrides_nothing_later(api, scanned_store):
    rows = leaks(api)
    ids, seen = [row["id"] for row in rows], max(row["leak_change"] for row in rows)
    client(scanned_store, "bea").post(f"/findings/{ids[0]}/reviews", json={"action": "confirm"})
    dismissal = {"action": "dismiss", "text": "Noise", "seen": seen}
    refused = api.post(f"/findings/{ids[0]}/reviews", json=dismissal)
    assert (refused.status_code, "confirmed by bea" in refused.json()["error"]) == (409, True)

    outcome = api.post("/reviews", json=dismissal | {"finding_ids": ids}).json()
    assert (outcome["changed"], outcome["left"]) == (ids[1:], {str(ids[0]): "confirmed by bea"})
    assert api.post(f"/findings/{ids[0]}/reviews", json={"action": "undo"}).status_code == 400
    assert api.post("/reviews", json={"action": "undo", "action_id": outcome["action_id"]}).json()["changed"] == ids[1:]


def test_a_passage_is_declared_public_by_its_number(api):
    path = f"/findings/{leaks(api)[0]['id']}"
    assert api.post(f"{path}/reviews", json={"action": "public"}).status_code == 400
    number = api.get(path).json()["excerpts"][0]["number"]
    after = api.post(f"{path}/reviews", json={"action": "public", "passage": number}).json()
    assert after["excerpts"][0]["exclusion_id"]


def test_a_confirmed_finding_has_a_takedown_notice(api):
    row = leaks(api)[0]
    assert api.get(f"/findings/{row['id']}/takedown").status_code == 400
    api.post(f"/findings/{row['id']}/reviews", json={"action": "confirm"})
    assert row["url"] in api.get(f"/findings/{row['id']}/takedown").json()["body"]
