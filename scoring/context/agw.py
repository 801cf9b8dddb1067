"""AGW, the adaptive weighted graph walk of Huang and others: a page's graph walked against two merged templates.

The paper gives no values for α, β, γ, N or K; those here and in `weighted_graph` were chosen by measurement.
Terms are single stems, held only as hashes, so the graphs are masked from the start. Departures:

- Equation 2 divides the other side's number of documents, not this side's, which would make nearly every weight
  negative for a small profile. Ordinary language stands in where the other side is scant.
- A page is walked passage by passage, and scores halfway between the best and the mean. Each walk is divided by the
  weight of the graph walked. Otherwise length decides.
- The public template is built from no more sections than the confidential one, since a larger template matches more
  of any page. Without public text there is only the confidential one.
- Label propagation starts from a label for each node and moves half of the nodes at a time, so it is repeatable.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring.context.corpus import SECTION_WORDS, TrainingCorpus
from scoring.context.explanations import SHOWN_TERMS, matched_graph, quoted
from scoring.context.passages import CandidatePassages
from scoring.context.weighted_graph import WeightedGraph, merge, propagate, section_graphs
from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, lookup
from scoring.numeric.groups import pair_numbers, top_indices
from scoring.results import DetectorResult, Highlights

ALPHA, BETA, GAMMA = 1.0, 10.0, 0.1  # what a node counts for, an edge, and an edge that is only akin to one
MOST_SECTIONS = 1_000  # in a template; with 60 nodes each, an edge's number stays within 32 bits
PRIOR_SECTIONS = 20  # how much ordinary language weighs in a document frequency


@dataclass(frozen=True)
class TemplateGraph:
    """One side's merged and labelled graph, with the idf that its graphs are weighed by."""

    words: Hashes
    idf: Floats  # of each word and, last, of any other
    stems: Hashes  # of the nodes
    weights: Floats
    labels: Ints
    edges: NDArray[np.uint32]  # lower node * nodes + higher node
    edge_weights: Floats
    neighbouring: NDArray[np.uint32]  # node * nodes + a label among its neighbours

    @classmethod
    def of(cls, graph: WeightedGraph, words: Hashes, idf: Floats) -> "TemplateGraph":
        count = len(graph.stems)
        labels = propagate(graph, np.arange(count))
        nodes, neighbours, _ = graph.both_ways()
        edges = pair_numbers(graph.sources, graph.targets, count)
        neighbouring = np.unique(pair_numbers(nodes, labels[neighbours], count))
        return cls(words, idf, graph.stems, graph.weights, labels, edges, graph.edge_weights, neighbouring)

    def weigh(self, stems: Hashes) -> Floats:
        places, known = lookup(self.words, stems)
        return self.idf[np.where(known, places, -1)]

    def walk(self, graph: WeightedGraph) -> tuple[Floats, Flags]:
        """Equations 11 and 12: what each node and its edges earn. Also tells which edges the template has."""
        count = len(self.stems)
        twin, known = lookup(self.stems, graph.stems)  # the template's node for the same word
        bonus = ALPHA * graph.weights / self.weights[twin]
        node_scores = np.where(known, graph.weights + bonus, -ALPHA * graph.weights)

        # Both graphs order their nodes by stem, so the lower end of an edge is the lower in both.
        twin_edge, shared = lookup(self.edges, pair_numbers(twin[graph.sources], twin[graph.targets], count))
        shared &= known[graph.sources] & known[graph.targets]
        ratio = np.ones(len(shared))
        ratio[shared] = graph.edge_weights[shared] / self.edge_weights[twin_edge[shared]]

        # An edge is akin if it leads to a label that the twin has among its neighbours. New words get new labels.
        labels = propagate(graph, np.where(known, self.labels[twin], count + np.arange(len(twin))))
        here, there, weight = graph.both_ways()
        akin = lookup(self.neighbouring, pair_numbers(twin[here], labels[there], count))[1] & (labels[there] < count)
        edge_scores = np.select(
            [~known[here], np.tile(shared, 2), akin],
            [-BETA * weight, weight + BETA * np.tile(ratio, 2), weight + BETA * weight * GAMMA],
            default=-BETA * weight * GAMMA,
        )
        return node_scores + np.bincount(here, edge_scores, len(twin)), shared


@dataclass(frozen=True)
class _GraphWalk:
    """A page's graph, scored against one template."""

    graph: WeightedGraph
    positions: Ints  # of each node's word
    node_scores: Floats
    shared: Flags  # the edges that the template has too
    scores: Floats  # of each passage, for each unit of its graph's weight

    @classmethod
    def over(cls, passages: CandidatePassages, template: TemplateGraph) -> "_GraphWalk":
        graph, positions = section_graphs(passages.stems, passages.passage, template.weigh(passages.stems))
        node_scores, shared = template.walk(graph)
        owner = passages.passage[positions]
        weights = np.bincount(owner, graph.weights, len(passages))
        weights += 2 * np.bincount(owner[graph.sources], graph.edge_weights, len(passages))
        scores = np.bincount(owner, node_scores, len(passages)) / (weights + 1)
        return cls(graph, positions, node_scores, shared, scores)


@dataclass(frozen=True)
class AgwModel:
    sensitive: TemplateGraph
    innocent: TemplateGraph | None

    @classmethod
    def fit(cls, corpus: TrainingCorpus) -> "AgwModel":
        public = ~corpus.confidential
        return cls(_template(corpus, corpus.confidential), _template(corpus, public) if public.any() else None)

    def score(self, passages: CandidatePassages) -> DetectorResult:
        walk = _GraphWalk.over(passages, self.sensitive)
        scores = walk.scores - (_GraphWalk.over(passages, self.innocent).scores if self.innocent else 0)
        best = int(scores.argmax())
        return _explain(float(scores[best] + scores.mean()) / 2, walk, passages, best)


def inverse_frequency(holding: Floats, sections: int, general: Floats) -> Floats:
    """Equation 2, given how many of the other side's sections hold each word, and its ordinary frequency."""
    expected = PRIOR_SECTIONS * -np.expm1(-SECTION_WORDS * general)  # by Poisson's chance of at least one use
    idf: Floats = np.log((2 + sections + PRIOR_SECTIONS) / (1 + holding + expected))
    return idf


def _template(corpus: TrainingCorpus, side: Flags) -> TemplateGraph:
    holding = corpus.terms.sections_holding(~side)[corpus.terms.hashes.searchsorted(corpus.vocabulary)]
    # The last entry is for a word that the corpus lacks.
    idf = inverse_frequency(np.append(holding, 0), int((~side).sum()), np.append(corpus.general, 0)).astype(np.float32)
    own = np.random.default_rng(0).permutation(np.flatnonzero(side))
    taken = np.isin(corpus.section, own[: min(MOST_SECTIONS, corpus.confidential.sum())])
    graphs, _ = section_graphs(corpus.tokens.stems[taken], corpus.section[taken], idf[corpus.words[taken]])
    return TemplateGraph.of(merge(graphs), corpus.vocabulary, idf)


def _explain(score: float, walk: _GraphWalk, passages: CandidatePassages, best: int) -> DetectorResult:
    graph, inside = walk.graph, passages.passage[walk.positions] == best
    edges = np.flatnonzero(inside[graph.sources])
    shared = edges[walk.shared[edges]]
    if not len(shared):
        return DetectorResult(score, ("No two neighbouring words are neighbours in the documents too.",))
    joined = np.union1d(graph.sources[shared], graph.targets[shared])
    strongest = joined[top_indices(graph.weights[joined], 2 * SHOWN_TERMS)]
    names = {node: passages.spell(walk.positions[node]) for node in strongest.tolist()}
    drawn = shared[np.isin(graph.sources[shared], strongest) & np.isin(graph.targets[shared], strongest)]
    picture = matched_graph(
        {name: float(walk.node_scores[node]) for node, name in names.items()},
        [(names[graph.sources[edge]], names[graph.targets[edge]], float(graph.edge_weights[edge])) for edge in drawn],
    )
    reason = (
        f"In one passage, {len(shared)} of {len(edges)} pairs of nearby words are also paired in the documents, "
        f"among them those of {quoted(names.values())}."
    )
    return DetectorResult(score, (reason,), Highlights(passages.window(best), graph=picture))
