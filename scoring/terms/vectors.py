"""The vector space over a profile's terms, with the cosine and Dice measures (Skrop, "Data Leakage Detection Using
Information Retrieval Methods", equations 2 to 4).

As in the paper, the profile is an artificial document in which each term stands as often as its weight says. The
paper leaves the weighting open. Here a coordinate is √(count × surprise), so the squared cosine is at most the share
of the profile that a page holds. Three departures keep innocent pages from looking close:

- A page is judged by its best window, because a long page holds every term somewhere.
- A window needs two different terms, unless the profile has only one.
- A window with a mention or two of common words is padded to a least length, along an axis that is no term.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.inputs import Term
from scoring.numeric.arrays import Flags, Floats, Hashes, Ints
from scoring.numeric.windows import SlidingWindow
from scoring.results import Offsets
from scoring.retrieval.prefilter import PrefilterRule, key_of
from scoring.text.language import UNKNOWN_RARITY, WordRarities
from scoring.text.phrases import PhraseIndex, PhraseOccurrences, phrase_hash, stems_of
from scoring.text.tokens import Tokens

WINDOW = 150  # words
LEAST_SURPRISE = 0.3  # powers of ten
LEAST_SQUARED_LENGTH = 6.5  # of a window's vector: a little more than one mention of an unknown word gives


@dataclass(frozen=True)
class TermWindow:
    """The stretch of a page that is nearest to the profile."""

    cosine: float
    dice: float
    terms: list[str]  # the most telling first
    term_counts: dict[int, int]  # by the term's hash
    spans: tuple[Offsets, ...]  # where the terms stand

    @property
    def distance(self) -> float:
        return distance_at(self.cosine)


@dataclass(frozen=True)
class TermSpace:
    """Parallel arrays with one entry for each term, and the phrases that spell them."""

    names: list[str]  # empty strings in a sealed profile
    hashes: Hashes
    weights: Floats  # scaled to a mean of 1
    surprise: Floats
    typed: Flags
    phrases: PhraseIndex
    keys: Hashes  # what the prefilter indexes in place of each spelling
    key_terms: Ints  # the term of each key

    @classmethod
    def fit(cls, terms: Sequence[Term], rarities: WordRarities) -> "TermSpace":
        # Terms with the same stems are one. A typed one leads, then the heaviest, and it gets the others' aliases.
        kept: dict[int, tuple[Term, list[Hashes]]] = {}
        for term in sorted(terms, key=lambda term: (term.proposed, -term.weight)):
            spellings = [stems for stems in stems_of([term.words, *term.aliases]) if len(stems)]
            if spellings and term.weight > 0:
                kept.setdefault(phrase_hash(spellings[0]), (term, []))[1].extend(spellings)
        spelt = [(number, stems) for number, (_, spellings) in enumerate(kept.values()) for stems in spellings]
        weights = np.array([term.weight for term, _ in kept.values()], np.float64)
        return cls(
            names=[term.words for term, _ in kept.values()],
            hashes=np.array(list(kept), np.uint64),
            weights=weights / weights.mean() if kept else weights,
            surprise=np.array([surprise(rarities.of(spellings[0])) for _, spellings in kept.values()], np.float64),
            typed=np.array([not term.proposed for term, _ in kept.values()], np.bool_),
            phrases=PhraseIndex.of(spelt),
            keys=np.array([key_of(stems, rarities) for _, stems in spelt], np.uint64),
            key_terms=np.array([number for number, _ in spelt], np.int64),
        )

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def shares(self) -> Floats:
        """The squares of the profile's unit vector: how much of the profile each term is."""
        mass = self.weights * self.surprise
        return mass / mass.sum() if len(self) else mass

    @property
    def relevance(self) -> dict[int, float]:
        """The artificial document, as I²R takes it."""
        return dict(zip(self.hashes.tolist(), self.weights.tolist(), strict=True))

    def prefilter_rule(self, weights: Floats) -> PrefilterRule:
        """Given a weight for each term."""
        return PrefilterRule(self.keys, weights[self.key_terms], WINDOW + max(self.phrases.lengths, default=0))

    def nearest(self, found: PhraseOccurrences, tokens: Tokens) -> TermWindow | None:
        """None if no window holds two terms."""
        if not len(found):
            return None
        sweep = SlidingWindow.over(found.positions, found.kinds, WINDOW)
        enough = sweep.present(np.ones(len(self))) >= min(2, len(self))
        # The profile's coordinates are √share, and a window's √(count × surprise).
        products = sweep.total(np.sqrt(self.shares * self.surprise), power=0.5)
        squared_lengths = sweep.total(self.surprise, power=1)
        cosines = enough * products / np.sqrt(np.maximum(squared_lengths, LEAST_SQUARED_LENGTH))
        if not enough[best := cosines.argmax()]:
            return None
        inside = found[(found.positions <= sweep.ends[best]) & (found.positions > sweep.ends[best] - WINDOW)]
        counts = np.bincount(inside.kinds, minlength=len(self))
        held = sorted(np.flatnonzero(counts).tolist(), key=lambda term: -self.shares[term])
        return TermWindow(
            cosine=min(1.0, float(cosines[best])),
            dice=dice(np.sqrt(counts * self.surprise), np.sqrt(self.weights * self.surprise)),
            terms=[self.names[term] for term in held],
            term_counts=dict(zip(self.hashes[held].tolist(), counts[held].tolist(), strict=True)),
            spans=tuple(sorted(inside.spans(tokens))),
        )


def surprise(rarities: Floats) -> float:
    """How unlikely a window of ordinary text is to hold a phrase of words so rare, in powers of ten.

    Words keep company, so all but the rarest count for a third.
    """
    rarity = rarities.max() + (rarities.sum() - rarities.max()) / 3
    return max(LEAST_SURPRISE, min(float(rarity), UNKNOWN_RARITY) - math.log10(WINDOW))


def distance_at(cosine: float) -> float:
    """Between two unit vectors (equation 7)."""
    return math.sqrt(2 - 2 * cosine)


def dice(page: Floats, profile: Floats) -> float:
    """Taken before the vectors are scaled to unit length, after which it would equal the cosine."""
    return float(2 * page @ profile / (page @ page + profile @ profile))
