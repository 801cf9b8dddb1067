"""One of the two texts that are being aligned."""

from dataclasses import dataclass

import numpy as np

from scoring.arrays import Flags, Floats, Ints
from scoring.text.language import root_rarities
from scoring.text.sentences import sentence_openings
from scoring.text.tokens import Tokens

# A word's weight is its rarity above that of the commonest content words, less for each time that it is repeated.
COMMON = 2.0
MAX_WEIGHT = 4.0
REPEAT_DISCOUNT = 0.3
MAX_REPEATS = 20


@dataclass(frozen=True)
class Side:
    tokens: Tokens
    opens: Flags  # whether a sentence starts at each word, and True after the last
    content: Ints  # the places of the words that are no stop words
    weights: Floats  # what it says that the other text has this word too; 0 for a stop word

    @classmethod
    def both(cls, tokens: tuple[Tokens, Tokens], texts: tuple[str, str], language: str) -> tuple["Side", "Side"]:
        roots, which, counts = np.unique(
            np.append(tokens[0].roots, tokens[1].roots), return_inverse=True, return_counts=True
        )
        rarities = (root_rarities(language).of(roots) - COMMON).clip(0.5, MAX_WEIGHT)
        weights = (rarities * (counts / 2).clip(1, MAX_REPEATS) ** -REPEAT_DISCOUNT)[which]
        page, document = (
            cls(each, sentence_openings(text, each), np.flatnonzero(~each.stop), own * ~each.stop)
            for each, text, own in zip(tokens, texts, np.split(weights, [len(tokens[0])]), strict=True)
        )
        return page, document

    def __len__(self) -> int:
        return len(self.tokens)
