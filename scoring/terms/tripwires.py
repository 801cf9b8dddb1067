"""Tripwires: a phrase, or phrases near each other, whose mere presence is a finding."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.inputs import Tripwire
from scoring.numeric.arrays import Hashes
from scoring.numeric.windows import SlidingWindow
from scoring.retrieval.prefilter import PrefilterRule, key_of
from scoring.text.language import DEFAULT, stem_rarities
from scoring.text.phrases import PhraseIndex, stems_of
from scoring.text.tokens import Tokens

MAX_SPANS = 20  # enough to show, for each tripwire
MAX_WITHIN = 10**8  # more words than any page has


@dataclass(frozen=True)
class FittedTripwire:
    phrases: PhraseIndex
    count: int  # how many must stand together
    window: int  # the words in which all of them must start
    rule: PrefilterRule

    @classmethod
    def fit(cls, phrases: Sequence[str], within: int) -> "FittedTripwire":
        spelt = [(number, stems) for number, phrase in enumerate(phrases) for stems in _spellings(phrase)]
        keys = np.array([key_of(stems, stem_rarities(DEFAULT)) for _, stems in spelt], np.uint64)
        longest = max(len(stems) for _, stems in spelt)
        window = min(within, MAX_WITHIN) + longest
        # A phrase's key may stand at its far end, so the prefilter needs a wider window.
        rule = PrefilterRule(keys, np.full(len(keys), 1 / len(phrases)), window + longest)
        return cls(PhraseIndex.of(spelt), len(phrases), window, rule)

    def tripped(self, tokens: Tokens) -> list[tuple[int, int]]:
        """The character offsets of the phrases, wherever all of them stand together."""
        found = self.phrases.find(tokens.stems)
        if self.count > 1 and len(found):
            sweep = SlidingWindow.over(found.positions, found.kinds, self.window)
            ends = sweep.ends[sweep.present(np.ones(self.count)) == self.count]
            # A phrase counts if one of those windows ends within a width after it.
            found = found[ends.searchsorted(found.positions + self.window) > ends.searchsorted(found.positions)]
        return found[found.positions.argsort()[:MAX_SPANS]].spans(tokens)


def fit_tripwires(tripwires: Sequence[Tripwire]) -> list[FittedTripwire]:
    """Phrases without a word are left out."""
    worded = (([phrase for phrase in wire.phrases if _spellings(phrase)], wire.within) for wire in tripwires)
    return [FittedTripwire.fit(phrases, within) for phrases, within in worded if phrases]


def _spellings(phrase: str) -> list[Hashes]:
    """As given, and run together, as in a hashtag, a file name or a number without its spaces."""
    return [stems for stems in stems_of([*dict.fromkeys([phrase, re.sub(r"[\s._-]", "", phrase)])]) if len(stems)]
