"""Bytes to characters. chardet names the encoding of whatever is not UTF-8."""

import codecs
import re
from contextlib import suppress

from crawler.formats.extracted import Unreadable

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WESTERN_PRIOR = 0.004  # Windows-1252 is by far the commonest, so it wins a near tie
_LONG_ASCII_OPENING = re.compile(rb"\A([\t-~]{1024})[\t-~]++")  # would be all that chardet looks at
_MARKUP = re.compile(rb"\s*<[!a-zA-Z][ -~]{4}")  # a browser shows it, whatever bytes follow


def decode(data: bytes, content_type: str = "") -> str:
    """The text, less any byte-order mark. Raises Unreadable for binary data."""
    head = data[:1024]
    # UTF-16, with its zeros, and ISO-2022-JP, with its escapes, can be valid UTF-8 as well.
    if 30 * head.count(0) <= len(head) and b"\x1b$" not in head and not head.startswith(_UTF16_MARKS):
        if (text := _as_utf8(data)) is not None:
            return text
        from w3lib.encoding import http_content_type_encoding

        if (declared := http_content_type_encoding(content_type)) and not declared.startswith("utf"):
            with suppress(UnicodeError, LookupError):
                return repair_surrogates(data.decode(declared))
    return repair_surrogates(data.decode(_detect(data), "replace")).removeprefix("\ufeff")


def repair_surrogates(text: str) -> str:
    """Joins surrogate pairs and replaces lone halves, which escapes can spell and no database stores."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _as_utf8(data: bytes) -> str | None:
    """None unless it is UTF-8, a few damaged bytes aside. That outranks a declaration, which is often stale."""
    with suppress(UnicodeDecodeError):
        return data.decode().removeprefix("\ufeff")
    text = data.decode("utf-8-sig", "replace")
    return text if 4 * text.count("\ufffd") < len(data) - len(text) else None


def _detect(data: bytes) -> str:
    import chardet

    guesses = chardet.detect_all(_LONG_ASCII_OPENING.sub(rb"\1", data), ignore_threshold=True, prefer_superset=True)
    best = max(guesses, key=lambda guess: guess["confidence"] + _WESTERN_PRIOR * (guess["encoding"] == "Windows-1252"))
    if not best["encoding"] and not _MARKUP.match(data):
        raise Unreadable("binary data in no supported format")
    return best["encoding"] or "utf-8"
