"""Disguises that span several characters: base64, percent and backslash escapes, hyphenation, spaced-out letters."""

import binascii
import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from urllib.parse import unquote

import numpy as np

from scoring.numeric.arrays import Ints

BASE64_WORD = 24  # characters without a break, which no ordinary word has
SPACED_LETTERS = 12

Edit = tuple[int, int, str]

_BASE64 = re.compile(r"(?:[\w+/-]{32,}\s{1,12})*[\w+/-]*={0,2}", re.ASCII)
_BASE64_SAMPLE = 64
_URL_SAFE = str.maketrans("-_", "+/")
_SPACED_OUT = re.compile(r"[^\W\d_]([ .*·_-])[^\W\d_](?:\1[^\W\d_])*")
# By their first character, whose absence is found far sooner than that of the pattern.
_ESCAPES: dict[str, tuple[re.Pattern[str], Callable[[str], str]]] = {
    "%": (re.compile(r"%[0-9A-Fa-f]{2}(?:%[0-9A-Fa-f]{2})*"), lru_cache(unquote)),
    "\\": (re.compile(r"\\(?:[nrt]|u[0-9A-Fa-f]{4}(?:\\u[0-9A-Fa-f]{4})*)"), lambda code: json.loads(f'"{code}"')),
    "&": (re.compile(r"&(?:#\d{2,7}|#[xX][0-9A-Fa-f]{2,6}|[A-Za-z]{2,8});"), html.unescape),
    "-": (re.compile(r"-\s(?<=[^\W\d_]-\s)\s{0,11}(?=[a-zß-ÿа-я])(?!(?:and|or|to|und|oder)\b)"), lambda _: ""),
}


class EditedText:
    """A text with edits made to it, which remembers how its offsets lead back to the original."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._layers: list[tuple[list[int], list[int]]] = []

    def apply(self, edits: Iterable[Edit]) -> bool:
        """Whether there were any. One that overlaps an earlier one is left out."""
        pieces, before, after = [], [0], [0]
        for start, end, plain in sorted(edits):
            if start >= before[-1]:
                pieces += [self.text[before[-1] : start], plain]
                opens = after[-1] + start - before[-1]
                before += [start, end]
                after += [opens, opens + len(plain)]
        if pieces:
            rest = self.text[before[-1] :]
            self.text = "".join(pieces) + rest
            self._layers.insert(0, ([*after, len(self.text)], [*before, before[-1] + len(rest)]))
        return bool(pieces)

    def original_offsets(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """From offsets into this text."""
        for after, before in self._layers:
            starts, ends = starts.copy(), ends.copy()
            moved = slice(ends.searchsorted(after[1]), None)
            # Where an edit deleted something, a start lies after the gap and an end before it.
            starts[moved] = np.interp(starts[moved], after, before)
            ends[moved] = np.maximum(np.interp(ends[moved] - 1e-4, after, before).round(), starts[moved] + 1)
        return starts, ends


def escapes(text: str) -> Iterator[Edit]:
    for first, (pattern, decode) in _ESCAPES.items():
        for found in pattern.finditer(text) if first in text else ():
            if (plain := decode(found[0])) != found[0]:
                yield found.start(), found.end(), plain


def opens_escape(edit: Edit) -> bool:
    return not {"%", "&", "\\", "\n"}.isdisjoint(edit[2])


def encoded_blocks(text: str, starts: Ints, ends: Ints) -> Iterator[Edit]:
    """Those that show in the lengths of the text's words: very long ones, or many of one letter in a row."""
    lengths, end = ends - starts, 0
    for start in starts[lengths >= BASE64_WORD].tolist():
        if start >= end and (found := _BASE64.match(text, start)):
            end = found.end()
            if plain := _decode_base64(found[0]):
                yield start, end, f" {plain} "
    alone = lengths == 1
    alone[:-1] &= ends[:-1] != starts[1:]  # each Chinese character is a word, with no space after it
    singles = alone.nonzero()[0]
    if len(dense := (singles[SPACED_LETTERS:] - singles[:-SPACED_LETTERS] == SPACED_LETTERS).nonzero()[0]):
        for run in np.split(singles[dense], np.flatnonzero(np.diff(singles[dense]) > 1) + 1):
            spaced = _SPACED_OUT.finditer(text, starts[run[0]], ends[run[-1] + SPACED_LETTERS])
            yield from ((found.start(), found.end(), found[0][::2]) for found in spaced)


def _decode_base64(block: str) -> str | None:
    """The text in a block, which may be cut off at either end or run into the next word; None if it holds no text."""
    digits = "".join(block.split()).translate(_URL_SAFE).rstrip("=")
    if len(digits) < BASE64_WORD or digits[1:].islower() or digits.isupper():
        return None
    for skipped in range(4):
        sample = _decode(digits[skipped : skipped + _BASE64_SAMPLE])[2:-1]
        if "\ufffd" not in sample and "".join(sample.split()).isprintable():
            return _decode(digits[skipped:])
    return None


def _decode(digits: str) -> str:
    return binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==").decode(errors="replace")
