"""Gets the pages that a check has to fetch, or to take out of a web archive."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from crawler.fetch import Fetched, Fetcher, FetcherError, ProxyError, Request
from crawler.sources import SourceError, polled_source
from monitor.errors import SeepageError
from monitor.scans import ledger
from monitor.scans.outside import policy, source_config
from monitor.store.database import Store
from monitor.workers.examining import Job
from monitor.workers.reading import Content
from monitor.workers.worker import Failure


def archived(store: Store, path: str) -> Iterator[Job]:
    """The pages of a WARC or WET file. If it is damaged, the file itself follows them as unreadable."""
    archive = polled_source("archive", path, source_config(store.settings), policy(store.settings), lambda _: None)
    try:
        with closing(archive):
            for page in (polled.candidate for polled in archive.poll(None)):
                yield Job(Content(page.url, page.body or b"", page.content_type or "", page.url), page.url)
    except SourceError as error:
        yield Job(Failure(error.message), path)


def fetched(store: Store, urls: Sequence[str], profile_id: int | None) -> Iterator[Job]:
    """Each page as it arrives, while the next ones are being fetched."""
    if not urls:
        return
    record, answered = ledger.Fetches(store, dict.fromkeys(urls, profile_id)), []
    try:
        with Fetcher(policy(store.settings)) as fetcher:
            for page in fetcher.fetch(map(Request, urls), record.announce):
                answered.append(replace(page, body=b"", headers={}))
                yield _job(page)
    except (ProxyError, FetcherError) as error:
        raise SeepageError(str(error)) from None
    finally:
        for start in range(0, len(answered), 1000):
            with store.write() as session:
                record.settle(session, answered[start : start + 1000])


def _job(page: Fetched) -> Job:
    """An error page is scored too, since a browser would show it."""
    if page.failure and not page.body:
        return Job(Failure(page.failure), page.url)
    content = Content(page.final_url, page.body, page.content_type or "", page.final_url)
    return Job(content, page.url, flaw=page.failure or page.cut_off)
