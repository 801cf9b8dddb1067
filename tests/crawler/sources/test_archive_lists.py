"""Lists of archives, and Common Crawl's news."""

import gzip
from datetime import UTC, datetime, timedelta

import pytest

from crawler.sources.archive_lists import read_list
from crawler.sources.base import Checkpoint, PolledCandidate
from tests.crawler.sources.test_polled import missed, until_failure, urls
from tests.support.warc import warc
from tests.support.watched import NewsArchive
from tests.support.web import Reply

CC = "https://data.commoncrawl.org/"


def pages(*names):
    return {f"https://news.example/{name}": "text" for name in names}


def names(polled):
    return "".join(url.rpartition("/")[2] for url in urls(polled))


@pytest.fixture
def listed(site, build):
    for number, inside in enumerate(("ab", "cd", "ef")):
        site.route(f"/crawl/{number}.warc.gz", Reply(warc(pages(*inside))))
    paths = gzip.compress(b"crawl/0.warc.gz\r\ncrawl/1.warc.gz\n\ncrawl/2.warc.gz\n")
    return build("archive", site.route("/crawl/warc.paths.gz", Reply(status=503), Reply(paths)))


def test_a_list_is_read_file_by_file_and_resumes_within_one(listed):
    polled = list(listed.poll(None))
    assert names(polled) == "abcdef"
    assert [item.backlog for item in polled if isinstance(item, Checkpoint)] == [3, 2, 1, 0]
    third = [item for item in polled if isinstance(item, PolledCandidate)][2]
    assert (names(listed.poll(third.cursor)), names(listed.poll(polled[-1].cursor))) == ("def", "")


def test_a_file_that_fails_holds_up_no_other_and_is_tried_again(site, listed):
    site.route("/crawl/0.warc.gz", Reply(status=404), Reply(warc(pages(*"ab"))))
    first = until_failure(listed.poll(None), r"0\.warc\.gz: .* 404")
    assert (names(first), names(listed.poll(first[-1].cursor))) == ("cdef", "ab")


def test_a_file_that_stays_damaged_is_given_up_aloud(site, listed):
    site.route("/crawl/1.warc.gz", Reply("no archive"))
    cursor, notes = None, []
    for _ in range(3):
        polled = until_failure(listed.poll(cursor), "damaged")
        cursor, notes = polled[-1].cursor, [*notes, "1.warc.gz was given up" in missed(polled)]
    assert (notes, names(listed.poll(cursor))) == ([False, False, True], "")


@pytest.mark.parametrize(
    ("target", "line", "file"),
    [
        (f"{CC}crawl-data/X/wet.paths.gz", "crawl-data/X/a.wet.gz", f"{CC}crawl-data/X/a.wet.gz"),
        ("https://m.example/cc/crawl-data/X/wet.paths.gz", "crawl-data/X/a", "https://m.example/cc/crawl-data/X/a"),
        ("https://m.example/d/warc.paths.gz", "a.warc", "https://m.example/d/a.warc"),
        ("https://m.example/d/warc.paths.gz", "/etc/a.warc", "https://m.example/etc/a.warc"),
        ("/none/warc.paths.gz", "s3://commoncrawl/crawl-data/X/a", f"{CC}crawl-data/X/a"),
        ("/none/warc.paths.gz", "a.warc", "/none/a.warc"),
    ],
)
def test_where_a_listed_file_is(target, line, file):
    assert read_list(gzip.compress(line.encode()), target) == [file]


@pytest.mark.parametrize("data", [gzip.compress(b"a.warc\n" * 99)[:-9], b"file:///a.warc", b"\xff\xfe"])
def test_a_list_that_is_cut_short_or_names_no_urls_is_refused(data):
    assert read_list(data, "https://m.example/warc.paths.gz") is None


def test_the_news_is_followed_from_month_to_month_and_a_late_file_is_not_lost(site, build):
    now, news = datetime(2026, 12, 31, 20, tzinfo=UTC), NewsArchive(site)
    source = build("news", news.url, now=lambda: now)
    news.publish(now - timedelta(days=2), pages("x"))
    news.publish(now - timedelta(hours=2), pages("a"))
    first = list(source.poll(None))
    now += timedelta(hours=5)
    assert names(source.poll(first[-1].cursor)) == ""  # the new month has no list yet
    news.publish(now, pages("b"))
    second = list(source.poll(first[-1].cursor))
    news.publish(now - timedelta(hours=3), pages("c"))
    now += timedelta(days=40)
    news.publish(now, pages("d"))
    third = list(source.poll(second[-1].cursor))
    assert [names(polled) for polled in (first, second, third)] == ["a", "b", "cd"]
    assert len(third[-1].cursor) == len(first[-1].cursor)
    now += timedelta(days=4)
    until_failure(source.poll(third[-1].cursor), "No new file")


def test_a_host_without_the_news_is_an_error(site, build):
    assert until_failure(build("news", site.url + "/", now=lambda: datetime.now(UTC)).poll(None), "no list") == []
