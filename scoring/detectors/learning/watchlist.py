"""What the screen watches for, so that the learnt detectors study only pages that they might convict."""

from dataclasses import dataclass

import numpy as np

from scoring.arrays import Flags, Floats, Hashes, lookup
from scoring.detectors.learning.corpus import Corpus
from scoring.screen import Screen, Watch
from scoring.text.tokens import tokenize

KEYS = 1_000
SPAN = 50  # words, stop words included
RARE = 2e-5  # in ordinary language; no key gains by being rarer than this
SAMPLE = 300
MISSES = 0.03  # the share of convictable sections that may fall under the floor, before the slack
SLACK = 0.8  # the keys were chosen on those very sections


@dataclass(frozen=True)
class KeyTerms:
    """A page is worth studying if the distinct keys (stems or pairs) within `span` words weigh `floor` together."""

    stems: Hashes
    weights: Floats
    floor: float = 1.0
    span: int = SPAN

    @classmethod
    def of(cls, corpus: Corpus, features: Hashes, weights: Floats, convictable: Flags) -> "KeyTerms":
        """The features that lean to the documents and are unusual on the web, with a floor set on these sections."""
        terms = corpus.terms
        holding = np.bincount(terms.ids[terms.fresh & convictable[terms.sections]], minlength=len(terms.hashes))
        holding = holding[terms.hashes.searchsorted(features)]
        words, single = lookup(corpus.vocabulary, features)
        unusual = holding / corpus.sizes[convictable].sum() / (corpus.general[words] * single + RARE)
        weights = np.sqrt(weights.clip(0)) * np.log(unusual.clip(1))
        keys = np.sort(np.argsort(-weights * holding, kind="stable")[: min(KEYS, np.count_nonzero(weights))])
        screen = Screen([Watch(features[keys], weights[keys], SPAN)])
        sample = np.random.default_rng(0).permutation(np.flatnonzero(convictable))[:SAMPLE]
        reached = [screen.weigh(tokenize(corpus.text_of(section)).stems)[1].max(initial=0) for section in sample]
        floor = max(SLACK * float(np.quantile(reached, MISSES)), 1e-3)
        return cls(features[keys], weights[keys].astype(np.float32), floor)


NO_KEY_TERMS = KeyTerms(np.zeros(0, np.uint64), np.zeros(0, np.float32))
