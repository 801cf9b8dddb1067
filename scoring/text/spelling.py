"""One word, however it is spelt or disguised, to its stem and root."""

import hashlib
import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import Stemmer

from scoring.numeric.arrays import Hashes
from scoring.text.stopwords import STOP_WORDS

ROOT_LETTERS = 6
STOP, INVISIBLE = 1, 2  # flags

_CYRILLIC, _AS_LATIN = "авекмнорстухіјѕ", "abekmhopctyxijs"
_LOOKALIKES = str.maketrans(_CYRILLIC + "ԁһԛԝӏүαβεζικμνορτυχηϲıɑɡłøđ", _AS_LATIN + "dhqwlyabezikmvoptuxnciaglod")
_BACK_TO_CYRILLIC = str.maketrans(_AS_LATIN, _CYRILLIC)
# These Greek capitals imitate another letter than their small forms do.
_GREEK_CAPITALS = str.maketrans("ΗΝΥ", "HNY")
_MISREAD_DIGITS = str.maketrans("015", "ols")
_MISREAD_WORD = re.compile(r"[015]*[a-z][a-z015]*")
_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u115f\u1160\ufe00-\ufe0f]")
_CYRILLIC_LETTER, _ARABIC_LETTER = re.compile("[\u0400-\u04ff]"), re.compile("[\u0600-\u06ff]")
_ENGLISH, _RUSSIAN, _ARABIC = (Stemmer.Stemmer(language, 0) for language in ("english", "russian", "arabic"))
_EMPTY_HASH = hashlib.blake2b(digest_size=8)
_stemming = threading.Lock()  # a Snowball stemmer keeps its word in a buffer


def fold(spelling: str) -> str:
    """The word without case, accents, ligatures, invisible characters, look-alike letters or digits for letters."""
    folded = spelling.lower() if spelling.isascii() else _fold_unicode(spelling)
    return folded.translate(_MISREAD_DIGITS) if not folded.isalpha() and _MISREAD_WORD.fullmatch(folded) else folded


def _fold_unicode(spelling: str) -> str:
    if not (visible := unicodedata.normalize("NFKD", spelling)).isprintable():
        visible = "".join(c for c in visible if unicodedata.category(c) != "Cf")
    as_latin = _MARKS.sub("", visible.translate(_GREEK_CAPITALS).casefold()).translate(_LOOKALIKES)
    # A word that is really Greek keeps the small forms of its capitals.
    return as_latin if as_latin.isascii() else _MARKS.sub("", visible.casefold()).translate(_LOOKALIKES)


_FOLDED_STOP_WORDS = frozenset(map(fold, STOP_WORDS))


def analyse(spellings: Iterable[str]) -> Hashes:
    """A row for each word: stable hashes of its stem and its root, and a flag.

    Roots are coarser than stems: they join derived forms, compounds and misreadings.
    """
    with _stemming:
        rows = b"".join(map(_row, spellings))
    return np.frombuffer(rows, ">u8").reshape(-1, 3).astype(np.uint64)


@lru_cache(maxsize=1 << 16)
def _row(spelling: str) -> bytes:
    if not (folded := fold(spelling)):
        return INVISIBLE.to_bytes(24)
    stem = _ENGLISH.stemWord(folded) if folded.isascii() else _stem_by_script(folded)
    root = stem.replace("rn", "m").replace("i", "l")[:ROOT_LETTERS] if stem.isalpha() else stem
    hashed = _hash(stem)
    return hashed + (hashed if root == stem else _hash(root)) + (STOP * (folded in _FOLDED_STOP_WORDS)).to_bytes(8)


def _stem_by_script(folded: str) -> str:
    """The script chooses the stemmer, so that a word has one stem whatever the language of the page around it."""
    stem: str
    if _CYRILLIC_LETTER.search(folded):
        stem = _RUSSIAN.stemWord(folded.translate(_BACK_TO_CYRILLIC)).translate(_LOOKALIKES)
    elif _ARABIC_LETTER.search(folded):
        stem = _ARABIC.stemWord(folded).translate(_LOOKALIKES)
    else:
        stem = _ENGLISH.stemWord(folded)
    return stem


def _hash(text: str) -> bytes:
    hashed = _EMPTY_HASH.copy()  # twice as fast as making a new one
    hashed.update(text.encode())
    return hashed.digest()
