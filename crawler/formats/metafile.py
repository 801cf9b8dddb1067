"""Windows metafiles (EMF and WMF), as which Office keeps pasted tables and screenshots: their text and bitmaps."""

import re
import struct
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

SIGNATURE = re.compile(rb"\x01\0\0\0.{36} EMF|\xd7\xcd\xc6\x9a|[\x01\x02]\0\x09\0", re.DOTALL)

_EMF_TEXT, _WMF_TEXT, _WMF_EXTENDED_TEXT = 84, 0x0521, 0x0A32
_EMF_TEXT_HEAD = 76  # bytes
_WMF_HAS_RECTANGLE = 0b110
# The header of an uncompressed bitmap: its size, width, height, one plane, and the bits of a pixel.
_BITMAP = re.compile(rb"\x28\0\0\0..\0\0..(?:\0\0|\xff\xff)\x01\0[\x01\x04\x08\x10\x18\x20]\0[\0\x03]\0\0\0", re.DOTALL)


def text(data: bytes) -> str:
    """The strings that it draws, with those at one height on one line."""
    strings: list[tuple[int, str]] = []
    with suppress(struct.error):
        strings.extend(_emf_strings(data) if data[40:44] == b" EMF" else _wmf_strings(data))
    lines = groupby(strings, key=lambda drawn: drawn[0])
    return "\n".join("\t".join(string for _, string in line if string.strip()) for _, line in lines)


def bitmaps(data: bytes) -> Iterator[bytes]:
    """The bitmaps that it draws, as BMP files."""
    start = 0
    while header := _BITMAP.search(data, start):
        width, height, _, bits, packing = struct.unpack_from("<iiHHI", header[0], 4)
        colours = int.from_bytes(data[header.start() + 32 : header.start() + 36], "little")
        offset = 40 + 4 * ((colours or 1 << bits) if bits <= 8 else packing)  # three masks follow if it is packed so
        start = header.start() + offset + (width * bits + 31) // 32 * 4 * abs(height)
        yield b"BM" + struct.pack("<III", 0, 0, (14 + offset) % 2**32) + data[header.start() : start]


def _emf_strings(data: bytes) -> Iterator[tuple[int, str]]:
    """A string that begins where the last one ends is joined to it: some programs draw letter by letter."""
    at, pieces, line, end = 0, list[str](), 0, 0
    while at + 8 <= len(data):
        kind, size = struct.unpack_from("<II", data, at)
        if kind == _EMF_TEXT and len(record := data[at : at + size]) >= _EMF_TEXT_HEAD:
            x, y, length, offset, _, widths_at = struct.unpack_from("<iiIII16xI", record, 36)
            widths = record[widths_at : widths_at + 4 * length] if widths_at else b""
            width = sum(array("I", widths[: len(widths) // 4 * 4]))
            if pieces and (y != line or abs(x - end) > width / max(length, 1) / 3):
                yield line, "".join(pieces)
                pieces = []
            pieces.append(record[offset : offset + 2 * length].decode("utf-16-le", "replace"))
            line, end = y, x + width
        at += max(size, 8)
    yield line, "".join(pieces)


def _wmf_strings(data: bytes) -> Iterator[tuple[int, str]]:
    at = 40 if data.startswith(b"\xd7") else 18
    while at < len(data):
        words, kind = struct.unpack_from("<IH", data, at)
        record = data[at + 6 : at + 2 * words]
        if kind == _WMF_TEXT:
            y, length = struct.unpack("<h", record[-4:-2])[0], struct.unpack_from("<H", record)[0]
            yield y, record[2 : 2 + length].decode("cp1252", "replace")
        elif kind == _WMF_EXTENDED_TEXT:
            y, _, length, options = struct.unpack_from("<hhHH", record)
            yield y, record[16 if options & _WMF_HAS_RECTANGLE else 8 :][:length].decode("cp1252", "replace")
        at += max(2 * words, 6)
