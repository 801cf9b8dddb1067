"""A cluster's key terms, by CoBAn's equation 1: those that its documents use far more than public text does."""

from collections.abc import Mapping

import numpy as np

from scoring.context.corpus import TrainingCorpus
from scoring.context.graph.negative_sampling import NegativeSamples
from scoring.numeric.arrays import Floats, Ints, lookup
from scoring.numeric.groups import top_positive_indices

PRIOR_WORDS = 5_000  # how much text a language model's prior is worth
CHANCE_COUNT = 0.3  # any term may come in this many sections by chance
# With no public text to say otherwise, a term that recurs is likelier to belong to the field than to a secret. So with
# fewer public sections than this, its count is raised to a negative power.
SCANT_PUBLIC, SCANT_POWER = 20, -0.25
MOST_NODES = 12_000  # shared among the clusters by their size


def key_terms(
    corpus: TrainingCorpus, negatives: NegativeSamples, prior: Floats, edits: Mapping[int, float]
) -> tuple[Ints, Floats]:
    """Their places among the corpus's terms, in order, and their scores."""
    terms, size = corpus.terms, int(corpus.sizes[negatives.own].sum())
    own = negatives.own[terms.sections] & terms.fresh
    candidates, first, counts = np.unique(terms.ids[own], return_index=True, return_counts=True)
    is_scant = np.count_nonzero(~corpus.confidential) < SCANT_PUBLIC
    scores = key_scores(
        counts ** (SCANT_POWER if is_scant else 1.0),
        size,
        _public_counts(corpus, negatives, candidates),
        negatives.public_words(corpus),
        prior[candidates],
        negatives.weights,
    )
    scores[(counts == 1) & (terms.lengths[own][first] > 1)] = 0  # a phrase must occur twice
    usefulness = counts * np.log(np.maximum(scores / negatives.weights.sum(), 1))
    places, edited = lookup(terms.hashes[candidates], np.array(list(edits), np.uint64))
    scores[places[edited]] = np.array(list(edits.values()))[edited]
    usefulness[places[edited]] = np.where(scores[places[edited]] > 0, np.inf, 0)
    room = 1 + MOST_NODES * size // corpus.sizes[corpus.confidential].sum()
    best = np.sort(top_positive_indices(usefulness, room))
    return candidates[best], scores[best].astype(np.float32)


def key_scores(counts: Floats, size: int, public: Ints, public_sizes: Ints, prior: Floats, weights: Floats) -> Floats:
    """Equation 1. `public` has a row for each term and, like `public_sizes` and `weights`, a column for each tier."""
    chance = (public + PRIOR_WORDS * prior[:, None]) / (public_sizes + PRIOR_WORDS)
    scores: Floats = (counts[:, None] / (size * chance + CHANCE_COUNT)) @ weights
    return scores


def prior_chances(corpus: TrainingCorpus) -> Floats:
    """Each term's chance in all public text or, where that is scant, in ordinary language."""
    terms = corpus.terms
    general = np.zeros(len(terms.hashes))
    general[terms.hashes.searchsorted(corpus.vocabulary)] = corpus.general
    counts, words = terms.sections_holding(~corpus.confidential), corpus.sizes[~corpus.confidential].sum()
    prior: Floats = (counts + PRIOR_WORDS * general) / (words + PRIOR_WORDS)
    return prior


def _public_counts(corpus: TrainingCorpus, negatives: NegativeSamples, candidates: Ints) -> Ints:
    occurrences, which = corpus.terms.occurrences(candidates, ~corpus.confidential)
    fresh = corpus.terms.fresh[occurrences]
    return negatives.count(which[fresh], corpus.terms.sections[occurrences[fresh]], len(candidates))
