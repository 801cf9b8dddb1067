"""The phrases that every company writes: the close of a letter, an auditor's opinion, a template's filler.

People vary and join them, so a text is matched against short pieces of the listed ones.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from scoring.numeric.arrays import Flags, Hashes, distinct, interval_mask, lookup, ngram_hashes
from scoring.text.phrases import stems_of
from scoring.text.tokens import Tokens

PIECE = 4  # words, as are the next two
MAX_GAP = 2
MIN_STRETCH = 9  # any prose has a piece or two, such as "in the first quarter of"


def stock_phrases(tokens: Tokens) -> Flags:
    """The words of long stretches that are made of such pieces."""
    starts = lookup(_pieces(), ngram_hashes(tokens.stems, PIECE))[1].nonzero()[0]
    stretches = np.split(starts, np.flatnonzero(np.diff(starts) > PIECE + MAX_GAP) + 1)
    kept = np.concatenate([starts[:0], *(one for one in stretches if len(one) and np.ptp(one) + PIECE >= MIN_STRETCH)])
    return interval_mask(kept, kept + PIECE, len(tokens))


@cache
def _pieces() -> Hashes:
    lines = files(__package__).joinpath("stock_phrases.txt").read_text(encoding="utf-8").splitlines()
    phrases = stems_of([line for line in lines if line and not line.startswith("#")])
    return distinct(np.concatenate([ngram_hashes(stems, PIECE) for stems in phrases]))
