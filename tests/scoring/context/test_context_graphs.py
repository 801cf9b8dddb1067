"""CoBAn's and CBDLP's formulas, against examples worked by hand."""

import numpy as np
import pytest

from scoring.context import cbdlp, coban
from scoring.context.corpus import TrainingCorpus, cut
from scoring.context.graph.clusters import TopicClusters
from scoring.context.graph.context_terms import context_scores
from scoring.context.graph.detection import admitted, match
from scoring.context.graph.graph import ContextGraph, surroundings
from scoring.context.graph.key_terms import key_scores
from scoring.context.graph.legend import legend
from scoring.context.graph.model import ContextGraphModel
from scoring.inputs import Document
from scoring.numeric.arrays import ngram_hashes

A = np.array


def stems(*numbers):
    return A(numbers, np.uint64)


def graph_of(nodes, clusters=None):
    """`nodes` maps a term's words, numbered from 0 to 99, to its score and its context words."""
    terms = A([ngram_hashes(stems(*words), len(words))[0] for words in nodes])
    order = terms.argsort()
    scores, contexts = zip(*(list(nodes.values())[node] for node in order), strict=True)
    edges = A([node * 100 + word for node, context in enumerate(contexts) for word in sorted(context)], np.uint32)
    owners = A(clusters or [0] * len(nodes))[order]
    return ContextGraph(terms[order], owners, A(scores), stems(*range(100)), edges, np.full(len(edges), 50), reach=10)


def values(graph, *words):
    return sorted(match(graph, stems(*words), np.zeros(len(words), int)).values)


def test_a_key_terms_score_sums_its_smoothed_ratio_over_the_rings():
    # Ring 1: (0 + 5) / 10,000 of 100 words is 0.05 expected. Ring 2: (35 + 5) / 20,000 of them is 0.2.
    score = key_scores(A([6]), 100, A([[0, 35]]), A([5_000, 15_000]), A([0.001]), coban.tier_weights(A([1, 2])))
    assert score == pytest.approx([6 / 0.35 + 6 / 0.5 / 2])


def test_a_context_terms_score_sums_its_difference_over_the_rings():
    score = context_scores(A([3]), A([4]), A([[0, 1]]), A([[0, 2]]), coban.tier_weights(A([1, 2])))
    assert score == pytest.approx([0.75 + (0.75 - 0.5) / 2])


def test_context_that_public_text_shares_is_left_out():
    secret = [Document(1, "a", "Falcon merger"), Document(2, "b", "Falcon budget")]
    corpus = TrainingCorpus.of(secret, [Document(3, "c", "The falcon budget")])
    terms = {key.term: key.context for key in legend(coban.fit(corpus, {}).graph, corpus, {})}
    # "merger": (1/2 - 0) × (1 + 1/2 + 1/3 + 1/4), rounded up to a percent. "budget": 1/2 - 1 is negative.
    assert terms["falcon"] == (("merger", 1.05),)


def test_context_stops_at_its_reach_and_at_the_sections_edge():
    which, positions = surroundings(A([0, 4]), A([1, 2]), A([0, 0, 0, 0, 0, 0, 0, 1]), reach=2)
    assert sorted(zip(which, positions, strict=True)) == [(0, 1), (0, 2), (1, 2), (1, 3), (1, 6)]


@pytest.mark.parametrize(
    ("score", "required", "least"),
    [(2.9, 11, 85), (3, 9, 75), (7, 7, 60), (10, 6, 50), (15, 5, 40), (30, 3, 30), (45, 2, 0)],
)
def test_table_1_demands_more_context_of_weaker_terms(score, required, least):
    def counts(found, total):
        return admitted(A([score]), np.zeros(found, int), A([total] + [0] * (found - 1)), reach=16)[0]

    assert counts(required, least)
    assert not counts(required - 1, 200)
    assert not counts(required, least - 1)


def test_context_is_gathered_from_all_occurrences_and_each_word_counts_once():
    graph = graph_of({(1,): (50, [2, 3])})
    assert values(graph, 1, 2, *[9] * 25, 1, 3) == [50]
    assert values(graph, 1, 2, 2, *[9] * 25, 3) == []


def test_terms_that_share_a_context_term_earn_half_as_much_again():
    graph = graph_of({(1,): (50, [4, 5]), (2,): (60, [5, 6]), (3,): (70, [7, 8])})
    assert values(graph, 1, 2, 3, 4, 5, 6, 7, 8) == [70, 75, 90]


@pytest.mark.parametrize(("part", "whole"), [(50, 80), (80, 50)])
def test_of_a_term_and_one_that_holds_it_only_the_stronger_counts(part, whole):
    graph = graph_of({(2,): (part, [4, 5]), (1, 2, 3): (whole, [4, 5])})
    assert values(graph, 1, 2, 3, 4, 5) == [80]


def test_clusters_neither_displace_nor_boost_each_others_terms():
    graph = graph_of({(2,): (50, [4, 5]), (1, 2, 3): (80, [4, 5])}, clusters=[0, 1])
    assert values(graph, 1, 2, 3, 4, 5) == [50, 80]


@pytest.mark.parametrize(("usual", "second_is_tried"), [(0.0004, True), (0.0006, False)])
def test_an_irregular_word_brings_in_the_cluster_whose_key_term_it_is(usual, second_is_tried):
    # Word 2 is 0.01 of the page: 25 times as frequent as 0.0004, but only 17 times 0.0006. The page's cosine with
    # the second cluster is 1 / √(1 + (1 + ln 99)²) = 0.18.
    clusters = TopicClusters(stems(1, 2), np.ones(2), np.eye(2), A([[0.5, 0], [usual, 0.5]]))
    model = ContextGraphModel(clusters, graph_of({(2,): (50, [])}, clusters=[1]))
    assert list(model.candidates(stems(2, *[1] * 99))) == [True, second_is_tried]


def test_cbdlp_averages_over_rings_until_there_is_enough_public_text():
    assert list(cbdlp.tier_weights(A([5, 1_200, 3_000, 4_000]))) == [0.5, 0.5, 0, 0]
    assert list(cbdlp.tier_weights(A([0, 0, 5, 9]))) == [0.25] * 4


def test_pruning_removes_only_nodes_that_no_identified_passage_needs():
    # Passage 0 scores 4 + 4 + 4 against 5, so it can spare one node. Passage 1 needs node 0. Passage 2 is lost anyway.
    nodes, passages, worth = A([0, 1, 2, 0, 3]), A([0, 0, 0, 1, 2]), A([4.0, 4, 4, 6, 1])
    assert list(cbdlp.redundant(nodes, passages, worth, np.full(3, 5.0), np.arange(5))) == [1, 3, 4]


def test_removing_nodes_keeps_the_context_of_the_rest():
    graph = graph_of({(1,): (50, [4, 5]), (2,): (60, [6, 7])}).only(A([False, True]))
    assert values(graph, 1, 2, 4, 5, 6, 7) == [60]


def test_texts_are_cut_into_even_pieces():
    piece, text = cut(A([5, 0, 2]), 4)
    assert (list(piece), list(text)) == ([0, 0, 0, 1, 1, 2, 2], [0, 0, 2])
