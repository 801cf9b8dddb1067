"""Finding a context graph's terms in passages, and what they are worth there (CoBAn, section 3.2, steps 2 and 3)."""

from dataclasses import dataclass

import numpy as np

from scoring.arrays import Flags, Floats, Hashes, Ints, lookup, ranges
from scoring.detectors.context.graph import ContextGraph, surroundings
from scoring.detectors.learning.corpus import LONGEST_TERM, phrases

# Table 1: from each key term score upwards, the context terms required and their least total score, in percent.
TABLE = np.array([(0, 11, 85), (3, 9, 75), (7, 7, 60), (10, 6, 50), (15, 5, 40), (30, 3, 30), (45, 2, 0)])
TABLE_REACH = 16  # the table's demands are met in full at this reach, and in proportion below it
BONUS = 1.5


@dataclass(frozen=True)
class Hits:
    """The key terms that count, each once in a passage, at its first occurrence."""

    passages: Ints
    nodes: Ints
    values: Floats
    starts: Ints
    lengths: Ints
    # The context terms that were found, each once for a hit.
    context_hits: Ints
    context_positions: Ints
    context_strengths: Ints


def match(graph: ContextGraph, stems: Hashes, passage: Ints) -> Hits:
    nodes, starts, lengths = _occurrences(graph, stems, passage)
    _, first, hit = np.unique(passage[starts] * len(graph.terms) + nodes, return_index=True, return_inverse=True)
    which, positions, words, strengths = _contexts(graph, stems, passage, nodes, starts, lengths)
    # A term's context is gathered from all its occurrences.
    once = np.unique(hit[which] * len(graph.words) + words, return_index=True)[1]
    counted = admitted(graph.scores[nodes[first]], hit[which[once]], strengths[once], graph.reach)
    first, once = first[counted], once[counted[hit[which[once]]]]
    owners = (counted.cumsum() - 1)[hit[which[once]]]
    nodes, starts, lengths = nodes[first], starts[first], lengths[first]
    scenes = graph.clusters[nodes] * len(stems) + passage[starts]
    values = with_bonus(graph.scores[nodes], owners, scenes[owners] * len(graph.words) + words[once])
    return Hits(passage[starts], nodes, values, starts, lengths, owners, positions[once], strengths[once])


def admitted(scores: Floats, owners: Ints, strengths: Ints, reach: int) -> Flags:
    """Table 1: whether each key term has context enough. `owners` gives the key term of each context term found."""
    _, required, least = TABLE[TABLE[:, 0].searchsorted(scores, side="right") - 1].T * reach / TABLE_REACH
    found, total = np.bincount(owners, minlength=len(scores)), np.bincount(owners, strengths, len(scores))
    enough: Flags = (found >= required) & (total >= least)
    return enough


def with_bonus(scores: Floats, owners: Ints, context: Ints) -> Floats:
    """The key terms' scores, raised for those that share a context term with another."""
    _, which, sharers = np.unique(context, return_inverse=True, return_counts=True)
    values = scores.astype(np.float64)
    values[owners[sharers[which] > 1]] *= BONUS
    return values


def _occurrences(graph: ContextGraph, stems: Hashes, passage: Ints) -> tuple[Ints, Ints, Ints]:
    """Node, start and length. Of two terms of a cluster of which one holds the other, only the stronger is given."""
    hashes, starts, lengths = phrases(stems, passage)
    places, known = lookup(graph.terms, hashes)
    counts = graph.terms.searchsorted(hashes[known], side="right") - places[known]
    nodes, starts, lengths = ranges(places[known], counts), starts[known].repeat(counts), lengths[known].repeat(counts)
    clusters = graph.clusters[nodes]
    step = clusters.max(initial=0) + 1
    cells, scores, beaten = starts * step + clusters, graph.scores[nodes], np.zeros(len(nodes), np.bool_)
    by_length = [np.flatnonzero(lengths == length) for length in range(1, LONGEST_TERM + 1)]
    for longer, outer in enumerate(by_length):
        for shorter, inner in enumerate(by_length[:longer]):
            for shift in range(longer - shorter + 1):
                places, held = lookup(cells[inner], cells[outer] + shift * step)
                whole, part = outer[held], inner[places[held]]
                beaten[np.where(scores[whole] >= scores[part], part, whole)] = True
    kept = np.flatnonzero(~beaten)
    kept = kept[nodes[kept].argsort(kind="stable")]  # edges are looked up several times faster in order
    return nodes[kept], starts[kept], lengths[kept]


def _contexts(
    graph: ContextGraph, stems: Hashes, passage: Ints, nodes: Ints, starts: Ints, lengths: Ints
) -> tuple[Ints, Ints, Ints, Ints]:
    """The occurrence, position, word and strength of each context term that stands near its key term."""
    which, around = surroundings(starts, lengths, passage, graph.reach)
    words, known = lookup(graph.words, stems)
    edges, found = lookup(graph.edges, (nodes[which] * len(graph.words) + words[around]).astype(np.uint32))
    found &= known[around]
    return which[found], around[found], words[around[found]], graph.strengths[edges[found]].astype(np.int64)
