"""The log-likelihood ratio of each word of a span: that it came from another span, against the background model.

A word of a leak is taken to be new, or from anywhere in the source, or from beside the source of a word just before it.
Its ratio is in nats: slightly negative for a word that the source lacks, and for one that it has, the higher the more
surprising that is.

`same` is a matrix with a row for each word of one side and a column for each of the other's, true where they agree.
"""

from dataclasses import dataclass

import numpy as np

from scoring.matching.span import TextSpan
from scoring.numeric.arrays import Flags, Floats
from scoring.text.language import stem_rarities

# The chance that a content word is new, is a given one of the source's 120 or so, or is a given one of 8 neighbours.
NEW, ANYWHERE, BESIDE = 0.5, 0.25 / 120, 0.25 / 8
# The same over all words, in their order. A stop word tells something only directly after a shared word.
ORDERED_NEW, ORDERED_ANYWHERE, ORDERED_BESIDE, NEXT_STOP_WORD = 0.55, 0.0006, 0.04, 0.1
AMONG_ALL_WORDS = 0.5  # nats by which a content word is more surprising there
REACH = 3  # of a neighbour

_STEPS = np.arange(1, REACH + 1)
_EITHER_WAY = np.concatenate([_STEPS, -_STEPS])


@dataclass(frozen=True)
class LikelihoodRatios:
    """For each content word of one side."""

    shared: Flags
    fresh: Flags  # not used shortly before
    unordered: Floats  # were the order of the words ignored
    total: Floats


def likelihood_ratios(same: Flags, side: TextSpan) -> LikelihoodRatios:
    """`same` is over the content words, and its rows are this side's."""
    shared, fresh = np.asarray(same.any(axis=1)), side.is_fresh
    beside = _after_a_neighbour(same, either_order=True)
    odds, counted = np.exp(side.surprise) * shared, fresh | ~shared
    unordered, total = np.log(NEW + ANYWHERE * odds), np.log(NEW + (ANYWHERE + BESIDE * beside) * odds)
    return LikelihoodRatios(shared, fresh, unordered * counted, total * counted)


def ordered_likelihood_ratios(same: Flags, side: TextSpan) -> Floats:
    """The same reasoning over all words, where only a neighbour in the same order counts: stop words then tell too."""
    surprise = stem_rarities(side.language).of(side.tokens.stems) * np.log(10)
    surprise[side.content] = side.surprise + AMONG_ALL_WORDS
    chance = (
        ORDERED_ANYWHERE * same.any(axis=1)
        + ORDERED_BESIDE * _after_a_neighbour(same, either_order=False)
        + NEXT_STOP_WORD * (continuing(same) & side.tokens.stop)
    )
    ordered: Floats = np.log(ORDERED_NEW + chance * np.exp(surprise))
    return ordered


def continuing(same: Flags) -> Flags:
    """For each row, whether its word follows the same word on both sides."""
    return np.concatenate([[False], (same[1:, 1:] & same[:-1, :-1]).any(axis=1)])


def _after_a_neighbour(same: Flags, *, either_order: bool) -> Flags:
    """For each row, whether its word is near, on the other side, to one of the few words before it on this side."""
    height, width = same.shape[0] + REACH, same.shape[1] + 2 * REACH
    padded = np.zeros((height, width), np.bool_)
    padded[REACH:, REACH:-REACH] = same
    cells = padded.ravel().nonzero()[0]  # the matrix is sparse, so only these are looked around
    back = (_STEPS[:, None] * width + (_EITHER_WAY if either_order else _STEPS)).reshape(-1, 1)
    after = np.zeros(height, np.bool_)
    after[cells[padded.take(cells - back).any(axis=0)] // width] = True
    return after[REACH:]
