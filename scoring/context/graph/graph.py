"""The graph that CoBAn and CBDLP share: each cluster's key terms, joined to the words of their context."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, lookup
from scoring.numeric.groups import group_numbers, pair_numbers, top_indices


@dataclass(frozen=True)
class ContextGraph:
    """A node is a key term in one cluster. Nodes are sorted by term, and edges by their number."""

    terms: Hashes
    clusters: Ints
    scores: Floats
    words: Hashes  # the context terms, sorted
    edges: NDArray[np.uint32]  # node * len(words) + word
    strengths: NDArray[np.uint8]  # each edge's score, in percent
    reach: int  # the context is this many words on either side

    def strongest_context(self, node: int, limit: int) -> tuple[Hashes, NDArray[np.uint8]]:
        """Its words, and their strengths."""
        start, end = self.edges.searchsorted(np.array([node, node + 1], np.uint32) * len(self.words))
        best = start + top_indices(self.strengths[start:end].astype(np.int64), limit)
        return self.words[self.edges[best] - node * len(self.words)], self.strengths[best]

    def promise(self, stems: Hashes) -> Floats:
        """A quick sign of where a text may score: for each word, the logarithm of its score as a key term."""
        nodes, known = lookup(self.terms, stems)
        promise = np.zeros(len(stems))
        promise[known] = np.log1p(self.scores[nodes[known]])
        return promise

    def only(self, nodes: Flags) -> "ContextGraph":
        """Without the other nodes and their edges."""
        node, word = np.divmod(self.edges, len(self.words))
        kept = nodes[node]
        renumbered = nodes.cumsum() - 1
        edges = pair_numbers(renumbered[node[kept]], word[kept], len(self.words))
        return ContextGraph(
            self.terms[nodes],
            self.clusters[nodes],
            self.scores[nodes],
            self.words,
            edges,
            self.strengths[kept],
            self.reach,
        )


def surroundings(starts: Ints, lengths: Ints, section: Ints, reach: int) -> tuple[Ints, Ints]:
    """Pairs of an occurrence's number and a position within reach of it, in the same section."""
    steps = np.arange(reach)
    around = np.hstack([starts[:, None] - 1 - steps, (starts + lengths)[:, None] + steps])
    # Positions past the end fall in the padding, and so do negative ones, which count from the end.
    padded = np.concatenate([section, np.full(reach, -1)])
    inside = padded[around] == section[starts][:, None]
    return group_numbers(inside.sum(axis=1)), around[inside]
