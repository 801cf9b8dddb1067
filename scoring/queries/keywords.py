"""Keyword queries: a passage's rarest words, names among them, which outlast a rewording."""

import numpy as np

from scoring.numeric.arrays import Flags, Floats
from scoring.queries.placing import DraftQuery, place, tie_break
from scoring.queries.words import WordGap, WordShape, WrittenWords

MAX_KEYWORDS = 6
MIN_KEYWORDS = 3
SPARES = 2  # they stand in for words that are repeated or would complete a quotation
MAX_IN_A_ROW = 3
MIN_RARITY = 3.0
MAX_RARITY = 6.5  # beyond it lie typing errors, which a rewording corrects
NAME_BONUS = 1.0  # a name has no synonym
FRAGMENT_COST = 2.0  # half of "long-term" may not be indexed by itself


def keyword_queries(words: WrittenWords, usable: Flags, limit: int) -> list[DraftQuery]:
    length = 2 if words.unspaced else 1  # there a word is most often two tokens
    scores = _scores(words, usable, length)
    placed = place(words, scores, length=length, apart=2 * length - 1, parts=MAX_KEYWORDS + SPARES, limit=limit)
    worths = np.where(placed.parts >= 0, scores[placed.parts], 0).sum(axis=1)
    return [
        DraftQuery(" ".join(sorted(keywords, key=str.lower)), first, last, worth)
        for row, first, last, worth in zip(placed.parts.tolist(), placed.first, placed.last, worths, strict=True)
        if len(keywords := _keywords(words, row, length)) >= MIN_KEYWORDS
    ]


def _scores(words: WrittenWords, usable: Flags, length: int) -> Floats:
    """For the keyword that starts at each token; 0 if it is unfit."""
    tokens, before, after = words.tokens, words.gaps[:-1], words.gaps[1:]
    name = ((words.shapes == WordShape.CAPITALISED) | (words.shapes == WordShape.UPPER)) & (before < WordGap.FULL_STOP)
    fragment = (before == WordGap.JOINER) | (after == WordGap.JOINER)
    scores = np.minimum(words.rarities, MAX_RARITY) + NAME_BONUS * name - FRAGMENT_COST * fragment
    scores += tie_break(tokens.stems)
    fit = usable & ~tokens.stop
    if length == 1:
        return np.where(fit & (words.rarities >= MIN_RARITY) & (tokens.ends - tokens.starts > 1), scores, 0)
    fit_pair = fit[:-1] & fit[1:] & (after[:-1] == WordGap.NOTHING)
    return np.append(np.where(fit_pair, scores[:-1] + scores[1:], 0), 0)


def _keywords(words: WrittenWords, places: list[int], length: int) -> list[str]:
    """The best distinct words at those places that do not add up to a quotation."""
    chosen: dict[str, str] = {}
    taken: set[int] = set()
    for at in places:
        if at >= 0 and len(chosen) < MAX_KEYWORDS and not _completes_quotation(at, taken):
            keyword = words.phrase(at, at + length)
            chosen.setdefault(keyword.lower(), keyword)
            taken.add(at)
    return list(chosen.values())


def _completes_quotation(at: int, taken: set[int]) -> bool:
    first = last = at
    while first - 1 in taken:
        first -= 1
    while last + 1 in taken:
        last += 1
    return last - first >= MAX_IN_A_ROW
