"""Which lines of a text are the rows of a table or the items of a list."""

import re

import numpy as np

from scoring.arrays import Ints
from scoring.text.tokens import Tokens

MIN_ROWS = 5
MAX_ROW_WORDS = 120
PROSE_STOP_SHARE = 0.2

_LINE_BREAK = re.compile("\n")
_CELL_BORDER = re.compile(r"[\t|,;](?:(?<=[\t|])|(?=\S)(?!\d{3}\b|[\"”’]\s))")
_CODE = re.compile(r"[=(){}]")


def rows_of(text: str, tokens: Tokens) -> tuple[Ints, Ints]:
    """The first and end words of each record: a line among others that have cells, or hardly a stop word."""
    if text.count("\n") < MIN_ROWS or len(_CODE.findall(text, 0, 20_000)) > 0.25 * min(len(tokens), 3000):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    bounds = np.unique([0, *_next_words(_LINE_BREAK, text, tokens), len(tokens)])
    lines = np.arange(len(bounds) - 1)
    above, below = np.maximum(lines - MIN_ROWS, 0), np.minimum(lines + MIN_ROWS + 1, len(lines))
    stops = np.concatenate([[0], tokens.stop.cumsum()])[bounds]
    borders = _next_words(_CELL_BORDER, text, tokens).searchsorted(bounds)
    terse = stops[below] - stops[above] < PROSE_STOP_SHARE * (bounds[below] - bounds[above])
    celled = borders[below] - borders[above] > 1.5 * (below - above)
    rows = np.flatnonzero((terse | celled) & (np.diff(bounds) <= MAX_ROW_WORDS))
    return (bounds[rows], bounds[rows + 1]) if len(rows) >= MIN_ROWS else (rows[:0], rows[:0])


def _next_words(pattern: re.Pattern[str], text: str, tokens: Tokens) -> Ints:
    return tokens.starts.searchsorted(np.array([found.end() for found in pattern.finditer(text)], np.int64))
