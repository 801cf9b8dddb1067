"""Learning a context graph: each cluster's key terms and their context, joined into one."""

from collections.abc import Mapping

import numpy as np

from scoring.context.corpus import TrainingCorpus
from scoring.context.graph.clusters import TopicClusters
from scoring.context.graph.context_terms import ContextTermFinder
from scoring.context.graph.graph import ContextGraph
from scoring.context.graph.key_terms import key_terms, prior_chances
from scoring.context.graph.negative_sampling import NegativeSamples, Weighting
from scoring.numeric.arrays import Hashes, Ints
from scoring.numeric.groups import pair_numbers

BATCH = 2_000  # key terms whose context is gathered at once, which bounds the memory


def train_graph(
    corpus: TrainingCorpus,
    clusters: TopicClusters,
    labels: Ints,
    *,
    reach: int,
    weighting: Weighting,
    edits: Mapping[int, float],
) -> ContextGraph:
    """`labels` gives each section's cluster, and `edits` a person's scores by the term's hash."""
    similarities, prior = clusters.similarities(), prior_chances(corpus)
    contexts = ContextTermFinder(corpus, reach, struck_out(edits))
    nodes, edges, first_node = [], [], 0
    for cluster in np.unique(labels[corpus.confidential]).tolist():
        negatives = NegativeSamples.around(cluster, corpus, labels, similarities[cluster], weighting)
        keys, scores = key_terms(corpus, negatives, prior, edits)
        nodes.append((corpus.terms.hashes[keys], np.full(len(keys), cluster), scores))
        for batch in np.split(keys, range(BATCH, len(keys), BATCH)):
            key, word, strengths = contexts.edges(batch, negatives)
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
