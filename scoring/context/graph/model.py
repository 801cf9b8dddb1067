"""A context graph with its clusters, and the detection phase that CoBAn and CBDLP share (CoBAn's algorithm 2)."""

from dataclasses import dataclass

import numpy as np

from scoring.context.explanations import SHOWN_EDGES, SHOWN_TERMS, has_letters, matched_graph, quoted
from scoring.context.graph.clusters import TopicClusters
from scoring.context.graph.detection import KeyTermMatches, match
from scoring.context.graph.graph import ContextGraph
from scoring.context.passages import CandidatePassages
from scoring.numeric.arrays import Flags, Hashes, Ints, lookup
from scoring.numeric.groups import top_indices
from scoring.results import DetectorResult, Highlights


@dataclass(frozen=True)
class ContextGraphModel:
    clusters: TopicClusters
    graph: ContextGraph

    def score(self, passages: CandidatePassages) -> DetectorResult:
        """That of the best pair of a passage and a cluster."""
        hits = match(self.graph, passages.stems, passages.passage)
        clusters = self.graph.clusters[hits.keys.nodes]
        pairs = hits.passages * len(self.clusters) + clusters
        scores = np.bincount(pairs, hits.values * self.candidates(passages.stems)[clusters], minlength=1)
        if not scores.any():
            return DetectorResult(0.0, ("No key term of the documents stands in its confidential context.",))
        best = int(scores.argmax())
        return _explain(float(scores[best]), hits, np.flatnonzero(pairs == best), passages)

    def candidates(self, stems: Hashes) -> Flags:
        """The clusters that the words resemble, and those with a key term that is irregular there."""
        chosen, irregular = self.clusters.assign(stems)
        chosen[self.graph.clusters[lookup(irregular, self.graph.terms)[1]]] = True
        return chosen


def _explain(score: float, hits: KeyTermMatches, counted: Ints, passages: CandidatePassages) -> DetectorResult:
    keys: dict[str, float] = {}
    context, edges = hits.context, []
    ranked = counted[top_indices(hits.values[counted])]
    spelt = [(hit, passages.spell(hits.keys.starts[hit], hits.keys.lengths[hit])) for hit in ranked]
    worded = [(hit, term) for hit, term in spelt if has_letters(term)]
    for hit, term in (worded or spelt)[:SHOWN_TERMS]:
        keys[term] = float(hits.values[hit])
        own = np.flatnonzero(context.owners == hit)
        for edge in own[top_indices(context.strengths[own], SHOWN_EDGES)]:
            edges.append((term, passages.spell(context.positions[edge]), int(context.strengths[edge]) / 100))
    strongest = next(iter(keys))
    neighbours = quoted(near for term, near, _ in edges if term == strongest)
    reasons = (
        f"Key terms in their confidential context: {len(counted)} in one passage, led by {quoted(keys)}.",
        f"“{strongest}” stands near {neighbours}, as in the documents.",
    )
    details = Highlights(passages.window(hits.passages[counted[0]]), graph=matched_graph(keys, edges))
    return DetectorResult(score, reasons, details)
