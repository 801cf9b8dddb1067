from datetime import timedelta

import pytest

from monitor import clock
from monitor.accounts import audit, credentials, links, logins, users
from monitor.errors import SeepageError
from tests.monitor.web.client import Client, notice, soup, words

PASSWORD = "four plain words here"


@pytest.fixture
def ada(store):
    return users.add(store, "Analyst", PASSWORD, admin=True)


def log_in(client, name="Analyst", password=PASSWORD, **more):
    return client.post("/login", data={"name": name, "password": password, **more}, follow_redirects=False)


def is_signed_in(client):
    return client.get("/account", follow_redirects=False).status_code == 200


def redeem(client, link, **fields):
    return client.post("/link", data={"code": link.partition("=")[2], **fields})


def later(monkeypatch, **span):
    then = clock.now() + timedelta(**span)
    monkeypatch.setattr(clock, "now", lambda: then)


def test_the_first_account_needs_the_link_which_works_once(store):
    client, link = Client(store), links.first_account_link(store)
    assert "There is no account yet" in client.read("/")
    assert redeem(client, "code=guess", name="first", password=PASSWORD).status_code == 404
    assert "at least 12" in words(redeem(client, link, name="first", password="short"))

    assert "Nothing is watched yet" in words(redeem(client, link, name="first", password=PASSWORD))
    assert redeem(Client(store), link, name="second", password=PASSWORD).status_code == 404
    assert [(user.name, user.admin) for user in users.list_accounts(store)] == [("first", True)]
    assert links.first_account_link(store) is None


def test_a_first_account_link_dies_once_there_is_any_account(store):
    link = links.first_account_link(store)
    users.add(store, "first")
    assert redeem(Client(store), link, name="second", password=PASSWORD).status_code == 404


def test_a_sign_in_link_works_once_and_is_no_session_or_token(store, ada):
    first, second, link = Client(store), Client(store), links.sign_in_link(store, ada)
    assert credentials.token_account(store, link.partition("=")[2]) is None
    first.get(link)
    second.get(link)
    assert is_signed_in(first)
    assert not is_signed_in(second)


def test_a_login_ignores_the_names_case_and_sets_a_guarded_cookie(store, ada):
    client = Client(store, base_url="https://testserver")
    cookie = log_in(client, " analyst ").headers["set-cookie"].lower()
    assert all(flag in cookie for flag in ("httponly", "secure", "samesite=lax"))
    assert is_signed_in(client)


@pytest.mark.parametrize(
    ("wanted", "led_to"), [("/scans", "/scans"), ("//example.org", "/"), ("/\\example.org", "/"), ("http://x/", "/")]
)
def test_a_login_leads_only_to_this_site(store, ada, wanted, led_to):
    assert log_in(Client(store), next=wanted).headers["location"] == led_to


def test_an_account_without_a_password_cannot_be_logged_in_to(store):
    users.add(store, "invited")
    assert log_in(Client(store), "invited", "").status_code == 400


def test_guessing_is_throttled_for_a_while_but_locks_nobody_else_out(store, ada, monkeypatch):
    guesser = Client(store)
    assert [log_in(guesser, password="wrong").status_code for _ in range(6)] == [400] * 5 + [429]
    assert log_in(guesser).status_code == 429
    assert log_in(Client(store, client=("127.0.0.9", 1))).status_code == 303
    later(monkeypatch, minutes=16)
    assert log_in(guesser).status_code == 303


@pytest.mark.parametrize(("name", "address", "limit"), [("user {}", "here", 20), ("Analyst", "address {}", 50)])
def test_guesses_spread_over_names_or_addresses_are_throttled_too(store, ada, name, address, limit):
    for number in range(limit):
        with pytest.raises(SeepageError, match="wrong"):
            logins.log_in(store, name.format(number), "guess", address.format(number))
    with pytest.raises(logins.LoginThrottledError):
        logins.log_in(store, name.format(limit), "guess", address.format(limit))


def test_a_password_typed_as_the_name_stays_out_of_the_audit_log(store, ada):
    log_in(Client(store), PASSWORD)
    assert [(entry.actor, entry.action) for entry in audit.entries(store)] == [("(unknown)", "failed login")]


def test_a_session_ends_by_signing_out_by_revoking_and_with_time(store, ada, monkeypatch):
    leaving, revoked, staying = (Client(store).signed_in(ada) for _ in range(3))
    kept_cookies = dict(leaving.cookies)
    leaving.submit("/account/logout")
    assert not is_signed_in(Client(store, cookies=kept_cookies))
    staying.submit(soup(staying.get("/account")).select_one("[action$=revoke]")["action"])
    assert not is_signed_in(revoked)
    assert is_signed_in(staying)
    later(monkeypatch, days=15)
    assert not is_signed_in(staying)


def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(store, ada):
    here, elsewhere = Client(store).signed_in(ada), Client(store).signed_in(ada)
    assert "wrong" in notice(here.submit("/account/password", old_password="guess", password=PASSWORD * 2))
    assert "changed" in notice(here.submit("/account/password", old_password=PASSWORD, password=PASSWORD * 2))
    assert not is_signed_in(elsewhere)
    assert log_in(elsewhere).status_code == 400
    assert log_in(elsewhere, password=PASSWORD * 2).status_code == 303


def test_a_token_is_shown_once_and_only_its_owner_revokes_it(store, ada):
    owner, other = Client(store).signed_in(ada), Client(store).signed_in(users.add(store, "other"))
    page = soup(owner.submit("/account/tokens", label="SIEM"))
    token, revoke = page.select_one(".secret input")["value"], page.select_one("[action$=revoke]")["action"]
    assert token not in owner.get("/account").text
    assert other.submit(revoke).status_code == 404
    assert owner.get("/api/profiles").status_code == 401  # a session is no token
    assert owner.get("/api/profiles", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    owner.submit(revoke)
    assert owner.get("/api/profiles", headers={"Authorization": f"Bearer {token}"}).status_code == 401


def test_an_invited_user_chooses_a_password_and_is_out_once_removed(store, ada):
    admin, invited = Client(store).signed_in(ada), Client(store)
    link = soup(admin.submit("/users", name="counsel")).select_one(".secret input")["value"]
    redeem(invited, link, password=PASSWORD)
    assert "signed in as counsel" in invited.read("/account")
    assert "last administrator" in notice(admin.submit(f"/users/{ada.id}/remove"))
    admin.submit(f"/users/{users.find_account(store, 'counsel').id}/remove")
    assert not is_signed_in(invited)
    assert "Remove user /users/2/remove counsel" in admin.read("/audit")
