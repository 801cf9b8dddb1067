"""Signed webhooks, checked by the Standard Webhooks project's own library."""

import re
from datetime import date, timedelta

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from monitor import clock
from monitor.accounts import access, users
from monitor.alerts.channels import add_webhook, list_channels
from monitor.alerts.delivery import deliver, try_channel
from monitor.errors import SeepageError
from monitor.outbound import ledger
from monitor.reports import building
from monitor.store.tables.alerts import AlertChannel
from tests.monitor.web.client import Client, Form, soup
from tests.support.web import Reply, Web

SECRETS = re.compile("merger|board-paper|Halden|Battery|Nightjar|127.0.0.[2-9]")


@pytest.fixture
def web():
    with Web() as web:
        yield web


def hook(store, web, *replies, **options):
    """Adds a webhook as if before the sample home's scan. Returns what checks its requests."""
    channel_id, secret = add_webhook(store, web.site().route("/hook/s3cret", *(replies or [Reply("ok")])), **options)
    with store.write() as session:
        session.get(AlertChannel, channel_id).last_event_id = 0
    return Webhook(secret)


def received(web, verifier):
    return [verifier.verify(request.body, request.headers) for request in web.log]


def test_a_finding_comes_signed_and_structured_and_without_a_name(scanned_store, web):
    verifier = hook(scanned_store, web)
    drafted = building.draft(scanned_store, date(2027, 3, 1))
    with scanned_store.write() as session:
        building.save(session, drafted)
    assert deliver(scanned_store) == 0
    *leaks, report = events = received(web, verifier)
    assert ({event["type"] for event in leaks}, report["type"]) == ({"leak.found"}, "report.made")
    copied = next(event["data"] for event in leaks if event["data"]["finding"]["verdict"] == "copied")
    assert (copied["finding"]["profile_id"], copied["finding"]["severity"]) == (1, "medium")
    assert copied["link"].endswith(f"/findings/{copied['finding']['id']}")
    assert not SECRETS.search(str(events))
    with pytest.raises(WebhookVerificationError):
        verifier.verify(web.log[0].body.replace(b"leak", b"lark"), web.log[0].headers)
    with scanned_store.read() as session:
        assert "s3cret" not in str([entry.url for entry in ledger.entries(session, [1, 2])])


def test_details_add_names_but_no_restricted_profile_title_or_address(scanned_store, web):
    access.restrict(scanned_store, 2, [users.add(scanned_store, "owner").id])
    verifier = hook(scanned_store, web, details=True)
    deliver(scanned_store)
    findings = [event["data"]["finding"] for event in received(web, verifier)]
    assert {(one["profile"], *one["documents"]) for one in findings} == {("Halden merger", "board-paper.txt")}
    assert not re.search("http|board pack|euros", str(findings))


def test_a_retry_keeps_its_id_and_a_redirect_is_not_followed(scanned_store, web, monkeypatch):
    hook(scanned_store, web, Reply("", 307, {"Location": "/elsewhere"}), Reply("ok"))
    assert deliver(scanned_store) > 0
    assert "answered 307" in list_channels(scanned_store)[0].failure
    monkeypatch.setattr(clock, "now", lambda later=clock.now() + timedelta(minutes=2): later)  # noqa: B008
    assert deliver(scanned_store) == 0
    ids = [request.headers["webhook-id"] for request in web.log]
    assert (ids.count(ids[0]), len(set(ids))) == (2, len(ids) - 1)
    assert {request.path for request in web.log} == {"/hook/s3cret"}


def test_the_dashboard_and_the_command_show_the_secret_once(store, web, seepage):
    client, site = Client(store).signed_in(users.add(store, "chief", admin=True)), web.site()
    reply = Form(client, "/alerts", "/alerts/webhook").send(url=site.route("/one", Reply("ok")))
    secrets = [soup(reply).select_one(".secret input")["value"]]
    secrets.append(seepage("alerts", "add", "--webhook", answer=site.route("/two", Reply("ok"))).out.strip())
    for channel_id, secret in enumerate(secrets, 1):
        assert try_channel(store, channel_id) is None
        assert Webhook(secret).verify(web.log[-1].body, web.log[-1].headers)["type"] == "test"
        assert (
            secret not in client.get("/alerts").text + client.read("/audit") + seepage("alerts", "list", "--json").out
        )
    with pytest.raises(SeepageError, match="https://"):
        add_webhook(store, "jsons://127.0.0.1/hook")
