import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.terms import categoricity as tuning
from scoring.terms.hyperbolic import HyperbolicMeasure, MeasureError

DISTANCES = [0.1, 0.4, 0.9, 1.2]
CURRENT = HyperbolicMeasure.with_line(0.5, 1.5)


def test_entropy_of_two_scores():
    # With r = 2 they score 1 and 1 / (1 + ln 3) = 0.4765, which are 67.73% and 32.27% of their sum.
    assert tuning.entropy([0, 1], 2) == pytest.approx(0.6773 * 0.5622 + 0.3227 * 1.6316, abs=1e-3)
    assert tuning.categoricity([0, 1], 2) == pytest.approx(1 - 0.9073, abs=1e-3)


@pytest.mark.parametrize("distances", [[], [0.3], [0.7] * 4])
def test_pages_that_score_alike_have_no_categoricity(distances):
    assert [point.categoricity for point in tuning.curve(distances, 3)] == pytest.approx([0, 0, 0], abs=1e-12)


def test_entropy_rises_with_the_radius_from_the_smallest_valid_one():
    points = tuning.curve(DISTANCES)
    entropies = [point.entropy for point in points]

    assert points[0].radius == pytest.approx(1.201)
    assert entropies == sorted(entropies)
    assert entropies[-1] == pytest.approx(2, abs=0.02)


def test_the_radius_for_a_wanted_categoricity():
    assert tuning.radius_for([0, 1], 1 - 0.9073) == pytest.approx(2, abs=0.01)


def test_a_categoricity_out_of_reach_is_refused_with_the_reach():
    with pytest.raises(MeasureError, match=r"up to 0\.\d+"):
        tuning.radius_for(DISTANCES, 0.9)


@given(st.floats(0.6, 50))
def test_a_new_radius_moves_no_page_if_the_threshold_follows(radius):

    assert tuning.keeping_line(CURRENT, radius).line == pytest.approx(CURRENT.line)


def test_a_new_radius_alone_moves_pages_across_the_line():
    pages, wider = dict(zip("abcd", DISTANCES, strict=True)), HyperbolicMeasure(3, CURRENT.threshold)

    assert [name for name, distance in pages.items() if CURRENT.line <= distance < wider.line] == ["c"]


def test_a_radius_inside_the_line_is_refused():
    with pytest.raises(MeasureError, match=r"above 0\.500"):
        tuning.keeping_line(CURRENT, 0.4)


@pytest.mark.parametrize(
    ("confirmed", "dismissed", "line"),
    [
        ([], [], 0.5),
        ([0.1], [0.9], 0.5),
        ([0.1, 0.2], [0.4, 0.45], 0.3),
        ([0.7], [], 0.72),
        ([], [0.3, 0.4], 0.28),
        ([0.1, 0.45], [0.3], 0.5),
        ([0.0], [0.0] * 3, 0.5),
    ],
)
def test_the_suggested_line_follows_the_reviews(confirmed, dismissed, line):
    assert tuning.suggest(confirmed, dismissed, CURRENT).line == pytest.approx(line)


def test_pages_lie_on_the_disc_at_their_share_of_the_radius():
    places = tuning.disc({1: 0.75, 2: 0.75, 3: 2.0}, 1.5)

    assert [math.hypot(*place) for place in places.values()] == pytest.approx([0.5, 0.5, 1])
    assert math.dist(places[1], places[2]) > 0.5
