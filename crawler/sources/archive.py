"""A WARC or WET archive, on disk or at a URL, resumable and streamed with one record in memory at a time."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from crawler.policy import MEBIBYTE
from crawler.sources.base import Checkpoint, FailureKind, Polled, PolledCandidate, SourceContext, SourceError
from crawler.sources.http import ApiClient, iter_body
from crawler.sources.warc import ArchiveRecord, DamagedArchiveError, read_records

T = TypeVar("T")

HOST = "The archive's host"
RETRIES = 5  # in a row, without a record in between
LONGEST_WAIT = 30  # seconds; a host that asks for longer is left until a later poll
PASSING = (FailureKind.UNREACHABLE, FailureKind.THROTTLED)


class ArchiveCursor(NamedTuple):
    """The last record that was read."""

    stamp: str = ""
    """Tells this archive from another that later takes its name."""
    offset: int = 0
    records: int = 0


@dataclass(frozen=True)
class OpenArchive:
    chunks: Iterator[bytes]
    stamp: str
    offset: int


class CannotSeekError(Exception):
    """No record starts at the cursor's offset, so the archive is read from its start."""


def is_remote(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))


class ArchiveSource:
    def __init__(self, context: SourceContext, target: str, client: ApiClient | None = None) -> None:
        self._context = context
        self._target = target
        self._max_bytes = context.policy.max_bytes
        self._client = (client or ApiClient(context, HOST)) if is_remote(target) else None
        self._last = ArchiveCursor()

    def poll(self, cursor: str | None) -> Iterator[Polled]:
        """The pages after the cursor. After a passing fault it waits, and goes on from the last record."""
        self._last = ArchiveCursor(*json.loads(cursor or "[]"))
        for record in with_retries(self._context, self._resume):
            if record.candidate:
                yield PolledCandidate(record.candidate, json.dumps(self._last))
            if record.oversize:
                missed = f"Only the first {self._max_bytes:,} bytes were read of some of its records."
                yield Checkpoint(json.dumps(self._last), missed, "Extract those files and check them on their own.")

    def size(self) -> int | None:
        """In bytes, if its host says. Raises SourceError."""
        with self._open(0) as opened:
            size = opened.stamp.partition(" ")[0]
        return int(size) if size.isdecimal() else None

    def _resume(self) -> Iterator[ArchiveRecord]:
        try:
            yield from self._read(self._last.offset)
        except CannotSeekError:
            yield from self._read(0)

    def _read(self, offset: int) -> Iterator[ArchiveRecord]:
        with self._open(offset) as opened:
            records = read_records(self._interruptible(opened.chunks), self._max_bytes)
            done = self._last.records if opened.stamp == self._last.stamp else 0
            if opened.offset and not (done and _skip_one(records)):
                raise CannotSeekError
            try:
                for count, record in enumerate(islice(records, 0 if opened.offset else done, None), done + 1):
                    self._last = ArchiveCursor(opened.stamp, opened.offset + record.offset, count)
                    yield record
            except DamagedArchiveError:
                message = "The archive is damaged, cut short, or not a WARC or WET file."
                raise SourceError(FailureKind.MISCONFIGURED, message, "Check the file, or fetch it again.") from None

    def _interruptible(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in filter(None, chunks):
            self._context.wait(0)  # a host that drips would otherwise never let a poll end
            yield chunk

    def _open(self, offset: int) -> AbstractContextManager[OpenArchive]:
        if self._client:
            return _download(self._client, self._target, offset)
        return _open_file(Path(self._target).expanduser(), offset)


def with_retries(context: SourceContext, attempt: Callable[[], Iterator[T]]) -> Iterator[T]:
    """Yields from `attempt`, and calls it again after a passing fault, with exponential back-off."""
    failures = 0
    while True:
        try:
            for item in attempt():
                failures = 0
                yield item
            return
        except SourceError as error:
            failures += 1
            if error.kind not in PASSING or failures > RETRIES or (error.retry_after or 0) > LONGEST_WAIT:
                raise
            context.wait(error.retry_after or min(context.policy.polite_delay * 2**failures, LONGEST_WAIT))


def _skip_one(records: Iterator[ArchiveRecord]) -> bool:
    try:
        return next(records, None) is not None
    except DamagedArchiveError:
        return False


@contextmanager
def _open_file(path: Path, offset: int) -> Iterator[OpenArchive]:
    try:
        with path.open("rb") as file:
            status = path.stat()
            file.seek(offset)
            chunks = iter(partial(file.read, MEBIBYTE), b"")
            yield OpenArchive(chunks, f"{status.st_size} {status.st_mtime_ns}", offset)
    except OSError as error:
        message = f"The archive cannot be read: {error.strerror}."
        raise SourceError(FailureKind.MISCONFIGURED, message, "Check its path and permissions.") from None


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
