"""Tells a table's rows of totals from its records."""

import re
from collections.abc import Sequence

from scoring.records.cells import Kind, kind_of

_ANYWHERE = "(?:sub|sous|eind)?(?:total[set]?|totaal)|(?:gesamt|zwischen)?summe|gesamt(?:ergebnis)?|итого|всего"
_ALONE = "sum|count|average|somme|summ?a|razem|toplam|[合总小][計计]|합계"  # some of these are also people's names
_LABEL = re.compile(rf"(?:.*\W)?(?:{_ANYWHERE})\b.*|\W*(?:{_ALONE})\W*", re.IGNORECASE)
_MAX_LABEL = 60  # characters


def total_rows(rows: Sequence[list[str]], *, end_table: bool) -> list[int]:
    """The places of the rows that sum up others, the last first. They hold only numbers, after a label such as "Total".

    At the table's end the label may be missing. Elsewhere the row must lack cells: a customer may be called Total.
    """
    end = len(rows)
    while end_table and end and (_is_labelled_sum(rows[end - 1]) or (end > 1 and _is_bare_sum(rows, end - 1))):
        end -= 1
    filled = [len(cells) - cells.count("") for cells in rows[:end]]
    inner = (at for at in range(end - 1, 0, -1) if filled[at] < filled[at - 1] and _is_labelled_sum(rows[at]))
    return [*range(len(rows) - 1, end - 1, -1), *inner]


def _is_labelled_sum(cells: list[str]) -> bool:
    filled = filter(None, map(str.strip, cells))
    label = next(filled, "")
    return len(label) <= _MAX_LABEL and bool(_LABEL.fullmatch(label)) and all(map(_is_figure, filled))


def _is_bare_sum(rows: Sequence[list[str]], at: int) -> bool:
    own, above = ([cell.strip() for cell in cells] for cells in (rows[at], rows[at - 1]))
    lacks_first = any(above[:1]) and not any(own[:1])
    return lacks_first and all(map(_is_figure, filter(None, own)))


def _is_figure(cell: str) -> bool:
    return cell == "-" or kind_of(cell) is Kind.NUMBER
