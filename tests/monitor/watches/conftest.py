import time
from datetime import UTC, datetime, timedelta
from threading import Condition

import pytest

from monitor import clock
from monitor.reports.views import get_report
from monitor.scans.polls import start_due_polls
from monitor.scans.runner import run_polls
from monitor.schedule import daily
from tests.monitor.service.conftest import database, fetchers, harness, mail, word_lists  # noqa: F401
from tests.support.web import Reply

NOON = datetime.now(UTC).replace(hour=12, minute=0, second=0, microsecond=0)  # today's, as the crawler's clock is real


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Service:
    """Does what `seepage serve` would, by a clock that is set by hand."""

    def __init__(self, store, monkeypatch):
        self.store, self.now, self._ticked = store, NOON, Condition()
        monkeypatch.setattr(clock, "now", lambda: self.now)

    def wait(self, **span):
        with self._ticked:
            self.now += timedelta(**span)
            self._ticked.notify_all()

    def poll(self, **span):
        """Lets that much time pass, and runs the polls that are then due. Returns whether any was."""
        self.wait(**span)
        if is_due := start_due_polls(self.store):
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
    monkeypatch.setattr("monitor.scans.steps.batches.SECONDS", 0.05)
    monkeypatch.setattr("monitor.scans.threads.LOOK_SECONDS", 0.02)
    service = Service(harness.store, monkeypatch)
    harness.trust_sources()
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
