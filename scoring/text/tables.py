"""Telling records (the rows of a table, the items of a list) from prose.

There are two tests, because their mistakes cost opposite things. `rows_of` says what to match as records, and must
not take prose for them: it wants a block of rows, and goes by the words too. `possible_records` says what no query may
quote, and must not miss any: for it, a file's name or a single line with a tab is enough.
"""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from scoring.numeric.arrays import Ints
from scoring.numeric.sequences import running_sums
from scoring.text.tokens import Tokens

MIN_ROWS = 5
MAX_ROW_WORDS = 120
PROSE_STOP_SHARE = 0.2  # prose has more stop words than this
BORDERS_IN_A_ROW = 1.5  # between cells, on average
TABLE_SHARE = 0.8  # of a text's words in rows
# Program code is as terse as a table. It is known by its signs, in about the first 3,000 words.
CODE_SIGNS_A_WORD, SAMPLED_WORDS, SAMPLED_CHARACTERS = 0.25, 3000, 20_000

MIN_POSSIBLE_ROWS, MIN_POSSIBLE_ITEMS = 3, 5
MAX_CELL_WORDS = 3
MAX_ITEM_CHARACTERS = 32
PARAGRAPH_CHARACTERS = 160

_LINE_BREAK = re.compile("\n")
_CODE_SIGN = re.compile(r"[=(){}]")
# A tab or a bar; or a comma or semicolon with no space after it, unless it groups digits or ends a quotation.
_CELL_BORDER = re.compile(r"[\t|,;](?:(?<=[\t|])|(?=\S)(?!\d{3}\b|[\"”’]\s))")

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


def rows_of(text: str, tokens: Tokens) -> tuple[Ints, Ints]:
    """The first and end words of each record: a line among others that have cells, or hardly a stop word."""
    if text.count("\n") < MIN_ROWS or _is_code(text, tokens):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    bounds = np.unique([0, *_next_words(_LINE_BREAK, text, tokens), len(tokens)])
    lines = np.arange(len(bounds) - 1)
    # Each line is judged by the block around it.
    top, bottom = np.maximum(lines - MIN_ROWS, 0), np.minimum(lines + MIN_ROWS + 1, len(lines))
    stops = running_sums(tokens.stop)[bounds]
    borders = _next_words(_CELL_BORDER, text, tokens).searchsorted(bounds)
    terse = stops[bottom] - stops[top] < PROSE_STOP_SHARE * (bounds[bottom] - bounds[top])
    celled = borders[bottom] - borders[top] > BORDERS_IN_A_ROW * (bottom - top)
    rows = np.flatnonzero((terse | celled) & (np.diff(bounds) <= MAX_ROW_WORDS))
    return (bounds[rows], bounds[rows + 1]) if len(rows) >= MIN_ROWS else (rows[:0], rows[:0])


def has_rows(text: str, tokens: Tokens) -> bool:
    return len(rows_of(text, tokens)[0]) > 0


def is_table(text: str, tokens: Tokens) -> bool:
    """Whether it is little else but rows."""
    starts, ends = rows_of(text, tokens)
    return bool((ends - starts).sum() > TABLE_SHARE * len(tokens))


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


def _is_code(text: str, tokens: Tokens) -> bool:
    signs = len(_CODE_SIGN.findall(text, 0, SAMPLED_CHARACTERS))
    return signs > CODE_SIGNS_A_WORD * min(len(tokens), SAMPLED_WORDS)


def _next_words(pattern: re.Pattern[str], text: str, tokens: Tokens) -> Ints:
    return tokens.starts.searchsorted(np.array([found.end() for found in pattern.finditer(text)], np.int64))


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
