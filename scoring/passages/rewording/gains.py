"""How far the words of a page's excerpt are better explained by a document's excerpt than by chance.

A word of a leak is taken to be new, or from anywhere in the source, or from beside the source of a word just before it.
Each word's log-likelihood ratio against the background follows, and the passage is the stretch with the greatest sum.
"""

from dataclasses import dataclass

import numpy as np

from scoring.arrays import Flags, Floats
from scoring.passages.excerpt import Excerpt
from scoring.text.language import stem_rarities

NEW = 0.5
ANYWHERE = 0.25 / 120
BESIDE = 0.25 / 8
REACH = 3
MEMORY = 40  # a word that is used again within so many content words tells nothing new


@dataclass(frozen=True)
class Gains:
    """For each content word of one side."""

    shared: Flags
    fresh: Flags
    unordered: Floats  # were the order of the words ignored
    total: Floats


def gains(same: Flags, side: Excerpt) -> Gains:
    """`same` has a row for each content word of this side, and a column for each of the other's."""
    shared, fresh = np.asarray(same.any(axis=1)), _fresh(side)
    beside = (same & _after_a_neighbour(same)).any(axis=1)
    odds, counted = np.exp(side.surprise) * shared, fresh | ~shared
    unordered, total = np.log(NEW + ANYWHERE * odds), np.log(NEW + (ANYWHERE + BESIDE * beside) * odds)
    return Gains(shared, fresh, unordered * counted, total * counted)


def ordered_gains(same: Flags, side: Excerpt) -> Floats:
    """The same reasoning over all words, where only a neighbour in the same order counts: stop words then tell too."""
    surprise = stem_rarities(side.language).of(side.tokens.stems) * np.log(10)
    surprise[side.content] = side.surprise + 0.5
    in_order = (same & _after_a_neighbour(same, either_order=False)).any(axis=1)
    next_word = np.concatenate([[False], (same[1:, 1:] & same[:-1, :-1]).any(axis=1)])
    chance = 0.0006 * same.any(axis=1) + 0.04 * in_order + 0.1 * (next_word & side.tokens.stop)
    ordered: Floats = np.log(0.55 + chance * np.exp(surprise))
    return ordered


def best_stretch(values: Floats) -> slice:
    sums = np.concatenate([[0], values.cumsum()])
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    return slice(end - int(sums[end::-1].argmin()), end)


def best_sum(values: Floats) -> float:
    return float(values[best_stretch(values)].sum())


def _fresh(side: Excerpt) -> Flags:
    order = side.roots.argsort(kind="stable")
    fresh = np.ones(len(order), np.bool_)
    fresh[order[1:]] = (np.diff(side.roots[order]) != 0) | (np.diff(order) > MEMORY)
    return fresh


def _after_a_neighbour(same: Flags, either_order: bool = True) -> Flags:
    sideways, after = np.zeros_like(same), np.zeros_like(same)
    for step in range(1, REACH + 1):
        sideways[:, step:] |= same[:, :-step]
        if either_order:
            sideways[:, :-step] |= same[:, step:]
    for step in range(1, REACH + 1):
        after[step:] |= sideways[:-step]
    return after
