"""CBDLP, or data leakage protection based on context: CoBAn with DBSCAN's clusters and a pruned graph.

Key terms, context and detection are CoBAn's, with its departures. The paper's prose supplies what differs: a context
of five words on either side, public text widened only until there is enough, and scores averaged over the tiers.
Our copy lacks its formulas and settings, so those below were chosen by measurement. Departures:

- DBSCAN leaves most documents as noise. The noise and the smallest clusters make one more cluster, or most
  confidential documents would have no graph.
- For pruning, a confidential passage is identified while it outscores every public one. It must also keep half of its
  score: with little public text one node would be enough, and no part or rewording of the passage would be found.
- Without public text nothing is pruned, and neither is a term that a person edited.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from scoring.context.corpus import PASSAGE_WORDS, TrainingCorpus, cut
from scoring.context.graph.clusters import TopicClusters
from scoring.context.graph.detection import match
from scoring.context.graph.graph import ContextGraph
from scoring.context.graph.model import ContextGraphModel
from scoring.context.graph.training import train_graph
from scoring.numeric.arrays import Floats, Ints
from scoring.numeric.groups import top_indices

REACH = 5
NEIGHBOURS_SIMILARITY = 0.5
LEAST_NEIGHBOURS = 10
MOST_CLUSTERS = 16
ENOUGH_PUBLIC = 1000  # sections
KEPT_SHARE = 0.5  # of a passage's score
_WORKING_MIB = 64  # for DBSCAN's distances


def fit(corpus: TrainingCorpus, edits: Mapping[int, float], *, pruned: bool = True) -> ContextGraphModel:
    clusters, labels = TopicClusters.fit(corpus, _dbscan)
    graph = train_graph(corpus, clusters, labels, reach=REACH, weighting=tier_weights, edits=edits)
    if pruned and not corpus.confidential.all():
        graph = _prune(graph, corpus, labels, edits)
    return ContextGraphModel(clusters, graph)


def tier_weights(public_sections: Ints) -> Floats:
    """Equation 3: the mean over the tiers up to the first that holds enough public text."""
    used = np.arange(len(public_sections)) <= public_sections.searchsorted(ENOUGH_PUBLIC)
    weights: Floats = used / used.sum()
    return weights


def redundant(nodes: Ints, passages: Ints, values: Floats, thresholds: Floats, tried: Ints) -> Ints:
    """Those of the nodes, tried in order and removed one by one, whose importance is 0 (equation 4, algorithm 2).

    Each node adds a value to some confidential passages, and a passage is identified while it scores above its
    threshold. A node's importance is the share of passages that are identified with it but not without it.
    """
    margins = np.bincount(passages, values, len(thresholds)) - thresholds
    margins[margins <= 0] = np.inf  # never identified, so there is nothing to lose
    order = nodes.argsort(kind="stable")
    nodes, passages, values = nodes[order], passages[order], values[order]
    removed = []
    for node, start, end in zip(tried, nodes.searchsorted(tried), nodes.searchsorted(tried + 1), strict=True):
        if ((without := margins[passages[start:end]] - values[start:end]) > 0).all():
            margins[passages[start:end]] = without
            removed.append(node)
    return np.array(removed, np.int64)


def _prune(graph: ContextGraph, corpus: TrainingCorpus, labels: Ints, edits: Mapping[int, float]) -> ContextGraph:
    """Here a passage is scored in its own cluster, against every public passage in that cluster."""
    passage, section = cut(corpus.sizes, PASSAGE_WORDS)
    hits, cluster_count = match(graph, corpus.tokens.stems, passage), labels.max() + 1
    nodes, is_public = hits.keys.nodes, ~corpus.confidential[section[hits.passages]]
    own = ~is_public & (graph.clusters[nodes] == labels[section[hits.passages]])
    public_scores = np.zeros((len(section), cluster_count))
    np.add.at(public_scores, (hits.passages, graph.clusters[nodes]), hits.values * is_public)
    own_scores = np.bincount(hits.passages, hits.values * own, len(section))
    thresholds = np.maximum(public_scores.max(axis=0)[labels[section]], KEPT_SHARE * own_scores)
    # The nodes that fire most in public text and least in the documents are tried first.
    signal, noise = (np.bincount(nodes[side], minlength=len(graph.terms)) for side in (own, is_public))
    tried = top_indices((noise - signal) / (signal + noise + 1))
    tried = tried[~np.isin(graph.terms[tried], np.array(list(edits), np.uint64))]
    kept = np.ones(len(graph.terms), np.bool_)
    kept[redundant(nodes[own], hits.passages[own], hits.values[own], thresholds, tried)] = False
    return graph.only(kept)


def _dbscan(vectors: Any) -> Ints:
    from sklearn import config_context
    from sklearn.cluster import DBSCAN

    with config_context(working_memory=_WORKING_MIB):
        dbscan = DBSCAN(1 - NEIGHBOURS_SIMILARITY, min_samples=LEAST_NEIGHBOURS, metric="cosine")
        labels = 1 + dbscan.fit_predict(vectors)  # the noise is cluster 0
    return np.where(np.isin(labels, top_indices(np.bincount(labels), MOST_CLUSTERS)), labels, 0)
