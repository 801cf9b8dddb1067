"""How common each word is in ordinary language, from wordfreq's lists.

Hashing a list takes a second, so the tables are kept in the user's cache. They hold nothing of the user's text.
"""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from string import ascii_lowercase
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from scoring.numeric.arrays import Floats, Hashes, distinct, lookup
from scoring.numeric.groups import join
from scoring.text.tokens import VERSION, Tokens, tokenize

UNKNOWN_RARITY = 7.5
LISTED_WORDS = 120_000
TELLING_WORDS = 300
SCORED_WORDS, RARE = 4000, 1e-5  # of each language; a word of that frequency says nothing for it
DEFAULT = "en"

# wordfreq folds numbers together, so it cannot tell that small ones and years are everywhere.
_NUMBERS = {str(n): 1e-3 / (1 + n / 8) for n in range(1000)} | {str(year): 1e-4 for year in range(1950, 2050)}
_NUMBERS |= {f"{n:0{width}}": 1e-4 / (1 + n / 8) for width in (2, 3) for n in range(10 ** (width - 1))}
_ENTRY = np.dtype([("hash", np.uint64), ("value", np.float32)])


@dataclass(frozen=True)
class WordRarities:
    """Minus the logarithm to base 10 of a word's frequency: 1.3 for "the", 4 for "budget", 7.5 for an unknown word."""

    hashes: Hashes
    values: Floats

    def of(self, hashes: Hashes) -> Floats:
        places, known = lookup(self.hashes, hashes)
        return np.where(known, self.values[places], np.float32(UNKNOWN_RARITY))


@cache
def stem_rarities(language: str) -> WordRarities:
    table = _cached(f"stems-{language}", lambda: _rarity_table(language, lambda tokens: tokens.stems))
    return WordRarities(table["hash"].copy(), table["value"].copy())


@cache
def root_rarities(language: str) -> WordRarities:
    table = _cached(f"roots-{language}", lambda: _rarity_table(language, lambda tokens: tokens.roots))
    return WordRarities(table["hash"].copy(), table["value"].copy())


def detect(tokens: Tokens) -> str:
    """The code of the language whose commonest words the text uses most. English wins where that is unclear."""
    (stems, owners), sample = _commonest_words(), distinct(tokens.stems[:2000])
    used = owners[join(stems, sample)[1]]
    languages, votes = np.unique(used, return_counts=True)
    lead = 1.2 * np.count_nonzero(used == DEFAULT) + 2
    return str(languages[votes.argmax()]) if votes.max(initial=0) > lead else DEFAULT


@cache
def listed_languages() -> list[str]:
    return sorted(set(_commonest_words()[1].tolist()))


def language_scores() -> tuple[Hashes, NDArray[np.uint8]]:
    """The roots that are common in some language, and by how many nats each is above `RARE` in each listed language."""

    def build() -> NDArray[Any]:
        lists = [_listed(language, "small", SCORED_WORDS) for language in listed_languages()]
        roots = distinct(np.concatenate([tokens.roots for tokens, _ in lists]))
        table = np.zeros(len(roots), [("hash", np.uint64), ("scores", np.uint8, len(lists))])
        for column, (tokens, frequencies) in enumerate(lists):
            totals = np.bincount(roots.searchsorted(tokens.roots), frequencies, len(roots))
            table["scores"][:, column] = np.log(np.maximum(totals / RARE, 1)).round()
        table["hash"] = roots
        neutral = tokenize(" ".join([*_NUMBERS, *ascii_lowercase])).roots  # tables and code are full of them
        table["scores"][np.isin(roots, neutral)] = 0
        return table[table["scores"].any(axis=1)]

    table = _cached("scores", build)
    return table["hash"], table["scores"]


def _rarity_table(language: str, level: Callable[[Tokens], Hashes]) -> NDArray[Any]:
    tokens, frequencies = _listed(language, "best", LISTED_WORDS)
    hashes, which = np.unique(level(tokens), return_inverse=True)
    table = np.empty(len(hashes), _ENTRY)
    table["hash"], table["value"] = hashes, np.minimum(-np.log10(np.bincount(which, frequencies)), UNKNOWN_RARITY)
    return table


@cache
def _commonest_words() -> tuple[Hashes, NDArray[np.str_]]:
    """Sorted stems, and the language of each."""

    def build() -> NDArray[Any]:
        from wordfreq import available_languages

        rows = [
            (stem, language)
            for language in sorted(available_languages("small"))
            for stem in set(_listed(language, "small", TELLING_WORDS)[0].stems[:TELLING_WORDS].tolist())
        ]
        return np.array(sorted(rows), [("hash", np.uint64), ("language", "U3")])

    table = _cached("commonest", build)
    return table["hash"].copy(), table["language"].copy()


def _listed(language: str, size: str, count: int) -> tuple[Tokens, Floats]:
    """The tokens of a list's commonest entries, each with its entry's frequency."""
    from wordfreq import available_languages, cB_to_freq, read_cBpack

    bands = read_cBpack(available_languages(size)[language])
    listed = ((word, cB_to_freq(-band)) for band, words in enumerate(bands) for word in words if not word.isdigit())
    words, frequencies = zip(*islice(listed, count), strict=True)
    entries = [*words, *_NUMBERS]
    tokens = tokenize(" ; ".join(entries))
    entry = np.cumsum([len(word) + 3 for word in entries]).searchsorted(tokens.starts, side="right")
    return tokens, np.array([*frequencies, *_NUMBERS.values()])[entry]


def _cached(name: str, build: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    path = platformdirs.user_cache_path("seepage") / "words" / f"{name}-{VERSION}.npy"
    with contextlib.suppress(OSError, ValueError, EOFError):
        table: NDArray[Any] = np.load(path)
        return table
    table = build()
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{os.getpid()}-{path.name}")
        np.save(draft, table)
        draft.replace(path)
    return table
