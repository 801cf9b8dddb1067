"""Many archives, named by a `*.paths.gz` list as Common Crawl publishes them, and read one after another."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from crawler.policy import MEBIBYTE
from crawler.sources.archive import HOST, PASSING, ArchiveSource, is_remote, with_retries
from crawler.sources.base import Checkpoint, FailureKind, Polled, Sandbox, SourceContext, SourceError
from crawler.sources.http import ApiClient, iter_body
from crawler.urls import BadUrlError, absolute

COMMON_CRAWL = "https://data.commoncrawl.org/"
MAX_LIST_BYTES = 64 * MEBIBYTE  # a whole crawl's 100,000 paths take a fifth of that
MAX_FAILURES = 3  # of files in a row, which end a poll; and of one file, after which it is given up


def is_list(target: str) -> bool:
    return target.partition("?")[0].lower().endswith((".paths.gz", ".paths"))


@dataclass
class ListCursor:
    started: list[str] = field(default_factory=list)
    """The latest files that were begun: as many as it takes to tell which are new."""
    unfinished: dict[str, str | None] = field(default_factory=dict)
    """Each such file's own cursor."""
    failures: dict[str, int] = field(default_factory=dict)
    since: str = ""
    """For the news, the time before which no file is wanted."""
    grew_at: str = ""
    """For the news, when a new file was last listed."""

    def __str__(self) -> str:
        return json.dumps(vars(self))


class ArchiveListSource:
    def __init__(self, context: SourceContext, target: str, sandbox: Sandbox) -> None:
        self._context = context
        self._target = target
        self._sandbox = sandbox
        self._client = ApiClient(context, HOST)

    def poll(self, cursor: str | None) -> Iterator[Polled]:
        """The pages of each file in turn. A file that fails holds up no other, and is tried again by later polls."""
        state = ListCursor(**json.loads(cursor or "{}"))
        cut_short = [url for url in state.unfinished if url not in state.failures]
        files = [*cut_short, *self.new_files(state), *state.failures]
        errors, in_a_row = [], 0
        for number, url in enumerate(files):
            if url not in state.unfinished:
                state.unfinished[url] = None
                self._note_started(state, url)
            yield Checkpoint(str(state), backlog=len(files) - number)
            try:
                yield from self._read(url, state)
                in_a_row = 0
            except SourceError as error:
                errors.append(replace(error, message=f"{_file_name(url)}: {error.message}"))
                yield self._note_failure(state, url, error)
                if (in_a_row := in_a_row + 1) == MAX_FAILURES or error.kind is FailureKind.THROTTLED:
                    raise errors[-1] from None
        yield Checkpoint(str(state), backlog=len(state.unfinished))
        if errors:
            raise errors[0]

    def new_files(self, state: ListCursor) -> list[str]:
        """The files that have not been begun, in the order to read them."""
        files = self._read_list(self._target)
        if not files:
            raise SourceError(FailureKind.MISCONFIGURED, "The list is missing, or names no file.", "Check its URL.")
        return files[files.index(state.started[-1]) + 1 :] if state.started and state.started[-1] in files else files

    def size_of(self, file: str) -> int | None:
        return ArchiveSource(self._context, file, self._client).size()

    def _note_started(self, state: ListCursor, url: str) -> None:
        state.started = [url]

    def _read(self, url: str, state: ListCursor) -> Iterator[Polled]:
        for polled in ArchiveSource(self._context, url, self._client).poll(state.unfinished[url]):
            state.unfinished[url] = polled.cursor
            yield replace(polled, cursor=str(state))
        del state.unfinished[url]
        state.failures.pop(url, None)

    def _note_failure(self, state: ListCursor, url: str, error: SourceError) -> Checkpoint:
        state.failures[url] = state.failures.get(url, 0) + (error.kind not in PASSING)
        if state.failures[url] < MAX_FAILURES:
            return Checkpoint(str(state))
        del state.failures[url], state.unfinished[url]
        return Checkpoint(str(state), f"The rest of {_file_name(url)} was given up. {error.message}", error.remedy)

    def _read_list(self, target: str) -> list[str]:
        """The files that a list names, as URLs or paths. None, if there is no such list."""
        [data] = with_retries(self._context, partial(self._list_bytes, target))
        if (files := self._sandbox(partial(read_list, data, target))) is None:
            message = f"The list is damaged, or longer than {MAX_LIST_BYTES // MEBIBYTE} MiB."
            raise SourceError(FailureKind.MISCONFIGURED, message, "Check its URL.")
        return files

    def _list_bytes(self, target: str) -> Iterator[bytes]:
        data = bytearray()
        if is_remote(target):
            with self._client.stream(target, {}) as response:
                if response.status_code not in (200, 404):
                    raise self._client.status_error(response)
                for chunk in iter_body(response) if response.status_code == 200 else ():
                    self._context.wait(0)
                    data += chunk
                    if len(data) > MAX_LIST_BYTES:
                        break
        elif Path(target).is_file():
            with Path(target).open("rb") as file:
                data += file.read(MAX_LIST_BYTES + 1)
        yield bytes(data)


def read_list(data: bytes, target: str) -> list[str] | None:
    """The files that a list names, or None if it cannot be read whole."""
    try:
        text = b"" if data.startswith(b"\x1f\x8b") else data
        while data.startswith(b"\x1f\x8b") and len(text) <= MAX_LIST_BYTES:
            member = zlib.decompressobj(wbits=31)
            text += member.decompress(data, MAX_LIST_BYTES + 1)
            if not member.eof:
                return None
            data = member.unused_data
        lines = filter(None, map(str.strip, text.decode("utf-8-sig").splitlines()))
        return None if len(text) > MAX_LIST_BYTES else list(dict.fromkeys(_located(line, target) for line in lines))
    except (zlib.error, UnicodeError, BadUrlError):
        return None


def _located(line: str, target: str) -> str:
    """A line's file. A list at a URL can name no file of this machine."""
    path = line.removeprefix("s3://commoncrawl/")
    if not is_remote(target):
        beside = Path(target).parent / path
        if is_remote(path) or (path.startswith("crawl-data/") and not beside.exists()):
            return absolute(path, COMMON_CRAWL)
        return str(beside)
    root, is_mirror, _ = target.partition("/crawl-data/")
    # Common Crawl's paths start from its host's root. A bare name is of a file beside the list.
    return absolute(path, f"{root}/" if is_mirror and "/" in path else absolute("/" if "/" in path else ".", target))


def _file_name(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[2][:100]
