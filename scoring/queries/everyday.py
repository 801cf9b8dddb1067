"""Queries of a few quoted phrases of everyday words. They hold no name or rare word, but do tell the subject."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from scoring.numeric.arrays import Flags, Floats, Ints, ngram_hashes
from scoring.queries.blandness import costs
from scoring.queries.placing import DraftQuery, place, tie_break
from scoring.queries.words import WordGap, WrittenWords

PHRASE_WORDS = 3
UNSPACED_PHRASE_TOKENS = 4  # a token there is about one character, and a word nearly two
MAX_PHRASES = 3

# Words keep company, so a phrase is far commoner than the product of their frequencies. Regression on counts in web
# text puts its rarity among pages (minus the logarithm of the share that hold it) on this line over their sum.
SLOPE, INTERCEPT = 0.55, -1.7
BREAK = 1.5  # what a comma or full stop inside adds to the sum; search engines match a phrase across them
MIN_RARITY = 1.5
GOOD_RARITY = 2.6  # a commoner phrase crowds the results, so it is only added to a query that is not yet narrow
MIN_JOINT_RARITY = 4.0  # of a query
NARROW = 6.0  # one page in a million
UNIQUE = 11.0  # one page in a hundred billion

MAX_WORD_WORTH = 4.0
STATEMENT_COST = 3.0  # three content words in a row say something: "hostile takeover bid"


def everyday_queries(words: WrittenWords, usable: Flags, limit: int) -> list[DraftQuery]:
    length = UNSPACED_PHRASE_TOKENS if words.unspaced else PHRASE_WORDS
    if len(words) < length:
        return []
    breaks = BREAK * _sums(words.gaps[1:-1] > WordGap.SPACE, length - 1)
    rarities = INTERCEPT + SLOPE * (_sums(words.rarities, length) + breaks)
    worths = _worths(words, usable, length) + breaks
    fit = np.isfinite(worths) & _quotable(words, length) & (rarities >= MIN_RARITY)
    good = fit & (rarities >= GOOD_RARITY)
    # Good phrases compete by their worth, and all rank above the others, which compete by their rarity.
    scores = np.where(good, worths.clip(0) + MAX_WORD_WORTH, rarities) + tie_break(
        ngram_hashes(words.tokens.stems, length)
    )
    # A word stays out between two phrases, or together they would be one longer quotation.
    placed = place(words, np.where(fit, scores, 0), length=length, apart=length + 1, parts=MAX_PHRASES, limit=limit)
    parts, joint = _as_many_as_needed(placed.parts, rarities, good)
    return [
        DraftQuery(_query(words, row, length), first, last, rarity)
        for row, first, last, rarity in zip(parts.tolist(), placed.first, placed.last, joint, strict=True)
        if rarity >= MIN_JOINT_RARITY
    ]


def _as_many_as_needed(parts: Ints, rarities: Floats, good: Flags) -> tuple[Ints, Floats]:
    """Each query's phrases, less those that add nothing to the ones before them; and its joint rarity."""
    each = np.where(parts >= 0, rarities[parts], 0)
    needed = each.cumsum(axis=1) - each < np.where(good[parts], UNIQUE, NARROW)
    return np.where(needed, parts, -1), (each * needed).sum(axis=1)


def _worths(words: WrittenWords, usable: Flags, length: int) -> Floats:
    """For the phrase that starts at each word: how much it narrows a search, less how much it tells."""
    each = np.where(usable, np.minimum(words.rarities, MAX_WORD_WORTH) - costs(words), -np.inf)
    worths: Floats = _sums(each, length) - STATEMENT_COST * (_sums(words.tokens.stop, length) == 0)
    return worths


def _quotable(words: WrittenWords, length: int) -> Flags:
    """Within one paragraph, and not starting or ending inside a word such as "long-term"."""
    inner, edge = words.gaps[1:-1], (words.gaps != WordGap.JOINER) & (words.gaps != WordGap.SYMBOL)
    whole = _sums((inner == WordGap.SYMBOL) | (inner == WordGap.PARAGRAPH), length - 1) == 0
    quotable: Flags = whole & edge[:-length] & edge[length:]
    return quotable


def _sums(values: Floats | Flags, length: int) -> Floats:
    """Over the `length` values that start at each place."""
    sums: Floats = sliding_window_view(values, length).sum(axis=1, dtype=np.float64)
    return sums


def _query(words: WrittenWords, places: list[int], length: int) -> str:
    """In alphabetical order, which hides the order that they have in the document."""
    return " ".join(sorted({f'"{words.phrase(at, at + length).lower()}"' for at in places if at >= 0}))
