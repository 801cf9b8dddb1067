"""Several queries in one search, joined by OR.

Each gives only its narrowest parts, since an engine reads few words. Their first parts make one group of
alternatives, their second parts another: `("a" OR "b") ("c" OR "d")`. That returns whatever `"a" "c"` or `"b" "d"`
would, whether or not the engine heeds brackets, and whichever of OR and a space binds tighter.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.queries.narrowness import narrowness
from scoring.queries.words import WrittenWords
from scoring.text.tokens import tokenize

_PART = re.compile(r'"[^"]+"|\S+')
_PLAIN = re.compile(r"\"[^\"]*\w[^\"]*\"|(?!(?:AND|OR|NOT)$)\w[\w'’-]*")
_WORD = re.compile(r"\w+")

Parts = tuple[str, ...]


@dataclass(frozen=True)
class LengthLimit:
    """The longest search that an engine reads whole."""

    words: int
    characters: int
    operators: int


@dataclass(frozen=True)
class ShortQuery:
    parts: Parts  # the narrowest first
    whole: bool


def shorten(query: str, language: str | None, enough: float) -> ShortQuery | None:
    """The query's fewest parts that are together so narrow. None if it holds an operator, and so cannot be packed."""
    found = list(_PART.finditer(query))
    if not found or not all(_PLAIN.fullmatch(part[0]) for part in found):
        return None
    words = WrittenWords.of(query, tokenize(query), language)
    firsts, stops = words.tokens.starts.searchsorted(np.array([part.span() for part in found]).T)
    if (firsts == stops).any():
        return None
    values = narrowness(words, firsts, stops)
    order = np.argsort(-values, kind="stable")
    needed = int(values[order].cumsum().searchsorted(enough)) + 1
    return ShortQuery(tuple(found[at][0] for at in order[:needed].tolist()), whole=needed >= len(found))


def pack(members: Sequence[Parts]) -> str:
    """One search for all. A member with fewer parts than another repeats its last."""
    groups = [
        list(dict.fromkeys(parts[min(at, len(parts) - 1)] for parts in members)) for at in range(max(map(len, members)))
    ]
    if len(groups) == 1:
        return " OR ".join(groups[0])
    return " ".join(f"({' OR '.join(group)})" if len(group) > 1 else group[0] for group in groups)


def fits(search: str, limit: LengthLimit) -> bool:
    operators = search.count(" OR ")
    words = len(_WORD.findall(search)) - operators
    return words <= limit.words and len(search) <= limit.characters and operators <= limit.operators
