"""The last step: decides the verdict by the `thresholds`, and says why in one sentence.

Scores keep to bands, so that one number orders all pages: alarms from 0.5 up, where the score is the confidence that
the passages come from the document; suspected pages from 0.25; clear ones below that.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scoring.decision import thresholds
from scoring.decision.thresholds import ALARM, MAX_P_VALUE
from scoring.results import DetectorResult, Match, MatchKind, Verdict
from scoring.terms.hyperbolic import HyperbolicMeasure

SUSPICION = 0.25  # the least score of a suspected page

# How strong each ground for suspicion is at most, from 0 to 1. They order suspected pages, and decide nothing.
TRIPWIRE_STRENGTH, LABEL_STRENGTH, TERMS_STRENGTH = 0.9, 0.7, 0.7
GRAPHS_STRENGTHS = (0.6, 0.2)  # at a p-value of 0, and at the highest that counts

_JUST_UNDER = 0.99  # keeps a value inside its band
_GRAVITY = {verdict: place for place, verdict in enumerate(Verdict)}
_VERBS = {MatchKind.TRANSLATION: "translates", MatchKind.FACTS: "gives figures from"}
_ABSENT = DetectorResult(None)

Results = Mapping[str, DetectorResult]


@dataclass(frozen=True)
class Decision:
    """A verdict, with its score, its explanation and the matches that it rests on."""

    verdict: Verdict
    score: float
    why: str
    alarms: tuple[Match, ...] = ()
    resembles: bool = True


def gravest_first(verdict: Verdict, score: float) -> tuple[int, float]:
    """A sort key."""
    return _GRAVITY[verdict], -score


def is_near(match: Match) -> bool:
    return match.confidence >= thresholds.NEAR_CONFIDENCE


def alarms(matches: Sequence[Match]) -> tuple[Match, ...]:
    """Those that are confident enough, each with its verdict, the gravest first."""
    graded = (replace(match, verdict=_verdict(match)) for match in matches if match.confidence >= ALARM)
    return tuple(sorted(graded, key=lambda match: gravest_first(match.verdict, match.confidence)))


def decide(matches: Sequence[Match], results: Results, measure: HyperbolicMeasure) -> Decision:
    confidence = max((match.confidence for match in matches if match.kind != MatchKind.FILE_NAME), default=0.0)
    raised = alarms(matches)
    if confidence >= ALARM:
        return Decision(raised[0].verdict, confidence, _explain(raised), raised)
    if suspicions := list(_suspicions(raised, results, measure)):
        strength = 1 - math.prod(1 - each for each, _ in suspicions)
        score = SUSPICION + _JUST_UNDER * (ALARM - SUSPICION) * strength
        return Decision(Verdict.SUSPECTED, score, suspicions[0][1], raised)
    share, p_value = _term_share(results), _p_value(results)
    near = any(map(is_near, matches)) or share >= thresholds.NEAR_SHARE or p_value <= thresholds.NEAR_P_VALUE
    score = _JUST_UNDER * SUSPICION * max(confidence / ALARM, share, MAX_P_VALUE / p_value)
    return Decision(Verdict.CLEAR, score, "Nothing on the page is shown to come from this profile.", (), near)


def _verdict(match: Match) -> Verdict:
    if match.kind == MatchKind.FILE_NAME:
        return Verdict.SUSPECTED
    is_copy = match.kind == MatchKind.RECORDS or match.verbatim >= thresholds.VERBATIM
    return Verdict.COPIED if is_copy else Verdict.REWORDED


def _suspicions(named: Sequence[Match], results: Results, measure: HyperbolicMeasure) -> Iterator[tuple[float, str]]:
    """Each ground for suspicion, with its strength from 0 to 1. The first is the one to tell."""
    tripwire, label, terms = (results.get(name, _ABSENT) for name in ("tripwire", "label", "hyperbolic"))
    if tripwire.quotes:
        yield TRIPWIRE_STRENGTH, f"The page trips a tripwire: {_listed(tripwire.quotes)}."
    if named:
        files = f"{len(named):,} registered files" if named[1:] else "a registered file"
        yield TRIPWIRE_STRENGTH, f"The page names {files}: {_listed([match.document for match in named], 3)}."
    if label.quotes and (chance := label.score or 0) >= thresholds.LABELLED:
        yield LABEL_STRENGTH * chance, f"The page is marked “{label.quotes[0]}” beside the profile's terms."
    if (terms.score or 0) > measure.threshold:
        yield TERMS_STRENGTH * _term_share(results), f"The page is about the profile's terms: {_listed(terms.quotes)}."
    if (p_value := _p_value(results)) <= MAX_P_VALUE:
        strength = float(np.interp(p_value, (0, MAX_P_VALUE), GRAPHS_STRENGTHS))
        yield strength, "Part of the page reads like the confidential documents and unlike the public text."


def _explain(alarms: Sequence[Match]) -> str:
    first, others = alarms[0], sum(match.verdict != Verdict.SUSPECTED for match in alarms) - 1
    verb = _VERBS.get(first.kind, "copies" if first.verdict == Verdict.COPIED else "rewords")
    more = f", and draws on {others} other document{'s' * (others > 1)}" if others else ""
    if first.kind == MatchKind.RECORDS and (records := first.records):
        count = "all" if records.count == records.total else f"{records.count:,} of the"
        share = "" if records.count == records.total else f" ({_extent(records.count / records.total, 'over 99%')})"
        held = f"{count} {records.total:,} records{share} in {first.document}"
        return f"The page holds {held}, with {_listed(records.columns, 6)}{more}."
    return f"The page {verb} {_extent(first.exposure)} of {first.document}{more}."


def _extent(share: float, whole: str = "all") -> str:
    percent = f"{share:.0%}"
    return "under 1%" if share < 0.01 else whole if percent == "100%" else percent


def _listed(words: Sequence[str], limit: int = 4) -> str:
    quoted = [f"“{word}”" for word in words[:limit]] + [f"{len(words) - limit} more"] * (len(words) > limit)
    return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))


def _term_share(results: Results) -> float:
    return (results.get("cosine", _ABSENT).score or 0.0) ** 2


def _p_value(results: Results) -> float:
    return min((result.p_value for result in results.values() if result.p_value is not None), default=1.0)
