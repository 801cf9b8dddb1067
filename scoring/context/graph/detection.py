"""Finding a context graph's terms in passages, and what they are worth there (CoBAn, section 3.2, steps 2 and 3)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from scoring.context.corpus import LONGEST_TERM, phrases
from scoring.context.graph.graph import ContextGraph, surroundings
from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, lookup
from scoring.numeric.groups import first_of_each, join, pair_numbers

# Table 1: from each key term score upwards, the context terms required and their least total score, in percent.
TABLE = np.array([(0, 11, 85), (3, 9, 75), (7, 7, 60), (10, 6, 50), (15, 5, 40), (30, 3, 30), (45, 2, 0)])
TABLE_REACH = 16  # the table's demands are met in full at this reach, and in proportion below it
BONUS = 1.5


@dataclass(frozen=True)
class KeyTermOccurrences:
    """Occurrences of key terms."""

    nodes: Ints
    starts: Ints
    lengths: Ints

    def __getitem__(self, which: Flags | Ints) -> "KeyTermOccurrences":
        return KeyTermOccurrences(self.nodes[which], self.starts[which], self.lengths[which])


@dataclass(frozen=True)
class ContextTermOccurrences:
    """Context terms that stand near their key term."""

    owners: Ints  # that term's place among the keys
    positions: Ints
    words: Ints  # places among the graph's
    strengths: Ints

    def __getitem__(self, which: Flags | Ints) -> "ContextTermOccurrences":
        return ContextTermOccurrences(
            self.owners[which], self.positions[which], self.words[which], self.strengths[which]
        )

    def renumbered(self, owners: Ints) -> "ContextTermOccurrences":
        return ContextTermOccurrences(owners[self.owners], self.positions, self.words, self.strengths)


@dataclass(frozen=True)
class KeyTermMatches:
    """The key terms that count, each once in a passage, at its first occurrence."""

    keys: KeyTermOccurrences
    passages: Ints
    values: Floats
    context: ContextTermOccurrences  # each word once for a key


def match(graph: ContextGraph, stems: Hashes, passage: Ints) -> KeyTermMatches:
    """`passage` numbers the passage of each word."""
    keys = _keys(graph, stems, passage)
    context = _context(graph, stems, passage, keys)
    # A term's occurrences in one passage become one, with the context of them all.
    _, first, merged = np.unique(
        passage[keys.starts] * len(graph.terms) + keys.nodes, return_index=True, return_inverse=True
    )
    keys, context = keys[first], context.renumbered(merged)
    context = context[first_of_each(context.owners * len(graph.words) + context.words)]
    counted = admitted(graph.scores[keys.nodes], context.owners, context.strengths, graph.reach)
    keys, context = keys[counted], context[counted[context.owners]].renumbered(counted.cumsum() - 1)
    # A context term is shared only within one passage and one cluster.
    scopes = graph.clusters[keys.nodes] * len(stems) + passage[keys.starts]
    shareable = scopes[context.owners] * len(graph.words) + context.words
    return KeyTermMatches(
        keys, passage[keys.starts], _with_bonus(graph.scores[keys.nodes], context.owners, shareable), context
    )


def admitted(scores: Floats, owners: Ints, strengths: Ints, reach: int) -> Flags:
    """Table 1: whether each key term has context enough. `owners` gives the key term of each context term found."""
    rows = TABLE[TABLE[:, 0].searchsorted(scores, side="right") - 1]
    _, required, least = rows.T * reach / TABLE_REACH
    found, total = np.bincount(owners, minlength=len(scores)), np.bincount(owners, strengths, len(scores))
    enough: Flags = (found >= required) & (total >= least)
    return enough


def _with_bonus(scores: Floats, owners: Ints, context: Ints) -> Floats:
    """The key terms' scores, raised for those that share a context term with another."""
    _, which, sharers = np.unique(context, return_inverse=True, return_counts=True)
    values = scores.astype(np.float64)
    values[owners[sharers[which] > 1]] *= BONUS
    return values


def _keys(graph: ContextGraph, stems: Hashes, passage: Ints) -> KeyTermOccurrences:
    hashes, starts, lengths = phrases(stems, passage)
    found, nodes = join(graph.terms, hashes)
    keys = KeyTermOccurrences(nodes, starts[found], lengths[found])
    keys = keys[~_outdone(graph, keys)]
    return keys[keys.nodes.argsort(kind="stable")]  # edges are looked up several times faster in order


def _outdone(graph: ContextGraph, keys: KeyTermOccurrences) -> Flags:
    """Where one term of a cluster holds another, the weaker of the two."""
    clusters, scores = graph.clusters[keys.nodes], graph.scores[keys.nodes]
    one_word = clusters.max(initial=0) + 1
    spots = keys.starts * one_word + clusters  # in order among the terms of one length
    outdone = np.zeros(len(spots), np.bool_)
    for shorter, longer in combinations(range(1, LONGEST_TERM + 1), 2):
        inner, outer = np.flatnonzero(keys.lengths == shorter), np.flatnonzero(keys.lengths == longer)
        for shift in range(longer - shorter + 1):
            places, held = lookup(spots[inner], spots[outer] + shift * one_word)
            whole, part = outer[held], inner[places[held]]
            outdone[np.where(scores[whole] >= scores[part], part, whole)] = True
    return outdone


def _context(graph: ContextGraph, stems: Hashes, passage: Ints, keys: KeyTermOccurrences) -> ContextTermOccurrences:
    owners, near = surroundings(keys.starts, keys.lengths, passage, graph.reach)
    words, known = lookup(graph.words, stems)
    edges, found = lookup(graph.edges, pair_numbers(keys.nodes[owners], words[near], len(graph.words)))
    found &= known[near]
    return ContextTermOccurrences(
        owners[found], near[found], words[near[found]], graph.strengths[edges[found]].astype(np.int64)
    )
