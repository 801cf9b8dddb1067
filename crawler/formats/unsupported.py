"""Formats that are recognised only so that the user can be told what they are."""

from typing import NoReturn

from crawler.formats.item import Item
from crawler.formats.reading import Unreadable

_KINDS = {b"7z": "7z archives", b"Ra": "RAR archives", b"\x28\xb5": "Zstandard files", b"SQ": "SQLite databases"}


def read(item: Item) -> NoReturn:
    raise Unreadable(f"{_KINDS[item.data[:2]]} are not supported")
