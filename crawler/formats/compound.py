"""Microsoft's compound files: Office before 2007, Outlook messages, and Office files locked with a password."""

import io
from datetime import datetime

import olefile

from crawler.formats import office
from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.rawfile import RawFile

_OFFICE_STREAMS: dict[str, office.Format] = {
    "WordDocument": "doc",
    "Workbook": "xls",
    "Book": "xls",
    "PowerPoint Document": "ppt",
}


def read(file: RawFile) -> ExtractedText:
    try:
        storage = olefile.OleFileIO(io.BytesIO(file.data))
    except (OSError, ValueError):
        raise Unreadable("a damaged Office or Outlook file") from None
    if storage.exists("EncryptedPackage"):
        raise Unreadable("locked with a password")
    if storage.exists("__properties_version1.0"):
        from crawler.formats import outlook

        return outlook.read(file)
    for stream, format in _OFFICE_STREAMS.items():
        if storage.exists(stream):
            builder = TextBuilder(file)
            office.add_text(file.data, format, builder)
            title, created = _properties(storage)
            return builder.build(format, title=title, created=created)
    raise Unreadable("a Microsoft compound file that is no Word, Excel, PowerPoint or Outlook file")


def _properties(storage: olefile.OleFileIO) -> tuple[str, datetime | None]:
    try:
        properties = storage.get_metadata()
    except OSError:
        return "", None
    title = properties.title.decode("cp1252", "replace") if isinstance(properties.title, bytes) else ""
    return title, properties.create_time if isinstance(properties.create_time, datetime) else None
