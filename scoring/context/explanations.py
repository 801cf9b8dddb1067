"""Reasons and drawings. They are spelt from the page, so a masked graph explains itself as a plain one does."""

from collections.abc import Iterable, Mapping, Sequence

from scoring.context.corpus import spell
from scoring.inputs import Page
from scoring.numeric.arrays import Floats, Ints
from scoring.numeric.groups import top_positive_indices
from scoring.results import GraphEdge, GraphNode, MatchedGraph

SHOWN_TERMS = 8
SHOWN_EDGES = 4  # of a term


def has_letters(term: str) -> bool:
    """A bare number counts as any term does, but tells a reader nothing."""
    return any(map(str.isalpha, term))


def quoted(terms: Iterable[str], limit: int = 5) -> str:
    return ", ".join(f"“{term}”" for term in list(terms)[:limit])


def top_terms_reason(page: Page, starts: Ints, lengths: Ints, weights: Floats) -> str:
    """A sentence on the terms that weigh most, among those at these places in the page's content."""
    heaviest = top_positive_indices(weights, 2 * SHOWN_TERMS)
    terms = dict.fromkeys(spell(page.text, page.content, starts[at], lengths[at]) for at in heaviest)
    return f"Words that lean to the documents: {quoted(terms)}." if terms else "No words lean to the documents."


def matched_graph(keys: Mapping[str, float], edges: Sequence[tuple[str, str, float]]) -> MatchedGraph:
    """An end of an edge that is no key term becomes a context node."""
    places = {term: place for place, term in enumerate(dict.fromkeys([*keys, *(target for _, target, _ in edges)]))}
    return MatchedGraph(
        tuple(GraphNode(term, round(keys.get(term, 0.0), 2), term in keys) for term in places),
        tuple(GraphEdge(places[one], places[other], round(score, 2)) for one, other, score in edges if one != other),
    )
