"""The detectors, which score a page against a profile's terms, tripwires and learnt models. None of them decides."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np

from scoring.context import models
from scoring.decision import thresholds
from scoring.fitting import FittedProfile
from scoring.inputs import Page
from scoring.labels.classifier import detect_label
from scoring.numeric.arrays import Ints, ranges
from scoring.results import DetectorResult, Highlights, Match, MatchKind, Offsets
from scoring.retrieval.prefilter import PrefilterRule
from scoring.terms import i2r
from scoring.terms.vectors import WINDOW, TermSpace, TermWindow, distance_at
from scoring.text import boilerplate
from scoring.text.phrases import PhraseOccurrences

MAX_QUOTE = 80  # characters
_LEAST_COSINE = 0.01
_RELATIONS = {
    MatchKind.FACTS: "give a document's figures",
    MatchKind.TRANSLATION: "are in another language",
    MatchKind.RECORDS: "hold a table's records",
}

page_label = lru_cache(1)(detect_label)  # the same for every profile that a page is nominated for


@dataclass(frozen=True)
class DetectorInput:
    """One page against one profile, with the work that several detectors share."""

    profile: FittedProfile
    page: Page  # with the profile's public text blanked out
    matches: Sequence[Match]

    @cached_property
    def terms(self) -> PhraseOccurrences:
        return self.profile.terms.phrases.find(self.page.tokens.stems)

    @cached_property
    def window(self) -> TermWindow | None:
        space = self.profile.terms
        if self.profile.sealed:  # its terms have no names, but those that are on the page can be read there
            spelt = dict(zip(self.terms.kinds.tolist()[::-1], self.terms.spans(self.page.tokens)[::-1], strict=True))
            space = replace(space, names=[self.quote(spelt.get(term, (0, 0))) for term in range(len(space))])
        return None if self.are_standard(self.terms) else space.nearest(self.terms, self.page.tokens)

    def are_standard(self, terms: PhraseOccurrences) -> bool:
        """Whether they are all boilerplate amid boilerplate, as "hereunder" is in any contract."""
        return boilerplate.are_expected(self.page.tokens, ranges(terms.positions, terms.lengths))

    def quote(self, span: Offsets) -> str:
        return " ".join(self.page.text[slice(*span)].split())[:MAX_QUOTE]


class Detector(Protocol):
    """Methods that share their work share a detector. Every detector runs on a page that proves to be a finding."""

    def rules(self, profile: FittedProfile) -> Iterable[PrefilterRule]:
        """For the prefilter: a page that meets one is nominated for the profile."""
        return ()

    def is_needed(self, given: DetectorInput, rule_met: bool) -> bool:
        """Whether its result could change the verdict or the score of a nominated page."""
        return rule_met

    def score(self, given: DetectorInput) -> Mapping[str, DetectorResult]:
        """A result under the name of each method that it runs."""


class PassageDetector(Detector):
    """Reports the matcher's best confidence beside the other scores."""

    def is_needed(self, given: DetectorInput, rule_met: bool) -> bool:
        return True

    def score(self, given: DetectorInput) -> dict[str, DetectorResult]:
        passages = (match for match in given.matches if match.kind != MatchKind.FILE_NAME)
        if best := max(passages, key=lambda match: match.confidence, default=None):
            result = DetectorResult(best.confidence, (f"The closest passages {_relation(best)}.",))
        elif given.profile.documents.store.ids:
            result = DetectorResult(0.0, ("No passage resembles a registered document.",))
        else:
            result = DetectorResult(None, ("The profile has no documents.",))
        return {"passages": result}


def _relation(match: Match) -> str:
    """How a match's passages stand to their document."""
    if match.kind in _RELATIONS:
        return _RELATIONS[match.kind]
    share = f"{match.verbatim:.0%}"
    return {"0%": "are put in other words", "100%": "are word for word"}.get(share, f"are {share} word for word")


class TermDetector(Detector):
    """The hyperbolic, cosine and Dice measures of the window that is nearest to the profile's terms."""

    def rules(self, profile: FittedProfile) -> Iterator[PrefilterRule]:
        cosine_at_line = max(_LEAST_COSINE, 1 - profile.measure.line**2 / 2)
        yield profile.terms.prefilter_rule(profile.terms.shares / cosine_at_line**2)

    def is_needed(self, given: DetectorInput, rule_met: bool) -> bool:
        return True  # a near miss keeps its distance

    def score(self, given: DetectorInput) -> dict[str, DetectorResult]:
        space, measure = given.profile.terms, given.profile.measure
        if not (window := given.window):
            return dict.fromkeys(("hyperbolic", "cosine", "dice"), _without_window(space))
        held = (f"Terms within {WINDOW} words: {len(window.terms)} of {len(space)} ({', '.join(window.terms)}).",)
        distance = window.distance
        lies = f"The page lies at distance {distance:.2f} from the profile; the alarm line is at {measure.line:.2f}."
        return {
            "hyperbolic": DetectorResult(measure.similarity(distance), (lies,), quotes=tuple(window.terms)),
            "cosine": DetectorResult(window.cosine, held, Highlights(spans=window.spans)),
            "dice": DetectorResult(window.dice, held),
        }


class I2rDetector(Detector):
    def score(self, given: DetectorInput) -> dict[str, DetectorResult]:
        if not (window := given.window):
            return {"i2r": _without_window(given.profile.terms)}
        strength = i2r.link_strength(given.profile.terms.relevance, window.term_counts)
        return {"i2r": DetectorResult(strength, (f"{len(window.terms)} shared terms link the profile to the page.",))}


class TripwireDetector(Detector):
    def rules(self, profile: FittedProfile) -> Iterable[PrefilterRule]:
        return (tripwire.rule for tripwire in profile.tripwires)

    def score(self, given: DetectorInput) -> dict[str, DetectorResult]:
        spans = tuple(sorted({span for one in given.profile.tripwires for span in one.tripped(given.page.tokens)}))
        quotes = tuple(dict.fromkeys(map(given.quote, spans)))
        return {"tripwire": DetectorResult(float(bool(spans)), (), Highlights(spans=spans), quotes)}


class LabelDetector(Detector):
    """Confidentiality labels. It quotes one only where the terms beside it tie it to the profile."""

    def is_needed(self, given: DetectorInput, rule_met: bool) -> bool:
        return _tie_to_profile(given.profile.terms, given.terms.kinds, given.window)

    def score(self, given: DetectorInput) -> dict[str, DetectorResult]:
        result = page_label(given.page)
        tied = next((span for span in result.details.spans if self._is_tied(given, span)), None)
        return {"label": replace(result, quotes=(given.quote(tied),)) if tied else result}

    def _is_tied(self, given: DetectorInput, label: Offsets) -> bool:
        space, tokens = given.profile.terms, given.page.tokens
        near = given.terms[abs(given.terms.positions - tokens.starts.searchsorted(label[0])) <= thresholds.LABEL_REACH]
        return _tie_to_profile(space, near.kinds, space.nearest(near, tokens)) and not given.are_standard(near)


@dataclass(frozen=True)
class ContextDetector(Detector):
    """CoBAn, CBDLP, AGW and the two classifiers, which cost more than the other detectors together."""

    ranking_only: bool = False

    def rules(self, profile: FittedProfile) -> Iterator[PrefilterRule]:
        yield profile.context.prefilter_rule

    def is_needed(self, given: DetectorInput, rule_met: bool) -> bool:
        return rule_met or not given.profile.context.models  # to abstain costs nothing, and spares a second reading

    def score(self, given: DetectorInput) -> dict[str, DetectorResult]:
        if not given.profile.sealed:
            return given.profile.context.score(given.page, ranking_only=self.ranking_only)
        # A file may hold graphs whose arrays do not fit together. That must not cost other profiles the page.
        try:
            results = given.profile.context.score(given.page, ranking_only=self.ranking_only)
            json.dumps(list(map(asdict, results.values())), allow_nan=False)  # as they will be stored
        except Exception:  # noqa: BLE001 - the graphs fail in any way that their maker likes
            return dict.fromkeys(
                models.NAMES, DetectorResult(None, ("The sealed graphs are unsound. Seal the profile again.",))
            )
        return results


DETECTORS: tuple[Detector, ...] = (
    PassageDetector(),
    TermDetector(),
    TripwireDetector(),
    LabelDetector(),
    ContextDetector(),
    I2rDetector(),
)
RANKING_DETECTORS = (TermDetector(), ContextDetector(ranking_only=True), I2rDetector())
DETECTOR_NAMES = ("passages", "hyperbolic", "cosine", "dice", "i2r", *models.NAMES, "label")  # those that users see


def near_miss_rule(space: TermSpace) -> PrefilterRule:
    """Met by a window with two typed terms, one name, or a fair share of the proposed terms."""
    typed = space.typed * np.where(space.surprise >= thresholds.NAME_SURPRISE, 1, 0.5)
    return space.prefilter_rule(np.maximum(typed, ~space.typed * space.shares / thresholds.NEAR_SHARE))


def measured_within(space: TermSpace, line: float) -> float:
    """The distance within which every page is nominated, and so has its distance taken, under this alarm line."""
    if space.typed.all():
        return math.inf
    # The most that a window holds without meeting the rule for near misses: proposed terms, or one typed word and some.
    words = space.shares[space.typed & (space.surprise < thresholds.NAME_SURPRISE)]
    share = max(thresholds.NEAR_SHARE, words.max(initial=0) + thresholds.NEAR_SHARE / 2)
    return max(line, distance_at(math.sqrt(min(1.0, share))))


def _tie_to_profile(space: TermSpace, terms: Ints, window: TermWindow | None) -> bool:
    """Whether these terms would tie a label near them to the profile. The window is their best."""
    typed = space.surprise[(np.bincount(terms, minlength=len(space)) > 0) & space.typed]
    if len(typed) > 1 or (typed >= thresholds.NAME_SURPRISE).any():
        return True
    return window is not None and window.cosine**2 >= thresholds.LABELLED_SHARE


def _without_window(space: TermSpace) -> DetectorResult:
    if not len(space):
        return DetectorResult(None, ("The profile has no terms.",))
    lacking = "The term is not on the page." if len(space) == 1 else f"No two terms stand within {WINDOW} words."
    return DetectorResult(0.0, (lacking, "Standard wording does not count."))
