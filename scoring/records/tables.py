"""Finds the tables in a text: rows with a separator between cells, or lines of values with only spaces between them.

The text is read in parts and the rows come in blocks, so that a table of any size takes little memory.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile

from scoring.records.cells import Kind, kind_of
from scoring.records.headings import is_known_heading
from scoring.records.layouts import INSERT, SQL, Layout, is_terse, split_lines
from scoring.records.totals import total_rows
from scoring.text.tokens import tokenize

BLOCK_ROWS = 10_000
TABLE_END = "\x1d"  # ASCII's group separator: a line that no table runs across

MIN_ROWS, MIN_UNSEPARATED_ROWS = 5, 8
MAX_TITLE_ROWS = 5
MAX_CELL_WORDS = 3  # on average, where a space follows each separator as it does in prose
PROSE_STOP_SHARE = 0.2  # prose has more stop words than this
CODE_SIGNS_A_WORD = 0.25  # program code is as terse as a table, and is known by its signs
TABLE_SHARE = 0.8
MANY_ROWS = 20
PROSE_WORDS = 12
_LOOKAHEAD = 200  # lines

# On a tie the earlier wins: beside any other, commas are decimal commas or prose. A comma may also group digits.
_BORDERS = {
    separator: re.compile(pattern)
    for separator, pattern in {
        "\t": "\t",
        "|": r"\|",
        ";": r";\S",
        ",": r",(?!\d{3}\b|[\"”’]\s)\S",
        ":": r"@\S+:",
    }.items()
}
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_CODE_SIGN = re.compile(r"[=(){}]")
_SQL_ROW_ENDS = ("),", ");")

_Row = tuple[str, list[str]]  # its text and its cells


@dataclass(frozen=True, eq=False)
class Table:
    layout: Layout
    headings: list[str]  # empty if it has none
    start: int  # in characters


@dataclass
class RowBlock:
    """Some of a table's rows. `lines` are all that they span, headings, totals and empty lines too."""

    table: Table
    lines: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)  # of each row, in characters
    ends: list[int] = field(default_factory=list)
    is_full: bool = False  # so the table may go on in another

    def long_cells(self) -> Iterator[str]:
        """Those that are prose. Chinese and Japanese have no spaces, and about a word to a character."""
        cells = (cell for row in self.rows for cell in row if len(cell) > 2 * PROSE_WORDS)
        return (cell for cell in cells if cell.count(" ") >= PROSE_WORDS - 1 or max(cell) >= "\u3040")

    def is_bare_records(self) -> bool:
        """Whether it is a list of people or things with no prose in it, as against a few terms set out as a table."""
        is_list = len(self.rows) >= MANY_ROWS or all("@" in "".join(row) for row in self.rows)
        return bool(self.rows) and is_list and not any(self.long_cells())


@dataclass(frozen=True)
class TableOutline:
    """Where a text has tables."""

    has_any: bool
    is_all: bool  # or nearly
    bare_records: list[tuple[int, int]]  # in characters


def split_tables(parts: Iterable[str]) -> Iterator[str | RowBlock]:
    """All of a text, as blocks of rows and the lines between tables. Each part must end where a line does."""
    text = _Lines(parts)
    while text.has_more():
        if table := _table_at(text):
            yield from _blocks(text, table)
        else:
            yield text.take(text.lines[text.at], 1)


def find_rows(parts: Iterable[str]) -> Iterator[RowBlock]:
    return (piece for piece in split_tables(parts) if isinstance(piece, RowBlock))


def outline(text: str) -> TableOutline:
    length, spans = 0, []
    for block in find_rows([text]):
        length += sum(map(len, block.lines))
        if block.is_bare_records():
            spans.append((block.starts[0], block.ends[-1]))
    return TableOutline(length > 0, length > TABLE_SHARE * len(text), spans)


class _Lines:
    """A position in a text, with the next lines at hand."""

    def __init__(self, parts: Iterable[str]) -> None:
        self._parts = iter(parts)
        self.lines: list[str] = []
        self.at = self.offset = 0

    def has_more(self) -> bool:
        while len(self.lines) - self.at < _LOOKAHEAD and (part := next(self._parts, None)) is not None:
            self.lines, self.at = self.lines[self.at :] + split_lines(part), 0
        return self.at < len(self.lines)

    def take(self, text: str, lines: int) -> str:
        self.at += lines
        self.offset += len(text)
        return text

    def rows(self, layout: Layout, at: int, most: int) -> Iterator[_Row]:
        """The next rows that are not empty. Each is cut only when it is asked for, since prose fails at once."""
        end = min(len(self.lines), self.at + _LOOKAHEAD)
        while at < end and most and self.lines[at] != TABLE_END:
            row, cells, lines = layout.row_at(self.lines, at)
            at += lines
            if _LETTER_OR_DIGIT.search(row):
                yield row, cells
                most -= 1


def _sql_table(text: _Lines) -> Table | None:
    line = text.lines[text.at]
    if not (line.startswith("(") or INSERT.match(line)) or not line.rstrip().endswith(_SQL_ROW_ENDS):
        return None
    layout = Layout(SQL, len(Layout(SQL, 0).cells(line)))
    if len(rows := list(text.rows(layout, text.at, MIN_ROWS))) < MIN_ROWS or not all(layout.fits(*row) for row in rows):
        return None
    if layout.width < 2 or not all(row.rstrip().endswith(_SQL_ROW_ENDS) for row, _ in rows):
        return None
    names = found["columns"] if (found := INSERT.match(line)) else None
    return Table(layout, [name.strip(' `"[]') for name in names.split(",")] if names else [], text.offset)


def _table_at(text: _Lines) -> Table | None:
    if not _LETTER_OR_DIGIT.search(text.lines[text.at]):
        return None
    if table := _sql_table(text):
        return table
    if not (layout := _separated_layout(text, text.at) or _unseparated_layout(text)):
        return None
    rows = list(text.rows(layout, text.at, MAX_TITLE_ROWS + MIN_ROWS))
    sample = " ".join(row for row, _ in rows[:MIN_ROWS])
    if len(_CODE_SIGN.findall(sample)) > CODE_SIGNS_A_WORD * len(re.findall(r"\w+", sample)):
        return None
    heading = _heading_row([cells for row, cells in rows if layout.fits(row, cells)])
    if heading:  # this line is a title above it
        return None
    return Table(layout, [] if heading is None else [cell.strip() for cell in rows[0][1]], text.offset)


def _separated_layout(text: _Lines, at: int) -> Layout | None:
    line = text.lines[at]
    for separator in [separator for separator in _BORDERS if separator in line]:
        unknown = Layout(separator, 0)
        _, cells, lines = unknown.row_at(text.lines, at)
        for width in dict.fromkeys([len(unknown.cells(line) if lines > 1 else cells), len(cells)]):
            if _are_rows(text.rows(layout := Layout(separator, width), at, MIN_ROWS), layout):
                return layout
    return None


def _are_rows(ahead: Iterable[_Row], layout: Layout) -> bool:
    """Either all but the first have the separator as a table does, or all are as wide as each other, and terse."""
    rows: list[_Row] = []
    has_borders, is_even, words = True, layout.separator != ":", 0
    for row, cells in ahead:
        has_borders = has_borders and (not rows or bool(_BORDERS[layout.separator].search(row)))
        words += len(row.split())
        is_even = is_even and len(cells) == layout.width and words <= MAX_CELL_WORDS * MIN_ROWS * layout.width
        if not ((has_borders or is_even) and layout.fits(row, cells)):
            return False
        rows.append((row, cells))
    filled = [_filled(cells) for _, cells in rows]
    if len(rows) < MIN_ROWS or filled[0] < 2 or sorted(filled)[MIN_ROWS // 2] < 2:
        return False
    return has_borders or words <= MAX_CELL_WORDS * sum(filled)


def _unseparated_layout(text: _Lines) -> Layout | None:
    if not is_terse(text.lines[text.at]):
        return None
    ahead = range(text.at, min(len(text.lines), text.at + _LOOKAHEAD))
    worded = islice((at for at in ahead if _LETTER_OR_DIGIT.search(text.lines[at])), MIN_UNSEPARATED_ROWS)
    terse = list(takewhile(lambda at: is_terse(text.lines[at]), worded))
    if len(terse) < MIN_UNSEPARATED_ROWS or any(_separated_layout(text, at) for at in terse):
        return None
    if tokenize("".join(text.lines[at] for at in terse)).stop.mean() >= PROSE_STOP_SHARE:
        return None
    return Layout("", 0)


def _heading_row(rows: list[list[str]]) -> int | None:
    """Which of a table's first rows names its columns: the last full one with words where the body has values."""
    kinds = [[kind_of(cell.strip()) for cell in cells] for cells in rows]
    body = kinds[-min(3, len(kinds) - 1) :]
    of_values = {at for at in range(max(map(len, body))) if all(_is_value(row[at : at + 1]) for row in body)}

    def names_columns(cells: list[str], own: list[Kind | None]) -> bool:
        if cells and cells[0].strip() and sum(row[:1] == cells[:1] for row in rows) > 2:
            return False  # it is a label, as in "Name: Anna Green"
        if Kind.EMAIL in own or 2 * _filled(cells) <= _filled(rows[-1]) > 2:
            return False
        over_values = [kind for at, kind in enumerate(own) if at in of_values and kind]
        if 2 * over_values.count(Kind.WORDS) > len(over_values):
            return True
        return 2 * sum(map(is_known_heading, cells)) >= own.count(Kind.WORDS) > 0

    first = zip(range(MAX_TITLE_ROWS), rows[: -len(body)], kinds, strict=False)
    return max((at for at, cells, own in first if names_columns(cells, own)), default=None)


def _is_value(kinds: list[Kind | None]) -> bool:
    return kinds not in ([], [None], [Kind.WORDS])


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _blocks(text: _Lines, table: Table) -> Iterator[RowBlock]:
    block, layout, after_gap = RowBlock(table), table.layout, False
    while text.has_more() and text.lines[text.at] != TABLE_END:
        row, cells, lines = layout.row_at(text.lines, text.at)
        if not _LETTER_OR_DIGIT.search(row):
            after_gap = after_gap or not row.strip()
        elif (after_gap or not layout.fits(row, cells)) and _has_ended(text, layout, after_gap):
            break
        else:
            after_gap = False
            if not _repeats_headings(cells, table.headings):
                block.rows.append(cells)
                block.starts.append(text.offset)
                block.ends.append(text.offset + len(row.rstrip("\r\n")))
        block.lines.append(text.take(row, lines))
        if len(block.rows) == BLOCK_ROWS:
            block.is_full = True
            yield _without_totals(block)
            block = RowBlock(table)
    if block.lines:
        yield _without_totals(block)


def _without_totals(block: RowBlock) -> RowBlock:
    for at in total_rows(block.rows, end_table=not block.is_full):
        del block.rows[at], block.starts[at], block.ends[at]
    return block


def _repeats_headings(cells: list[str], headings: list[str]) -> bool:
    return bool(cells and headings) and headings[0] in cells[0] and [one.strip() for one in cells[:2]] == headings[:2]


def _has_ended(text: _Lines, layout: Layout, after_gap: bool) -> bool:
    """At a line that does not fit or follows an empty one. One odd row does not end a table, but a new title does."""
    first, *following = text.rows(layout, text.at, 3)
    if after_gap:
        if not layout.separator:
            return not layout.fits(*first) or any(_separated_layout(text, at) for at in _next_lines(text))
        return len(first[1]) != layout.width
    return len(following) < 2 or not all(layout.fits(*row) for row in following)


def _next_lines(text: _Lines) -> range:
    return range(text.at, min(len(text.lines), text.at + MAX_TITLE_ROWS))
