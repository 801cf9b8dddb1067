"""A WARC or WET archive, on disk or at a URL, resumable and streamed with one record in memory at a time."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import astuple, dataclass
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import BinaryIO, cast

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from crawler.policy import MEBIBYTE
from crawler.replies import parse_reply
from crawler.sources.base import Candidate, FailureKind, PolledCandidate, SourceContext, SourceError
from crawler.sources.http import ApiClient, iter_body
from crawler.urls import BadUrlError, canonical

PAGE_TYPES = (WarcRecordType.response, WarcRecordType.resource, WarcRecordType.conversion)


@dataclass(frozen=True)
class ArchiveCursor:
    """The last record that was read."""

    stamp: str = ""
    """Tells this archive from another that later takes its name."""
    offset: int = 0
    count: int = 0


@dataclass(frozen=True)
class OpenArchive:
    chunks: Iterator[bytes]
    stamp: str
    offset: int


@dataclass(frozen=True)
class ArchiveRecord:
    offset: int
    """Where it starts in the stream. Meaningless if the whole file, not each record, was compressed."""
    candidate: Candidate | None
    oversize: bool = False


class CannotSeekError(Exception):
    """No record starts at the cursor's offset, so the archive is read from its start."""


class ArchiveSource:
    def __init__(self, context: SourceContext, target: str) -> None:
        self._target = target
        self._max_bytes = context.policy.max_bytes
        remote = target.lower().startswith(("http://", "https://"))
        self._client = ApiClient(context, "The archive's host") if remote else None

    def poll(self, cursor: str | None) -> Iterator[PolledCandidate]:
        oversize = 0
        for record, position in self._resume(ArchiveCursor(*json.loads(cursor or "[]"))):
            oversize += record.oversize
            if record.candidate:
                yield PolledCandidate(record.candidate, json.dumps(astuple(position)))
        if oversize:
            message = f"Only the first {self._max_bytes:,} bytes were read of {oversize} of the archive's records."
            raise SourceError(FailureKind.MISCONFIGURED, message, "Extract those files and check them on their own.")

    def _resume(self, last: ArchiveCursor) -> Iterator[tuple[ArchiveRecord, ArchiveCursor]]:
        try:
            yield from self._read(last, last.offset)
        except CannotSeekError:
            yield from self._read(last, 0)

    def _read(self, last: ArchiveCursor, offset: int) -> Iterator[tuple[ArchiveRecord, ArchiveCursor]]:
        with self._open(offset) as opened:
            records = read_records(opened.chunks, self._max_bytes)
            done = last.count if opened.stamp == last.stamp else 0
            if opened.offset and not (done and _skip_one(records)):
                raise CannotSeekError
            try:
                for count, record in enumerate(islice(records, 0 if opened.offset else done, None), done + 1):
                    yield record, ArchiveCursor(opened.stamp, opened.offset + record.offset, count)
            except OSError:
                message = "The archive is damaged, cut short, or not a WARC or WET file."
                raise SourceError(FailureKind.MISCONFIGURED, message, "Check the file, or fetch it again.") from None

    def _open(self, offset: int) -> AbstractContextManager[OpenArchive]:
        if self._client:
            return _download(self._client, self._target, offset)
        return _open_file(Path(self._target).expanduser(), offset)


def _skip_one(records: Iterator[ArchiveRecord]) -> bool:
    try:
        return next(records, None) is not None
    except OSError:
        return False


@contextmanager
def _open_file(path: Path, offset: int) -> Iterator[OpenArchive]:
    try:
        status, file = path.stat(), path.open("rb")
    except OSError as error:
        message = f"The archive cannot be opened: {error.strerror}."
        raise SourceError(FailureKind.MISCONFIGURED, message, "Check its path and permissions.") from None
    with file:
        file.seek(offset)
        yield OpenArchive(iter(partial(file.read, MEBIBYTE), b""), f"{status.st_size} {status.st_mtime_ns}", offset)


@contextmanager
def _download(client: ApiClient, url: str, offset: int) -> Iterator[OpenArchive]:
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={offset}-"} if offset else {})
    with client.stream(url, headers) as response:
        if offset and response.status_code == 416:
            raise CannotSeekError
        if response.status_code not in (200, 206):
            raise client.status_error(response)
        size = response.headers.get("content-range", "").partition("/")[2] or response.headers.get("content-length")
        stamp = f"{size} {response.headers.get('etag') or response.headers.get('last-modified')}"
        yield OpenArchive(iter_body(response), stamp, offset if response.status_code == 206 else 0)


class ChunkReader:
    """Presents chunks of bytes as the file that FastWARC wants. Positions count from the first chunk."""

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
    """Each record of the stream. Raises OSError where it is damaged or cut short."""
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
