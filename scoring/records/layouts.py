"""How a table's text is cut into rows and cells: by a separator, as SQL, or by its values alone."""

import csv
import re
from dataclasses import dataclass

from scoring.records.cells import Kind, kind_of

SQL = "("  # in place of a separator
MAX_ROW_LINES = 40  # where a quoted cell holds line breaks
MAX_CELL_LINES = 8  # where a sheet's cell does
MAX_LINE, MAX_ITEM_WORDS = 240, 5  # of a row without separators; only an address or a long number excuses more words
MIN_LISTED = 8  # addresses on one line, to be a list

INSERT = re.compile(r"INSERT INTO [^(]{1,200}?(?:\((?P<columns>[^)]*)\)\s*)?VALUES\s*", re.IGNORECASE)
_SQL_VALUE = re.compile(r"'((?:[^'\\]|\\.|'')*+)'|([^\s,;()']+)")
_SQL_ESCAPE = re.compile(r"\\(.)|'(')")
_AFTER_SQL_ROW = re.compile(r"(?<=\),)(?= ?\()")
_ADDRESS_LIST = re.compile(rf"(?:[^\s,;@]+@[^\s,;@]+[,; ]+){{{MIN_LISTED}}}")
_AFTER_LISTED = re.compile(r"(?<=[,; ])(?=[^\s,;])")
_ADDRESS_OR_NUMBER = re.compile(r"\w@\w|\d[\d,.]{3}")
_SPACED_NUMBER = re.compile(r"(?:[+(0]|[A-Z]{2}\d\d|\d{3,4}[ -])[\dA-Z ().-]{6,32}")
_VALUE_OR_WORDS = re.compile(r"[^\s;:|]*[\d@][^\s;:|]*|[^\s\d@;:|]++(?![\d@])(?: [^\s\d@;:|]++(?![\d@]))*")


@dataclass(frozen=True)
class Layout:
    separator: str  # empty where only spaces part the values
    width: int  # in cells; 0 for any

    def cells(self, row: str) -> list[str]:
        if not self.separator:
            row = row.strip()
            return [row] if _SPACED_NUMBER.fullmatch(row) else [one.strip(",") for one in _VALUE_OR_WORDS.findall(row)]
        if self.separator == SQL:
            values = _SQL_VALUE.findall(row, found.end() if (found := INSERT.match(row)) else 0)
            return [_SQL_ESCAPE.sub(r"\1\2", quoted) or bare.replace("NULL", "") for quoted, bare in values]
        row = row.rstrip("\r\n")
        if '"' in row:
            try:
                cells = next(csv.reader([row], delimiter=self.separator, skipinitialspace=True))
            except csv.Error:
                return row.split(self.separator)
            if self.width in (len(cells), 0) or self.separator != "\t":  # a sheet's cells are not quoted
                return cells
        return row.split(self.separator)

    def row_at(self, lines: list[str], at: int) -> tuple[str, list[str], int]:
        """The text and cells of the row that starts on this line, and how many lines it takes."""
        if self.separator not in ("", SQL) and (row := lines[at]).count('"') % 2:
            for taken, line in enumerate(lines[at + 1 : at + MAX_ROW_LINES], 2):
                row += line
                if line.count('"') % 2:
                    if self.width in (len(cells := self.cells(row)), 0):
                        return row, cells, taken
                    break
        taken = _lines_of_sheet_row(lines, at, self.width) if self.separator == "\t" else 1
        return (row := "".join(lines[at : at + taken])), self.cells(row), taken

    def fits(self, row: str, cells: list[str]) -> bool:
        if not self.separator:
            return is_terse(row)
        if self.separator == SQL:
            return len(cells) == self.width and bool(INSERT.match(row) or row.lstrip().startswith("("))
        return len(cells) > 1 and (self.separator == "\t" or self.width <= 2 * len(cells) <= 2 * self.width + 4)


def split_lines(text: str) -> list[str]:
    """Each row of an SQL statement is a line of its own too, as is each address of a long list."""
    lines = []
    for line in text.splitlines(keepends=True):
        if len(line) > MAX_LINE and INSERT.match(line):
            lines += _AFTER_SQL_ROW.split(line)
        elif len(line) > MAX_LINE and _ADDRESS_LIST.match(line):
            lines += _AFTER_LISTED.split(line)
        else:
            lines.append(line)
    return lines


def is_terse(line: str) -> bool:
    return len(line) <= MAX_LINE and (len(line.split()) <= MAX_ITEM_WORDS or bool(_ADDRESS_OR_NUMBER.search(line)))


def _lines_of_sheet_row(lines: list[str], at: int, width: int) -> int:
    """A sheet's text does not quote the line breaks in a cell. So a row takes in the lines that it needs to be full."""
    tabs, taken = lines[at].count("\t"), 1
    for count_so_far, line in enumerate(lines[at + 1 : at + MAX_CELL_LINES], 1):
        more = line.count("\t")
        if tabs + more >= width:  # the next row, so any lines before it were of the last cell
            is_alike = count_so_far > taken and tabs == width - 1 and _opening(line) == _opening(lines[at])
            return count_so_far if is_alike else taken
        if not line.strip() or (_opening(line) == _opening(lines[at]) if more else len(line) > MAX_LINE / 2):
            break
        tabs += more
        taken = count_so_far + 1 if more and tabs == width - 1 else taken
    return taken


def _opening(line: str) -> list[Kind | None]:
    return [kind_of(cell.strip()) for cell in line.split("\t", 3)[:3]]
