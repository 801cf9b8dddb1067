"""AGW's weighted graphs (equations 1 to 9) and its label propagation (equation 10, algorithm 1)."""

from dataclasses import dataclass

import numpy as np

from scoring.numeric.arrays import Floats, Hashes, Ints, group_starts
from scoring.numeric.groups import best_of_each, ranks_in_group

NODES = 60  # the paper's N
DISTANCE = 3  # the paper's K
ROUNDS = 5  # the paper's C


@dataclass(frozen=True)
class WeightedGraph:
    """Nodes with weights, and undirected edges held once, the lower node first."""

    stems: Hashes
    weights: Floats
    sources: Ints
    targets: Ints
    edge_weights: Floats

    def both_ways(self) -> tuple[Ints, Ints, Floats]:
        """Each edge from either end: the node, its neighbour, and the weight."""
        ends = [self.sources, self.targets]
        return np.concatenate(ends), np.concatenate(ends[::-1]), np.tile(self.edge_weights, 2)


def section_graphs(stems: Hashes, section: Ints, idf: Floats) -> tuple[WeightedGraph, Ints]:
    """The graphs of all sections side by side, and where each node's word first stands. `idf` is word by word."""
    vocabulary, words = np.unique(stems, return_inverse=True)
    # A candidate for a node is a word in a section.
    _, first, candidate, counts = np.unique(
        section * len(vocabulary) + words, return_index=True, return_inverse=True, return_counts=True
    )
    owner = section[first]
    weights = counts / np.bincount(section)[owner] * idf[first]
    heaviest_first = np.lexsort((-weights, owner))  # within each section
    chosen = np.zeros(len(first), np.bool_)
    chosen[heaviest_first[ranks_in_group(owner) < NODES]] = True
    chosen &= weights > 0
    node = np.where(chosen, chosen.cumsum() - 1, -1)[candidate]
    return WeightedGraph(stems[first[chosen]], weights[chosen], *_edges(node, section)), first[chosen]


def merge(graphs: WeightedGraph) -> WeightedGraph:
    """One node for each word and one edge for each pair, with their mean weights."""
    stems, node = np.unique(graphs.stems, return_inverse=True)
    pairs, edge = np.unique(node[graphs.sources] * len(stems) + node[graphs.targets], return_inverse=True)
    sources, targets = np.divmod(pairs, len(stems))
    return WeightedGraph(stems, _means(node, graphs.weights), sources, targets, _means(edge, graphs.edge_weights))


def propagate(graph: WeightedGraph, labels: Ints) -> Ints:
    """Gives each node the label that weighs most among its neighbours, until none changes."""
    nodes, neighbours, edge_weights = graph.both_ways()
    votes = graph.weights[neighbours] + edge_weights  # equation 10; its denominator is the same for every label
    labels, width = labels.copy(), labels.max(initial=0) + 1
    # Half the nodes move at a time: if all did, two neighbours would swap labels for ever.
    halves = [(nodes[half], neighbours[half], votes[half]) for half in (nodes % 2 == 0, nodes % 2 == 1)]
    for _ in range(ROUNDS):
        before = labels.copy()
        for node, neighbour, vote in halves:
            options, option = np.unique(node * width + labels[neighbour], return_inverse=True)
            voter, label = np.divmod(options, width)
            best = best_of_each(voter, np.bincount(option, vote))
            labels[voter[best]] = label[best]
        if np.array_equal(before, labels):
            break
    return labels


def _edges(node: Ints, section: Ints) -> tuple[Ints, Ints, Floats]:
    """Equation 5, on the nearest occurrences of each two nodes. `node` is -1 for a word that is none."""
    count, found = node.max(initial=0) + 1, []
    for between in range(DISTANCE):
        left, right = slice(None, -1 - between), slice(1 + between, None)
        low, high = np.minimum(node[left], node[right]), np.maximum(node[left], node[right])
        joined = (low >= 0) & (low != high) & (section[left] == section[right])
        found.append((low[joined] * count + high[joined]) * DISTANCE + between)
    # Each was filed as its pair above its gap, so sorting puts a pair's nearest occurrence first.
    pairs, gaps = np.divmod(np.sort(np.concatenate(found)), DISTANCE)
    nearest = group_starts(pairs)
    return pairs[nearest] // count, pairs[nearest] % count, (DISTANCE - gaps[nearest]) / DISTANCE


def _means(group: Ints, values: Floats) -> Floats:
    return (np.bincount(group, values) / np.bincount(group)).astype(np.float32)
