"""Fuses the ranking methods' scores into one number from 0 to 1, which orders a profile's pages. It decides nothing.

The four methods that say how near a page is to the profile's subject make one logistic score. That is joined to the
confidence in the page's closest passage by a noisy OR, so either can lift a page. The weights were chosen with
`benchmarks.ranking`; reciprocal rank fusion did worse there than the best method alone.
"""

import math
from collections.abc import Mapping

from scoring.decision.thresholds import ALARM
from scoring.decision.verdict import SUSPICION
from scoring.results import Assessment
from scoring.terms.hyperbolic import DEFAULT_RADIUS, similarities

# Of the hyperbolic similarity, ln(1 + I²R), ln(1 + CoBAn), and the linear classifier's score, which is log-odds.
HYPERBOLIC, I2R, COBAN, LINEAR, INTERCEPT = 0.5, 1.5, 0.2, 1.2, -12.0
SUBJECT_CEILING = 0.25  # a page on the subject never outranks a passage that nearly raised an alarm
_SPREAD = 0.2  # a power that draws the many small values apart, and changes no order


def strength(distance: float | None, scores: Mapping[str, float | None]) -> float:
    """From a page's distance and its `passages`, `i2r`, `coban` and `linear` scores. One that is absent counts as 0."""
    passages, i2r, coban, linear = (scores.get(name) or 0.0 for name in ("passages", "i2r", "coban", "linear"))
    # At the default radius, so that tuning changes no order.
    hyperbolic = 0.0 if distance is None else float(similarities(distance, DEFAULT_RADIUS))
    odds = INTERCEPT + HYPERBOLIC * hyperbolic + I2R * math.log1p(i2r) + COBAN * math.log1p(coban) + LINEAR * linear
    subject = SUBJECT_CEILING * (1 + math.tanh(odds / 2)) / 2
    return math.pow(passages + subject - passages * subject, _SPREAD)


def fuse(score: float, distance: float | None, scores: Mapping[str, float | None]) -> float:
    """The strength, within the band of the verdict's own `score`: leaks, then suspected pages, then near misses."""
    low, high = (ALARM, 1.0) if score >= ALARM else (SUSPICION, ALARM) if score >= SUSPICION else (0.0, SUSPICION)
    return low + (high - low) * strength(distance, scores)


def fusion_of(assessment: Assessment) -> float:
    """Of a page that is judged alone, so that I²R has no other pages to weigh its terms by."""
    scores = {name: result.score for name, result in assessment.detectors.items()}
    return fuse(assessment.score, assessment.distance, scores)
