from hypothesis import given
from hypothesis import strategies as st

from scoring.decision.fusion import fuse
from scoring.terms import i2r

SCORES = st.fixed_dictionaries(
    {
        "passages": st.none() | st.floats(0, 1),
        "i2r": st.none() | st.floats(0, 1e4),
        "coban": st.none() | st.floats(0, 1e6),
        "linear": st.none() | st.floats(-1e4, 1e4),
    }
)
DISTANCES = st.none() | st.floats(0, 2**0.5)
MIDDLING = {"passages": 0.01, "i2r": 3.0, "coban": 40.0, "linear": 1.0}


@given(DISTANCES, SCORES, DISTANCES, SCORES)
def test_no_method_lifts_a_page_above_one_with_a_graver_verdict(distance, scores, other_distance, others):
    for lower, higher in ((0.24, 0.25), (0.49, 0.5)):
        assert 0 <= fuse(lower, distance, scores) <= fuse(higher, other_distance, others) <= 1


def test_every_method_counts():
    fused = fuse(0, 1.0, MIDDLING)
    assert fuse(0, 0.5, MIDDLING) > fused
    assert all(fuse(0, 1.0, MIDDLING | {name: 2 * score}) > fused for name, score in MIDDLING.items())


@given(st.lists(st.dictionaries(st.integers(1, 6), st.integers(1, 4), min_size=1), max_size=8))
def test_i2rs_scores_fall_in_its_own_order(pages):
    ranking = i2r.rank({1: 2.0, 2: 1.0, 3: 1.0}, dict(enumerate(pages)))
    scores = [ranking.scores[key] for key in ranking.order]
    assert scores == sorted(scores, reverse=True)
