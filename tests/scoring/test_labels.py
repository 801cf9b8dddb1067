import math
from datetime import UTC, datetime

import pytest

from scoring.inputs import Page
from scoring.labels import refit
from scoring.labels.classifier import LabelSvm, detect_label, shipped, vote
from scoring.labels.cues import MAX_CUES, find_cues
from scoring.labels.features import features

BODY = "The kiln is relined every autumn, and the crews change at six.\n\n" * 30


def score(text, **about):
    return detect_label(Page(text, **about)).score


@pytest.mark.parametrize(
    "marking",
    [
        "Brindlow Ceramics Confidential",
        "STRICTLY PRIVATE & CONFIDENTIAL – DRAFT 4",
        "Internal use only | Kiln review | page 1",
        "This review is confidential and must not be forwarded to the supplier.",
        "CОNFIDENTIАL",  # with Cyrillic letters
    ],
)
def test_a_marked_page_is_recognised(marking):
    assert score(f"{marking}\n\n{BODY}") > 0.6
    assert score(f"{BODY}{marking}\n") > 0.6


@pytest.mark.parametrize(
    "mention",
    [
        "The council refused to publish a confidential review of the kiln, a spokeswoman said.",
        "The Supplier shall not use the Confidential Information for any other purpose.",
        "This e-mail and its attachments are confidential. If you are not the addressee, delete it and do not copy it.",
        "Should every draft say “Company Confidential”?",
        "The secret of a good glaze is patience.",
    ],
)
def test_talk_of_confidentiality_is_no_label(mention):
    assert score(f"{mention}\n\n{BODY}") < 0.4
    assert score(f"{BODY}{mention}\n") < 0.4


def test_a_marking_on_a_file_from_long_ago_counts_for_less():
    text = f"SECRET\n\n{BODY}"

    assert score(text, format="pdf", created=datetime(1990, 1, 1, tzinfo=UTC)) < 0.5 < score(text, format="pdf")
    assert score(text, format="pdf", created=datetime(1970, 1, 1, tzinfo=UTC)) == score(text, format="pdf")


def test_cues_are_whole_words_and_the_longest_wins():
    page = Page("Confidentiality restrictions: STRICTLY\nconfidential; it must not be shared")

    assert [cue.phrase for cue in find_cues(page)] == ["strictly confidential", "not be shared"]


def test_a_page_full_of_cues_is_judged_by_both_ends():
    cues = find_cues(Page("Restricted. " + "A secret. " * 500 + "Confidential"))

    assert (len(cues), cues[0].phrase, cues[-1].phrase) == (MAX_CUES, "restricted", "confidential")


def test_the_features_of_a_cue():
    page = Page(f"{BODY}It is not Confidential in 2030?", "html")

    assert features(page, find_cues(page)[0]) == {
        *("type:word", "case:initial", "negated", "place:bottom", "format:web"),
        *("left0:negation", "left1:be", "left2:pronoun", "right0:preposition", "right1:number", "right2:edge"),
        *("over:3", "runs-on", "question"),
    }


def test_the_kernel_sum_and_the_sigmoid():
    # The cue (1, 0) lies at squared distances 0 and 2 from the supports (1, 0) and (0, 1).
    svm = LabelSvm(["a", "b"], ["80", "40"], [2, -1], intercept=-1, gamma=0.5, slope=2, offset=-0.5)

    assert svm.chances([{"a", "unknown"}])[0] == pytest.approx(1 / (1 + math.exp(-2 * (2 - 1 / math.e - 1) + 0.5)))


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        ([0.55], 0.55),
        ([0.9, 0.45, 0.45], 0.9),
        ([0.8, 0.1, 0.3], 0.2),
        ([0.8, 0.1], 0.8),
        ([0.95, 0.1, 0.1], 0.95),
        ([0.9, 0.7, 0.1], 0.8),
    ],
)
def test_the_sure_cues_vote(chances, expected):
    assert vote(chances) == pytest.approx(expected)


def test_the_shipped_weights_are_those_of_the_training_sentences():
    svm, accuracy = refit.refit()
    cues = [held for _, held, _ in refit.examples()]

    assert shipped().chances(cues) == pytest.approx(svm.chances(cues), abs=0.03)
    assert accuracy > 0.9
