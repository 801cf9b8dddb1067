"""Lays out context graphs as two columns of terms. The templates turn the coordinates into SVG."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from scoring.context.graph.legend import KeyTerm
from scoring.results import DetectorResult, MatchedGraph

ROW = 24  # units between two terms of a column
EDGES_A_KEY = 3
SWEEPS = 6


@dataclass(frozen=True)
class GraphEdge:
    key: str
    context: str
    score: float


@dataclass(frozen=True)
class GraphLayout:
    """The height of each key term and context term. An edge is (left height, right height, thickness)."""

    key_terms: dict[str, float]
    contexts: dict[str, float]
    edges: list[tuple[float, float, float]]
    height: int


def key_term_layout(key_terms: Sequence[KeyTerm]) -> GraphLayout:
    live = [key for key in key_terms if key.score]
    links = (GraphEdge(key.term, context, score) for key in live for context, score in key.context)
    return _lay_out((key.term for key in live), links, most_keys=12)


def matched_graphs(detectors: Mapping[str, DetectorResult]) -> dict[str, GraphLayout]:
    """Returns a layout for each detector that matched a part of its graph."""
    graphs = {name: result.details.graph for name, result in detectors.items()}
    return {name: _matched_layout(graph) for name, graph in graphs.items() if graph and graph.edges}


def _matched_layout(graph: MatchedGraph) -> GraphLayout:
    nodes = graph.nodes
    keys = [node.term for node in sorted(nodes, key=lambda node: -node.score) if node.key]
    links = (GraphEdge(nodes[edge.source].term, nodes[edge.target].term, edge.score) for edge in graph.edges)
    return _lay_out(keys, links, most_keys=4)


def _lay_out(keys: Iterable[str], links: Iterable[GraphEdge], most_keys: int) -> GraphLayout:
    """Lays out the first key terms, each with its strongest edges."""
    strongest = sorted(links, key=lambda link: -link.score)
    shown = {key: [link for link in strongest if link.key == key][:EDGES_A_KEY] for key in list(keys)[:most_keys]}
    drawn = [link for its_links in shown.values() for link in its_links]
    height = ROW * max(len(shown), len({link.context for link in drawn}))
    left, right = _spread(list(shown), height), {}
    for _ in range(SWEEPS):
        right = _spread(_by_barycentre([(link.context, left[link.key]) for link in drawn]), height)
        left = _spread(_by_barycentre([*left.items(), *((link.key, right[link.context]) for link in drawn)]), height)
    top = max((link.score for link in drawn), default=0) or 1
    edges = [(left[link.key], right[link.context], round(0.75 + 2 * max(link.score, 0) / top, 2)) for link in drawn]
    return GraphLayout(left, right, edges, height)


def _by_barycentre(pulls: list[tuple[str, float]]) -> list[str]:
    """Sorts terms by the mean height of their neighbours: the barycentre heuristic against crossing edges."""
    terms = dict.fromkeys(term for term, _ in pulls)
    return sorted(terms, key=lambda term: fmean(height for pulled, height in pulls if pulled == term))


def _spread(terms: list[str], height: int) -> dict[str, float]:
    return {term: round((index + 0.5) * height / len(terms), 1) for index, term in enumerate(terms)}
