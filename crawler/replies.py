"""Reads HTTP replies: a Retry-After header, and the raw bytes of a reply that is archived or malformed."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

MAX_RETRY_AFTER = 24 * 3600.0
MAX_HEAD_BYTES = 256 * 1024  # as in Chrome
_INTERIM_REPLIES = rb"(?s:HTTP/\S++ 1\d\d.*?\n\r?\n)*+"
_STATUS_AND_HEADERS = rb"(?P<head>HTTP/\S*+ *+(?P<status>\d{3})?(?s:.*?)\n\r?\n)"
_HEAD = re.compile(_INTERIM_REPLIES + rb"\s*+.{0,4}?" + _STATUS_AND_HEADERS, re.IGNORECASE)


@dataclass(frozen=True)
class ParsedReply:
    status: int
    headers: dict[str, str]
    """With names in lower case."""
    body: bytes
    broke_off: bool


def retry_after(header: str | None) -> float | None:
    """Seconds to wait, a day at most; None if the header is missing or malformed."""
    value = (header or "").strip()
    if value.isascii() and value.isdigit():
        return min(float(value), MAX_RETRY_AFTER)
    try:
        date = parsedate_tz(value)
        return min(max(mktime_tz(date) - time.time(), 0), MAX_RETRY_AFTER) if date else None
    except (ValueError, OverflowError):
        return None


def parse_reply(data: bytes, max_bytes: int) -> ParsedReply | None:
    """Parses with FastWARC, which passes over bad headers and Content-Length. None if it is not HTTP.

    An encoding that the body does not have is not undone. At most `max_bytes` of the body are returned.
    """
    from fastwarc.warc import WarcRecord

    if not (found := _HEAD.match(data, 0, MAX_HEAD_BYTES)):
        return None
    is_encoded, start = b"-encoding:" in found["head"].lower(), found.end()
    for decoding in ("all", "transfer", "none"):
        record = WarcRecord()
        record.set_bytes_content(data[found.start("head") :] if is_encoded else found["head"])  # saves copies
        record.is_http = True
        with suppress(OSError, ValueError):
            record.parse_http(decoding, MAX_HEAD_BYTES, quirks_mode=True)
            headers = {name.lower(): value for name, value in record.http_headers.astuples()}
            body = record.reader.read(max_bytes) if is_encoded else data[start : start + max_bytes]
            length = "" if "transfer-encoding" in headers else headers.get("content-length", "")
            broke_off = decoding == "none" or (length.isdecimal() and float(length) > len(data) - start)
            return ParsedReply(int(found["status"] or 200), headers, body, broke_off)
    return None
