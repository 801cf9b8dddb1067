"""Mail (EML and mbox) and saved web pages (MHTML): headers, bodies and attachments."""

import email
import email.errors
import email.header
import email.utils
import re
from datetime import datetime
from email.message import Message
from email.policy import Compat32
from typing import cast

from crawler.formats.builder import TextBuilder
from crawler.formats.decoding import decode, repair_surrogates
from crawler.formats.extracted import ExtractedText
from crawler.formats.rawfile import RawFile

_TRANSPORT_HEADER = re.compile(
    r"x-|arc-|content-|dkim-|domainkey-|list-|thread-|received|authentication-|mime-|message-id|references|in-reply-to"
    r"|return-path|delivered-to|user-agent|accept-language",
    re.IGNORECASE,
)
_MAX_HEADER_LENGTH = 50_000  # the time to decode one grows with the square of its length
_MAX_PARAMETERS_LENGTH = 4_000
_MAX_PREAMBLE = 150  # characters; "This is a multi-part message in MIME format" and its kin are shorter
_NEW_WORDS = 10  # that one version of a body must add to another to be worth keeping beside it
_NEXT_IN_MAILBOX = re.compile(rb"^(?=From \S+ [^\n]*\d{4}\r?\n[!-9;-~]+:)", re.MULTILINE)
_SIGNATURES = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


class _TruncatingPolicy(Compat32):
    """An email policy that truncates Content-* headers, whose parameters take quadratic time to split."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        return name, value[:_MAX_PARAMETERS_LENGTH] if name.lower().startswith("content-") else value


def read(file: RawFile) -> ExtractedText:
    builder = TextBuilder(file)
    messages = [data for data in _NEXT_IN_MAILBOX.split(file.data) if data] if file.data.startswith(b"From ") else []
    if len(messages) > 1:
        file.budget.spend_members(len(messages))
        for number, data in enumerate(messages, 1):
            builder.add_file(data, f"message {number}")
        return builder.build("mbox")
    message = email.message_from_bytes(file.data, policy=_TruncatingPolicy())
    _add_message(message, builder, file)
    return builder.build("eml", title=_decoded(message.get("Subject", "")), created=_sent(message))


def _add_message(message: Message, builder: TextBuilder, file: RawFile) -> None:
    headers = [(name, value) for name, value in message.items() if not _TRANSPORT_HEADER.match(name)]
    builder.add("\n".join(f"{name}: {_decoded(value)}" for name, value in headers))
    _add_part(message, builder, file)


def _add_part(part: Message, builder: TextBuilder, file: RawFile) -> None:
    file.budget.spend_members(1)
    inner = cast(list[Message], part.get_payload()) if part.is_multipart() else []
    if part.get_content_type() in _ENCRYPTED:
        builder.skip("the body", "encrypted or wrapped in a signature")
    elif not part.is_multipart():
        _add_content(part, builder)
    elif part.get_content_subtype() == "alternative":
        _add_alternatives(inner, builder, file)
    elif part.get_content_maintype() == "message":
        for message in inner:
            _add_enclosed(message, str(part.get("Content-Transfer-Encoding", "")), builder, file)
    else:
        for one in inner:
            _add_part(one, builder, file)
    for margin in (part.preamble, part.epilogue):
        if margin and len(margin) > _MAX_PREAMBLE:
            builder.add_file(margin.encode("ascii", "surrogateescape"), "")


def _add_enclosed(message: Message, encoding: str, builder: TextBuilder, file: RawFile) -> None:
    """Adds a forwarded message, even one in Base64, which the standard forbids and some programs send."""
    if encoding.strip().lower() == "base64" and not message.keys():
        message["Content-Transfer-Encoding"] = "base64"
    _add_message(message, builder, file)


def _add_alternatives(versions: list[Message], builder: TextBuilder, file: RawFile) -> None:
    """Adds the richest of a body's alternatives, and any other whose words really differ."""
    seen: set[str] = set()
    for version in reversed(versions):
        with builder.attempt("the body"):
            _add_part(version, body := TextBuilder(file), file)
            extracted = body.build("eml")
            words = set(re.findall(r"\w+", extracted.text))
            if not seen or len(words - seen) > min(_NEW_WORDS, len(words) // 2):
                builder.add_extracted(extracted)
                seen |= words


def _add_content(part: Message, builder: TextBuilder) -> None:
    data = part.get_payload(decode=True)
    if not isinstance(data, bytes) or part.get_content_subtype() in (*_SIGNATURES, "css"):
        return
    name = _decoded(part.get_filename() or "")
    if not name and part.get_content_maintype() != "text":
        name = "attachment"
    builder.add_file(data, name, str(part.get("Content-Type", "")))


def _decoded(value: str | email.header.Header) -> str:
    if len(str(value)) > _MAX_HEADER_LENGTH:
        return repair_surrogates(str(value))
    try:
        words = email.header.decode_header(value)
    except email.errors.HeaderParseError:
        return repair_surrogates(str(value))
    return " ".join("".join(_word(word, charset) for word, charset in words).split())


def _word(word: str | bytes, charset: str | None) -> str:
    return word if isinstance(word, str) else decode(word.replace(b"\0", b""), f"text/plain; charset={charset}")


def _sent(message: Message) -> datetime | None:
    try:
        return email.utils.parsedate_to_datetime(str(message.get("Date", "")))
    except (ValueError, OverflowError):
        return None
