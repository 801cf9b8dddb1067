"""Learning a context graph: key terms by CoBAn's equation 1, and their context by equation 2.

Both compare a cluster's confidential sections with widening rings of public ones: those of the cluster itself,
then those of ever less similar clusters.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Flags, Floats, Hashes, Ints, firsts, lookup
from scoring.detectors.context.clusters import Clusters
from scoring.detectors.context.graph import ContextGraph, surroundings
from scoring.detectors.learning.corpus import Corpus

RING_SIMILARITIES = (0.5, 0.25)  # between the cluster itself and the last ring, which takes in all the rest
RINGS = len(RING_SIMILARITIES) + 2
PRIOR_WORDS = 5_000  # how much text a language model's prior is worth
CHANCE_COUNT = 0.3  # any term may come in this many sections by chance
SCANT_PUBLIC = 20  # sections
MOST_NODES = 12_000
BATCH = 2_000  # key terms whose context is gathered at once
MOST_EDGES = 128  # of a node
MOST_CONTEXT_WORDS = 200_000  # with MOST_NODES, this keeps an edge's number within 32 bits

Weighting = Callable[[Ints], Floats]  # public sections within each ring, to each ring's weight


@dataclass(frozen=True)
class _Cluster:
    """One cluster's view of the corpus."""

    own: Flags  # its confidential sections
    ring: Ints  # the first ring that holds each public section
    weights: Floats


def learn(
    corpus: Corpus, clusters: Clusters, labels: Ints, *, reach: int, weighting: Weighting, edits: Mapping[int, float]
) -> ContextGraph:
    terms, similarities = corpus.terms, clusters.similarities()
    prior = _prior(corpus)
    words = _context_words(corpus, edits)
    word, usable = lookup(words, corpus.vocabulary)
    context = np.where(usable, word, -1)[corpus.words]
    parts, count = [], 0
    for number in np.unique(labels[corpus.confidential]).tolist():
        ring = 1 + np.digitize(similarities[number], RING_SIMILARITIES, right=True)
        ring[number] = 0
        within = np.bincount(ring[labels[~corpus.confidential]], minlength=RINGS).cumsum()
        cluster = _Cluster(corpus.confidential & (labels == number), ring[labels], weighting(within))
        keys, scores = _key_terms(corpus, cluster, prior, edits)
        for start in range(0, max(1, len(keys)), BATCH):
            batch = keys[start : start + BATCH]
            node, near, strengths = _context_terms(corpus, cluster, batch, context, reach)
            nodes = terms.hashes[batch], np.full(len(batch), number), scores[start : start + BATCH]
            parts.append((*nodes, node + count, near, strengths))
            count += len(batch)
    hashes, numbers, scores, node, near, strengths = map(np.concatenate, zip(*parts, strict=True))
    order = hashes.argsort(kind="stable")
    edges = (order.argsort()[node] * len(words) + near).astype(np.uint32)
    by_edge = edges.argsort()
    percents = strengths[by_edge].astype(np.uint8)
    return ContextGraph(hashes[order], numbers[order], scores[order], words, edges[by_edge], percents, reach)


def struck_out(edits: Mapping[int, float]) -> Hashes:
    return np.array([term for term, score in edits.items() if score <= 0], np.uint64)


def key_scores(counts: Floats, size: int, public: Ints, public_sizes: Ints, prior: Floats, weights: Floats) -> Floats:
    """Equation 1. `public` has a row for each term and, like `public_sizes` and `weights`, a column for each ring."""
    chance = (public + PRIOR_WORDS * prior[:, None]) / (public_sizes + PRIOR_WORDS)
    scores: Floats = (counts[:, None] / (size * chance + CHANCE_COUNT)) @ weights
    return scores


def context_scores(together: Ints, alone: Ints, public_together: Ints, public_alone: Ints, weights: Floats) -> Floats:
    """Equation 2, from counts of sections with both terms and with the key term. Public ones have a column a ring."""
    scores: Floats = ((together / alone)[:, None] - public_together / np.maximum(public_alone, 1)) @ weights
    return scores


def _context_words(corpus: Corpus, edits: Mapping[int, float]) -> Hashes:
    words, counts = np.unique(corpus.tokens.stems[corpus.confidential[corpus.section]], return_counts=True)
    commonest = np.sort(words[np.argsort(-counts, kind="stable")[:MOST_CONTEXT_WORDS]])
    return commonest[~np.isin(commonest, struck_out(edits))]


def _prior(corpus: Corpus) -> Floats:
    """Each term's chance in all public text or, where that is scant, in ordinary language."""
    terms = corpus.terms
    general = np.zeros(len(terms.hashes))
    general[terms.hashes.searchsorted(corpus.vocabulary)] = corpus.general
    counts = np.bincount(terms.ids[~corpus.confidential[terms.sections] & terms.fresh], minlength=len(general))
    prior: Floats = (counts + PRIOR_WORDS * general) / (corpus.sizes[~corpus.confidential].sum() + PRIOR_WORDS)
    return prior


def _key_terms(corpus: Corpus, cluster: _Cluster, prior: Floats, edits: Mapping[int, float]) -> tuple[Ints, Floats]:
    terms, size = corpus.terms, int(corpus.sizes[cluster.own].sum())
    mine = cluster.own[terms.sections] & terms.fresh
    candidates, first, counts = np.unique(terms.ids[mine], return_index=True, return_counts=True)
    at, slot = _occurrences(corpus, candidates, ~corpus.confidential)
    at, slot = at[terms.fresh[at]], slot[terms.fresh[at]]
    public = _by_ring(slot, cluster.ring[terms.sections[at]], len(candidates))
    public_sizes = np.bincount(cluster.ring, corpus.sizes * ~corpus.confidential, RINGS).cumsum().astype(np.int64)
    # With no public text to say otherwise, a term that recurs is likelier to belong to the field than to a secret.
    evidence = counts ** (-0.25 if np.count_nonzero(~corpus.confidential) < SCANT_PUBLIC else 1.0)
    scores = key_scores(evidence, size, public, public_sizes, prior[candidates], cluster.weights)
    scores[(counts == 1) & (terms.lengths[mine][first] > 1)] = 0
    usefulness = counts * np.log(np.maximum(scores / cluster.weights.sum(), 1))
    places, edited = lookup(terms.hashes[candidates], np.array(list(edits), np.uint64))
    scores[places[edited]] = np.array(list(edits.values()))[edited]
    usefulness[places[edited]] = np.where(scores[places[edited]] > 0, np.inf, 0)
    share = 1 + MOST_NODES * size // corpus.sizes[corpus.confidential].sum()
    best = np.sort(np.argsort(-usefulness, kind="stable")[: min(share, np.count_nonzero(usefulness))])
    return candidates[best], scores[best].astype(np.float32)


def _context_terms(corpus: Corpus, cluster: _Cluster, keys: Ints, context: Ints, reach: int) -> tuple[Ints, Ints, Ints]:
    """Each edge's key term, context word and score in percent."""
    width = int(context.max(initial=0)) + 1
    (key, _), (pair, _) = _sightings(corpus, keys, cluster.own, context, reach)
    pairs, together = np.unique(pair, return_counts=True)
    node, word = np.divmod(pairs, width)
    (public_key, key_section), (public_pair, pair_section) = _sightings(
        corpus, keys, ~corpus.confidential, context, reach
    )
    places, shared = lookup(pairs, public_pair)
    scores = context_scores(
        together,
        np.bincount(key)[node],
        _by_ring(places[shared], cluster.ring[pair_section[shared]], len(pairs)),
        _by_ring(public_key, cluster.ring[key_section], len(keys))[node],
        cluster.weights,
    )
    strengths = np.ceil(100 * scores - 1e-6).clip(0, 255).astype(np.int64)
    order = np.argsort(node * 256 - strengths, kind="stable")
    rank = np.arange(len(order)) - node.searchsorted(node)
    kept = order[(rank < MOST_EDGES) & (strengths[order] > 0)]
    return node[kept], word[kept], strengths[kept]


def _sightings(
    corpus: Corpus, keys: Ints, sections: Flags, context: Ints, reach: int
) -> tuple[tuple[Ints, Ints], tuple[Ints, Ints]]:
    """(key term, section) and (key term with context word, section) in these sections, each once."""
    terms, width = corpus.terms, int(context.max(initial=0)) + 1
    at, slot = _occurrences(corpus, keys, sections)
    which, around = surroundings(terms.starts[at], terms.lengths[at], corpus.section, reach)
    word = context[around]
    pairs = ((slot[which] * width + word) * len(corpus) + corpus.section[around])[word >= 0]
    singles = slot * len(corpus) + terms.sections[at]
    pairs.sort()
    singles.sort()
    return np.divmod(singles[firsts(singles)], len(corpus)), np.divmod(pairs[firsts(pairs)], len(corpus))


def _occurrences(corpus: Corpus, wanted: Ints, sections: Flags) -> tuple[Ints, Ints]:
    """The occurrences of the wanted terms in these sections, and which of the wanted each is."""
    terms = corpus.terms
    is_wanted = np.zeros(len(terms.hashes), np.bool_)
    is_wanted[wanted] = True
    at = np.flatnonzero(is_wanted[terms.ids])
    at = at[sections[terms.sections[at]]]
    return at, (is_wanted.cumsum() - 1)[terms.ids[at]]


def _by_ring(row: Ints, ring: Ints, rows: int) -> Ints:
    """Counts within each ring, which takes in those before it."""
    return np.bincount(row * RINGS + ring, minlength=rows * RINGS).reshape(rows, RINGS).cumsum(axis=1)
