"""Text to tokens, with offsets that point into the text as it was given.

Words are found and hashed in bulk by NumPy. Only a spelling that was not met lately goes through Python.
"""

import threading
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.numeric.arrays import MIXER, Flags, Hashes, Ints
from scoring.text.disguises import EditedText, encoded_blocks, escapes, opens_escape
from scoring.text.spelling import INVISIBLE, STOP, analyse

VERSION = 1  # raise it whenever a word's hashes change: fitted profiles are then rebuilt

MAX_LAYERS = 4  # of encoding within encoding
_CHUNK = 1 << 16
_MAX_SPELLING = 64
_SLOT_BITS = 20

# A word is a run of characters of one kind. Odd kinds always open a word, which splits scripts that have no spaces.
_GAP, _LETTER, _HAN, _HIRAGANA, _KATAKANA, _SOUTHEAST_ASIAN, _UNKNOWN = 0, 2, 5, 6, 8, 10, 255

_kinds = np.full(0x110000, _UNKNOWN, np.uint8)
_powers = np.full(_CHUNK + 2, MIXER).cumprod()
_inverse_powers = np.full(_CHUNK + 2, pow(int(MIXER), -1, 1 << 64), np.uint64).cumprod()
_recent = np.zeros((1 << _SLOT_BITS, 4), np.uint64)  # rows of spelling, stem, root and flags
_recent_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class Tokens:
    """Parallel arrays, one entry for each word. Index it with a slice or a mask to select words."""

    stems: Hashes
    roots: Hashes
    stop: Flags
    starts: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.stems)

    def __getitem__(self, which: slice | Flags | Ints) -> "Tokens":
        return Tokens(self.stems[which], self.roots[which], self.stop[which], self.starts[which], self.ends[which])

    def content(self) -> "Tokens":
        """Without the stop words."""
        return self[np.flatnonzero(~self.stop)]


def tokenize(text: str) -> Tokens:
    return restored(*undisguise(text))


def undisguise(text: str) -> tuple[EditedText, Tokens]:
    """The text with its escapes and encodings undone, and tokens whose offsets point into that."""
    plain = EditedText(text)
    for layer in range(1, MAX_LAYERS + 1):
        plain.apply(edits := list(escapes(plain.text)))
        if any(opens_escape(edit) for edit in edits):  # a link within a link is escaped twice
            plain.apply(escapes(plain.text))
        stems, roots, flags, starts, ends = _words(plain.text)
        if layer == MAX_LAYERS or not plain.apply(encoded_blocks(plain.text, starts, ends)):
            break
    tokens = Tokens(stems, roots, flags == STOP, starts, ends)
    return plain, tokens[flags != INVISIBLE] if np.count_nonzero(flags == INVISIBLE) else tokens


def restored(plain: EditedText, tokens: Tokens) -> Tokens:
    """The same tokens, with offsets into the text as it was given."""
    return Tokens(tokens.stems, tokens.roots, tokens.stop, *plain.original_offsets(tokens.starts, tokens.ends))


def padded_code_points(text: str) -> NDArray[np.uint32]:
    """With a space at either end, which gives the first and last words an edge. NumPy holds a string as these."""
    return np.array([f" {text} "]).view(np.uint32)


def _words(text: str) -> Sequence[NDArray[Any]]:
    """Columns of stems, roots, flags, starts and ends."""
    if len(text) <= _CHUNK:
        return _words_of_chunk(text)
    chunks = []
    for start, end in _chunks(text):
        *columns, starts, ends = _words_of_chunk(text[start:end])
        chunks.append((*columns, starts + start, ends + start))
    return [np.concatenate(column) for column in zip(*chunks, strict=True)]


def _chunks(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while len(text) - start > _CHUNK:
        limit = start + _CHUNK
        end = max(text.rfind(gap, limit - _CHUNK // 2, limit) for gap in " \n\t,") + 1 or limit
        yield start, end
        start = end
    yield start, len(text)


def _words_of_chunk(text: str) -> Sequence[NDArray[Any]]:
    codes = padded_code_points(text).astype(np.int64)
    starts, ends = _boundaries(codes)
    # A polynomial hash of every word at once: a difference of running sums, shifted back to the word's start.
    sums = codes.view(np.uint64)
    sums *= _powers[: len(sums)]
    sums.cumsum(out=sums)
    spellings = (sums[ends] - sums[starts]) * _inverse_powers[starts]
    _, stems, roots, flags = _analyse_all(text, spellings, starts, ends).T
    return stems.copy(), roots.copy(), flags.astype(np.uint8), starts, ends


def _boundaries(codes: Ints) -> tuple[Ints, Ints]:
    kinds = _kinds.take(codes)
    if (highest := kinds.max()) == _UNKNOWN:
        for code in set(codes[kinds == _UNKNOWN].tolist()):
            _kinds[code] = _kind(chr(code))
        return _boundaries(codes)
    left, right = kinds[:-1], kinds[1:]
    if highest <= _LETTER:
        edges = (left != right).nonzero()[0]
        return edges[::2], edges[1::2]
    edges = np.flatnonzero((left | 1 != right | 1) | (right & 1 == 1))
    return edges[right[edges] != _GAP], edges[left[edges] != _GAP]


def _kind(character: str) -> int:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category[0] not in "LMN" and category != "Cf":
        return _LETTER if "LATIN" in name and unicodedata.normalize("NFKC", character).isalpha() else _GAP
    if name.startswith("CJK"):
        return _HAN
    if "KATAKANA" in name or "HIRAGANA" in name:
        return _KATAKANA if "KATAKANA" in name else _HIRAGANA
    if name.startswith(("THAI", "LAO", "KHMER", "MYANMAR")):
        # Splitting these takes a dictionary. Cutting before every third letter of the alphabet gives pieces of a
        # word's length that are the same wherever a passage starts.
        return _SOUTHEAST_ASIAN + (category == "Lo" and ord(character) % 3 == 0)
    return _LETTER


def _analyse_all(text: str, spellings: Hashes, starts: Ints, ends: Ints) -> Hashes:
    slots = (spellings >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
    with _recent_lock:
        rows = _recent.take(slots, axis=0)
    missed = (rows[:, 0] != spellings).nonzero()[0]
    if len(missed):
        spans = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
        words = analyse([text[start:end][:_MAX_SPELLING] for start, end in spans])
        rows[missed] = new = np.concatenate([spellings[missed, None], words], axis=1)
        with _recent_lock:
            _recent[slots[missed]] = new
    return rows
