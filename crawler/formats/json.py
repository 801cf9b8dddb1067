"""JSON and JSON Lines: the strings unescaped, and each record's values on one line, like a row of a table."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from crawler.formats.decoding import repair_surrogates
from crawler.formats.limits import MIB

_MAX_TREE_BYTES = 20 * MIB  # parsed values take up to thirty times the room of their text
# Objects are kept as pairs, since a dictionary would lose all values but the last of a repeated key.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=str, strict=False)
_CONTAINERS = (tuple, list)
_NOT_SPACE = re.compile(r"\S")
_ESCAPE = r'\\(?:u[0-9a-fA-F]{4}|[bfnrt"/\\])'
_ESCAPES = re.compile(f"{_ESCAPE}(?:{_ESCAPE})*+")  # a pattern that opens with a fixed character is found far sooner
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

Pairs = tuple[tuple[str, object], ...]


def flatten(source: str, without_markup: Callable[[str], str]) -> str | None:
    """The text of JSON, each value passed through `without_markup`.

    JSON that is cut off or huge is only unescaped, and gives None if it has no escapes.
    """
    if len(source) <= _MAX_TREE_BYTES:
        with suppress(json.JSONDecodeError, RecursionError):
            text = _lines(source, without_markup)
            return repair_surrogates(text) if _SURROGATE.search(source) else text
    text = unescape(source)
    return None if text == source else text


def unescape(source: str) -> str:
    decode = cache(lambda escapes: json.loads(f'"{escapes}"'))
    return repair_surrogates(_ESCAPES.sub(lambda run: decode(run[0]), source))


def _lines(source: str, without_markup: Callable[[str], str]) -> str:
    rows: list[list[str]] = []
    keys: set[str] = set()
    for value in _documents(source):
        _collect([value], rows, keys)
    if "<" in source or "\\u003" in source:
        rows = [[without_markup(cell) if "<" in cell else cell for cell in row] for row in rows]
    return "\n".join(["\t".join(row) for row in rows if row])


def _documents(source: str) -> Iterator[object]:
    end = 0
    while start := _NOT_SPACE.search(source, end):
        value, end = _DECODER.raw_decode(source, start.start())
        yield value


def _collect(container: Pairs | list[object], rows: list[list[str]], keys: set[str]) -> None:
    """Appends the container's rows. Each key is written once, like a column's heading, so records match a sheet."""
    if isinstance(container, tuple):
        pairs, container, headings = container, [], []
        for key, value in pairs:
            container.append(value)
            if key not in keys:
                keys.add(key)
                headings.append(key)
        if headings:
            rows.append(headings)
    row: list[str] = []
    rows.append(row)
    for value in container:
        if isinstance(value, str):
            row.append(value)
        elif value and isinstance(value, _CONTAINERS):
            _collect(value, rows, keys)
