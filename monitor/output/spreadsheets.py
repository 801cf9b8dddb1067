"""Writes CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA_START = re.compile(r'(^|;)(?=[ "]*[-=+@＝＋－＠])')


def safe_csv(rows: Iterable[Sequence[object]]) -> str:
    table = io.StringIO()
    table.write("\ufeff")  # without which Excel takes UTF-8 for a local code page
    # With every cell quoted, none can be split where the separator is a semicolon.
    csv.writer(table, quoting=csv.QUOTE_ALL).writerows(map(_escape_formula, row) for row in rows)
    return table.getvalue()


def _escape_formula(cell: object) -> object:
    """Guards a cell against CSV injection, even in a spreadsheet that splits the line at semicolons."""
    if not isinstance(cell, str):
        return cell
    return _FORMULA_START.sub(r"\1'", " ".join(cell.replace("\0", " ").split()))
