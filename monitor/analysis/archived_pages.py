"""Turns a check's web archives into score requests."""

from collections.abc import Iterator

from crawler.sources.base import Checkpoint, SourceError
from monitor.outbound.config import source_context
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
