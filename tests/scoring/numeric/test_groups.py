"""The array operations that all of scoring shares, against plain Python."""

from itertools import groupby

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scoring.numeric.groups import best_of_each, indices_by_group, join, ranks_in_group, top_positive_indices
from scoring.numeric.sequences import max_subarray, shared_runs, true_ranges

FEW_KINDS = st.lists(st.integers(0, 3), max_size=8)


def array(values):
    return np.array(values, np.int64)


@given(FEW_KINDS.map(sorted), FEW_KINDS, st.sampled_from([None, 1, 2]))
def test_a_join_pairs_each_wanted_value_with_its_first_equals(keys, wanted, most):
    expected = [
        (place, at)
        for place, value in enumerate(wanted)
        for at in [at for at, key in enumerate(keys) if key == value][:most]
    ]
    assert list(zip(*join(array(keys), array(wanted), most), strict=True)) == expected


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-2, 2)), max_size=12))
def test_groups_have_their_members_in_order_and_the_first_of_their_best(rows):
    groups, scores = array(rows).reshape(-1, 2).T
    places = {group: [at for at, row in enumerate(rows) if row[0] == group] for group in sorted(set(groups))}

    assert {group: list(own) for group, own in indices_by_group(groups).items()} == places
    assert list(best_of_each(groups, scores)) == [max(own, key=scores.__getitem__) for own in places.values()]
    assert list(ranks_in_group(np.sort(groups))) == [rank for own in places.values() for rank in range(len(own))]


def test_the_highest_come_first_and_ties_in_their_order():
    assert list(top_positive_indices(np.array([2.0, 0, 5, 2, -1]), 9)) == [2, 0, 3]


@given(st.lists(st.booleans(), max_size=12))
def test_marked_stretches_are_the_unbroken_ones(marked):
    stretches = [list(places) for is_marked, places in groupby(range(len(marked)), marked.__getitem__) if is_marked]
    assert true_ranges(np.array(marked, np.bool_)) == [(places[0], places[-1] + 1) for places in stretches]


@given(FEW_KINDS, FEW_KINDS)
def test_shared_runs_are_those_that_a_plain_search_finds(page, source):
    expected = set()
    for i in range(len(page)):
        for j in range(len(source)):
            length = [*(one == other for one, other in zip(page[i:], source[j:], strict=False)), False].index(False)
            if length >= 2 and (not i or not j or page[i - 1] != source[j - 1]):
                expected.add((i, j, length))
    assert set(shared_runs(np.array(page, np.uint64), np.array(source, np.uint64), 2)) == expected


@given(st.lists(st.integers(-5, 5), max_size=15))
def test_the_best_stretch_has_the_greatest_sum(values):
    best = max(sum(values[start:end]) for end in range(len(values) + 1) for start in range(end + 1))
    assert sum(values[max_subarray(np.array(values, float))]) == best
