"""Cuts a text of any script into sentences, and tells the language of each by naive Bayes over its words."""

import math
import re
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from scoring.numeric.arrays import Ints
from scoring.text.language import DEFAULT, language_scores, listed_languages
from scoring.text.tokens import Tokens

MIN_WORDS, MAX_WORDS = 4, 100  # of a sentence
# Nats by which a sentence must fit another language better than the text's main one, and more for each of its words.
MARGIN, MARGIN_A_WORD = 7, 0.25

# A word that no list has still speaks for the languages of its script, here by their range of code points.
_SCRIPTS = {
    (0x0370, 0x0400): "el",
    (0x0400, 0x0530): "bg mk ru uk",
    (0x0530, 0x0590): "hy",
    (0x0590, 0x0600): "he",
    (0x0600, 0x0700): "ar fa ur",
    (0x0900, 0x0980): "hi",
    (0x0A80, 0x0B00): "gu",
    (0x0E00, 0x0E80): "th",
    (0x1000, 0x10A0): "my",
    (0x10A0, 0x1100): "ka",
    (0xAC00, 0xD7B0): "ko",
}
_SCRIPT_SCORE = 3
_BLOCK = 12  # words; the scores of two blocks fit in a byte
_SLOT_MASK = (1 << 21) - 1

_CLOSING = r"""["'”’“»«)\]」』]*"""
_SMALL = "a-zß-ÿа-џα-ω"
_END = re.compile(
    rf"""[\n.!?。！？؟।۔։] (?:
        (?<=\n) (?P<paragraph> \s*\n )
      | (?<=\n) (?<![^\n]{{50}}[^\n.!?:]\n) (?![{_SMALL}])   # a long line that just stops was wrapped
      | (?<=[.!?]) (?<!\b\w\.) (?<!\b[A-Z\d][a-z\d]\.) {_CLOSING} (?=\s) (?!\s+[{_SMALL}])   # not "J.", "Dr." or "12."
      | (?<=[^\n.!?]) {_CLOSING}
    )""",
    re.VERBOSE,
)
_THAI_END = re.compile("[\u0e00-\u0e7f]{25}(?= )")  # it has no full stop, and a space only after a clause


@dataclass(frozen=True)
class Sentences:
    """Parallel arrays, one entry for each sentence. Menus, labels and other scraps are left out."""

    starts: Ints  # in characters
    ends: Ints
    lengths: Ints  # in words
    languages: NDArray[np.uint8]  # see `language_names`

    def __len__(self) -> int:
        return len(self.starts)

    def quotes(self, text: str, which: Ints | slice = slice(None)) -> list[str]:
        return [text[a:b] for a, b in zip(self.starts[which].tolist(), self.ends[which].tolist(), strict=True)]


@cache
def language_names() -> list[str]:
    return list(dict.fromkeys([*listed_languages(), *" ".join(_SCRIPTS.values()).split()]))


def split_sentences(text: str, tokens: Tokens) -> Sentences:
    spans = np.array(_sentence_spans(text, tokens), np.int64).reshape(-1, 2)
    words = tokens.starts.searchsorted(spans)
    languages = _languages(_word_rows(text, tokens), words) if len(spans) else np.zeros(0, np.uint8)
    return Sentences(spans[:, 0], spans[:, 1], words[:, 1] - words[:, 0], languages)


def is_all_in(language: int, text: str, tokens: Tokens) -> bool:
    """Whether no stretch of the text leans to another language. Far quicker than splitting it."""
    rows = _word_rows(text, tokens)
    blocks = np.concatenate([rows, np.zeros(2 * _BLOCK - len(rows) % _BLOCK, np.int32)]).reshape(-1, _BLOCK)
    scores = _scores()[1].take(blocks.T, axis=0).sum(axis=0, dtype=np.uint8)
    windows = scores[1:] + scores[:-1]
    return not (windows > windows[:, language, None] + np.uint8(2 * MARGIN)).any()


def _sentence_spans(text: str, tokens: Tokens) -> list[tuple[int, int]]:
    """A fragment joins the next sentence of its paragraph, or is dropped."""
    found = [(end.end(), end.lastgroup) for end in _END.finditer(text)]
    if not text.isascii():
        found = sorted(found + [(end.end(), None) for end in _THAI_END.finditer(text)], key=lambda end: end[0])
    found.append((len(text), "paragraph"))
    words_before = tokens.starts.searchsorted([end for end, _ in found]).tolist()
    spans, start, first = [], 0, 0
    for (end, paragraph), stop in zip(found, words_before, strict=True):
        if stop - first >= MIN_WORDS:
            for cut in _cuts(tokens, first, stop) if stop - first > MAX_WORDS else ():
                spans.append(_trimmed(text, start, cut))
                start = cut
            spans.append(_trimmed(text, start, end))
        if paragraph or stop - first >= MIN_WORDS:
            start, first = end, stop
    return spans


def _cuts(tokens: Tokens, first: int, stop: int) -> list[int]:
    """The characters at which to cut run-on text into even parts."""
    parts = math.ceil((stop - first) / MAX_WORDS)
    return [int(tokens.starts[first + part * (stop - first) // parts]) for part in range(1, parts)]


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())


def _languages(rows: NDArray[np.int32], words: Ints) -> NDArray[np.uint8]:
    """A sentence leaves the text's main language only if a neighbour does too: a lone one is mostly names."""
    lengths, by_word = words[:, 1] - words[:, 0], _scores()[1].take(np.append(rows, 0), axis=0)
    scores = np.add.reduceat(by_word, words.ravel(), dtype=np.uint16)[::2]
    totals, default = scores.sum(axis=0), language_names().index(DEFAULT)
    main = totals.argmax() if totals.max() > totals[default] + MARGIN + MARGIN_A_WORD * lengths.sum() else default
    other = np.concatenate([[False], scores.max(axis=1) > scores[:, main] + MARGIN + MARGIN_A_WORD * lengths, [False]])
    return np.where(other[1:-1] & (other[:-2] | other[2:]), scores.argmax(axis=1), main).astype(np.uint8)


def _word_rows(text: str, tokens: Tokens) -> NDArray[np.int32]:
    """Each word's row of the scores."""
    by_slot, _, by_character = _scores()
    rows = by_slot.take(tokens.roots.view(np.int64) & _SLOT_MASK)
    if text.isascii():
        return rows
    initials = np.array([text]).view(np.uint32).take(tokens.starts)
    return np.where(rows, rows, by_character.take(initials, mode="clip"))


@cache
def _scores() -> tuple[NDArray[np.int32], NDArray[np.uint8], NDArray[np.int32]]:
    """The row for each slot of a root's hash, the scores by row and language, and the row for each first character.

    Row 0 is empty. One unlisted word in twenty shares a slot with a listed one, which is noise that the margin bears.
    """
    roots, listed = language_scores()
    scores = np.zeros((1 + len(roots) + len(_SCRIPTS), len(language_names())), np.uint8)
    by_slot, by_character = np.zeros(_SLOT_MASK + 1, np.int32), np.zeros(1 << 16, np.int32)
    scores[1 : 1 + len(roots), : listed.shape[1]] = listed
    commonest_last = listed.max(axis=1).argsort(kind="stable")
    by_slot[roots[commonest_last].view(np.int64) & _SLOT_MASK] = 1 + commonest_last
    for row, ((first, end), languages) in enumerate(_SCRIPTS.items(), 1 + len(roots)):
        by_character[first:end] = row
        scores[row, np.isin(language_names(), languages.split())] = _SCRIPT_SCORE
    return by_slot, scores, by_character
