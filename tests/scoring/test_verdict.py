import pytest

from scoring.decision.verdict import decide
from scoring.results import DetectorResult, Match, Verdict
from scoring.terms.hyperbolic import HyperbolicMeasure

MEASURE = HyperbolicMeasure(1.5, 0.6)


def match(confidence, verbatim=1.0, exposure=0.4, name="memo.docx"):
    return Match(1, name, confidence, verbatim, exposure, ())


def graphs(p_value=None):
    return {"likeness": DetectorResult(90.0, p_value=p_value)}


def quoting(score, *words):
    return DetectorResult(score, quotes=words)


def decision(matches=(), **results):
    return decide(matches, results, MEASURE)


@pytest.mark.parametrize(
    ("decided", "expected"),
    [
        (decision([match(0.5, 0.8)]), Verdict.COPIED),
        (decision([match(0.5, 0.79)]), Verdict.REWORDED),
        (decision([match(0.49)]), Verdict.CLEAR),
        (decision([match(0.9, 0.1)], tripwire=quoting(1, "heron")), Verdict.REWORDED),
        (decision(**graphs(0.0)), Verdict.SUSPECTED),
        (decision(**graphs(0.03)), Verdict.CLEAR),
        (decision(**graphs()), Verdict.CLEAR),
        (decision(hyperbolic=quoting(0.6)), Verdict.CLEAR),
        (decision(hyperbolic=quoting(0.61, "kiln")), Verdict.SUSPECTED),
        (decision(label=quoting(0.99)), Verdict.CLEAR),
        (decision(label=quoting(0.1, "Secret")), Verdict.CLEAR),
    ],
)
def test_the_verdict(decided, expected):
    assert decided.verdict == expected


def test_only_alarms_are_kept_and_the_gravest_is_told():
    ruling = decision([match(0.2, name="c"), match(0.99, 0.3, name="b"), match(0.9, name="a")])

    assert [(alarm.document, alarm.verdict) for alarm in ruling.alarms] == [("a", "copied"), ("b", "reworded")]
    assert (ruling.score, ruling.why) == (0.99, "The page copies 40% of a, and draws on 1 other document.")


@pytest.mark.parametrize(("exposure", "words"), [(0.001, "under 1%"), (0.999, "all")])
def test_exposure_is_not_rounded_to_nonsense(exposure, words):
    assert decision([match(0.9, 0.2, exposure)]).why == f"The page rewords {words} of memo.docx."


def test_one_score_orders_pages_across_verdicts():
    everything = dict.fromkeys(("hyperbolic", "cosine", "label", "tripwire"), quoting(1.0, "kiln")) | graphs(0.0)
    descending = [
        decision([match(0.5)]),
        decision(**everything),
        decision(tripwire=quoting(1, "heron")),
        decision(**graphs(0.005)),
        decision([match(0.499)]),
        decision([match(0.1)]),
        decision(),
    ]
    scores = [decided.score for decided in descending]

    assert scores == sorted(set(scores), reverse=True)


def test_a_near_miss_is_worth_following():
    assert decision([match(0.3)]).resembles
    assert not decision([match(0.01)]).resembles
