"""7z and RAR archives, through the system's libarchive."""

import io
import logging
from functools import cache
from importlib import import_module
from typing import Any

from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.limits import MAX_BYTES, MIB, TOO_LARGE
from crawler.formats.rawfile import RawFile
from crawler.formats.zipped import is_os_metadata

_LOCKED = "locked with a password"

logging.getLogger("libarchive").disabled = True  # its warnings name the members


@cache
def is_installed() -> bool:
    try:
        import_module("libarchive")
    except (OSError, AttributeError, TypeError):  # each is how some system lacks the library
        return False
    return True


def read(file: RawFile) -> ExtractedText:
    if not is_installed():
        raise Unreadable("a 7z or RAR archive needs libarchive, which is not installed")
    import libarchive

    reader = "7zip" if file.data.startswith(b"7z") else "rar5" if file.data[6:7] == b"\x01" else "rar"
    builder = TextBuilder(file)
    try:
        with (
            builder.attempt("the rest of the archive"),
            libarchive.memory_reader(file.data, format_name=reader, filter_name="none") as archive,
        ):
            for member in archive:
                file.budget.spend_members(1)
                if member.isreg and not member.islnk:
                    _add_member(member, builder)
    except libarchive.ArchiveError as error:
        builder.skip("the rest of the archive", _cause(error))
    return builder.build("7z" if reader == "7zip" else "rar")


def _add_member(member: Any, builder: TextBuilder) -> None:
    from libarchive import ArchiveError

    path = member.pathname or "member"
    name = path if isinstance(path, str) else path.decode(errors="replace")
    # Members are packed as one stream, so even one that is passed over has to be unpacked.
    builder.file.budget.spend_bytes(size := member.size or 0)
    if size > MAX_BYTES:
        builder.skip(name, TOO_LARGE)
    elif not is_os_metadata(name):
        try:
            builder.add_file(_unpack(member, size), name)
        except ArchiveError as error:
            if _cause(error) == _LOCKED:  # the members that follow would only seem damaged
                raise
            builder.skip(name, _cause(error))


def _unpack(member: Any, size: int) -> bytes:
    unpacked = io.BytesIO()
    for block in member.get_blocks(min(MIB, size + 1)):
        unpacked.write(block)
        if unpacked.tell() > size:
            raise Unreadable("a member is larger than it claims")
    return unpacked.getvalue()


def _cause(error: Any) -> str:
    message = str(error.msg).lower()
    if "encrypt" in message:
        return _LOCKED
    return (
        "packed by a method that is not supported"
        if "support" in message
        else "a damaged or incomplete 7z or RAR archive"
    )
