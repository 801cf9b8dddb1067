"""Extracts the text of a file or of its bytes. It parses untrusted input, so run it in a `ProcessPool`."""

from dataclasses import dataclass, field, replace
from io import FileIO

from crawler.formats import ExtractedText, Unreadable
from crawler.formats.extracted import LiveOptions
from crawler.formats.garbage import is_garbage
from crawler.formats.rawfile import RawFile
from crawler.formats.recognise import read_file
from monitor.processes.child import Failure


@dataclass(frozen=True)
class RawContent:
    """A file to read. Without `data`, the child process opens the path `name` itself, which is cheaper."""

    name: str
    data: bytes | None = field(default=None, repr=False)
    content_type: str = ""
    url: str = ""  # what its links are relative to
    live: LiveOptions | None = None  # for a page from the live web

    def load(self) -> bytes:
        if self.data is not None:
            return self.data
        with FileIO(self.name) as file:  # a buffer would only add to the cost
            return file.readall()


def read_content(content: RawContent, *, links: bool = False) -> ExtractedText | Failure:
    try:
        file = RawFile(content.load(), content.name, content.content_type, content.url, links)
        if content.live:
            from crawler.formats.live import read_live

            return read_live(file, content.live)
        return read_file(file)
    except Unreadable as error:
        return Failure(str(error))
    except OSError as error:
        return Failure.of(error)


def read_document(content: RawContent) -> ExtractedText | Failure:
    """Reads a file to be registered. Garbage is refused, since it would look watched and match no leak."""
    if isinstance(reading := read_content(content), Failure):
        return reading
    if is_garbage(reading.text):
        return Failure("its text is garbage, as from a broken font or conversion; save it again from the original")
    return replace(reading, skipped=(*reading.skipped, reading.wall)) if reading.wall else reading
