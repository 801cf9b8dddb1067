"""Each formula of the vector space, the hyperbolic measure and I²R, against an example worked out on paper."""

import math
import random
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.inputs import Term
from scoring.terms import i2r
from scoring.terms.hyperbolic import HyperbolicMeasure, MeasureError
from scoring.terms.vectors import TermSpace, surprise
from scoring.text.language import WordRarities
from scoring.text.tokens import tokenize

# With these rarities, the surprises of the three words are 4, 4 and 1.
STEMS = tokenize("alpha beta gamma").stems
RARITIES = WordRarities(np.sort(STEMS), (np.array([4, 4, 1]) + math.log10(150))[STEMS.argsort()])


def nearest(text, *terms):
    space, tokens = TermSpace.fit(terms, RARITIES), tokenize(text)
    return space.nearest(space.phrases.find(tokens.stems), tokens)


def test_cosine_distance_and_dice():
    # Weights scale to 2, 0.5, 0.5: the profile is (√8, √2, √0.5), the page (2, 2, 0).
    window = nearest("alpha and beta", Term("alpha", 4), Term("beta"), Term("gamma"))

    assert window.cosine == pytest.approx(8.4853 / (3.2404 * 2.8284), abs=1e-4)
    assert window.distance == pytest.approx(math.dist((0.8729, 0.4364, 0.2182), (0.7071, 0.7071, 0)), abs=1e-4)
    assert window.dice == pytest.approx(2 * 8.4853 / (10.5 + 8), abs=1e-4)
    assert (window.terms, window.spans) == (["alpha", "beta"], ((0, 5), (10, 14)))


def test_the_artificial_document_itself_is_at_distance_zero():
    window = nearest("alpha alpha beta alpha gamma alpha", Term("alpha", 4), Term("beta"), Term("gamma"))

    assert (window.cosine, sorted(window.term_counts.values())) == (pytest.approx(1), [1, 1, 4])


def test_thin_evidence_is_padded_to_the_least_length():
    assert nearest("gamma gamma", Term("gamma")).cosine == pytest.approx(math.sqrt(2 / 6.5))


def test_a_phrase_is_more_surprising_than_its_rarest_word():
    assert surprise(np.array([3.0, 5.0])) == pytest.approx(5 + 3 / 3 - 2.176, abs=1e-3)


@pytest.mark.parametrize(("distance", "expected"), [(0, 1), (1, 1 / (1 + math.log(3))), (2, 0), (3, 0)])
def test_hyperbolic_similarity(distance, expected):
    assert HyperbolicMeasure(2, 0.5).similarity(distance) == pytest.approx(expected)


def test_the_alarm_line_is_where_similarity_meets_the_threshold():
    assert HyperbolicMeasure(2, 0.5).line == pytest.approx(2 * (math.e - 1) / (math.e + 1))
    assert HyperbolicMeasure.with_line(1, 2).threshold == pytest.approx(0.4765, abs=1e-4)


@pytest.mark.parametrize(("radius", "threshold"), [(0, 0.5), (math.nan, 0.5), (math.inf, 0.5), (1, 0), (1, 1)])
def test_a_senseless_measure_is_refused(radius, threshold):
    with pytest.raises(MeasureError):
        HyperbolicMeasure(radius, threshold)


def test_the_strength_of_a_link_and_a_circle_that_leaves_the_profile_behind():
    # M = 4. Term 1 is in two objects (idf log 4), term 2 in three (log 8/3), term 3 in two (log 4).
    ranking = i2r.rank({1: 2, 2: 1}, {"a": {1: 3, 3: 1}, "b": {2: 1, 3: 12}, "c": {2: 1}})

    assert ranking.strengths == pytest.approx(
        {"a": 2 * 0.60206 + 3 / 2, "b": 0.42597 + 1 / 2, "c": 0.42597 + 1}, abs=1e-4
    )
    # From a: 3 × 0.602 + 2 / 2 to the profile, 0.602 + 12 / 2 to b. From b: 12 × 0.602 + 1 / 2 back to a.
    assert ranking.path == [("a", pytest.approx(2.70412, abs=1e-4)), ("b", pytest.approx(6.60206, abs=1e-4))]
    assert (ranking.circle, ranking.order) == (["a", "b"], ["a", "b", "c"])


def test_a_page_that_only_leads_to_the_circle_is_not_retrieved():
    ranking = i2r.rank({1: 1}, {"door": {1: 1, 2: 1}, "x": {2: 4, 3: 5}, "y": {3: 20}})

    assert ([page for page, _ in ranking.path], sorted(ranking.circle)) == (["door", "x", "y"], ["x", "y"])


def test_a_page_alone_is_linked_as_a_batch_of_one():
    assert i2r.link_strength({1: 2, 2: 1}, {1: 3}) == pytest.approx(2 * math.log10(2) + 3)


@pytest.mark.parametrize("pages", [{}, {"a": {}}, {"a": {9: 1}}])
def test_pages_without_a_link_are_not_retrieved(pages):
    ranking = i2r.rank({1: 1}, pages)

    assert (ranking.circle, ranking.order) == ([], list(pages))


@given(st.lists(st.dictionaries(st.integers(1, 4), st.integers(1, 3)), max_size=12), st.randoms())
def test_the_ranking_does_not_depend_on_the_order_of_the_batch(counts, rng):
    shuffled = {key: dict(reversed(held.items())) for key, held in rng.sample(list(enumerate(counts)), len(counts))}

    assert i2r.rank({1: 2, 2: 1}, shuffled) == i2r.rank({1: 2, 2: 1}, dict(enumerate(counts)))


def test_ranking_keeps_no_matrix_of_links():
    rng = random.Random(1)
    pages = {page: {term: rng.randint(1, 5) for term in rng.sample(range(20), 3)} for page in range(5000)}
    tracemalloc.start()
    i2r.rank(dict.fromkeys(range(20), 1), pages)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert peak < 5000 * 1000
