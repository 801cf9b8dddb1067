"""The pages in a WARC or WET stream, one record in memory at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO, cast

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from crawler.sources.base import Candidate
from crawler.urls import BadUrlError, canonical

PAGE_TYPES = (WarcRecordType.response, WarcRecordType.resource, WarcRecordType.conversion)
_HTTP_HEAD = re.compile(rb"\s*+HTTP/.*?\n\r?\n", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True)
class Record:
    offset: int
    """Where it starts in the stream. Meaningless if the whole file, not each record, was compressed."""
    candidate: Candidate | None
    oversize: bool = False


class Pieces:
    """Pieces of bytes as the file that fastwarc wants, with positions counted from the first piece."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._piece = BytesIO()
        self._position = 0

    def read(self, size: int = -1) -> bytes:
        if not (data := self._piece.read(size)):
            self._piece = BytesIO(next(self._pieces, b""))
            data = self._piece.read(size)
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position


def read_records(pieces: Iterator[bytes], max_bytes: int) -> Iterator[Record]:
    """Raises OSError where the stream is damaged or cut short."""
    record = None
    for record in ArchiveIterator(cast(BinaryIO, Pieces(pieces)), parse_http=False):
        if record.record_type not in PAGE_TYPES:
            yield Record(record.stream_pos, None)
            continue
        size = record.content_length
        block = record.reader.read(min(size, max_bytes))
        if len(block) < min(size, max_bytes):
            raise OSError("the last record is cut short")
        candidate = _candidate(record, block, max_bytes)
        oversize = candidate is not None and max(size, len(candidate.body or b"")) >= max_bytes
        yield Record(record.stream_pos, candidate, oversize)
    if record is None:
        raise OSError("there are no records")


def _candidate(record: WarcRecord, block: bytes, max_bytes: int) -> Candidate | None:
    try:
        url = canonical((record.headers.get("WARC-Target-URI") or "").strip("<>"))
    except BadUrlError:
        return None
    body, content_type = _unwrap(block, max_bytes) if record.is_http else (block, record.headers.get("Content-Type"))
    if record.record_type == WarcRecordType.conversion and content_type == "text/plain":
        content_type += "; charset=utf-8"
    return Candidate(url, body=body, content_type=content_type) if body else None


def _unwrap(block: bytes, max_bytes: int) -> tuple[bytes, str | None]:
    """A stored reply's body and its type. It is parsed on a copy: a bad one would otherwise end the whole archive."""
    if not (head := _HTTP_HEAD.match(block)):
        return block, None
    is_encoded = b"-encoding:" in head[0].lower()
    reply = WarcRecord()
    reply.set_bytes_content(block if is_encoded else head[0])
    reply.is_http = True
    try:
        reply.parse_http(auto_decode="all", quirks_mode=True)
        body = reply.reader.read(max_bytes) if is_encoded else block[head.end() :]
        return body, reply.http_headers.get("Content-Type")
    except (OSError, ValueError):
        # Some crawlers store the decoded body under the original headers.
        return block[head.end() :], None
