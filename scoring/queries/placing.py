"""Where in a document its queries go: one for each passage, on the best words that the passage has.

Each choice depends only on the text nearby, so an edit leaves the queries of other passages as they were.
"""

from dataclasses import dataclass

import numpy as np

from scoring.numeric.arrays import Floats, Hashes, Ints
from scoring.numeric.groups import best_of_each, top_positive_indices
from scoring.queries.words import WrittenWords

# Distances in words.
SPACING = 17  # the least between two queries' anchors; the mean comes to about 25
RADIUS = 10  # the most between an anchor and the rest of its query, which an excerpt should hold whole
REACH = 25  # a query covers the words this near its anchor, since an excerpt of 50 around them would hold it


@dataclass(frozen=True)
class DraftQuery:
    """A query for one passage, before its document's queries are ranked."""

    text: str
    first: int  # the words of the passage that it covers
    last: int
    worth: float


@dataclass(frozen=True)
class QueryPlacement:
    """One entry for each query, in the text's order."""

    parts: Ints  # a row of the words at which its parts start, the best first; -1 where they run out
    first: list[int]
    last: list[int]


def place(words: WrittenWords, scores: Floats, *, length: int, apart: int, parts: int, limit: int) -> QueryPlacement:
    """At most `limit` queries, each of up to so many `parts` that start at least `apart` from each other.

    `scores` rates the part of `length` tokens that starts at each word, and 0 rules it out.
    """
    anchors, radius = _anchors(scores, words.in_tokens(SPACING)), words.in_tokens(RADIUS)
    # Parts keep to their own passage. If those of two queries overlapped, they could be joined into a quotation.
    lowest, highest = _passages(anchors, len(words), radius + length)
    kept = thin(scores[anchors], limit)
    near = anchors[kept, None] + np.arange(-radius, radius + 1)  # a row for each query
    inside = (near >= lowest[kept, None]) & (near + length - 1 <= highest[kept, None])
    candidates = np.where(inside, scores.take(near, mode="clip"), 0)
    first, last = _passages(anchors[kept], len(words), words.in_tokens(REACH))
    return QueryPlacement(_best_parts(near, candidates, apart, parts), first.tolist(), last.tolist())


def tie_break(hashes: Hashes) -> Floats:
    """A trifle to add to scores, so that equals are ordered by their words and not by their position."""
    trifles: Floats = (hashes >> np.uint64(54)) / 1e5  # ten bits, so about 0.01 at most
    return trifles


def in_order_of_use(drafts: list[DraftQuery]) -> list[DraftQuery]:
    """The best first, then always the one farthest from those before it, so that any budget is spread evenly."""
    if not drafts:
        return []
    best = max(range(len(drafts)), key=lambda place: drafts[place].worth)
    # Counting with the bits reversed halves the gaps in turn.
    steps = sorted(range(len(drafts)), key=lambda step: f"{step:032b}"[::-1])
    return [drafts[(best + step) % len(drafts)] for step in steps]


def _anchors(scores: Floats, spacing: int) -> Ints:
    """The best-scored places, in the text's order, no two nearer than `spacing`."""
    # A byte for each word, with `spacing` more at either end. For single steps it is quicker than an array.
    taken, chosen = bytearray(len(scores) + 2 * spacing), []
    surroundings = b"\1" * (2 * spacing - 1)
    for at in top_positive_indices(scores).tolist():
        if not taken[at + spacing]:
            taken[at + 1 : at + 2 * spacing] = surroundings
            chosen.append(at)
    return np.sort(np.array(chosen, np.int64))


def _passages(anchors: Ints, length: int, reach: int) -> tuple[Ints, Ints]:
    """The first and last word around each anchor that is within reach and no nearer to another."""
    middles = (anchors[:-1] + anchors[1:]) // 2
    first, last = np.append(0, middles + 1)[: len(anchors)], np.append(middles, length - 1)[: len(anchors)]
    return np.maximum(first, anchors - reach), np.minimum(last, anchors + reach)


def thin(scores: Floats, count: int) -> Ints:
    """At most `count` of the entries, spread evenly: the best of each stretch."""
    stretches = np.arange(len(scores)) * count // max(len(scores), 1)
    return best_of_each(stretches, scores)


def _best_parts(places: Ints, scores: Floats, apart: int, count: int) -> Ints:
    """From each row its middle place, the anchor, and then the best that are at least `apart` from those before."""
    rows, chosen = np.arange(len(places)), [places[:, places.shape[1] // 2]]
    for _ in range(count - 1):
        scores[np.abs(places - chosen[-1][:, None]) < apart] = 0
        best = scores.argmax(axis=1)
        chosen.append(np.where(scores[rows, best] > 0, places[rows, best], -1))
    return np.column_stack(chosen)
