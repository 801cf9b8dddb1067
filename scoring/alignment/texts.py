"""One of the two texts that are being aligned."""

from dataclasses import dataclass

import numpy as np

from scoring.inputs import Document, Page
from scoring.numeric.arrays import Flags, Floats, Ints
from scoring.text.language import detect, root_rarities
from scoring.text.sentences import sentence_openings
from scoring.text.tokens import Tokens

# A word's weight is its rarity above that of the commonest content words, less for each time that it is repeated.
COMMON = 2.0
MIN_WEIGHT, MAX_WEIGHT = 0.5, 4.0
REPEAT_DISCOUNT = 0.3
MAX_REPEATS = 20


@dataclass(frozen=True)
class AlignedText:
    tokens: Tokens
    opens: Flags  # whether a sentence starts at each word, and True after the last
    content: Ints  # the places of the words that are no stop words
    weights: Floats  # what it says that the other text has this word too; 0 for a stop word

    @classmethod
    def both(cls, page: Page, document: Document) -> tuple["AlignedText", "AlignedText"]:
        """They are weighed together, in the document's language. A word that each has once is not repeated."""
        together = np.append(page.tokens.roots, document.tokens.roots)
        roots, which, counts = np.unique(together, return_inverse=True, return_counts=True)
        rarities = (root_rarities(detect(document.tokens)).of(roots) - COMMON).clip(MIN_WEIGHT, MAX_WEIGHT)
        weights = (rarities * (counts / 2).clip(1, MAX_REPEATS) ** -REPEAT_DISCOUNT)[which]
        return cls._of(page, weights[: len(page.tokens)]), cls._of(document, weights[len(page.tokens) :])

    @classmethod
    def _of(cls, text: Page | Document, weights: Floats) -> "AlignedText":
        tokens = text.tokens
        return cls(tokens, sentence_openings(text.text, tokens), np.flatnonzero(~tokens.stop), weights * ~tokens.stop)

    def __len__(self) -> int:
        return len(self.tokens)
