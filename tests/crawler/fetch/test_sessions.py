"""Several callers share the one child process, and none waits for another."""

from contextlib import closing, suppress
from threading import Semaphore

from crawler.fetch import FetchRequest, Outcome
from tests.support.web import Reply


def stalling(web, reached):
    def stall(_):
        reached.release()
        return web.closing.wait() and Reply()

    return stall


def receive_until(session, reached):
    while not reached.acquire(blocking=False):
        assert session.receive(0.01) is None


def test_a_caller_that_reads_nothing_stalls_no_other(site, fetcher, get):
    with closing(fetcher.session()) as idle:
        idle.submit([FetchRequest(site.page("/large", bytes(900_000), indexed=False))] * 200)
        assert idle.receive()
        assert get(site.page("/small", "small")).body == b"small"
        assert len(site.log) < 100


def test_withdrawn_requests_are_answered_at_once_with_what_was_sent(web, site, fetcher):
    site.route("/robots.txt", Reply(status=404))
    site.route("*", stalling(web, reached := Semaphore(0)))
    with closing(fetcher.session()) as session:
        session.submit([FetchRequest(f"{site.url}/{number}") for number in range(100)])
        for _ in range(8):
            receive_until(session, reached)
        session.withdraw()
        results = list(iter(session.receive, None))
    assert [result.outcome for result in results] == [Outcome.WITHDRAWN] * 100
    assert sorted(sent.url for result in results for sent in result.sent) == sorted(visit.url for visit in site.log)


def test_robots_txt_is_still_fetched_when_the_caller_who_first_wanted_it_has_gone(web, site, fetcher):
    def leave(_):
        second.submit([FetchRequest(site.page("/b", "b"))])
        assert second.receive(0.1) is None  # it now waits for the same download
        first.close()
        raise InterruptedError

    with closing(fetcher.session()) as second:
        first = fetcher.session(leave)
        first.submit([FetchRequest(site.url + "/a")])
        with suppress(InterruptedError):
            first.receive()
        assert second.receive(60).body == b"b"
    assert site.paths == ["/robots.txt", "/b"]
