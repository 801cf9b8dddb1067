"""Words of the page and of the document that probably correspond, and the clusters that they form."""

from collections.abc import Iterator

import numpy as np

from scoring.alignment.sides import Side
from scoring.arrays import Hashes, Ints, firsts, ranges

PAIR_REACH = 4
SUPPORT_SLACK = 1
MAX_PARTNERS = 6
CELL = 20  # words; seeds in the same or touching cells of a grid over both texts form a cluster
MIN_WEIGHT = 4.0


def clusters(page: Side, document: Side) -> Iterator[tuple[Ints, Ints]]:
    """For each cluster, the places of its seeds on the page and in the document."""
    on_page, in_document = _seeds(page, document)
    if not len(on_page):
        return
    labels = _link(on_page // CELL, in_document // CELL)
    order = labels.argsort(kind="stable")
    bounds = np.append(np.flatnonzero(firsts(labels[order])), len(order))
    # Each word counts once in a cluster, however often it is repeated.
    distinct = np.unique(page.tokens.roots[on_page] + labels.astype(np.uint64), return_index=True)[1]
    weights = np.bincount(labels[distinct], page.weights[on_page[distinct]])
    heavy = np.flatnonzero(weights >= MIN_WEIGHT)
    # A page has room for only so many passages. Texts made of few words form far more clusters than that.
    for label in heavy[np.argsort(-weights[heavy], kind="stable")[: 20 + len(page) // 15]].tolist():
        members = order[bounds[label] : bounds[label + 1]]
        yield on_page[members], in_document[members]


def _seeds(page: Side, document: Side) -> tuple[Ints, Ints]:
    (page_keys, page_words), (document_keys, document_words) = _pairs(page), _pairs(document)
    mine, theirs = _partners(page_keys, document_keys)
    seeds, support = np.unique(page_words[:, mine] << 32 | document_words[:, theirs], return_counts=True)
    # A word of the page came from one place, so it drops those that far fewer of its neighbours agree on.
    best = np.zeros(len(page), np.int64)
    np.maximum.at(best, seeds >> 32, support)
    seeds = seeds[support >= best[seeds >> 32] - SUPPORT_SLACK]
    return seeds >> 32, seeds & 0xFFFFFFFF


def _pairs(side: Side) -> tuple[Hashes, Ints]:
    """A key for each two nearby content words, whatever their order, and where the two stand."""
    places = np.hstack([[side.content[:-distance], side.content[distance:]] for distance in range(1, PAIR_REACH + 1)])
    roots = side.tokens.roots[places]
    return roots[0] + roots[1], np.where(roots[0] <= roots[1], places, places[::-1])


def _partners(mine: Hashes, theirs: Hashes) -> tuple[Ints, Ints]:
    """Indices of equal keys. A key that is repeated meets only a few, its own turn first, to keep the work linear."""
    my_order, their_order = mine.argsort(kind="stable"), theirs.argsort(kind="stable")
    mine, theirs = mine[my_order], theirs[their_order]
    starts = theirs.searchsorted(mine)
    counts = theirs.searchsorted(mine, side="right") - starts
    turns = np.arange(len(mine)) - mine.searchsorted(mine)
    taken = np.minimum(counts, MAX_PARTNERS)
    return my_order.repeat(taken), their_order[starts.repeat(taken) + ranges(turns, taken) % counts.repeat(taken)]


def _link(rows: Ints, columns: Ints) -> Ints:
    """A label for each point of a grid, the same for those whose cells touch."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    cells, which = np.unique(rows << 32 | columns + 1, return_inverse=True)
    neighbours = cells[:, None] + np.array([1, (1 << 32) - 1, 1 << 32, (1 << 32) + 1])
    places = cells.searchsorted(neighbours).clip(max=len(cells) - 1)
    touching = cells[places] == neighbours
    edges = coo_array((np.ones(touching.sum()), (touching.nonzero()[0], places[touching])), shape=(len(cells),) * 2)
    labels: Ints = connected_components(edges, directed=False)[1][which]
    return labels
