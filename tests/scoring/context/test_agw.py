"""AGW's formulas, against examples worked by hand. α is 1, β is 10, γ is 0.1 and K is 3."""

import math

import numpy as np
import pytest

from scoring.context.agw import TemplateGraph, inverse_frequency
from scoring.context.weighted_graph import NODES, WeightedGraph, merge, propagate, section_graphs

A = np.array


def graph_of(nodes, edges):
    sources, targets = A(list(edges)).T
    return WeightedGraph(A(list(nodes), np.uint64), A(list(nodes.values())), sources, targets, A(list(edges.values())))


def edges_of(graph):
    return dict(
        zip(zip(graph.stems[graph.sources], graph.stems[graph.targets], strict=True), graph.edge_weights, strict=True)
    )


@pytest.fixture
def template():
    graph = graph_of({1: 0.5, 2: 0.25, 3: 0.2}, {(0, 1): 0.5, (1, 2): 1.0})
    return TemplateGraph.of(graph, graph.stems, np.ones(4))


def test_idf_falls_with_the_other_sides_use_of_a_word():
    # Of 78 sections and 20 imagined ones of ordinary language: none, nine, and only the imagined ones.
    idf = inverse_frequency(A([0, 9, 0]), 78, A([0, 0, 1.0]))
    assert idf == pytest.approx([math.log(100), math.log(10), math.log(100 / 21)])


def test_nodes_weigh_tf_times_idf_and_edges_fall_with_distance():
    graph, _ = section_graphs(A([1, 1, 2, 3, 4], np.uint64), np.zeros(5, int), A([2.0, 2, 1, 3, 5]))
    assert graph.weights == pytest.approx([0.8, 0.2, 0.6, 1.0])
    assert edges_of(graph) == pytest.approx(
        {(1, 2): 1, (2, 3): 1, (3, 4): 1, (1, 3): 2 / 3, (2, 4): 2 / 3, (1, 4): 1 / 3}
    )


def test_only_the_heaviest_words_become_nodes():
    words = np.arange(1, NODES + 6)
    graph, _ = section_graphs(words.astype(np.uint64), np.zeros(len(words), int), words.astype(float))
    assert list(graph.stems) == list(range(6, NODES + 6))


def test_merging_takes_means_and_joins_nothing_across_sections():
    graphs, _ = section_graphs(A([1, 2, 3, 1, 4, 2], np.uint64), A([0, 0, 1, 1, 1, 1]), np.ones(6))
    merged = merge(graphs)
    assert merged.weights == pytest.approx([(1 / 2 + 1 / 4) / 2, (1 / 2 + 1 / 4) / 2, 1 / 4, 1 / 4])
    assert edges_of(merged)[1, 2] == pytest.approx((1 + 2 / 3) / 2)
    assert edges_of(merged)[2, 3] == pytest.approx(1 / 3)


@pytest.mark.parametrize(("heavy", "label"), [(0.6, 7), (0.8, 8)])
def test_a_node_takes_the_label_with_most_node_and_edge_weight(heavy, label):
    # Label 7 has two votes of 0.1 + 0.5, and label 8 one of `heavy` + 0.5.
    graph = graph_of({1: 0.1, 2: 0.1, 3: 0.1, 4: heavy}, {(0, 1): 0.5, (0, 2): 0.5, (0, 3): 0.5})
    assert propagate(graph, A([0, 7, 7, 8]))[0] == label


def test_propagation_finds_two_communities():
    triangles = dict.fromkeys([(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)], 1.0)
    labels = propagate(graph_of(dict.fromkeys(range(6), 0.1), triangles | {(2, 3): 0.3}), np.arange(6))
    assert labels[0] == labels[1] == labels[2] != labels[3] == labels[4] == labels[5]


def test_the_walk_rewards_shared_nodes_edges_and_labels(template):
    page = graph_of({1: 0.2, 2: 0.1, 3: 0.1, 9: 0.1}, {(0, 1): 1.0, (0, 2): 0.5, (2, 3): 0.5})
    scores, shared = template.walk(page)
    edge, label = 1 + 10 * 1 / 0.5, 0.5 + 10 * 0.5 * 0.1
    assert scores == pytest.approx(
        [0.2 + 0.2 / 0.5 + edge + label, 0.1 + 0.1 / 0.25 + edge, 0.1 + 0.1 / 0.2 + 2 * label, -0.1 - 10 * 0.5]
    )
    assert list(shared) == [True, False, False]


def test_the_walk_penalises_a_neighbour_with_a_strange_label(template):
    scores, _ = template.walk(graph_of({1: 0.2, 9: 0.1}, {(0, 1): 0.5}))
    assert scores[0] == pytest.approx(0.2 + 0.2 / 0.5 - 10 * 0.5 * 0.1)
