import gzip
import random
import signal
import subprocess
from dataclasses import replace

import pytest

from crawler.sources.base import Candidate, SourceError
from tests.crawler.sources.test_polled import missed, until_failure, urls
from tests.support.warc import record, stored, warc
from tests.support.web import LOOPBACK, Raw, Reply

PAGES = {f"https://site.example/{n}": random.Random(n).randbytes(40_000).hex() for n in range(5)}
PLAIN = b"".join(record(url, "GET", kind="request") + record(url, body) for url, body in PAGES.items())
FORMS = {"plain": PLAIN, "each record compressed": warc(PAGES), "whole file compressed": gzip.compress(PLAIN)}


@pytest.fixture
def on_disk(build, tmp_path):
    def on_disk(data, **options):
        (tmp_path / "crawl").write_bytes(data)
        return build("archive", str(tmp_path / "crawl"), **options)

    return on_disk


def ranged(data):
    def answer(visit):
        start = int(visit.headers.get("range", "bytes=0-")[6:-1])
        span = {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"}
        return Reply(status=416) if start >= len(data) else Reply(data[start:], 206, span) if start else Reply(data)

    return answer


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("place", ["disk", "server", "server without ranges"])
def test_an_archive_resumes_after_a_record(form, place, site, build, on_disk):
    data = FORMS[form]
    url = site.route("/crawl", ranged(data) if place == "server" else Reply(data))
    source = on_disk(data) if place == "disk" else build("archive", url)
    items = list(source.poll(None))
    assert [item.candidate for item in items] == [
        Candidate(url, body=body.encode(), content_type="text/html") for url, body in PAGES.items()
    ]
    rest = list(source.poll(items[0].cursor))
    assert urls(rest) == list(PAGES)[1:]
    assert urls(source.poll(rest[1].cursor)) == list(PAGES)[3:]
    assert urls(source.poll(rest[-1].cursor)) == []


def test_a_download_goes_on_after_a_503_and_a_broken_connection_without_starting_over(site, build):
    data = warc(PAGES)
    broken = Raw(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(data) + data[: len(data) * 7 // 10])
    source = build("archive", site.route("/crawl", Reply(status=503), broken, Reply(status=503), ranged(data)))
    assert urls(source.poll(None)) == list(PAGES)
    assert ["range" in visit.headers for visit in site.log] == [False, False, True, True]


def test_a_host_that_stays_down_or_asks_for_a_long_rest_is_left_to_a_later_poll(site, build):
    assert until_failure(build("archive", site.route("/down", Reply(status=503))).poll(None), "503") == []
    resting = site.route("/resting", Reply(status=503, headers={"Retry-After": "600"}))
    assert until_failure(build("archive", resting).poll(None), "limiting") == []
    assert site.paths == ["/down"] * 6 + ["/resting"]


@pytest.mark.parametrize("fault", [signal.SIGSEGV, signal.SIGSTOP], ids=["crash", "hang"])
def test_records_are_parsed_in_a_process_that_can_be_lost(on_disk, monkeypatch, fault):
    def start(*arguments, **options):
        children.append(popen(*arguments, **options))
        return children[-1]

    children, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", start)
    polled = on_disk(PLAIN * 10).poll(None)
    next(polled)
    monkeypatch.setattr("crawler.sources.warc.SILENCE_SECONDS", 0.2)
    children[0].send_signal(fault)
    until_failure(polled, "damaged")
    assert children[0].returncode is not None


def test_a_record_whose_address_is_no_web_pages_is_still_read(on_disk):
    [item] = on_disk(stored("ftp://files.example/memo.txt", b"text", "resource")).poll(None)
    assert (item.candidate.body, "ftp://files.example/memo.txt" in item.candidate.url) == (b"text", True)


def test_another_archive_under_the_same_name_is_read_from_its_start(on_disk):
    *_, last = on_disk(warc(PAGES)).poll(None)
    assert urls(on_disk(warc({"https://site.example/new": "text"})).poll(last.cursor)) == ["https://site.example/new"]


def test_bodies_are_decoded_and_one_bad_record_costs_nothing(on_disk):
    chunked, zipped = "Transfer-Encoding: chunked\r\n", "Content-Encoding: gzip\r\n"
    records = [
        record("<https://site.example/a>", gzip.compress(b"text"), headers=zipped),
        record("https://site.example/b", "4\r\ntext\r\n0\r\n\r\n", headers=chunked),
        record("https://site.example/c", "text", headers=chunked + zipped),
        record("dns:site.example", "no page"),
        record("https://site.example/d", "no page", kind="metadata"),
        record("https://site.example/e", "text", kind="conversion"),
    ]
    found = [item.candidate for item in on_disk(b"".join(records)).poll(None)]
    assert [candidate.body for candidate in found] == [b"text"] * 4
    assert found[-1].content_type == "text/plain; charset=utf-8"


@pytest.mark.parametrize("head", ["HTTP/1.0 200 OK\nServer: old\n\n", "HTTP/1.1 200\r\nno colon\r\n\r\n", ""])
def test_a_reply_that_only_a_browser_would_accept_is_read(head, on_disk):
    [item] = on_disk(stored("https://site.example/", f"{head}the text".encode())).poll(None)
    assert item.candidate.body == b"the text"


@pytest.mark.parametrize("encoding", ["gzip", "deflate", "br", "zstd", "gzip\r\nTransfer-Encoding: chunked"])
def test_a_damaged_reply_costs_at_most_its_own_page(encoding, on_disk):
    rng = random.Random(encoding)
    whole = f"HTTP/1.1 200 OK\r\nContent-Encoding: {encoding}\r\n\r\n".encode() + gzip.compress(b"word " * 400)
    records = []
    for _ in range(200):
        damaged = bytearray(whole[: rng.randrange(1, 2 * len(whole))])
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        records += [stored("https://site.example/bad", damaged), record("https://site.example/good", "text")]
    assert urls(on_disk(b"".join(records)).poll(None)).count("https://site.example/good") == 200


def test_a_compression_bomb_is_cut_and_reported(on_disk):
    bomb = record("https://site.example/", gzip.compress(bytes(10**7)), headers="Content-Encoding: gzip\r\n")
    item, note = on_disk(bomb, policy=replace(LOOPBACK, max_bytes=10**5)).poll(None)
    assert (len(item.candidate.body), "first 100,000 bytes" in note.missed) == (10**5, True)


@pytest.mark.parametrize("form", FORMS)
def test_a_file_cut_short_gives_its_whole_records_and_says_so(form, on_disk):
    assert urls(until_failure(on_disk(FORMS[form][:-5000]).poll(None), "cut short")) == list(PAGES)[:4]


def test_an_oversize_record_is_cut_and_reported(on_disk):
    items = list(on_disk(PLAIN, policy=replace(LOOPBACK, max_bytes=1000)).poll(None))
    assert [0 < len(item.candidate.body) <= 1000 for item in items[::2]] == [True] * 5
    assert "first 1,000 bytes" in missed(items)


def test_what_is_not_an_archive_is_an_error(on_disk, build, tmp_path):
    for data in (b"some notes\n" * 9, b""):
        with pytest.raises(SourceError, match="not a WARC"):
            list(on_disk(data).poll(None))
    with pytest.raises(SourceError, match="No such file"):
        list(build("archive", str(tmp_path / "missing")).poll(None))
