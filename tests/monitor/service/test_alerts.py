import io
import logging
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.accounts import access, users
from monitor.alerts.channels import add_channel, add_heartbeat, list_channels, remove_channel
from monitor.alerts.delivery import deliver, send_heartbeats, try_channel
from monitor.alerts.senders import AlertMessage, AppriseSender, DeliveryError
from monitor.errors import SeepageError
from monitor.findings import review
from monitor.outbound import ledger
from monitor.outbound.watches import add_watch
from monitor.profiles import catalogue
from monitor.profiles.terms import parse_tripwire
from monitor.reports import building
from monitor.reports.views import get_report
from monitor.store.tables.alerts import Alert, AlertTopic
from tests.support.databases import only_sqlite
from tests.support.scene import CLOSURES, FINANCING, PRICE, TRIPWIRE, page
from tests.support.web import Reply

SECRETS = "merger|memo|Halden|euros|Nightjar|Paste|127.0.0.[2-9]"


def leak(harness, *paragraphs):
    urls = [harness.site.page(f"/{number}", page("Paste", text)) for number, text in enumerate(paragraphs)]
    harness.scan()
    return urls


def webhook(harness, *replies):
    site = harness.web.site()
    return site, site.route("/hook/s3cret", *(replies or [Reply("ok")])).replace("http", "json", 1)


def daily_report(harness):
    drafted = building.draft(harness.store, date(2027, 3, 1))
    with harness.store.write() as session:
        return building.save(session, drafted)


def sent(harness):
    with harness.store.read() as session:
        return [entry for entry in ledger.entries(session, harness.visible) if entry.source == "alerts"]


def test_each_leak_is_mailed_once_with_a_link_and_nothing_confidential(harness, mail):
    harness.profile(tripwires=[parse_tripwire(TRIPWIRE)])
    add_channel(harness.store, mail.url())
    add_watch(harness.store, "site", harness.site.page("/news", f"They call it {TRIPWIRE}, we hear.", indexed=False), 0)
    leak(harness, PRICE, PRICE + " Copied again.", CLOSURES)
    assert (len(harness.findings()), deliver(harness.store)) == (4, 0)
    assert sorted(re.sub(r" \(.*", "", subject) for subject in mail.subjects) == [
        "Seepage: found a tripwire",
        "Seepage: found copied text",
        "Seepage: found copied text",
    ]
    assert all(re.search(r"http://127.0.0.1:8470/findings/\d", text) for text in mail.texts)
    assert not re.search(SECRETS, str([mail.texts, [message.items() for message in mail.received]]))
    assert [(entry.purpose, entry.url) for entry in sent(harness)] == [("alert", "E-Mail at 127.0.0.1")] * 3

    harness.site.page("/2", page("Paste", CLOSURES, FINANCING))
    harness.scan()
    deliver(harness.store)
    assert len(mail.received) == 3


@only_sqlite
def test_a_leak_is_told_again_when_it_returns_or_outlives_a_dismissed_copy(harness, mail):
    harness.profile()
    add_channel(harness.store, mail.url())
    [url] = leak(harness, PRICE)
    deliver(harness.store)
    harness.act(review.mark_taken_down, url)
    harness.scan()
    deliver(harness.store)
    harness.act(review.dismiss, url, "An authorised copy")
    leak(harness, PRICE, PRICE + " Elsewhere.")
    deliver(harness.store)
    assert mail.subjects == [
        "Seepage: found copied text (finding 1)",
        "Seepage: a leak is back (finding 1)",
        "Seepage: found copied text (finding 2)",
    ]


@only_sqlite
def test_a_leak_found_on_an_ignored_site_is_told_when_the_ignoring_ends(harness, mail):
    harness.profile()
    add_channel(harness.store, mail.url())
    [url] = leak(harness, PRICE)
    deliver(harness.store)
    harness.act(review.ignore_sites, url)
    leak(harness, PRICE, FINANCING)
    deliver(harness.store)
    review.stop_ignoring(harness.store, harness.visible, 1, "analyst")
    deliver(harness.store)
    assert mail.subjects == [f"Seepage: found copied text (finding {number})" for number in (1, 2)]


@pytest.mark.both_databases
def test_alerts_wait_while_the_mail_server_is_down(harness, mail):
    harness.profile()
    add_channel(harness.store, mail.url())
    leak(harness, PRICE, CLOSURES)
    mail.stop()
    assert [deliver(harness.store), deliver(harness.store), len(sent(harness))] == [2, 2, 1]
    [channel] = list_channels(harness.store)
    assert (channel.waiting, channel.delivered_at, "Nothing listens" in channel.failure) == (2, None, True)
    assert (
        "alerts are not reaching"
        in get_report(harness.store, harness.visible, building.make_report(harness.store)).sentence
    )

    mail.start()
    harness.wait(minutes=2)
    assert [deliver(harness.store), deliver(harness.store), len(set(mail.subjects)), len(mail.subjects)] == [0, 0, 2, 2]
    assert list_channels(harness.store)[0].failure is None


@only_sqlite
def test_an_alert_that_is_always_refused_does_not_block_the_rest(harness, mail):
    harness.profile()
    add_channel(harness.store, mail.url())
    leak(harness, PRICE, CLOSURES)
    mail.refuses = lambda message: "finding 1" in message["Subject"]
    deliver(harness.store)
    harness.wait(days=-400)
    assert (deliver(harness.store), mail.subjects) == (1, ["Seepage: found copied text (finding 2)"])


@pytest.mark.both_databases
def test_senders_at_once_double_nothing(harness, mail):
    harness.profile()
    add_channel(harness.store, mail.url())
    leak(harness, PRICE, CLOSURES, FINANCING)
    with ThreadPoolExecutor() as pool:
        list(pool.map(deliver, [harness.store] * 4))
    assert len(mail.subjects) == len(set(mail.subjects)) == 3


@only_sqlite
def test_the_alert_of_a_sender_that_died_is_taken_over(harness, mail, monkeypatch):
    def die(service, message):
        raise SystemExit

    harness.profile()
    add_channel(harness.store, mail.url())
    leak(harness, PRICE)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(AppriseSender, "send", die)
        deliver(harness.store)
    assert deliver(harness.store) == 1
    harness.wait(minutes=6)
    assert (deliver(harness.store), len(mail.received)) == (0, 1)


@pytest.mark.both_databases
def test_a_restricted_profile_is_told_only_to_its_users_channels(harness, mail):
    profile_id, _ = harness.profile(), harness.profile("other", {"other.txt": "Minutes of the canteen committee."})
    member, outsider = users.add(harness.store, "member"), users.add(harness.store, "outsider", admin=True)
    access.restrict(harness.store, profile_id, [member.id])
    add_channel(harness.store, mail.url("team"), details=True)
    add_channel(harness.store, mail.url("outsider"), details=True, user_id=outsider.id)
    unheard = get_report(harness.store, {profile_id}, building.make_report(harness.store)).troubles
    assert "No alert channel may tell" in unheard[-1].message
    add_channel(harness.store, mail.url("member"), details=True, user_id=member.id)
    leak(harness, PRICE)
    daily_report(harness)
    deliver(harness.store)
    told = [(message["To"], text) for message, text in zip(mail.received, mail.texts, strict=True)]
    alert, report = [text for to, text in told if "member" in to]
    assert ("Profile: merger" in alert, "memo.txt" in alert, "Site: 127[.]0" in alert) == (True, True, True)
    assert "New: copied, merger" in report
    assert [bool(re.search("merger|new leak", text)) for to, text in told if "member" not in to] == [False, False]


@only_sqlite
@pytest.mark.parametrize("change", ["restricted", "deleted"])
def test_a_waiting_alert_goes_with_its_profile(harness, mail, change):
    profile_id = harness.profile()
    add_channel(harness.store, mail.url(), details=True)
    leak(harness, PRICE)
    mail.stop()
    deliver(harness.store)
    if change == "deleted":
        catalogue.delete_profile(harness.store, profile_id)
    else:
        access.restrict(harness.store, profile_id, [users.add(harness.store, "member").id])
    mail.start()
    harness.wait(hours=1)
    assert (deliver(harness.store), mail.received, harness.count(Alert)) == (0, [], 0)


@only_sqlite
def test_failing_scans_are_told_once_and_only_to_channels_that_ask(harness, mail):
    harness.profile()
    add_channel(harness.store, mail.url())
    site, url = webhook(harness)
    add_channel(harness.store, url, topics=[AlertTopic.REPORT])
    warnings = []
    for works in (False, False, False, True, False, False):
        harness.engine.route("/search", harness.engine.search if works else Reply("Down", 500))
        harness.scan()
        deliver(harness.store)
        warnings.append(mail.subjects.count("Seepage: scans keep failing"))
    assert (warnings, site.log) == ([0, 1, 1, 1, 1, 2], [])

    building.make_report(harness.store)
    report_id = daily_report(harness)
    deliver(harness.store)
    [request] = site.log
    assert request.fields["title"] == "Seepage: daily report, 2027-03-01 (needs attention)"
    assert request.fields["message"].endswith(f"/reports/{report_id}")
    assert "s3cret" not in str([list_channels(harness.store), [entry.url for entry in sent(harness)]])


@given(st.text(), st.integers(0, 200))
def test_a_message_keeps_to_the_limit_and_keeps_its_link(text, limit):
    link = "https://seepage.example/findings/12"
    body = AlertMessage("Title", text, link).body(limit)
    assert len(body) <= limit
    assert body.endswith(link) or limit < len(link)


@only_sqlite
def test_a_message_fits_a_service_with_little_room(harness, monkeypatch):
    site, url = webhook(harness)
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 60)
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.title_maxlen", 0)
    assert try_channel(harness.store, add_channel(harness.store, url)) is None
    assert site.log[0].fields["message"] == "Alerts from Seepage reach thi…\n\nhttp://127.0.0.1:8470/alerts"


@only_sqlite
@pytest.mark.parametrize(
    "url",
    [
        "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ",
        "mailto://127.0.0.1?from=a@example.com&smtp=mail.example.invalid",
        "jsons://hooks.example.invalid/x",
    ],
)
def test_a_confined_service_refuses_whatever_lies_outside(store, url):
    with pytest.raises(DeliveryError, match="SEEPAGE_PUBLIC_WEB is false"):
        AppriseSender(url, store.settings).check()


@only_sqlite
def test_a_confined_service_follows_no_redirect_and_keeps_to_its_networks(harness):
    elsewhere, target = webhook(harness)
    site, url = webhook(harness, Reply(status=307, headers={"Location": target.replace("json", "http", 1)}))
    channel_id = add_channel(harness.store, url + "?redirect=yes")
    assert ("307" in try_channel(harness.store, channel_id), elsewhere.log) == (True, [])
    harness.configure(allow_networks=())
    assert ("may not be reached" in try_channel(harness.store, channel_id), len(site.log)) == (True, 1)


@only_sqlite
def test_the_heartbeat_is_fetched_every_quarter_of_an_hour(harness):
    site = harness.web.site()
    channel_id = add_heartbeat(harness.store, site.route("/ping/s3cret", Reply("ok"), Reply("ok"), Reply("no", 500)))
    beats = []
    for minutes in (0, 10, 10, 20):
        harness.wait(minutes=minutes)
        send_heartbeats(harness.store)
        beats.append(len(site.log))
    assert (beats, list_channels(harness.store)[0].failure) == ([1, 1, 2, 3], "The monitor answered 500.")
    assert {entry.purpose for entry in sent(harness)} == {"heartbeat"}
    remove_channel(harness.store, channel_id)
    assert list_channels(harness.store) == []


@only_sqlite
@pytest.mark.parametrize("url", ["", "security@example.com", "json://", "json://[", "json://a\nb", "nosuch://s3cret"])
def test_a_bad_url_is_refused_without_being_repeated(store, url, monkeypatch):
    log = io.StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log)])
    for add in (add_channel, add_heartbeat):
        with pytest.raises(SeepageError) as refusal:
            add(store, url)
        assert "s3cret" not in f"{refusal.value} {log.getvalue()}"


@only_sqlite
def test_the_commands_add_and_test_a_channel_and_a_scan_sends_to_it(harness, mail, seepage):
    harness.profile()
    assert seepage("alerts", "add", "--name", "Team", answer=mail.url() + "\n").status == 0
    assert "already" in seepage("alerts", "add", mail.url()).err
    assert seepage("alerts", "test", 1).out == "Delivered.\n"
    harness.site.page("/leak", page("Paste", PRICE))
    assert seepage("scan").status == 1
    assert mail.subjects == ["Seepage: a test", "Seepage: found copied text (finding 1)"]

    mail.stop()
    harness.site.page("/more", page("Paste", CLOSURES))
    assert "1 alert not yet delivered" in seepage("scan").err
    assert seepage("alerts", "test", 1).status == 3
    [channel] = seepage("alerts", "list", "--json").records
    assert (channel["name"], channel["topics"], channel["waiting"]) == ("Team", list(AlertTopic), 1)
    assert [seepage("alerts", "remove", 1).status for _ in range(2)] == [0, 2]
