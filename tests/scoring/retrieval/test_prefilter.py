"""The phrase finder, the sliding window and the screen, each against the obvious slow way."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.numeric.windows import SlidingWindow
from scoring.retrieval.prefilter import Prefilter, PrefilterRule
from scoring.text.phrases import PhraseIndex, phrase_hash

STEMS = np.random.default_rng(1).integers(0, 2**64, 8, np.uint64)
words = st.integers(0, len(STEMS) - 1)
pages = st.lists(words, max_size=60)


def phrases(longest):
    return st.lists(words, min_size=1, max_size=longest).map(tuple)


def places(page, phrase):
    return [at for at in range(len(page)) if tuple(page[at : at + len(phrase)]) == phrase]


@given(pages, st.lists(phrases(4), max_size=6))
def test_every_occurrence_of_every_phrase_is_found(page, wanted):
    found = PhraseIndex.of((kind, STEMS[list(phrase)]) for kind, phrase in enumerate(wanted)).find(STEMS[page])

    expected = [(kind, at, len(phrase)) for kind, phrase in enumerate(wanted) for at in places(page, phrase)]
    assert list(zip(found.kinds, found.positions, found.lengths, strict=True)) == expected


def test_a_spelling_inside_a_longer_one_is_the_same_mention():
    found = PhraseIndex.of([(0, STEMS[[1]]), (0, STEMS[[1, 2]]), (0, STEMS[[2]])]).find(STEMS[[1, 2, 3, 1]])

    assert list(zip(found.positions, found.lengths, strict=True)) == [(0, 2), (3, 1)]


@given(pages, st.integers(1, 12), st.sampled_from([0, 0.5, 1]))
def test_a_sweep_totals_each_window(page, width, power):
    positions = np.argsort(page, kind="stable")
    weights = np.arange(1.0, 9)
    sweep = SlidingWindow.over(positions, np.array(page, np.int64)[positions], width)

    assert sweep.ends.tolist() == sorted({*range(len(page)), *range(width, len(page) + width)})
    windows = [Counter(page[max(0, end - width + 1) : end + 1]) for end in sweep.ends]
    expected = [sum(weights[word] * count**power for word, count in window.items()) for window in windows]
    assert sweep.total(weights, power).tolist() == pytest.approx(expected, abs=1e-9)


rules = st.tuples(st.lists(st.tuples(phrases(2), st.sampled_from([0.2, 1 / 3, 0.5, 1])), max_size=5), st.integers(1, 9))


@given(pages, st.lists(rules, max_size=5))
def test_the_prefilter_nominates_exactly_the_rules_that_are_met(page, described):
    screen = Prefilter(
        [
            PrefilterRule(
                np.array([phrase_hash(STEMS[list(key)]) for key, _ in keys], np.uint64),
                np.array([weight for _, weight in keys]),
                window,
            )
            for keys, window in described
        ]
    )

    def weight(keys, start, end):
        return sum(weight for key, weight in keys if any(start <= at < end for at in places(page, key)))

    assert screen.met(STEMS[page]) == [
        number
        for number, (keys, window) in enumerate(described)
        if any(weight(keys, start, start + window) > 0.999 for start in range(len(page)))
    ]
