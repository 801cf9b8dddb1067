"""Microsoft's compound files: Office before 2007, Outlook messages, and Office files locked with a password."""

import io
import re
from datetime import datetime

import olefile

from crawler.formats import embedded, office
from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.rawfile import RawFile

_RICH_TEXT_BODY = 0x1009
_OFFICE_STREAMS: dict[str, office.Format] = {
    "WordDocument": "doc",
    "Workbook": "xls",
    "Book": "xls",
    "PowerPoint Document": "ppt",
}
# An XLS file's TxO record, and the length and width of the text in the CONTINUE record that follows it.
_TEXT_BOX = re.compile(rb"\xb6\x01\x12\0.{18}\x3c\0(..)([\0\x01])", re.DOTALL)


def read(file: RawFile) -> ExtractedText:
    try:
        storage = olefile.OleFileIO(io.BytesIO(file.data))
    except (OSError, ValueError):
        raise Unreadable("a damaged Office or Outlook file") from None
    if storage.exists("EncryptedPackage"):
        raise Unreadable("locked with a password")
    if storage.exists("__properties_version1.0"):
        return _read_outlook_message(file)
    for stream, format in _OFFICE_STREAMS.items():
        if storage.exists(stream):
            builder = TextBuilder(file)
            pictures = office.add_text(file.data, format, builder)
            if format == "xls":
                builder.add_if_new(ExtractedText(_text_boxes(storage.openstream(stream).read()), format), "text boxes")
            embedded.add_old_objects(storage, builder)
            embedded.add_pictures(((f"picture {number}", data) for number, data in enumerate(pictures, 1)), builder)
            title, created = _properties(storage)
            return builder.build(format, title=title, created=created)
    raise Unreadable("a Microsoft compound file that is no Word, Excel, PowerPoint or Outlook file")


def _text_boxes(workbook: bytes) -> str:
    """The text in a workbook's shapes, which the library leaves out."""
    texts, start = [], 0
    while box := _TEXT_BOX.search(workbook, start):
        start = box.end() + max(0, int.from_bytes(box[1], "little") - 1)
        texts.append(workbook[box.end() : start].decode("utf-16-le" if any(box[2]) else "latin-1", "replace"))
    return "\n".join(texts)


def _properties(storage: olefile.OleFileIO) -> tuple[str, datetime | None]:
    try:
        properties = storage.get_metadata()
    except OSError:
        return "", None
    title = properties.title.decode("cp1252", "replace") if isinstance(properties.title, bytes) else ""
    return title, properties.create_time if isinstance(properties.create_time, datetime) else None


def _read_outlook_message(file: RawFile) -> ExtractedText:
    from oxmsg import Message

    message = Message.load(file.data)
    builder = TextBuilder(file)
    recipients = ", ".join(f"{person.name} <{person.email_address}>" for person in message.recipients)
    headers = {"From": message.sender, "To": recipients, "Subject": message.subject}
    builder.add("\n".join(f"{name}: {value}" for name, value in headers.items() if value))
    if message.body:
        builder.add(message.body)
    elif message.html_body:
        builder.add_file(message.html_body.encode(), "", "text/html")
    elif message.properties.binary_prop_value(_RICH_TEXT_BODY):
        builder.skip("the body", "stored only as compressed rich text, which is not supported")
    file.budget.spend_members(message.attachment_count)
    for attachment in message.attachments:
        name = attachment.file_name or "attachment"
        if attachment.file_bytes is None:
            builder.skip(name, "an attached Outlook item or link, which is not supported")
        else:
            builder.add_file(attachment.file_bytes, name)
    return builder.build("msg", title=message.subject, created=message.sent_date)
