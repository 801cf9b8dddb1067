"""What a chain of aligned sentences proves.

Two reports of one event also align, but loosely: their pairs are less similar, and they skip sentences.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from scoring.decision.thresholds import TRANSLATED_SIMILARITY, TRANSLATION_EVIDENCE
from scoring.matching.translation.alignment import SentencePair
from scoring.numeric.arrays import Flags, Floats
from scoring.numeric.sequences import max_subarray

FULL_WEIGHT = 40  # nats in a sentence's concepts, about those of twelve words; one that says less proves less
GAP_COST = 0.1
LOOSE_SHARE, MAX_LOOSE_COST = 0.5, 0.3  # of what the rest of the chain says against its best part
SCALE = 0.07  # so much more evidence makes the odds e times as high
MAX_CONFIDENCE = 0.99


def weigh(chain: Sequence[SentencePair], counted: Flags) -> tuple[float, list[SentencePair]]:
    """The evidence, and the pairs of the chain's best part that give it. One that is not counted gives none."""
    own = np.array([(pair.similarity - TRANSLATED_SIMILARITY) * min(1, pair.weight / FULL_WEIGHT) for pair in chain])
    steps: Floats = np.zeros(2 * len(chain) - 1)  # pairs, with what lies between them
    steps[::2] = np.where(counted, own, own.clip(max=0))
    steps[1::2] = [-GAP_COST * (not _adjoin(*neighbours)) for neighbours in pairwise(chain)]
    best = max_subarray(steps)
    against = min(LOOSE_SHARE * (steps[best].sum() - steps.sum()), MAX_LOOSE_COST)
    places = range((best.start + 1) // 2, (best.stop + 1) // 2)
    return float(steps[best].sum() - against), [chain[place] for place in places if counted[place]]


def confidence(evidence: float) -> float:
    return min(MAX_CONFIDENCE, 1 / (1 + math.exp((TRANSLATION_EVIDENCE - evidence) / SCALE)))


def _adjoin(first: SentencePair, second: SentencePair) -> bool:
    return first.page.stop == second.page.start and first.source.stop == second.source.start
