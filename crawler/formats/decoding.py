"""Bytes to characters, in the encodings that browsers and spreadsheets use."""

import codecs
import re

from crawler.formats.reading import Unreadable

_COMMON = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859-2", "mac-roman", "cp932", "euc-jp", "iso2022-jp", "gb18030", "big5", "cp949"),
)
# Offered only where whole words are not ASCII, or one accent in a short English list is taken for Cyrillic.
_OTHER_ALPHABETS = (
    "iso8859-5",
    "iso8859-6",
    "iso8859-7",
    "iso8859-8",
    "koi8-r",
    "koi8-u",
    "cp855",
    "cp866",
    "mac-cyrillic",
)
_PRIOR: dict[str | None, float] = {"Windows-1252": 1.15}  # by far the commonest, so it wins a near tie
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{4}")
_MARKUP = re.compile(rb"\s*<[!a-zA-Z][ -~]{4}")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_CONTROLS = bytes({*range(32)} - {*b"\t\n\f\r\x1b"})
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_SAMPLE = 65_536


def decode(data: bytes, content_type: str = "") -> str:
    """The characters of a text file, less any byte-order mark.

    Valid UTF-8 outranks a declaration: other encodings do not form it by chance, and re-saved pages keep stale ones.
    """
    head = data[:1024]
    # UTF-16, with its many zeros, and ISO-2022-JP, with its escapes, can be valid UTF-8 as well.
    if 30 * head.count(0) <= len(head) and b"\x1b$" not in head:
        try:
            return data.decode().removeprefix("\ufeff")
        except UnicodeDecodeError:
            pass
    text = _as_declared(data, content_type) or data.decode(_guess(data), "replace")
    return whole_characters(text).removeprefix("\ufeff")


def whole_characters(text: str) -> str:
    """Escapes can spell half a surrogate pair, which no database stores. Join the pairs and replace the halves."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _as_declared(data: bytes, content_type: str) -> str | None:
    from bs4.dammit import EncodingDetector
    from w3lib.encoding import http_content_type_encoding, resolve_encoding

    if data.startswith(_MARKS):
        return None
    in_markup = EncodingDetector.find_declared_encoding(data[:_SAMPLE], is_html=True)
    for encoding in (http_content_type_encoding(content_type), in_markup and resolve_encoding(in_markup)):
        if encoding and not encoding.startswith("utf"):  # a true Unicode encoding shows in the bytes
            try:
                return None if b"\0" in data[:8] else data.decode(encoding)
            except (UnicodeError, LookupError):
                continue
    return None


def _guess(data: bytes) -> str:
    import chardet

    start = first.start() // 4 * 4 if (first := _NOT_ASCII.search(data)) and first.start() > _SAMPLE // 2 else 0
    sample = data[max(0, start - 256) :][:_SAMPLE]  # a long ASCII opening says nothing of the rest
    lenient = sample.decode("utf-8", "replace")
    stray = lenient.count("\ufffd")
    if len(sample) - len(lenient) > 4 * stray > 0 and b"\0" not in sample:
        return "utf-8"  # with a few bytes damaged
    choices = _COMMON + _OTHER_ALPHABETS if _FOREIGN_WORD.search(sample) else _COMMON
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=choices, prefer_superset=True)
    best = max(guesses, key=lambda guess: guess["confidence"] * _PRIOR.get(guess["encoding"], 1))
    if best["encoding"]:
        return best["encoding"]
    if _MARKUP.match(sample):  # a browser shows it, whatever bytes follow
        return "utf-8"
    # Padding and colour codes look binary to the detector, but a browser shows the text between them.
    unpadded = sample.replace(b"\0", b"")
    controls = len(unpadded) - len(unpadded.translate(None, _CONTROLS))
    if (not stray or 20 * (controls + stray) < len(unpadded)) and 2 * len(unpadded) > len(sample):
        return "utf-8"
    raise Unreadable("binary data in no supported format")
