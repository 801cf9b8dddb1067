"""Reads the cells of a CSV file or a spreadsheet, such as a user's list of terms."""

import csv
import io
import re
from collections import Counter

from crawler.formats.decoding import decode
from crawler.formats.extracted import Unreadable
from crawler.formats.limits import MIB

_MAX_TABLE_BYTES = 20 * MIB
_MAX_CELLS = 2_000_000
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = "\t;|,"  # on a tie the earlier wins: beside any other, commas are decimal commas or prose
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_SAMPLE = 100_000
_END = "end"  # a last row, which an open quotation mark would swallow
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)


def read_table(data: bytes) -> list[list[str]]:
    """The rows of a CSV file in any encoding and with any usual separator, or of a workbook's first visible sheet.

    Cells are stripped. Empty rows are kept, so that a row's place is its number in the user's spreadsheet.
    """
    if len(data) > _MAX_TABLE_BYTES:
        raise Unreadable(f"larger than {_MAX_TABLE_BYTES // MIB} MiB")
    if data.startswith((b"%PDF-", b"{\\rtf")):
        raise Unreadable("a document, not a CSV file or a spreadsheet")
    rows = _sheet_rows(data) if data.startswith(WORKBOOK_SIGNATURES) else _csv_rows(decode(data))
    return [[cell.replace("\0", "").strip() for cell in row] for row in rows]


def _csv_rows(text: str) -> list[list[str]]:
    text = text.rstrip("\x1a\0")  # DOS's end-of-file mark
    try:
        hint = _EXCEL_HINT.match(text)
        body, separator = (text[hint.end() :], hint[1]) if hint else (text, _separator(text))
        *rows, last = _split(body.rstrip("\r\n") + "\n" * bool(body) + _END, separator)
    except (csv.Error, ValueError):
        raise Unreadable("not a CSV file: a cell is too long, or a quotation mark is never closed") from None
    if last != [_END]:
        raise Unreadable(f"a quotation mark in row {len(rows) + 1} is never closed")
    return rows


def _separator(text: str) -> str:
    """The separator that splits most rows alike. `csv.Sniffer` is misled by titles and decimal commas."""
    sample = _DECIMAL_COMMA.sub(".", text[:_SAMPLE])
    shapes = [
        (count, width, -rank, separator)
        for rank, separator in enumerate(_SEPARATORS)
        for width, count in Counter(map(len, _split(sample, separator))).items()
        if width > 1
    ]
    return max(shapes)[-1] if shapes else ","


def _split(text: str, separator: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))


def _sheet_rows(data: bytes) -> list[list[str]]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        if not visible:
            return []
        sheet = workbook.get_sheet_by_name(visible[0], load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        if (last_row + 1) * (last_column + 1) > _MAX_CELLS:
            raise Unreadable(f"its first sheet spans more than {_MAX_CELLS:,} cells: look for a stray one")
        rows = sheet.to_python(skip_empty_area=False)
    except PasswordError:
        raise Unreadable("locked with a password") from None
    except CalamineError:
        raise Unreadable("damaged, or not a spreadsheet") from None
    return [[f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
