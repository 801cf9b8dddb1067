"""Tells garbage from text, such as comes from a PDF font without a Unicode map.

No word list is used, so any language passes, and so do code, tables and keys.
"""

import re
from collections import Counter
from itertools import pairwise
from string import punctuation

_SAMPLES, _SAMPLE_LENGTH = 10, 1_000
_LEAST_CHARACTERS = 40
_LEAST_WORDS = 25

# Control characters, private use, the replacement character, and what programs write for a character that they lack.
NO_CHARACTER = re.compile(r"[\x01-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]|\(cid:\d+\)|\?{3,}")
_RULER = re.compile(r"(.)\1{2,}")
_WORD = re.compile(r"[^\W\d_]+")
_SENTENCE = re.compile(r"(?<!\S)(?:[^\sA-Za-z]*+[A-Za-z]\S*+ ){5,}+")
_UNPRONOUNCEABLE = re.compile(r"^[^aeiouwy]+$|[^aeiouwy]{5}|q[^uaiy]")


def is_garbage(text: str) -> bool:
    sample = _sample(text).replace("\x03", " ")  # the number of the space in most fonts
    length = len("".join(sample.split()))
    if length < _LEAST_CHARACTERS:
        return False
    if sum(map(len, NO_CHARACTER.findall(sample))) > length / 3:
        return True
    return _is_symbols(sample) or _is_jumble(sample) or _is_cipher(sample)


def _sample(text: str) -> str:
    if len(text) <= _SAMPLES * _SAMPLE_LENGTH:
        return text
    return "\n".join(text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), len(text) // _SAMPLES))


def _is_symbols(sample: str) -> bool:
    """Glyphs that were numbered from `!` on, in the order of their use: `!"# $%&'( %)`."""
    counts = Counter("".join(_RULER.sub(r"\1", sample).split()))
    total = counts.total()
    common = [mark for mark in punctuation[:15] if counts[mark] > total / 100]
    return len(common) >= 10 and sum(counts[mark] for mark in punctuation) > total / 2


def _is_jumble(sample: str) -> bool:
    """Glyph numbers taken for accented letters, whose case changes at random: `dŚĞ ďŽĂƌĚ`."""
    words = [word for word in _WORD.findall(sample) if len(word) > 2]
    jumbled = [
        word for word in words if not word.isascii() and any(a.islower() and b.isupper() for a, b in pairwise(word))
    ]
    return len(jumbled) > max(len(words) * 0.4, 5)


def _is_cipher(sample: str) -> bool:
    """Sentences in which each letter stands for another: `7KH ERDUG RI`. Their words recur, and cannot be said."""
    prose = " ".join(_SENTENCE.findall(sample))
    words = _WORD.findall(prose.lower())
    long = [word for word in words if len(word) > 3 and word.isascii()]
    if len(prose) < len(sample) * 0.6 or len(set(long)) < _LEAST_WORDS or len("".join(words)) < len(prose) * 0.6:
        return False
    short = Counter(word for word in words if 1 < len(word) <= 3)
    has_function_words = sum(count for _, count in short.most_common(5)) > max(len(words) / 15, 6)
    return has_function_words and sum(bool(_UNPRONOUNCEABLE.search(word)) for word in set(long)) > len(set(long)) * 0.25
