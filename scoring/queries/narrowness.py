"""How far a phrase narrows a search: minus the logarithm of the share of pages that hold it, so 6 is one in a million.

The estimate is a regression on the counts of phrases of neutral words in 3 million words of English.
"""

import numpy as np

from scoring.numeric.arrays import Floats, Ints
from scoring.numeric.sequences import running_sums
from scoring.queries.words import WordGap, WordShape, WrittenWords

SLOPE, A_WORD, INTERCEPT = 0.7, -0.22, -1.6  # words keep company, so their rarities do not simply add up
A_BREAK = 0.56  # for a comma or full stop inside; search engines match a phrase across them
AN_UNSPACED_CHARACTER = 1.0


def narrowness(words: WrittenWords, firsts: Ints, stops: Ints) -> Floats:
    """For each phrase, given its first word and the word after its last."""
    lengths, inside_word = words.tokens.ends - words.tokens.starts, words.gaps[:-1] == WordGap.JOINER
    each = np.where(
        words.shapes == WordShape.UNSPACED, AN_UNSPACED_CHARACTER * lengths, SLOPE * words.rarities + A_WORD
    )
    sums = np.append(0, np.where(inside_word, each / 2, each).cumsum())
    breaks = running_sums(words.gaps[:-1] > WordGap.SPACE)
    estimates: Floats = INTERCEPT + sums[stops] - sums[firsts] + A_BREAK * (breaks[stops] - breaks[firsts + 1])
    return estimates.clip(0)
