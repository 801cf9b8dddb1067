"""What a set of queries tells whoever receives it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from scoring.text.language import detect, stem_rarities
from scoring.text.tokens import tokenize

NAME_BONUS = 2.0  # a name tells as much as a word a hundred times rarer
_APART = " ; "


@dataclass(frozen=True)
class DisclosedWord:
    word: str
    queries: int  # how many of the queries hold it
    rarity: float  # 1.3 for "the", 4 for "budget", 7.5 for a word that no list knows
    name: bool  # written with a capital


def disclosure(queries: Iterable[str], language: str | None = None) -> list[DisclosedWord]:
    """Every distinct word, the most telling first. The language is by default that of the queries themselves."""
    unquoted = [query.replace('"', " ") for query in queries]
    counts = Counter(chain.from_iterable(dict.fromkeys(query.lower().split()) for query in unquoted))
    with_capitals = " ".join(query for query in unquoted if not query.islower()).split()
    capitalised = {word.lower(): word for word in with_capitals if word != word.lower()}
    rarities = _rarities([word for word, _ in counts.most_common()], language)
    disclosed = [
        DisclosedWord(capitalised.get(word, word), counts[word], rarity, word in capitalised)
        for word, rarity in rarities.items()
    ]
    return sorted(disclosed, key=lambda each: (-each.rarity - NAME_BONUS * each.name, -each.queries, each.word))


def _rarities(words: list[str], language: str | None) -> dict[str, float]:
    """A word of several tokens, such as "long-term", is as telling as its rarest."""
    tokens = tokenize(_APART.join(words))
    owners = np.cumsum([len(word) + len(_APART) for word in words]).searchsorted(tokens.starts, side="right")
    rarities = np.zeros(len(words))
    np.maximum.at(rarities, owners, stem_rarities(language or detect(tokens)).of(tokens.stems))
    return dict(zip(words, rarities.round(1).tolist(), strict=True))
