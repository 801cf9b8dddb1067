"""7z, RAR and Zstandard, in which dumps come."""

import struct
import zlib

import pytest

from crawler.formats import Unreadable, read, sevenzip_rar
from crawler.formats.compressed import zstd
from crawler.formats.limits import MAX_BYTES, ExtractionBudget
from crawler.formats.rawfile import RawFile
from crawler.formats.recognise import read_file
from tests.support.files import docx, zip_of

needs_libarchive = pytest.mark.skipif(not sevenzip_rar.is_installed(), reason="7z and RAR need libarchive")


def sevenzip_of(members):
    import libarchive

    blocks = []
    with libarchive.custom_writer(lambda block: blocks.append(bytes(block)) or len(block), "7zip") as archive:
        for name, content in members.items():
            archive.add_file_from_memory(name, len(content), content)
    return b"".join(blocks)


def rar4_of(members, flags=0):
    def block(kind, flags, fields):
        header = struct.pack("<BHH", kind, flags, 7 + len(fields)) + fields
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    archive = b"Rar!\x1a\x07\0" + block(0x73, flags, bytes(6))
    for name, data in members.items():
        fields = struct.pack("<IIBIIBBHI", len(data), len(data), 3, zlib.crc32(data), 0, 20, 0x30, len(name), 0o100644)
        archive += block(0x74, 0x8000, fields + name.encode()) + data
    return archive + block(0x7B, 0, b"")


def rar5_of(members):
    def number(value):
        return bytes([value & 0x7F | 0x80]) + number(value >> 7) if value > 0x7F else bytes([value])

    def block(fields):
        header = number(len(fields)) + fields
        return struct.pack("<I", zlib.crc32(header)) + header

    archive = b"Rar!\x1a\x07\x01\0" + block(b"\x01\0\0")
    for name, data in members.items():
        fields = (2, 2, len(data), 0, len(data), 0o100644, 0, 1, len(name))
        archive += block(b"".join(map(number, fields)) + name.encode()) + data
    return archive + block(b"\x05\0\0")


every_archive = pytest.mark.parametrize("pack", [sevenzip_of, rar4_of, rar5_of])


@needs_libarchive
@every_archive
def test_members_are_read_and_a_bad_one_is_named(pack):
    extracted = read(pack({"a.pdf": b"%PDF-1.4", "hr/q3.zip": zip_of({"memo.docx": docx("Kept")}), "b.txt": b"Too"}))
    assert extracted.text == "Kept\n\nToo"
    assert extracted.where(0) == "hr/q3.zip › memo.docx"
    assert extracted.skipped == ("a.pdf: a damaged PDF",)


@needs_libarchive
@every_archive
@pytest.mark.parametrize("limit", [{"unpacked": 1_000}, {"members": 1}])
def test_the_limits_of_a_zip_hold(pack, limit):
    extracted = read_file(RawFile(pack({"a.txt": b"Kept", "b.txt": b"word " * 999}), budget=ExtractionBudget(**limit)))
    assert extracted.text == "Kept"
    assert len(extracted.skipped) == 1


@needs_libarchive
@every_archive
def test_a_cut_off_archive_never_passes_for_whole(pack):
    with pytest.raises(Unreadable, match="incomplete"):
        read(pack({"a.txt": b"word " * 999})[:90])


@needs_libarchive
def test_a_locked_archive_says_so():
    with pytest.raises(Unreadable, match="locked with a password"):
        read(rar4_of({"a.txt": bytes(16)}, flags=0x80))


def test_without_libarchive_an_archive_is_named(monkeypatch):
    monkeypatch.setattr(sevenzip_rar, "is_installed", lambda: False)
    extracted = read(zip_of({"a.txt": "Kept", "b.rar": rar5_of({"c.txt": b"Lost"})}))
    assert extracted.skipped == ("b.rar: a 7z or RAR archive needs libarchive, which is not installed",)


def test_zstandard_is_read_frame_after_frame():
    assert read(zstd.compress(b"One and ") + zstd.compress(b"two")).text == "One and two"


def test_a_zstandard_bomb_is_refused():
    with pytest.raises(Unreadable, match="larger than"):
        read(zstd.compress(bytes(MAX_BYTES // 10 + 1)) * 10)
