"""Reads the records of a WARC or WET stream in a child process, which is killed if one of them hangs its parser."""

import resource
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from multiprocessing.connection import Connection, Pipe
from typing import TYPE_CHECKING, BinaryIO, cast

from crawler.replies import parse_reply
from crawler.sources.base import Candidate
from crawler.urls import canonical_or_placeholder

if TYPE_CHECKING:
    from fastwarc.warc import WarcRecord

SILENCE_SECONDS = 60  # that the child may take over one chunk
MEMORY_BYTES = 1024**3
_MORE, _END, _DAMAGED = range(3)


class DamagedArchiveError(Exception):
    """The stream is cut short or no archive, or it ruined its reader."""


@dataclass(frozen=True)
class ArchiveRecord:
    offset: int
    """Where it starts in the stream. Meaningless if the whole file, not each record, was compressed."""
    candidate: Candidate | None
    oversize: bool = False


def read_records(chunks: Iterator[bytes], max_bytes: int) -> Iterator[ArchiveRecord]:
    """Each record of the stream. The child asks for each chunk, and has neither the network nor a key."""
    pipe, theirs = Pipe()
    with theirs:
        command = [sys.executable, "-P", "-m", __name__, str(max_bytes)]
        quiet = subprocess.DEVNULL  # a parser that panics can print the text that it choked on
        child = subprocess.Popen(command, stdin=theirs.fileno(), stdout=quiet, stderr=quiet, start_new_session=True)
    try:
        chunk = None
        while (message := _exchange(pipe, chunk)) != _END:
            if isinstance(message, ArchiveRecord):
                yield message
            chunk = next(chunks, b"") if message == _MORE else None
    finally:
        child.kill()
        child.wait()
        pipe.close()


def _exchange(pipe: Connection, chunk: bytes | None) -> ArchiveRecord | int:
    try:
        if chunk is not None:
            pipe.send_bytes(chunk)
        message: ArchiveRecord | int = pipe.recv() if pipe.poll(SILENCE_SECONDS) else _DAMAGED
    except (EOFError, OSError):
        raise DamagedArchiveError from None
    if message == _DAMAGED:
        raise DamagedArchiveError
    return message


class _ParentStream:
    """Presents the parent's chunks as the file that FastWARC wants. Positions count from the first chunk."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._chunk = BytesIO()
        self._position = 0

    def read(self, size: int = -1) -> bytes:
        if not (data := self._chunk.read(size)):
            self._pipe.send(_MORE)
            self._chunk = BytesIO(self._pipe.recv_bytes())
            data = self._chunk.read(size)
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position


def serve(pipe: Connection, max_bytes: int) -> None:
    """The child's work."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    try:
        for record in _parse(_ParentStream(pipe), max_bytes):
            pipe.send(record)
    except OSError:
        pipe.send(_DAMAGED)
    pipe.send(_END)


def _parse(stream: _ParentStream, max_bytes: int) -> Iterator[ArchiveRecord]:
    from fastwarc.warc import ArchiveIterator, WarcRecordType

    record = None
    for record in ArchiveIterator(cast(BinaryIO, stream), parse_http=False):
        if record.record_type not in (WarcRecordType.response, WarcRecordType.resource, WarcRecordType.conversion):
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


def _candidate(record: "WarcRecord", block: bytes, max_bytes: int) -> Candidate | None:
    if (target := (record.headers.get("WARC-Target-URI") or "").strip("<>")).startswith("dns:"):
        return None
    body, content_type = block, None if record.is_http else record.headers.get("Content-Type")
    if record.is_http and (reply := parse_reply(block, max_bytes)):
        body, content_type = reply.body, reply.headers.get("content-type")
    if record.headers.get("WARC-Type") == "conversion" and content_type == "text/plain":
        content_type += "; charset=utf-8"
    return Candidate(canonical_or_placeholder(target), body=body, content_type=content_type) if body else None


if __name__ == "__main__":
    from crawler.sources import warc  # so that records are pickled under this module's real name

    warc.serve(Connection(sys.stdin.fileno()), int(sys.argv[1]))
