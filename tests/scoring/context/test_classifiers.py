"""The two linear classifiers and their calibration, against examples worked by hand."""

import math

import numpy as np
import pytest

from scoring.context.classifiers.calibration import p_value
from scoring.context.classifiers.prefilter_rule import NEVER_MET
from scoring.context.classifiers.section_svm import SectionSvm
from scoring.context.classifiers.sliding import SlidingClassifier
from scoring.inputs import Page


def features(weights):
    hashes = Page(" ".join(weights)).content.stems
    return np.sort(hashes), np.array(list(weights.values()))[hashes.argsort()]


def test_the_sliding_classifier_sums_distinct_words_in_its_best_whole_window():
    linear = SlidingClassifier(*features({"falcon": 2.0, "merger": 1.0, "weather": -0.5}))
    filler = "garden " * 40
    assert linear.score(Page(f"{filler} falcon falcon merger {filler}")).score == 3
    assert linear.score(Page(f"falcon {filler} merger")).score == 2
    assert linear.score(Page(f"falcon weather {filler}")).score == 1.5
    assert linear.score(Page("weather")).score == -0.5


def test_likeness_is_diluted_by_unknown_words_and_pairs():
    hashes, weights = features({"falcon": 3.0})
    likeness = SectionSvm(hashes, np.array([2.0]), weights, -1.0, np.zeros(0), 0.0, "no reason", NEVER_MET)
    falcon = (1 + math.log(2)) * 2  # beside one unknown word and two unknown pairs, each at 0.5
    expected = 3 * falcon / math.sqrt(falcon**2 + 3 * 0.25 + 20) - 1
    assert likeness.score(Page("falcon garden falcon")).score == pytest.approx(expected)


def test_the_tail_is_never_nought_and_grows_with_the_page():
    held_out = np.arange(99.0)
    assert p_value(held_out, 500, sections=1) == pytest.approx(0.01)
    assert p_value(held_out, 90, sections=1) == pytest.approx(0.1)
    assert p_value(held_out, 90, sections=2) == pytest.approx(0.19)
