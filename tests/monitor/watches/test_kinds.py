"""The news, lists of archives, Telegram, RansomLook and onion sites, from adding a watch to its findings."""

import gzip
from datetime import timedelta

import pytest
from pydantic import SecretStr

from monitor import clock
from monitor.alerts.channels import add_channel
from monitor.alerts.delivery import deliver
from monitor.errors import SeepageError
from monitor.outbound.watches import add_watch, checked_target, list_watches
from monitor.profiles.organisation import add_names
from monitor.reports.building import make_report
from monitor.reports.views import get_report
from monitor.scans import history, retention
from monitor.scans.steps import poll, screen
from monitor.scans.steps.victims import places_of
from monitor.store.tables.frontier import FrontierEntry
from monitor.store.tables.pages import Page, PageVersion
from tests.monitor.watches.conftest import add_profile
from tests.support.proxies import Proxy
from tests.support.scene import CLOSURES, FINANCING, PRICE, page
from tests.support.warc import warc
from tests.support.watched import Feed, NewsArchive, RansomLook, TelegramChannel
from tests.support.web import Reply


def articles(count, start=0):
    return {
        f"https://news.example/{n}": page(f"News {n}", f"Nothing happened on day {n}.") for n in range(start, count)
    }


def test_the_news_is_followed_through_a_fault_and_only_findings_are_stored(harness, service):
    harness.profile(approved=False)
    news = NewsArchive(harness.site)
    news.publish(clock.now(), articles(300) | {"https://news.example/a": page("Scoop", PRICE)})
    add_watch(harness.store, "news", news.url)
    service.poll()
    path = news.publish(clock.now() + timedelta(hours=1), {"https://news.example/b": page("Scoop", CLOSURES)})
    harness.site.route(path, *[Reply(status=503)] * 6, *harness.site.routes[path])
    service.poll(hours=1)
    assert (list_watches(harness.store)[0].backlog, "503" in list_watches(harness.store)[0].failure) == (1, True)
    service.poll(minutes=5)
    [polls] = history.list_scans(harness.store, watch_id=1)
    assert (polls.state, polls.checked, harness.found()) == (
        "complete",
        302,
        [f"https://news.example/{n}" for n in "ab"],
    )
    assert [harness.count(table) for table in (Page, PageVersion, FrontierEntry)] == [2, 2, 2]


def test_an_archives_unreadable_pages_are_all_counted_and_the_first_are_listed(harness, tmp_path, monkeypatch):
    monkeypatch.setattr(poll, "UNREADABLE_LISTED", 3)
    add_profile(harness)
    broken = {f"https://news.example/{n}.pdf": b"%PDF-1.7 broken" for n in range(5)}
    (tmp_path / "crawl.warc").write_bytes(warc(articles(9) | broken))
    add_watch(harness.store, "archive", str(tmp_path / "crawl.warc"))
    scan = harness.scan()
    report = get_report(harness.store, harness.visible, make_report(harness.store))
    assert (scan.checked, scan.unreadable, report.counts["unreadable"], len(report.unreadable)) == (14, 5, 5, 3)


def test_a_document_that_is_added_during_an_archive_is_looked_for_in_its_rest(harness, tmp_path, monkeypatch):
    def note(polled, scored):
        if polled.candidate.url.endswith("/0"):
            harness.add(1, {"closures.txt": CLOSURES})
        return outcome(polled, scored)

    outcome = screen._outcome
    monkeypatch.setattr(screen, "_outcome", note)
    add_profile(harness, documents={"price.txt": PRICE})
    (tmp_path / "crawl.warc").write_bytes(warc(articles(1200) | {"https://news.example/a": CLOSURES}))
    add_watch(harness.store, "archive", str(tmp_path / "crawl.warc"))
    assert (harness.scan().checked, harness.found()) == (1201, ["https://news.example/a"])


def test_a_watchs_clear_pages_push_no_search_hit_out_of_storage(harness, monkeypatch):
    add_profile(harness, documents={"price.txt": PRICE})
    hit = harness.site.page("/later", CLOSURES, indexed=PRICE)
    harness.scan()
    harness.site.remove("/later")
    add_watch(harness.store, "feed", (feed := Feed(harness.web.site(), size=9)).url)
    for number in range(9):
        feed.post(f"Post number {number}")
    monkeypatch.setattr(retention, "MEGABYTE", 5000)
    harness.configure(keep_megabytes=1)
    harness.scan()
    assert harness.count(PageVersion) < 5
    harness.add(1, {"closures.txt": CLOSURES})
    harness.scan()
    assert harness.found() == [hit]


def test_a_channels_leaks_are_found_and_stay_online_and_its_files_are_left_to_a_person(harness):
    harness.profile(approved=False)
    channel, paste = TelegramChannel(harness.site), harness.web.site().page("/p", FINANCING, indexed=False)
    leak = channel.post(PRICE)
    channel.post(f'More <a href="{paste}">here</a>')
    file = channel.post(extra='<div class="tgme_widget_message_document"><b>dump.zip</b></div>')
    add_watch(harness.store, "telegram", channel.url)
    first = harness.scan()
    [unread] = history.unreadable_pages(harness.store, harness.visible, first.id)
    assert (first.state, unread.url, unread.is_for_a_person) == ("complete", file, True)
    harness.scan()
    harness.scan()
    assert (harness.found(), harness.history(leak)) == ([leak, paste], ["new"])


def test_a_victim_with_the_organisations_name_alerts_once_and_a_later_name_is_tried_too(harness, mail):
    profile_id = add_profile(harness, documents={"price.txt": PRICE})
    listed = RansomLook(harness.web.site())
    listed.post("HALDEN-FREIGHT A/S", "400 GB of contracts.")
    listed.post("Velmora Cells", "A supplier to Halden Freight, among others.")
    listed.post("Haldenvik Fisheries")
    listed.post("www.quillon.example")
    add_watch(harness.store, "ransomlook", listed.url)
    add_channel(harness.store, mail.url())
    assert "No profile has a name" in harness.scan().problems[0].message

    add_names(harness.store, profile_id, ["Halden Freight AS"])
    assert harness.scan().state == "complete"
    harness.add(profile_id, {"closures.txt": CLOSURES})  # so that they are scored again
    harness.scan()
    deliver(harness.store)
    shown = {row.title: (row.state, row.tripped) for row in harness.findings()}
    assert shown == {"HALDEN-FREIGHT A/S": ("open", True), "Velmora Cells": ("open", False)}
    assert len(mail.subjects) == 1

    add_names(harness.store, profile_id, ["quillon.example"])
    harness.scan()
    assert len(harness.findings()) == 3
    assert "alden" not in str([visit.target for visit in listed.site.log])


@pytest.mark.parametrize(
    ("name", "victim", "is_named"),
    [
        ("Société Müller S.A.", "societe muller", True),
        ("Halden Freight", "haldenfreight.com", True),
        ("halden.co", "Halden", False),
        ("Halden", "Haldenvik", False),
        ("Group", "Velmora", False),
    ],
)
def test_when_a_victim_bears_a_name(name, victim, is_named):
    assert any(places_of(name, victim)) == is_named


def test_a_watched_onion_site_is_read_through_tor_and_fails_aloud_without(harness):
    add_profile(harness)
    name = f"{'b' * 56}.onion"
    harness.site.page("/", page("Dump", PRICE), indexed=False)
    add_watch(harness.store, "site", f"{name}:{harness.site.port}")
    assert "SEEPAGE_TOR_PROXY" in harness.scan().problems[0].message
    with Proxy("socks5") as tor:
        tor.names[name] = harness.site.host
        harness.configure(tor_proxy=SecretStr(tor.url))
        assert (harness.scan().state, harness.found()) == ("complete", [f"http://{name}:{harness.site.port}/"])


@pytest.mark.parametrize(
    ("kind", "written", "target"),
    [
        ("telegram", "@Leaks_1", "https://t.me/s/leaks_1"),
        ("telegram", "https://t.me/leaks_1/42?single", "https://t.me/s/leaks_1"),
        ("telegram", "telegram.me/s/leaks_1", "https://t.me/s/leaks_1"),
        ("news", "", "https://data.commoncrawl.org/"),
        ("news", "https://m.example/cc/crawl-data/CC-NEWS/2027/01/warc.paths.gz", "https://m.example/cc/"),
        ("news", "m.example/cc", "https://m.example/cc/"),
        ("ransomlook", "https://m.example/rss.xml", "https://m.example/"),
    ],
)
def test_a_target_may_be_written_as_people_know_it(kind, written, target):
    assert checked_target(kind, written) == target


@pytest.mark.parametrize("written", ["", "https://t.me/+AbCdEf", "t.me/joinchat/AbCd"])
def test_a_channel_by_invitation_is_refused(written):
    with pytest.raises(SeepageError, match="channel's name"):
        checked_target("telegram", written)


def test_adding_a_list_says_what_it_will_download_and_asks_a_person_first(harness, seepage, monkeypatch):
    harness.site.route("*", Reply(b"x" * 600))
    url = harness.site.route("/warc.paths.gz", Reply(gzip.compress(b"a.warc.gz\nb.warc.gz\nc.warc.gz")))
    assert "3 files, about 1.8 kB" in seepage("watch", "add", "archive", url, "--dry-run").out
    assert (list_watches(harness.store), len(seepage("ledger", "--json").records)) == ([], 2)
    monkeypatch.setattr("monitor.watches.downloads.LARGE", 1000)
    monkeypatch.setattr("monitor.cli.commands.sources.is_interactive", lambda: True)
    assert (seepage("watch", "add", "archive", url, answer="n").status, list_watches(harness.store)) == (2, [])
    added = seepage("watch", "add", "archive", url, "--every", "2h", answer="y")
    assert (added.out, "1.8 kB" in added.err) == (f"Watch 1: archive {url}\n", True)
    assert "every 30 minutes" in seepage("watch", "set", 1, "--every", "30m").out
    assert [(one["every"], one["state"]) for one in seepage("watch", "list", "--json").records] == [
        ("30 minutes", "untried")
    ]
    assert seepage("watch", "set", 1, "--every", "0m").status == 2
