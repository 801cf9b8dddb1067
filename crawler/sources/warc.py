"""The pages in a WARC or WET stream, one record in memory at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO, cast

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from crawler.replies import parse_reply
from crawler.sources.base import Candidate
from crawler.urls import BadUrlError, canonical

PAGE_TYPES = (WarcRecordType.response, WarcRecordType.resource, WarcRecordType.conversion)


@dataclass(frozen=True)
class ArchiveRecord:
    offset: int
    """Where it starts in the stream. Meaningless if the whole file, not each record, was compressed."""
    candidate: Candidate | None
    oversize: bool = False


class ChunkReader:
    """Pieces of bytes as the file that fastwarc wants, with positions counted from the first piece."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._chunk = BytesIO()
        self._position = 0

    def read(self, size: int = -1) -> bytes:
        if not (data := self._chunk.read(size)):
            self._chunk = BytesIO(next(self._chunks, b""))
            data = self._chunk.read(size)
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position


def read_records(chunks: Iterator[bytes], max_bytes: int) -> Iterator[ArchiveRecord]:
    """Raises OSError where the stream is damaged or cut short."""
    record = None
    for record in ArchiveIterator(cast(BinaryIO, ChunkReader(chunks)), parse_http=False):
        if record.record_type not in PAGE_TYPES:
            yield ArchiveRecord(record.stream_pos, None)
            continue
        size = record.content_length
        block = record.reader.read(min(size, max_bytes))
        if len(block) < min(size, max_bytes):
            raise OSError("the last record is cut short")
        candidate = _candidate(record, block, max_bytes)
        oversize = candidate is not None and max(size, len(candidate.body or b"")) >= max_bytes
        yield ArchiveRecord(record.stream_pos, candidate, oversize)
    if record is None:
        raise OSError("there are no records")


def _candidate(record: WarcRecord, block: bytes, max_bytes: int) -> Candidate | None:
    try:
        url = canonical((record.headers.get("WARC-Target-URI") or "").strip("<>"))
    except BadUrlError:
        return None
    body, content_type = block, None if record.is_http else record.headers.get("Content-Type")
    if record.is_http and (reply := parse_reply(block, max_bytes)):
        body, content_type = reply.body, reply.headers.get("content-type")
    if record.record_type == WarcRecordType.conversion and content_type == "text/plain":
        content_type += "; charset=utf-8"
    return Candidate(url, body=body, content_type=content_type) if body else None
