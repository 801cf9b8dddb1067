"""Decides every verdict, holds every threshold, and says why in one sentence.

Scores keep to bands, so that one number orders all pages: alarms from 0.5 up, where the score is the confidence that
the passages come from the document; suspected pages from 0.25; clear ones below that.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scoring.arrays import Ints
from scoring.detectors.hyperbolic import DEFAULT_RADIUS, Measure
from scoring.detectors.vectors import TermSpace, Window, distance_at
from scoring.evidence import Match, Opinion, Verdict
from scoring.screen import Watch

ALARM = 0.5  # a match's confidence
VERBATIM = 0.8  # the share of a copy's words that stand in the document's order
SUSPICION = 0.25  # the least score of a suspected page
CONVICTING_TAIL = 0.0175  # a cautious estimate: about half this share of innocent pages is convicted
LABELLED = 0.6  # the chance that a page is marked confidential

# The share of a profile's terms that a window must hold (the squared cosine), by the number of terms.
TERM_COUNTS = (3, 5, 10, 30)
TYPED_SHARES = (0.72, 0.66, 0.55, 0.4)
PROPOSED_SHARES = (0.9, 0.87, 0.8, 0.68)
RESEMBLING_SHARE = 0.3  # enough to follow a page's links
RESEMBLING_CONFIDENCE = 0.2
RESEMBLING_TAIL = 0.05
LABELLED_SHARE = 0.5  # of proposed terms, for a label beside them to count
TELLING_SURPRISE = 3.5  # a typed term this rare is a name: beside it alone, a label counts
LABEL_REACH = 400  # words

# How strong each ground for suspicion is at most, from 0 to 1. They order suspected pages, and decide nothing.
TRIPWIRE_STRENGTH, LABEL_STRENGTH, TERMS_STRENGTH = 0.9, 0.7, 0.7
GRAPHS_STRENGTHS = (0.6, 0.2)  # at a tail of 0, and at the convicting one

_JUST_UNDER = 0.99  # keeps a value inside its band
_LEAST_COSINE = 0.01
_GRAVITY = {verdict: place for place, verdict in enumerate(Verdict)}


@dataclass(frozen=True)
class Facts:
    """What the detectors found on a page for one profile."""

    matches: Sequence[Match] = ()
    opinions: Mapping[str, Opinion] = field(default_factory=dict)
    tripped: Sequence[str] = ()  # the tripwires' words, as the page has them
    terms: Sequence[str] = ()  # those in the nearest window, the most telling first
    label: str | None = None  # a confidentiality label that stands beside the terms


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    score: float
    why: str
    alarms: tuple[Match, ...] = ()
    resembles: bool = True


def gravest_first(verdict: Verdict, score: float) -> tuple[int, float]:
    """A sort key."""
    return _GRAVITY[verdict], -score


def measure_for(space: TermSpace, radius: float | None, threshold: float | None) -> Measure:
    """The owner's r and K. Without a K of theirs, K is whatever puts the alarm line at its default distance.

    The more terms, the smaller the share of them that fits in a window, and the less likely it is by chance. Proposed
    terms need more: they describe a subject, and a leak of the documents themselves is found by its passages.
    """
    radius = DEFAULT_RADIUS if radius is None else radius
    if threshold is not None:
        return Measure(radius, threshold)
    shares = TYPED_SHARES if space.shares[space.typed].sum() > 0.5 else PROPOSED_SHARES
    share = np.interp(np.log(max(1, len(space))), np.log(TERM_COUNTS), shares)
    return Measure.drawing(min(distance_at(np.sqrt(share)), _JUST_UNDER * radius), radius)


def close_watch(space: TermSpace, measure: Measure) -> Watch:
    """Met by every page that its terms alone could make suspected."""
    cosine_at_line = max(_LEAST_COSINE, 1 - measure.line**2 / 2)
    return space.watch(space.shares / cosine_at_line**2)


def near_watch(space: TermSpace) -> Watch:
    """Met by two typed terms, a name, or a fair share of the terms: enough to keep a distance, or to back a label."""
    typed = space.typed * np.where(space.surprise >= TELLING_SURPRISE, 1, 0.5)
    return space.watch(np.maximum(typed, ~space.typed * space.shares / RESEMBLING_SHARE))


def backs_label(space: TermSpace, terms: Ints, window: Window | None) -> bool:
    """Whether these terms, standing near a confidentiality label, tie it to the profile. The window is their best."""
    typed = space.surprise[(np.bincount(terms, minlength=len(space)) > 0) & space.typed]
    if len(typed) > 1 or (typed >= TELLING_SURPRISE).any():
        return True
    return window is not None and window.cosine**2 >= LABELLED_SHARE


def resembles(match: Match) -> bool:
    return match.confidence >= RESEMBLING_CONFIDENCE


def _graded(match: Match) -> Match:
    if match.confidence < ALARM:
        return match
    return replace(match, verdict=copied_or_reworded(match.verbatim))


def copied_or_reworded(verbatim: float) -> Verdict:
    return Verdict.COPIED if verbatim >= VERBATIM else Verdict.REWORDED


def decide(facts: Facts, measure: Measure) -> Ruling:
    graded = sorted(map(_graded, facts.matches), key=lambda match: gravest_first(match.verdict, match.confidence))
    if alarms := tuple(match for match in graded if match.verdict != Verdict.CLEAR):
        return Ruling(alarms[0].verdict, max(match.confidence for match in alarms), _explain(alarms), alarms)
    if suspicions := list(_suspicions(facts, measure)):
        strength = 1 - math.prod(1 - each for each, _ in suspicions)
        return Ruling(Verdict.SUSPECTED, SUSPICION + _JUST_UNDER * (ALARM - SUSPICION) * strength, suspicions[0][1])
    confidence, share = graded[0].confidence if graded else 0.0, _score(facts, "cosine") ** 2
    is_near = any(map(resembles, graded)) or share >= RESEMBLING_SHARE or _tail(facts) <= RESEMBLING_TAIL
    score = _JUST_UNDER * SUSPICION * max(confidence / ALARM, share, CONVICTING_TAIL / _tail(facts))
    return Ruling(Verdict.CLEAR, score, "Nothing on the page is shown to come from this profile.", (), is_near)


def _suspicions(facts: Facts, measure: Measure) -> Iterator[tuple[float, str]]:
    """Each ground for suspicion, with its strength from 0 to 1. The first is the one to tell."""
    if facts.tripped:
        yield TRIPWIRE_STRENGTH, f"The page trips a tripwire: {_listed(facts.tripped)}."
    if facts.label and (chance := _score(facts, "label")) >= LABELLED:
        yield LABEL_STRENGTH * chance, f"The page is marked “{facts.label}” beside the profile's terms."
    if _score(facts, "hyperbolic") > measure.threshold:
        share = _score(facts, "cosine") ** 2
        yield TERMS_STRENGTH * share, f"The page is about the profile's terms: {_listed(facts.terms)}."
    if (tail := _tail(facts)) <= CONVICTING_TAIL:
        strength = float(np.interp(tail, (0, CONVICTING_TAIL), GRAPHS_STRENGTHS))
        yield strength, "Part of the page reads like the confidential documents and unlike the public text."


def _explain(alarms: Sequence[Match]) -> str:
    first, others = alarms[0], len(alarms) - 1
    verb = "copies" if first.verdict == Verdict.COPIED else "rewords"
    more = f", and draws on {others} other document{'s' * (others > 1)}" if others else ""
    return f"The page {verb} {_extent(first.exposure)} of {first.document}{more}."


def _extent(share: float) -> str:
    percent = f"{share:.0%}"
    return "under 1%" if share < 0.01 else "all" if percent == "100%" else percent


def _listed(words: Sequence[str], limit: int = 4) -> str:
    quoted = [f"“{word}”" for word in words[:limit]] + [f"{len(words) - limit} more"] * (len(words) > limit)
    return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))


def _score(facts: Facts, detector: str) -> float:
    return (detector in facts.opinions and facts.opinions[detector].score) or 0.0


def _tail(facts: Facts) -> float:
    """The graphs' estimate of the chance that an innocent page scores as high; 1 where they must not convict."""
    return float(min((opinion.details.get("tail", 1.0) for opinion in facts.opinions.values()), default=1.0))
