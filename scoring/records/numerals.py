"""Numbers as programs save them, 64.0 or 6.4E+01, and as a person would write the same."""

import re
from decimal import Decimal

# Without a decimal mark it takes a sign, or a code such as 4E12 would pass for one.
EXPONENTIAL = re.compile(r"[0-9](?:[.,][0-9]{1,18}[Ee][-+]?[0-9][0-9]?|[Ee][-+][0-9][0-9])")


def plain(cell: str) -> str:
    """The cell without an exponent, and without the fraction of a whole number that was saved as a float."""
    if cell.endswith((".0", ",0")):
        return cell[:-2]
    if ("E" in cell or "e" in cell) and EXPONENTIAL.fullmatch(cell, cell.startswith("-")):
        return f"{Decimal(cell.replace(',', '.')).normalize():f}"
    return cell
