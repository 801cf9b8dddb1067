"""Learning a context graph: each cluster's key terms and their context, joined into one."""

from collections.abc import Mapping

import numpy as np

from scoring.arrays import Hashes, Ints
from scoring.detectors.context.clusters import Clusters
from scoring.detectors.context.context_terms import Contexts
from scoring.detectors.context.graph import ContextGraph
from scoring.detectors.context.key_terms import key_terms, prior_chances
from scoring.detectors.context.rings import Rings, Weighting
from scoring.detectors.learning.corpus import Corpus
from scoring.groups import pair_numbers

BATCH = 2_000  # key terms whose context is gathered at once, which bounds the memory


def learn(
    corpus: Corpus, clusters: Clusters, labels: Ints, *, reach: int, weighting: Weighting, edits: Mapping[int, float]
) -> ContextGraph:
    """`labels` gives each section's cluster, and `edits` a person's scores by the term's hash."""
    similarities, prior = clusters.similarities(), prior_chances(corpus)
    contexts = Contexts(corpus, reach, struck_out(edits))
    nodes, edges, first_node = [], [], 0
    for cluster in np.unique(labels[corpus.confidential]).tolist():
        rings = Rings.around(cluster, corpus, labels, similarities[cluster], weighting)
        keys, scores = key_terms(corpus, rings, prior, edits)
        nodes.append((corpus.terms.hashes[keys], np.full(len(keys), cluster), scores))
        for batch in np.split(keys, range(BATCH, len(keys), BATCH)):
            key, word, strengths = contexts.edges(batch, rings)
            edges.append((first_node + key, word, strengths))
            first_node += len(batch)
    terms, node_clusters, scores = map(np.concatenate, zip(*nodes, strict=True))
    node, word, strengths = map(np.concatenate, zip(*edges, strict=True))
    by_term = terms.argsort(kind="stable")
    renumbered = by_term.argsort()
    numbers = pair_numbers(renumbered[node], word, len(contexts.words))
    by_number = numbers.argsort()
    return ContextGraph(
        terms=terms[by_term],
        clusters=node_clusters[by_term],
        scores=scores[by_term],
        words=contexts.words,
        edges=numbers[by_number],
        strengths=strengths[by_number].astype(np.uint8),
        reach=reach,
    )


def struck_out(edits: Mapping[int, float]) -> Hashes:
    return np.array([term for term, score in edits.items() if score <= 0], np.uint64)
