"""Queries from the terms that the owner typed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.inputs import Term
from scoring.queries.forbidden import ForbiddenWords
from scoring.queries.words import WordGap, WrittenWords
from scoring.text.tokens import tokenize

MAX_TERMS = 3
MAX_TERM_WORDS = 3
SPECIFIC = 7.0  # a term this rare is worth a search by itself
SPECIFIC_TOGETHER = 11.0

_FIGURE_OR_ADDRESS = re.compile(r"[\d@]|\w\w(?:\.|://|\\)\w\w")
_OPERATORS = frozenset({"AND", "OR", "NOT"})


@dataclass(frozen=True)
class _Spelling:
    text: str
    rarity: float


def term_queries(terms: Sequence[Term], forbidden: ForbiddenWords) -> list[str]:
    """One for each term and alias, the heaviest first, narrowed by the heaviest other terms as far as it needs."""
    typed = [term for term in terms if not term.proposed and not term.never_send and term.weight > 0]
    typed.sort(key=lambda term: -term.weight)
    groups = [group for term in typed if (group := list(_sendable(term, forbidden)))]
    queries: dict[frozenset[str], str] = {}
    for group in groups:
        others = [other[0] for other in groups[:MAX_TERMS] if other is not group]
        for spelling in group:
            for parts in _combinations(spelling, others):
                queries.setdefault(frozenset(parts), " ".join(parts))
    return list(queries.values())


def _combinations(spelling: _Spelling, others: list[_Spelling]) -> Iterator[list[str]]:
    chosen = [spelling]
    for other in others[: MAX_TERMS - 1]:
        if len(chosen) == 1 or sum(each.rarity for each in chosen) < SPECIFIC_TOGETHER:
            chosen.append(other)
    yield [each.text for each in chosen]
    if spelling.rarity >= SPECIFIC:
        yield [spelling.text]


def _sendable(term: Term, forbidden: ForbiddenWords) -> Iterator[_Spelling]:
    for written in (term.words, *term.aliases):
        words = WrittenWords.of(written, tokenize(written))
        count = np.count_nonzero(words.gaps[:-1] > WordGap.JOINER)
        if 0 < count <= MAX_TERM_WORDS and not _FIGURE_OR_ADDRESS.search(written) and not forbidden.holds(written):
            text = words.phrase(0, len(words))
            # The words of a term go together, so all but the rarest count for half.
            rarity = float(words.rarities.max() + words.rarities.sum()) / 2
            yield _Spelling(f'"{text}"' if len(words) > 1 or text in _OPERATORS else text, rarity)
