"""The section classifier's rule for the prefilter, so that it scores only pages that it might convict."""

import numpy as np

from scoring.context.corpus import TrainingCorpus
from scoring.numeric.arrays import Flags, Floats, Hashes, lookup
from scoring.numeric.groups import top_positive_indices
from scoring.retrieval.prefilter import Prefilter, PrefilterRule
from scoring.text.tokens import tokenize

KEYS = 1_000
SPAN = 50  # words, stop words included
RARE = 2e-5  # in ordinary language; no key gains by being rarer than this
SAMPLE = 300
MISSES = 0.03  # the share of convictable sections that may fall under the floor, before the slack
SLACK = 0.8  # the keys were chosen on those very sections
LEAST_FLOOR = 1e-3

NEVER_MET = PrefilterRule(np.zeros(0, np.uint64), np.zeros(0, np.float32), SPAN)


def fit_prefilter_rule(corpus: TrainingCorpus, ngrams: Hashes, leanings: Floats, convictable: Flags) -> PrefilterRule:
    """The n-grams that lean to the documents and are unusual on the web, so weighed that these sections meet it."""
    holding = corpus.terms.sections_holding(convictable)[corpus.terms.hashes.searchsorted(ngrams)]
    words, is_word = lookup(corpus.vocabulary, ngrams)
    excess = holding / corpus.sizes[convictable].sum() / (corpus.general[words] * is_word + RARE)
    weights = np.sqrt(leanings.clip(0)) * np.log(excess.clip(1))
    best = np.sort(top_positive_indices(weights * holding, KEYS))
    floor = _floor(Prefilter([PrefilterRule(ngrams[best], weights[best], SPAN)]), corpus, convictable)
    return PrefilterRule(ngrams[best], weights[best].astype(np.float32) / floor, SPAN)


def _floor(prefilter: Prefilter, corpus: TrainingCorpus, convictable: Flags) -> float:
    """A weight that nearly all of those sections reach in some window."""
    sample = np.random.default_rng(0).permutation(np.flatnonzero(convictable))[:SAMPLE]
    reached = [prefilter.weigh(tokenize(corpus.text_of(section)).stems)[1].max(initial=0) for section in sample]
    return max(SLACK * float(np.quantile(reached, MISSES)), LEAST_FLOOR)
