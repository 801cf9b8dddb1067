import sqlite3
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from threading import Condition

import feedparser  # noqa: F401 - here, and not again in each forked parser
import pytest

from monitor import clock
from monitor.demo.engine import search
from monitor.profiles.queries import approvals
from monitor.profiles.queries.editing import list_queries
from monitor.reports.views import get_report
from monitor.scans.polls import start_due_polls
from monitor.scans.resources import shared_resources
from monitor.scans.runner import run_polls
from monitor.schedule import daily
from monitor.settings import load_settings
from monitor.store.database import Store
from tests.monitor.service.conftest import fetchers, harness, mail  # noqa: F401
from tests.support.databases import copy_empty_database, fresh_postgresql
from tests.support.scene import PRICE, settings_for
from tests.support.web import Reply

NOON = datetime.now(UTC).replace(hour=12, minute=0, second=0, microsecond=0)  # today's, as the crawler's clock is real


on_both_databases = pytest.mark.parametrize("database", ["sqlite", "postgresql"])


@pytest.fixture(scope="package")
def reused_home(tmp_path_factory):
    """A store, and a copy of its empty database. Compiling its statements takes longer than most of these tests."""
    copy_empty_database(settings := settings_for(tmp_path_factory.mktemp("watches")), tmp_path_factory)
    with closing(Store(settings)) as store, closing(sqlite3.connect(":memory:")) as empty:
        with closing(sqlite3.connect(store.engine.url.database)) as file:
            file.backup(empty)
        yield store, empty


@pytest.fixture
def store(database, reused_home, monkeypatch, tmp_path_factory):
    if database == "postgresql":
        with fresh_postgresql() as url:
            monkeypatch.setenv("SEEPAGE_DATABASE_URL", url)
            copy_empty_database(settings := load_settings(), tmp_path_factory)
            with closing(Store(settings)) as store:
                yield store
        return
    store, empty = reused_home
    with closing(sqlite3.connect(store.engine.url.database)) as file:
        empty.backup(file)
    monkeypatch.setenv("SEEPAGE_HOME", str(store.settings.home))
    store.settings = load_settings()
    yield store


def add_profile(harness, **options):  # noqa: F811
    """Adds a profile with only one approved query, which finds PRICE. The others would cost time and show nothing."""
    profile_id = harness.profile(approved=False, **options)
    query = next(one for one in list_queries(harness.store, profile_id) if search([("", PRICE)], one.text))
    approvals.approve(harness.store, profile_id, query_ids=[query.id])
    return profile_id


def wait_for(condition):
    pause, deadline = 0.01, time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause := min(2 * pause, 0.5))


class Service:
    """Does what `seepage serve` would, by a clock that is set by hand."""

    def __init__(self, store, monkeypatch):
        self.store, self.now, self._ticked = store, NOON, Condition()
        self.warm = ExitStack()
        monkeypatch.setattr(clock, "now", lambda: self.now)

    def wait(self, **span):
        with self._ticked:
            self.now += timedelta(**span)
            self._ticked.notify_all()

    def poll(self, **span):
        """Lets that much time pass, and runs the polls that are then due. Returns whether any was."""
        self.wait(**span)
        if is_due := start_due_polls(self.store):
            self.warm.enter_context(shared_resources(self.store))
            run_polls(self.store)
        return is_due

    def report(self, visible):
        daily.make_due_report(self.store)  # a home's first start makes none
        self.wait(days=1)
        return get_report(self.store, visible, daily.make_due_report(self.store))

    def slow_site(self, web, body="Nothing of note.", **span):
        """Returns a site that takes so long, by this clock, over every page."""

        def answer(_):
            ready = self.now + timedelta(**span)
            with self._ticked:
                self._ticked.wait_for(lambda: self.now >= ready)
            return Reply(body)

        site = web.site(f"127.0.1.{next(_slow_hosts)}")  # a host of its own, since its stalls outlive the test
        site.route("/robots.txt", Reply(status=404))
        site.route("*", answer)
        return site


_slow_hosts = iter(range(1, 255))


@pytest.fixture
def service(harness, monkeypatch):  # noqa: F811
    monkeypatch.setattr("monitor.scans.steps.batches.SECONDS", 0.5)
    monkeypatch.setattr("monitor.scans.threads.RELIST_SECONDS", 0.5)
    service = Service(harness.store, monkeypatch)
    harness.trust_sources()
    with service.warm:
        yield service
        service.wait(days=1)  # so that slow sites let go


def add_hits(harness, urls):  # noqa: F811
    """Adds these pages to the results of every search for a phrase."""

    def search(request):
        reply = harness.engine.search(request)
        if '"' in request.fields["q"]:
            reply.body["results"] += [{"url": url, "title": "", "content": ""} for url in urls]
        return reply

    harness.engine.route("/search", search)
