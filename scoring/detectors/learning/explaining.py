"""Reasons and drawings. They are spelt from the page, so a masked graph explains itself as a plain one does."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from scoring.arrays import Floats, Ints
from scoring.detectors.learning.corpus import spell
from scoring.groups import highest_above_zero
from scoring.page import Page

SHOWN_TERMS = 8
SHOWN_EDGES = 4  # of a term


def has_letters(term: str) -> bool:
    """A bare number counts as any term does, but tells a reader nothing."""
    return any(map(str.isalpha, term))


def quoted(terms: Iterable[str], limit: int = 5) -> str:
    return ", ".join(f"“{term}”" for term in list(terms)[:limit])


def favoured(page: Page, starts: Ints, lengths: Ints, weights: Floats) -> str:
    """A sentence on the terms that weigh most, among those at these places in the page's content."""
    heaviest = highest_above_zero(weights, 2 * SHOWN_TERMS)
    terms = dict.fromkeys(spell(page.text, page.content, starts[at], lengths[at]) for at in heaviest)
    return f"Words that lean to the documents: {quoted(terms)}." if terms else "No words lean to the documents."


def drawing(keys: Mapping[str, float], edges: Sequence[tuple[str, str, float]]) -> dict[str, list[dict[str, Any]]]:
    """Nodes and edges as plain data. An end of an edge that is no key term becomes a context node."""
    places = {term: place for place, term in enumerate(dict.fromkeys([*keys, *(target for _, target, _ in edges)]))}
    return {
        "nodes": [{"term": term, "score": round(keys.get(term, 0.0), 2), "key": term in keys} for term in places],
        "edges": [
            {"source": places[source], "target": places[target], "score": round(score, 2)}
            for source, target, score in edges
            if source != target
        ],
    }
