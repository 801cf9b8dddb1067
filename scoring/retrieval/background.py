"""The background language model: how surprising a word is, given the language and the rest of the profile."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring.numeric.arrays import Floats, Hashes, distinct, lookup
from scoring.numeric.groups import concatenate_hashes
from scoring.text.language import root_rarities

BLOCK = 200  # a word counts once in so many content words, since one that appears tends to appear again
PRIOR_WORDS = 1500  # keeps a few short documents from outweighing the language
MAX_SURPRISE = 12.5  # nats
CONTENT_SHARE = 0.55  # of a language's running words; the rest are stop words
USES_IN_A_BLOCK = 1.5  # of a word that it has at all


@dataclass(frozen=True)
class BackgroundModel:
    roots: Hashes  # sorted
    counts: NDArray[np.int32]  # of the blocks that have each
    words: int

    @classmethod
    def build(cls, texts: Sequence[Hashes]) -> "BackgroundModel":
        """From the roots of each text's content words."""
        blocks = (distinct(part) for text in texts for part in np.array_split(text, max(1, round(len(text) / BLOCK))))
        roots, counts = np.unique(concatenate_hashes(blocks), return_counts=True)
        return cls(roots, counts.astype(np.int32), sum(map(len, texts)))

    def surprise(self, roots: Hashes, language: str) -> Floats:
        """In nats. One use in the profile is left out: that of the passage in question."""
        places, known = lookup(self.roots, roots)
        elsewhere = np.where(known, self.counts[places] - 1, 0) if len(self.roots) else 0
        in_language = 10 ** -root_rarities(language).of(roots) / CONTENT_SHARE
        in_profile = USES_IN_A_BLOCK * elsewhere / (self.words + PRIOR_WORDS)
        surprise: Floats = -np.log(np.maximum(in_language, in_profile) + np.exp(-MAX_SURPRISE))
        return surprise
