"""Words of the page and of the document that probably correspond, and the clusters that they form."""

from collections.abc import Iterator

import numpy as np

from scoring.alignment.texts import AlignedText
from scoring.numeric.arrays import Hashes, Ints, ranges
from scoring.numeric.groups import first_of_each, indices_by_group, ranks_in_group, top_indices

PAIR_REACH = 4
SUPPORT_SLACK = 1  # a seed's support is the number of shared pairs that it is part of
MAX_PARTNERS = 6
CELL = 20  # words; seeds in the same or touching cells of a grid over both texts form a cluster
MIN_WEIGHT = 4.0  # of a cluster
# A page has room for only so many passages. Texts made of few words form far more clusters than that.
MAX_CLUSTERS, WORDS_FOR_ANOTHER = 20, 15

_ROW = 1 << 32  # a point of a grid is one number: row * _ROW + column
_TO_LATER_NEIGHBOURS = np.array([1, _ROW - 1, _ROW, _ROW + 1])


def clusters(page: AlignedText, document: AlignedText) -> Iterator[tuple[Ints, Ints]]:
    """For each cluster, the places of its seeds on the page and in the document."""
    on_page, in_document = _seeds(page, document)
    if not len(on_page):
        return
    labels = _link(on_page // CELL, in_document // CELL)
    # Each word counts once in a cluster, however often it is repeated.
    distinct = first_of_each(page.tokens.roots[on_page] + labels.astype(np.uint64))
    weights = np.bincount(labels[distinct], page.weights[on_page[distinct]])
    heaviest = top_indices(weights, MAX_CLUSTERS + len(page) // WORDS_FOR_ANOTHER)
    heaviest = heaviest[weights[heaviest] >= MIN_WEIGHT]
    chosen = np.flatnonzero(np.isin(labels, heaviest))
    seeds_of = indices_by_group(labels[chosen])
    for label in heaviest.tolist():
        seeds = chosen[seeds_of[label]]
        yield on_page[seeds], in_document[seeds]


def _seeds(page: AlignedText, document: AlignedText) -> tuple[Ints, Ints]:
    (page_keys, page_words), (document_keys, document_words) = _pairs(page), _pairs(document)
    mine, theirs = _partners(page_keys, document_keys)
    seeds, support = np.unique(page_words[:, mine] * _ROW + document_words[:, theirs], return_counts=True)
    on_page, in_document = np.divmod(seeds, _ROW)
    # A word of the page came from one place, so it drops those that far fewer of its neighbours agree on.
    best = np.zeros(len(page), np.int64)
    np.maximum.at(best, on_page, support)
    kept = support >= best[on_page] - SUPPORT_SLACK
    return on_page[kept], in_document[kept]


def _pairs(side: AlignedText) -> tuple[Hashes, Ints]:
    """A key for each two nearby content words, whatever their order, and two rows of where its words stand."""
    places = np.hstack([[side.content[:-distance], side.content[distance:]] for distance in range(1, PAIR_REACH + 1)])
    roots = side.tokens.roots[places]
    return roots[0] + roots[1], np.where(roots[0] <= roots[1], places, places[::-1])


def _partners(mine: Hashes, theirs: Hashes) -> tuple[Ints, Ints]:
    """Indices of equal keys. A key that is repeated meets only a few, its own turn first, to keep the work linear."""
    my_order, their_order = mine.argsort(kind="stable"), theirs.argsort(kind="stable")
    mine, theirs = mine[my_order], theirs[their_order]
    starts = theirs.searchsorted(mine)
    counts = theirs.searchsorted(mine, side="right") - starts
    taken = np.minimum(counts, MAX_PARTNERS)
    # The n-th use of a key here meets the n-th there and the next few, going round to the first again.
    turns = ranges(ranks_in_group(mine), taken) % counts.repeat(taken)
    return my_order.repeat(taken), their_order[starts.repeat(taken) + turns]


def _link(rows: Ints, columns: Ints) -> Ints:
    """A label for each point of a grid, the same for those whose cells touch."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    cells, which = np.unique(rows * _ROW + columns, return_inverse=True)
    neighbours = cells[:, None] + _TO_LATER_NEIGHBOURS
    places = cells.searchsorted(neighbours).clip(max=len(cells) - 1)
    touching = cells[places] == neighbours
    edges = coo_array((np.ones(touching.sum()), (touching.nonzero()[0], places[touching])), shape=(len(cells),) * 2)
    labels: Ints = connected_components(edges, directed=False)[1][which]
    return labels
