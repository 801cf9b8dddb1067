"""Watches in the dashboard and the API, and the metrics."""

import re
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from monitor import clock
from monitor.accounts import audit, users
from monitor.outbound.watches import add_watch, list_watches
from tests.monitor.api.conftest import client
from tests.monitor.watches.conftest import add_profile
from tests.monitor.web.client import Client, Form, notice, words
from tests.monitor.web.conftest import cheap_hashes_and_finished_jobs  # noqa: F401
from tests.support.scene import PRICE, page
from tests.support.watched import Feed, NewsArchive
from tests.support.web import Reply

RULES = Path(__file__).parents[3] / "deploy" / "prometheus-rules.yml"


@pytest.fixture
def analyst(harness):
    add_profile(harness)
    return Client(harness.store).signed_in(users.add(harness.store, "analyst", admin=True))


def test_a_watch_is_added_timed_read_and_shown_failing_on_the_dashboard(harness, service, analyst):
    feed = Feed(harness.site)
    feed.post("Nothing much.")
    added = Form(analyst, "/sources", "/watches").send(kind="feed", target=feed.url, every="5m")
    assert "Every 5 minutes it will download the feed" in notice(added)
    assert "Not polled yet" in analyst.read("/scans?watch=1")
    service.poll()
    assert re.search(r"What comes next.*Watch 1 \(feed.*in 4 minutes.*The daily scan", analyst.read("/schedule"))
    assert "its polls" in analyst.read("/scans?watch=1") and "Polls of watch 1" in analyst.read("/scans/1")
    assert re.search("Not scanned yet.*a history of its own polls", analyst.read("/scans"))

    assert "such as 5m" in notice(Form(analyst, "/sources", "/watches/1").send(every="often"))
    Form(analyst, "/sources", "/watches/1").send(every="2 hours")
    assert not service.poll(minutes=10)
    harness.site.route("/feed.xml", Reply(status=403))
    Form(analyst, "/sources", "/watches/1/poll").send()
    assert service.poll()
    assert re.search(r"A watch needs attention.*Failing.*answered 403", analyst.read("/sources"))


def test_the_dashboard_asks_before_it_follows_the_news(harness, analyst):
    (news := NewsArchive(harness.site)).publish(clock.now(), {"https://news.example/a": "text"})
    asked = Form(analyst, "/sources", "/watches").send(kind="news", target=news.url)
    assert ("20 GB" in words(asked), list_watches(harness.store)) == (True, [])
    Form(analyst, asked, "/watches").send()
    assert [watch.target for watch in list_watches(harness.store)] == [news.url]


def test_the_command_line_tells_a_watch_without_polls_from_an_unknown_one(harness, seepage):
    add_watch(harness.store, "site", harness.site.url)
    assert "has not polled watch 1" in seepage("scans", "--watch", 1).err
    assert "There is no watch 2" in seepage("scans", "--watch", 2).err


def test_watches_and_sources_in_the_api(harness, service, tmp_path):
    add_profile(harness)
    api, feed = client(harness.store), Feed(harness.site)
    feed.post(PRICE)
    new = {"kind": "feed", "target": feed.url, "interval_minutes": 5}
    assert "5 minutes" in api.post("/watches/estimate", json=new).json()["description"]
    assert api.post("/watches", json=new).json()["state"] == "untried"
    assert api.patch("/watches/1", json={"interval_minutes": 60}).json()["interval_minutes"] == 60
    assert "Only a site has a depth" in api.patch("/watches/1", json={"depth": 3}).json()["error"]
    assert audit.entries(harness.store)[0].subject == "/api/watches/1 every hour"
    service.poll()
    assert [one["state"] for one in api.get("/watches").json()["items"]] == ["answering"]
    assert [(one["polls"], one["new_findings"]) for one in api.get("/scans?watch_id=1").json()["items"]] == [(1, 1)]
    assert (api.post("/watches/1/poll").status_code, service.poll()) == (202, True)
    for path in ("/watches", "/watches/estimate"):
        assert api.post(path, json={"kind": "archive", "target": str(tmp_path)}).status_code == 403
    assert [api.delete("/watches/1").status_code for _ in range(2)] == [204, 404]
    assert api.post("/sources/test", json={"name": "searxng"}).json()["source"] == "searxng"
    assert [one["name"] for one in api.get("/sources").json() if one["enabled"]] == ["searxng"]


def test_metrics_need_a_token_name_nothing_and_hold_all_that_the_example_rules_use(harness, service):
    def scrape():
        text = api.get("/metrics").text
        assert not re.search(r"merger|memo|127\.0|Halden", text)
        families = text_string_to_metric_families(text)
        return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}

    add_profile(harness)
    api = client(harness.store)
    assert api.get("/metrics", headers={"Authorization": ""}).status_code == 401
    assert scrape()["seepage_last_complete_scan_age_seconds",] == float("inf")
    harness.site.page("/leak", page("Paste", PRICE))
    harness.scan()
    add_watch(harness.store, "site", harness.web.site().route("/", Reply(status=500)))
    service.poll(minutes=2)
    metrics = scrape()
    assert metrics["seepage_last_complete_scan_age_seconds",] == 120
    assert metrics["seepage_open_findings", "copied"] == metrics["seepage_backlog_pages",] == 1
    assert metrics["seepage_watch_state", "site", "failing", "1"] == 1
    assert metrics["seepage_source_state", "searxng", "answering"] == 1
    assert set(re.findall(r"seepage_\w+", RULES.read_text())) <= {name for name, *_ in metrics}
