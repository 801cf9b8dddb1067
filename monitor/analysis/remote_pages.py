"""Turns a check's URLs and web archives into score requests."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from crawler.fetch import Fetcher, FetcherError, FetchRequest, FetchResult
from crawler.policy import ProxyError
from crawler.sources.base import Checkpoint, SourceError
from monitor.errors import SeepageError
from monitor.outbound import ledger
from monitor.outbound.config import policy, source_context
from monitor.processes.child import Failure
from monitor.processes.reading import RawContent
from monitor.processes.scoring import ScoreRequest
from monitor.store.database import Store


def archived_pages(store: Store, path: str) -> Iterator[ScoreRequest]:
    """Yields the pages of a WARC or WET file. If it is damaged, the last is a failure for the file itself."""
    from crawler.sources.archive import ArchiveSource

    archive = ArchiveSource(source_context("archive", store.settings, lambda _: None), path)
    try:
        for polled in archive.poll(None):
            if isinstance(polled, Checkpoint):
                yield ScoreRequest(Failure(polled.missed or ""), path)
                continue
            page = polled.candidate
            content = RawContent(page.url, page.body or b"", page.content_type or "", page.url)
            yield ScoreRequest(content, page.url, bulk=True)
    except SourceError as error:
        yield ScoreRequest(Failure(error.message), path)


def fetched_pages(store: Store, urls: Sequence[str], profile_id: int | None) -> Iterator[ScoreRequest]:
    """Yields each page as it arrives, while the next ones are being fetched."""
    if not urls:
        return
    fetch_ledger, answered = ledger.FetchLedger(store, dict.fromkeys(urls, profile_id)), []
    try:
        with Fetcher(policy(store.settings)) as fetcher:
            for page in fetcher.fetch(map(FetchRequest, urls), fetch_ledger.announce):
                answered.append(replace(page, body=b"", headers={}))
                yield _score_request(page)
    except (ProxyError, FetcherError) as error:
        raise SeepageError(str(error)) from None
    finally:
        for start in range(0, len(answered), 1000):
            with store.write() as session:
                fetch_ledger.settle(session, answered[start : start + 1000])


def _score_request(page: FetchResult) -> ScoreRequest:
    """Builds the request for a response. An error page is scored too, since a browser would show it."""
    if page.failure and not page.body:
        return ScoreRequest(Failure(page.failure), page.url)
    content = RawContent(page.final_url, page.body, page.content_type or "", page.final_url)
    return ScoreRequest(content, page.url, incomplete=page.failure or page.cut_off)
