"""Bytes in, text out: one module for each format, recognised by content and imported when it is first met."""

from crawler.formats.extracted import ExtractedText, PartSpan, Unreadable
from crawler.formats.rawfile import RawFile
from crawler.formats.recognise import read_file
from crawler.formats.table import read_table

__all__ = ["ExtractedText", "PartSpan", "Unreadable", "read", "read_table"]


def read(data: bytes, *, name: str = "", content_type: str = "", url: str = "", links: bool = False) -> ExtractedText:
    """All the text of a file, or `Unreadable` with the reason.

    `name` and `content_type` only settle what the content leaves open. With `links`, the file's web links are
    collected too, resolved against `url`.
    """
    return read_file(RawFile(data, name, content_type, url, links))
