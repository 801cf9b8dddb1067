"""A text's words as they are written: their capitals, and what stands between them."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property, lru_cache

import numpy as np

from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, lookup
from scoring.text.language import detect, stem_rarities
from scoring.text.tokens import Tokens, tokenize

MAX_LETTERS = 28
TOKENS_IN_AN_UNSPACED_WORD = 1.6
SHOUTED_WORDS = 8

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_JOINERS = frozenset("'’-‐‑")
_ENDS_SENTENCE = re.compile(r"[.!?。！？]")
_PROSE_PUNCTUATION = re.compile(r"--+|\.\.\.+|.*[—–…、。，；：！？（）「」『』《》“”・].*")


class WordShape(IntEnum):
    """How a word is written. Code compares these, so their order matters."""

    LOWER = 0
    CAPITALISED = 1
    UPPER = 2
    CASELESS = 3
    UNSPACED = 4  # of a script that is written without spaces
    NUMERIC = 5  # holds a digit or a numeral
    ODD = 6  # no plain word: inner capitals, hidden characters, a piece of something encoded


class WordGap(IntEnum):
    """What stands between two words, from the tightest to the widest."""

    NOTHING = 0
    JOINER = 1  # "long-term", "l'eau"
    SYMBOL = 2  # as in an address or in code: "example.org", "user_name"
    SPACE = 3
    PAUSE = 4
    FULL_STOP = 5
    PARAGRAPH = 6


@dataclass(frozen=True)
class WrittenWords:
    text: str
    tokens: Tokens
    language: str
    spellings: list[str]
    between: list[str]  # what follows each word but the last
    shapes: Ints
    gaps: Ints  # before each word, and one more after the last
    rarities: Floats

    @classmethod
    def of(cls, text: str, tokens: Tokens, language: str | None = None) -> "WrittenWords":
        written, language = spellings(text, tokens), language or detect(tokens)
        between = [text[a:b] for a, b in zip(tokens.ends[:-1].tolist(), tokens.starts[1:].tolist(), strict=True)]
        gaps = np.array([WordGap.PARAGRAPH, *map(_gap, between), WordGap.PARAGRAPH], np.int64)[: len(tokens) + 1]
        shapes = np.fromiter(map(_shape, written), np.int64, len(tokens))
        return cls(text, tokens, language, written, between, shapes, gaps, stem_rarities(language).of(tokens.stems))

    def __len__(self) -> int:
        return len(self.spellings)

    def one_of(self, listed: str) -> Flags:
        """True at each word that is, in any inflection, among those listed."""
        return lookup(_stems(listed), self.tokens.stems)[1]

    def phrase(self, first: int, stop: int) -> str:
        """Those words without their punctuation, which a search engine might take for operators."""
        text = self.spellings[first]
        for at in range(first + 1, stop):
            between = self.between[at - 1]
            text += (between if not between or between in _JOINERS else " ") + self.spellings[at]
        return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_LIGATURES))

    @cached_property
    def unspaced(self) -> bool:
        return bool(2 * np.count_nonzero(self.shapes == WordShape.UNSPACED) > len(self))

    @cached_property
    def shouted(self) -> Flags:
        """True at each word of a long run of capitals, where they mark no name."""
        stretches = np.cumsum(self.shapes < WordShape.UPPER)  # a new one at each word with a small letter
        upper: Flags = self.shapes == WordShape.UPPER
        return upper & (np.bincount(stretches, upper)[stretches] >= SHOUTED_WORDS)

    def in_tokens(self, words: int) -> int:
        """So many words, as a distance in this text."""
        return round(words * TOKENS_IN_AN_UNSPACED_WORD) if self.unspaced else words


def spellings(text: str, tokens: Tokens) -> list[str]:
    return [text[start:end] for start, end in zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True)]


@cache
def _stems(listed: str) -> Hashes:
    return np.unique(tokenize(listed).stems)


@lru_cache(maxsize=1 << 16)
def _shape(spelling: str) -> int:
    if any(map(str.isnumeric, spelling)):
        return WordShape.NUMERIC
    # Persian and the Indic scripts spell with marks and the zero-width non-joiner.
    letters = spelling.isalpha() or all(unicodedata.category(c)[0] in "LM" or c == "\u200c" for c in spelling)
    if not letters or not 0 < len(spelling) <= MAX_LETTERS:
        return WordShape.ODD
    if spelling.islower():
        return WordShape.LOWER
    if spelling.isupper():
        return WordShape.UPPER
    if spelling.lower() != spelling:
        return WordShape.CAPITALISED if spelling.istitle() else WordShape.ODD
    return WordShape.UNSPACED if unicodedata.name(spelling[0], "").startswith(_UNSPACED_SCRIPTS) else WordShape.CASELESS


@lru_cache(maxsize=1 << 12)
def _gap(between: str) -> int:
    if not between:
        return WordGap.NOTHING
    if between in _JOINERS:
        return WordGap.JOINER
    if not any(map(str.isspace, between)) and not _PROSE_PUNCTUATION.fullmatch(between):
        return WordGap.SYMBOL
    if between.count("\n") > 1 or "\t" in between:
        return WordGap.PARAGRAPH
    if _ENDS_SENTENCE.search(between):
        return WordGap.FULL_STOP
    return WordGap.SPACE if between.isspace() else WordGap.PAUSE
