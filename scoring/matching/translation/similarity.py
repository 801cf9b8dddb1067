"""How well two stretches in different languages translate each other.

The cosine of two sentences' vectors is high for any two on one subject. So, as in BERTScore (Zhang et al., 2020), each
word piece is matched with its nearest on the other side, and the side that is covered worse counts. The other terms
were weighted to tell translations from the nearest sentences that are none.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.multilingual.model import EncodedSentence
from scoring.numeric.arrays import Floats

RIVALRY = 0.5  # a match is worth less by this share of how much better another piece fits the same partner
USUAL_LENGTH = 25  # pieces
UNEVEN_COST, EVEN = 0.08, 1.25  # for each e-fold by which one side is longer than languages differ anyway
LENGTH_COST = 0.06  # for each e-fold above the usual length, since more pieces offer more chance matches
LONE_FIGURE_COST, OTHER_FIGURE_COST = 0.015, 0.08  # for one that only one side has; more if the other has its own
MAX_FIGURES = 3

_FIGURE = re.compile(r"\d+(?:[.,'\s٫٬]\d{3}(?!\d)|[.,٫]\d+)*")


@dataclass(frozen=True)
class Stretch:
    """One sentence, or several in a row."""

    text: str
    sentences: Sequence[EncodedSentence]

    @property
    def length(self) -> int:
        return sum(sentence.length for sentence in self.sentences)

    @cached_property
    def pieces(self) -> Floats:
        return np.concatenate([sentence.pieces for sentence in self.sentences], dtype=np.float32)

    @cached_property
    def weights(self) -> Floats:
        return np.concatenate([sentence.weights for sentence in self.sentences])

    @cached_property
    def figures(self) -> set[str]:
        """Their significant digits, which are the same in 1.5 million, 1 500 000, ١٫٥ and 150万."""
        digits = ("".join(str(int(c)) for c in found if c.isdecimal()) for found in _FIGURE.findall(self.text))
        return {each.strip("0") for each in digits}


def coverages(one: Stretch, other: Stretch) -> tuple[float, float]:
    """For each side, the weighted mean of its pieces' highest cosines with the other's."""
    if not (len(one.weights) and len(other.weights)):
        return 0, 0
    cosines = one.pieces @ other.pieces.T
    return _coverage(cosines, one.weights), _coverage(cosines.T, other.weights)


def _coverage(cosines: Floats, weights: Floats) -> float:
    best, partners_best = cosines.max(axis=1), cosines.max(axis=0)[cosines.argmax(axis=1)]
    return float((best - RIVALRY * (partners_best - best)) @ weights / weights.sum())


def similarity(one: Stretch, other: Stretch) -> float:
    """About 0.55 for a translation, and 0.25 for another sentence on the same subject."""
    shorter, longer = sorted((one.length, other.length))
    own, others = len(one.figures - other.figures), len(other.figures - one.figures)
    return (
        min(coverages(one, other))
        - UNEVEN_COST * math.log(max(1, (longer + 3) / (shorter + 3) / EVEN))
        - LENGTH_COST * math.log(max(shorter, USUAL_LENGTH) / USUAL_LENGTH)
        - LONE_FIGURE_COST * min(own + others, MAX_FIGURES)
        - OTHER_FIGURE_COST * min(own, others, MAX_FIGURES)
    )
