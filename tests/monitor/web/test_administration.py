"""Invitations, leavers, channels and the audit log."""

import pytest

from monitor.accounts import access, audit, users
from monitor.alerts import channels
from monitor.alerts.delivery import deliver
from monitor.profiles import catalogue, terms
from monitor.store.tables.alerts import AlertChannel, AlertTopic
from tests.monitor.web.client import Client, Form, notice, soup
from tests.support.mail import MailServer

PASSWORD = "four plain words here"


@pytest.fixture
def mail():
    with MailServer() as server:
        yield server


def last_entry(client):
    return audit.entries(client.store)[0].subject


def secret(reply):
    return soup(reply).select_one(".secret input")["value"]


def test_an_invitation_is_reissued_until_it_is_taken_up(newcomer):
    first = secret(Form(newcomer, "/users", "/users").send(name="guest"))
    again, stale = (Form(newcomer, "/users", "/users/2/invite") for _ in range(2))
    second, guest = secret(again.send()), Client(newcomer.store)
    assert guest.get(first).status_code == 404
    Form(guest, second, "/link").send(password=PASSWORD)
    assert "has taken up" in notice(stale.send())


def test_a_new_invitation_is_no_way_into_a_restricted_profile(newcomer):
    guest = users.add(newcomer.store, "guest")
    catalogue.create_profile(newcomer.store, "Plans", only_for=guest.id)
    reply = Form(newcomer, "/users", f"/users/{guest.id}/invite").send()
    assert "may not see" in notice(reply)
    assert not soup(reply).select(".secret")


def test_the_last_user_of_a_restricted_profile_needs_a_successor(newcomer, seepage):
    store = newcomer.store
    owner, heir, invited = (
        users.add(store, "owner", PASSWORD),
        users.add(store, "heir", PASSWORD),
        users.add(store, "new"),
    )
    profile_id = catalogue.create_profile(store, "Plans", only_for=owner.id).id
    access.grant(store, profile_id, invited.id)  # who may never come
    refusal = notice(newcomer.submit(f"/users/{owner.id}/remove"))
    assert "last user of 1 restricted profile" in refusal
    assert "Plans" not in refusal
    assert seepage("user", "remove", "owner").status != 0
    assert seepage("user", "remove", "owner", "--successor", "owner").status != 0
    assert seepage("user", "remove", "owner", "--successor", "heir").status == 0
    assert access.members(store, profile_id) == {heir.id, invited.id}
    assert newcomer.get(f"/profiles/{profile_id}").status_code == 404
    assert "is removed" in notice(newcomer.submit(f"/users/{invited.id}/remove"))


def test_a_channel_is_edited_without_its_url_being_shown_or_old_news_sent(analyst, mail):
    channels.add_channel(analyst.store, mail.url("first"), topics=[AlertTopic.REPORT])
    with analyst.store.write() as session:
        session.get(AlertChannel, 1).last_event_id = 0  # as if it had been added before the scan
    form, stale = (Form(analyst, "/alerts/1", "/alerts/1") for _ in range(2))
    assert "first@" not in form.page.text
    assert "was delivered" in notice(form.send(url=mail.url("second"), name="Legal", topics="leaks"))
    assert "“Legal” (E-Mail at 127.0.0.1, leaks); url changed; name changed; topics +leaks -report" in last_entry(
        analyst
    )
    deliver(analyst.store)
    assert [message["To"] for message in mail.received] == ["second@example.com"]
    assert "Its URL has changed." in notice(stale.send(url=mail.url("third")))
    assert "no Apprise URL" in notice(Form(analyst, "/alerts/1", "/alerts/1").send(url="nonsense", name="Lost"))
    assert channels.get_channel(analyst.store, 1).name == "Legal"


def test_a_colleagues_restricted_channel_cannot_be_diverted(newcomer, mail):
    owner = users.add(newcomer.store, "owner")
    channels.add_channel(newcomer.store, mail.url(), user_id=owner.id)
    for change in ({"url": mail.url("me")}, {"details": "on"}):
        assert "only they can" in notice(Form(newcomer, "/alerts/1", "/alerts/1").send(**change))
    Form(newcomer, "/alerts/1", "/alerts/1").send(name="Renamed")
    assert channels.get_channel(newcomer.store, 1).user == "owner"


def test_the_command_changes_only_what_it_is_given(store, seepage, mail):
    users.add(store, "owner")
    seepage("alerts", "add", mail.url(), "--details", "--user", "owner", "--name", "Legal")
    url = "json://127.0.0.1/hook"  # only stored: nothing is sent to it
    assert seepage("alerts", "change", "1", "--new-url").status == 2
    assert seepage("alerts", "change", "1", "--new-url", "--only", "leaks", answer=url).status == 0
    summary = "channel 1 “Legal” (JSON at 127.0.0.1, leaks, details, restricted profiles of owner)"
    assert audit.entries(store)[0].subject == summary
    seepage("alerts", "change", "1", "--no-details", "--user", "")
    assert audit.entries(store)[0].subject == "channel 1 “Legal” (JSON at 127.0.0.1, leaks)"


def test_the_audit_log_says_what_changed_and_keeps_secrets(analyst):
    Form(analyst, "/account", "/account/tokens").send(label="SIEM")
    assert last_entry(analyst).endswith("token “SIEM”")
    analyst.submit(soup(analyst.get("/account")).select_one("form[action$=revoke]")["action"])
    assert last_entry(analyst).endswith("token “SIEM”")
    Form(analyst, "/sources", "/sources").send(query_budget="40", brave_key="hunter2")
    assert "brave_key changed; query_budget 100 → 40" in last_entry(analyst)
    Form(analyst, "/profiles/1/settings", "/profiles/1/settings").send(name="Falcon", query_mode="none", follow_up=[])
    assert last_entry(analyst).endswith("name changed; query_mode discreet → none; follow_up off")
    term = terms.list_terms(analyst.store, 2)[0]
    Form(analyst, "/profiles/2/terms", "/profiles/2/terms").send(never_send=term.id)
    assert last_entry(analyst).endswith(f"never_send +{term.id}")
    assert not [word for word in ("hunter2", "Falcon", term.words) if word in analyst.read("/audit")]


def test_a_stale_tab_does_not_replace_a_newer_key(newcomer):
    first, stale = (Form(newcomer, "/sources", "/sources") for _ in range(2))
    first.send(brave_key="newer")
    assert "Brave key has changed." in notice(stale.send(brave_key="older"))
    assert newcomer.store.settings.brave_key.get_secret_value() == "newer"
