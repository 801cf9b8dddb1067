"""Signing in through a real OpenID Connect provider."""

from contextlib import closing
from datetime import timedelta

import httpx
import pytest
from joserfc.jwk import RSAKey
from pydantic import SecretStr

from monitor import clock
from monitor.accounts import audit, links, users
from monitor.accounts.single_sign_on import CALLBACK_PATH
from monitor.errors import SeepageError
from monitor.outbound import ledger
from monitor.settings import checked_settings
from monitor.store.database import Store
from tests.monitor.web.client import Client, Form, notice, soup, words
from tests.support.identity_provider import PASSWORD, identity_provider
from tests.support.scene import settings_for
from tests.support.web import Reply, Web

BASE = "http://127.0.0.1:8470"  # only an address in redirects: the dashboard is called within this process
ADDRESS = "analyst@example.com"


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with identity_provider(tmp_path_factory.getbasetemp()) as provider:
        yield provider


@pytest.fixture
def store(tmp_path, provider):
    with closing(Store(settings_for(tmp_path, **provider.add_client(BASE + CALLBACK_PATH)))) as store:
        users.add(store, "chief", admin=True)
        yield store


def invite(store, name=ADDRESS):
    return links.password_link(store, users.add(store, name))


def at_provider(client, person, start="/login/sso", **altered):
    """Signs in at the provider, and returns the address that it sends the browser back to."""
    url = httpx.URL(client.get(start, follow_redirects=False).headers["location"]).copy_merge_params(altered)
    with httpx.Client(trust_env=False) as browser:
        page = browser.get(url, follow_redirects=True)
        fields = {box["name"]: box.get("value") for box in soup(page).select("input")}
        signed_in = browser.post(page.url, data=fields | {"username": person, "password": PASSWORD})
        return browser.send(signed_in.next_request).headers["location"].removeprefix(BASE)


def sign_in(store, person, **options):
    client = Client(store)
    return client, client.get(at_provider(client, person, **options))


def refusal(store, person, **options):
    client, reply = sign_in(store, person, **options)
    assert client.get("/account").url.path == "/login"
    return words(reply)


def test_an_invited_user_arrives_where_they_asked_and_is_known_by_subject_from_then_on(store, provider, monkeypatch):
    link, person = invite(store, ADDRESS.upper()), provider.add_person(ADDRESS)
    start = soup(Client(store).get("/?state=confirmed&order=newest")).select_one("a[href^='/login/sso']")["href"]
    client, reply = sign_in(store, person, start=start)
    assert reply.url.raw_path == b"/?state=confirmed&order=newest"
    assert audit.entries(store)[0].action == "first single sign-on"
    assert Client(store).get(link).status_code == 404
    assert "is not connected" in refusal(store, provider.add_person(ADDRESS))  # the address, given to someone else
    assert "Sign out ANALYST" in words(sign_in(store, person)[1])
    with store.read() as session:
        assert f"{provider.issuer}/token/" in [entry.url for entry in ledger.entries(session, [])]

    client.csrf = soup(reply).select_one("[name=csrf]")["value"]
    assert "company account" in notice(client.submit("/account/password", password="four plain words here"))
    with pytest.raises(SeepageError, match="taken up"):
        links.new_invitation(store, users.find_account(store, ADDRESS), users.find_account(store, "chief"))
    monkeypatch.setattr(clock, "now", lambda later=clock.now() + timedelta(hours=13): later)  # noqa: B008
    assert client.get("/account").url.path == "/login"


def test_by_default_nobody_else_gets_an_account(store, provider):
    invite(store)
    users.add(store, "lapsed@example.com")
    users.add(store, "keyed@example.com", "four plain words here")
    assert "no invitation" in refusal(store, provider.add_person("stranger@example.com"))
    assert "no invitation" in refusal(store, provider.add_person("lapsed@example.com"))
    assert "no verified" in refusal(store, provider.add_person(ADDRESS, verified=False))
    assert "with its password" in refusal(store, provider.add_person("keyed@example.com"))
    assert len(users.list_accounts(store)) == 4
    assert (audit.entries(store)[0].actor, audit.entries(store)[0].action) == (
        "keyed@example.com",
        "refused single sign-on",
    )


def test_a_named_group_admits_analysts_for_as_long_as_they_are_in_it(store, provider):
    store.settings.oidc_groups, store.settings.oidc_name_claim = ("security",), "preferred_username"
    member = provider.add_person(ADDRESS, "staff", "security")
    assert "none of the groups" in refusal(store, provider.add_person(ADDRESS, "staff"))
    sign_in(store, member)
    assert not users.find_account(store, member).admin
    store.settings.oidc_groups = ("legal",)
    assert "none of the groups" in refusal(store, member)


def test_a_user_with_a_password_connects_their_account_until_it_is_reset(store, provider):
    account, person = users.add(store, "keyed", "four plain words here"), provider.add_person(ADDRESS)
    client = Client(store).signed_in(account)
    assert "Sign in with your password" in words(client.get(at_provider(client, person, "/login/sso?connect=guess")))
    start = soup(client.get("/account")).select_one("a[href^='/login/sso']")["href"]
    assert "You can now sign in" in notice(client.get(at_provider(client, person, start)))
    assert "Sign out keyed" in words(sign_in(store, person)[1])
    users.reset(store, account.id)
    assert "no invitation" in refusal(store, person)


def test_an_answer_counts_only_once_and_only_in_the_browser_that_asked(store, provider):
    invite(store)
    client, other = Client(store), Client(store)
    callback = at_provider(client, provider.add_person(ADDRESS))
    for tab in (other, client):  # the second leaves this browser's first attempt as it is
        tab.get("/login/sso", follow_redirects=False)
    assert "begun elsewhere" in words(other.get(callback))
    assert "did not sign you in" in words(client.get(callback.replace("code=", "error=")))
    other.cookies = dict(client.cookies)
    assert "Sign out" in words(client.get(callback))
    assert "invalid_grant" in words(other.get(callback))


def test_a_token_with_another_nonce_or_signature_is_refused(store, provider):
    invite(store)
    person = provider.add_person(ADDRESS)
    assert "nonce" in refusal(store, person, nonce="another")
    keys = Client(store).app.state.identity_provider._client.server_metadata["jwks"]["keys"]
    keys[0]["n"] = RSAKey.generate_key(2048).as_dict()["n"]
    assert "bad_signature" in refusal(store, person)


def test_a_wrong_client_secret_is_named(store, provider):
    store.settings.oidc_client_secret = SecretStr("wrong")
    assert "Check the client's id and secret" in refusal(store, provider.add_person(ADDRESS))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Down", 503), "answered 503"),
        (Reply("<p>"), "not OpenID Connect"),
        (Reply({"issuer": "x"}), "does not match"),
    ],
)
def test_passwords_work_while_the_provider_does_not(store, reply, cause):
    users.add(store, "keyed", "four plain words here")
    with Web() as web:
        store.settings.oidc_issuer = web.site().route("/.well-known/openid-configuration", reply).partition("/.")[0]
        page = (client := Client(store)).get("/login/sso")
    assert cause in words(page)
    assert "could not be reached" in words(client.get("/login/sso"))
    assert "Sign out" in words(Form(client, page, "/login").send(name="keyed", password="four plain words here"))


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ({"oidc_issuer": "http://id.example.com", "oidc_client_id": "a"}, "https"),
        ({"oidc_issuer": "https://id.example.com"}, "CLIENT_ID"),
    ],
)
def test_unsafe_or_partial_settings_are_refused(written, cause):
    with pytest.raises(SeepageError, match=cause):
        checked_settings(written)
