"""Whatever may be a record, which no query may quote.

It must not miss any, so a file's name or a single line with a tab is enough. `scoring.records.tables` says what is
matched as records, and must not take prose for them.
"""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

MIN_POSSIBLE_ROWS, MIN_POSSIBLE_ITEMS = 3, 5
MAX_CELL_WORDS = 3
MAX_ITEM_CHARACTERS = 32
PARAGRAPH_CHARACTERS = 160

_TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".xls", ".xlsb", ".xlsm", ".xlsx", ".ods", ".json", ".jsonl", ".ndjson"})
_LIST_MARKER = re.compile(r"\s*(?:(?:\(?\w{1,4}[.)]|\d+(?:\.\d+)+|[-*•·])\s+)?")
_CERTAIN_BORDER = re.compile(r"[\t|│]|\"\s*[:,;]\s*\"|\":|','|', '")  # a tab, a bar, or quoted values
_LIKELY_BORDER = re.compile(
    r"[,;](?=\S)(?![\"”’)]|(?<=\d,)\d{3}\b)"  # a comma or semicolon, as above
    r"|(?<![.:;!?\s])\s{2}"  # columns lined up with spaces
    r"|^\w[\w ]{0,24}[:=]\s"  # "Name: value"
)
_DELIMITER = re.compile(r"[,;，、]")


class _Line(NamedTuple):
    start: int
    end: int
    content: str  # without its bullet or number: the tab after a clause's number is no border between cells


def possible_records(name: str, text: str) -> Iterator[tuple[int, int]]:
    """The character offsets of whatever may be a record in the named document. They can overlap."""
    if PurePath(name).suffix.lower() in _TABLE_SUFFIXES:
        yield 0, len(text)
        return
    lines = [
        _Line(*found.span(), _LIST_MARKER.sub("", found[0], count=1).rstrip())
        for found in re.finditer(r"\S[^\n]*", text)
    ]
    yield from ((line.start, line.end) for line in lines if _CERTAIN_BORDER.search(line.content))
    yield from _blocks(lines, _resembles_row, MIN_POSSIBLE_ROWS)
    yield from _blocks(lines, _resembles_item, MIN_POSSIBLE_ITEMS)


def _blocks(lines: list[_Line], fits: Callable[[str], bool], least: int) -> Iterator[tuple[int, int]]:
    for fitting, group in groupby(lines, lambda line: fits(line.content)):
        if fitting and len(block := list(group)) >= least:
            yield block[0].start, block[-1].end


def _resembles_row(line: str) -> bool:
    if len(line) > PARAGRAPH_CHARACTERS and line.endswith((".", ":", ";", "。")):
        return False
    cells = len(_DELIMITER.findall(line)) + 1
    short_cells = cells > 1 and len(line.split()) <= MAX_CELL_WORDS * cells and not line.endswith((".", "。"))
    return short_cells or bool(_LIKELY_BORDER.search(line))


def _resembles_item(line: str) -> bool:
    """A column of names, or a table that its format gave one cell to a line."""
    return len(line) <= MAX_ITEM_CHARACTERS and len(line.split()) <= MAX_CELL_WORDS + 1 and not line.endswith("。")
