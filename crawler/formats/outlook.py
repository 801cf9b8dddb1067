"""Outlook messages (MSG): headers, body and attachments."""

from oxmsg import Message

from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText
from crawler.formats.rawfile import RawFile

_RICH_TEXT_BODY = 0x1009


def read(file: RawFile) -> ExtractedText:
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
