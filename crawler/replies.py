"""Reads HTTP replies: a Retry-After header, and the raw bytes of a reply that is archived or malformed."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

MAX_RETRY_AFTER = 24 * 3600.0
MAX_HEAD_BYTES = 256 * 1024  # as in Chrome
_INTERIM_REPLIES = rb"(?s:HTTP/\S++ 1\d\d.*?\n\r?\n)*+"
_STATUS_LINE = re.compile(_INTERIM_REPLIES + rb"\s*+.{0,4}?(?P<start>HTTP/)\S*+ *+(?P<status>\d{3})?", re.IGNORECASE)


@dataclass(frozen=True)
class ParsedReply:
    status: int
    headers: dict[str, str]
    """With names in lower case."""
    body: bytes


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

    if not (line := _STATUS_LINE.match(data)):
        return None
    for decoding in ("all", "transfer", "none"):
        record = WarcRecord()
        record.set_bytes_content(data[line.start("start") :])
        record.is_http = True
        with suppress(OSError, ValueError):
            record.parse_http(decoding, MAX_HEAD_BYTES, quirks_mode=True)
            headers = {name.lower(): value for name, value in record.http_headers.astuples()}
            return ParsedReply(int(line["status"] or 200), headers, record.reader.read(max_bytes))
    return None
