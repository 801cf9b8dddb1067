"""A context graph with its clusters, and the detection phase that CoBAn and CBDLP share (CoBAn's algorithm 2)."""

from dataclasses import dataclass

import numpy as np

from scoring.arrays import Flags, Hashes, Ints, lookup
from scoring.detectors.context.clusters import Clusters
from scoring.detectors.context.graph import ContextGraph
from scoring.detectors.context.hits import Hits, match
from scoring.detectors.learning.explaining import SHOWN_EDGES, SHOWN_TERMS, drawing, has_letters, quoted
from scoring.detectors.learning.shortlist import Shortlist
from scoring.evidence import Opinion
from scoring.groups import highest


@dataclass(frozen=True)
class ContextModel:
    clusters: Clusters
    graph: ContextGraph

    def study(self, passages: Shortlist) -> Opinion:
        """The score is that of the best scene, which is one passage in the light of one cluster."""
        hits = match(self.graph, passages.stems, passages.passage)
        clusters = self.graph.clusters[hits.keys.nodes]
        scenes = hits.passages * len(self.clusters) + clusters
        scores = np.bincount(scenes, hits.values * self.candidates(passages.stems)[clusters], minlength=1)
        if not scores.any():
            return Opinion(0.0, ("No key term of the documents stands in its confidential context.",))
        best = int(scores.argmax())
        return _explain(float(scores[best]), hits, np.flatnonzero(scenes == best), passages)

    def candidates(self, stems: Hashes) -> Flags:
        """The clusters that the words resemble, and those with a key term that is irregular there."""
        chosen, irregular = self.clusters.assign(stems)
        chosen[self.graph.clusters[lookup(irregular, self.graph.terms)[1]]] = True
        return chosen


def _explain(score: float, hits: Hits, counted: Ints, passages: Shortlist) -> Opinion:
    keys: dict[str, float] = {}
    context, edges = hits.context, []
    ranked = counted[highest(hits.values[counted])]
    spelt = [(hit, passages.spell(hits.keys.starts[hit], hits.keys.lengths[hit])) for hit in ranked]
    worded = [(hit, term) for hit, term in spelt if has_letters(term)]
    for hit, term in (worded or spelt)[:SHOWN_TERMS]:
        keys[term] = float(hits.values[hit])
        own = np.flatnonzero(context.owners == hit)
        for edge in own[highest(context.strengths[own], SHOWN_EDGES)]:
            edges.append((term, passages.spell(context.positions[edge]), int(context.strengths[edge]) / 100))
    strongest = next(iter(keys))
    company = quoted(near for term, near, _ in edges if term == strongest)
    reasons = (
        f"Key terms in their confidential context: {len(counted)} in one passage, led by {quoted(keys)}.",
        f"“{strongest}” stands near {company}, as in the documents.",
    )
    details = {"window": passages.window(hits.passages[counted[0]]), "graph": drawing(keys, edges)}
    return Opinion(score, reasons, details)
