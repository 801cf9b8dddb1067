"""The pictures and OLE objects in office documents of any format."""

import io
import re
import struct
import zlib
from collections.abc import Iterator

import olefile

from crawler.formats import image, metafile
from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.limits import MAX_BYTES

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".webp", ".emf", ".wmf", ".svg")

_MAX_CAPTION = 200  # characters, below which a document's content is taken to be in its pictures
_WRAPPED_FILES = ("Package", "package_stream", "CONTENTS")  # streams that hold an Office, OpenDocument or PDF file
_NATIVE = "\x01Ole10Native"
# Streams that tell of an object or are its preview, and those of formulas and form controls.
_NO_CONTENT = re.compile(r"[\x01-\x05](?!Ole10Native)|Equation Native|contents$|[fo]$")
# A file that was dragged in: its label, its path, a temporary path with its length, and then its own length.
_PACKAGED_FILE = re.compile(rb"\x02\0([^\0]*)\0[^\0]*\0.{4}(.{4})", re.DOTALL)
_PACKED_OBJECT = re.compile(rb"\x10\0\x11\x10(.{4}).{4}(?=\x78)", re.DOTALL)  # PowerPoint's ExOleObjStg record
_CHILD_OFFSET = 76  # in a compound file's directory entry


def add_pictures(pictures: Iterator[tuple[str, bytes]], builder: TextBuilder) -> None:
    """Adds the text of a document's named pictures, each once. Beside other text, only of those that look like text."""
    has_text, seen = builder.length >= _MAX_CAPTION, set()
    for name, data in pictures:
        if (digest := hash(data)) in seen:
            continue
        seen.add(digest)
        if metafile.SIGNATURE.match(data):
            builder.add_if_new(ExtractedText(metafile.text(data), "image"), name)
            bitmaps = filter(image.may_hold_text, metafile.bitmaps(data))
        else:
            bitmaps = filter(image.may_hold_text if has_text else None, [data])
        for bitmap in bitmaps:
            builder.add_file_if_new(bitmap, name)


def add_object(data: bytes, name: str, builder: TextBuilder) -> None:
    """Adds an embedded object: a file of any format, which may be wrapped in a compound file."""
    if not data.startswith(olefile.MAGIC):
        builder.add_file_if_new(data, name)
        return
    with builder.attempt(name):
        try:
            storage = olefile.OleFileIO(io.BytesIO(data))
            streams = [path[0] for path in storage.listdir() if len(path) == 1]
            if wrapped := next((stream for stream in _WRAPPED_FILES if stream in streams), None):
                builder.add_file_if_new(storage.openstream(wrapped).read(), name)
            elif _NATIVE in streams:
                add_native(storage.openstream(_NATIVE).read()[4:], name, builder)
            elif not all(map(_NO_CONTENT.match, streams)):
                builder.add_file(data, name)
        except (OSError, ValueError):
            raise Unreadable("a damaged object") from None


def add_native(data: bytes, name: str, builder: TextBuilder) -> None:
    """Adds an object as its own program saved it, which for a file that was dragged in is inside a package."""
    if package := _PACKAGED_FILE.match(data):
        at = package.end() + int.from_bytes(package[2], "little")
        size = int.from_bytes(data[at : at + 4], "little")
        builder.add_file(data[at + 4 : at + 4 + size], package[1].decode("cp1252", "replace") or name)
    else:
        add_object(data, name, builder)


def add_old_objects(storage: olefile.OleFileIO, builder: TextBuilder) -> None:
    """Adds the objects in a DOC, XLS or PPT file."""
    for number, data in enumerate(_old_objects(storage, builder.file.data), 1):
        builder.file.budget.spend_members(1)
        builder.file.budget.spend_bytes(len(data))
        add_object(data, f"object {number}", builder)


def _old_objects(storage: olefile.OleFileIO, data: bytes) -> Iterator[bytes]:
    for entry in storage.root.kids:
        if entry.name == "ObjectPool":
            yield from (_rooted_at(kid, storage, data) for kid in entry.kids if kid.kids)
        elif entry.name.startswith("MBD") and entry.kids:
            yield _rooted_at(entry, storage, data)
        elif entry.name == "PowerPoint Document":
            records = storage.openstream(entry.name).read()
            for record in _PACKED_OBJECT.finditer(records):
                packed = memoryview(records)[record.end() :][: int.from_bytes(record[1], "little")]
                try:
                    yield zlib.decompressobj().decompress(packed, MAX_BYTES)
                except zlib.error:  # other bytes that happen to look like the record
                    continue


def _rooted_at(entry: olefile.olefile.OleDirectoryEntry, storage: olefile.OleFileIO, data: bytes) -> bytes:
    """A copy of the compound file whose root holds this storage's streams, so that it reads as a file of its own."""
    copy = bytearray(data)
    struct.pack_into("<I", copy, (storage.first_dir_sector + 1) * storage.sector_size + _CHILD_OFFSET, entry.sid_child)
    return bytes(copy)
