"""The pipeline: a page in, assessments out. Retrievers nominate, verifiers and detectors score, the verdict decides."""

from collections.abc import Collection, Sequence

from scoring.decision import verdict
from scoring.detectors import DETECTORS, RANKING_DETECTORS, DetectorInput, near_miss_rule, page_label
from scoring.fitting import FittedProfile
from scoring.inputs import Page
from scoring.matching.matcher import Matcher
from scoring.matching.passages import without_explained
from scoring.matching.rewording.encoder import Encoder
from scoring.multilingual.model import MultilingualModel
from scoring.results import Assessment, DetectorResult, Match, Verdict
from scoring.retrieval.batch import PageBatch
from scoring.retrieval.prefilter import Prefilter

_NEAR_MISS = -1  # in place of a detector's number


class Scorer:
    def __init__(
        self,
        profiles: Sequence[FittedProfile],
        encoder: Encoder | None = None,
        multilingual: MultilingualModel | None = None,
    ) -> None:
        self._profiles = profiles
        supplements = {number: profile.supplement for number, profile in enumerate(profiles) if profile.supplement}
        self._supplemented = list(supplements)  # to the matcher, each supplement is one more profile
        self._matcher = Matcher([*(one.documents for one in profiles), *supplements.values()], encoder, multilingual)
        rules = [(number, _NEAR_MISS, near_miss_rule(profile.terms)) for number, profile in enumerate(profiles)]
        rules += [
            (number, place, rule)
            for number, profile in enumerate(profiles)
            for place, detector in enumerate(DETECTORS)
            for rule in detector.rules(profile)
        ]
        self._prefilter = Prefilter([rule for *_, rule in rules])
        self._owners = [(number, place) for number, place, _ in rules]  # the profile and detector of each rule

    def assess(
        self, page: Page, batch: PageBatch | None = None, *, every_detector: bool = False, near_misses: bool = True
    ) -> list[Assessment]:
        """One for each profile that was nominated, gravest first. None at all means that the page is clear.

        A caller that keeps no distances and follows no links can do without `near_misses`. The findings are the same.
        So they are if the page is one of a `batch`, which is only quicker.
        """
        matches = self._matcher.match(page, batch, exhaustive=every_detector)
        for place, number in enumerate(self._supplemented, len(self._profiles)):
            if place in matches:
                matches[number] = without_explained([*matches.pop(place), *matches.get(number, ())])
        met = {self._owners[rule] for rule in self._prefilter.met(page.tokens.stems)}
        if not (near_misses or every_detector):
            matches = {number: own for number, own in matches.items() if any(map(verdict.is_near, own))}
            if met and not page_label(page).details.spans:  # only a label makes a finding of a near miss
                met = {(number, place) for number, place in met if place != _NEAR_MISS}
        nominated = range(len(self._profiles)) if every_detector else sorted({number for number, _ in met} | {*matches})
        assessments = [self._assess(number, page, matches.get(number, ()), met, every_detector) for number in nominated]
        return sorted(assessments, key=lambda one: verdict.gravest_first(one.verdict, one.score))

    def rank(self, page: Page, profile_id: int) -> Assessment:
        """What the ranking methods make of a page that has proved clear. It seeks no passages, and decides nothing."""
        profile = next(profile for profile in self._profiles if profile.id == profile_id)
        given = DetectorInput(profile, profile.documents.store.public.blanked_from(page), ())
        results = {name: result for one in RANKING_DETECTORS for name, result in one.score(given).items()}
        distance, counts = (given.window.distance, given.window.term_counts) if given.window else (None, {})
        return Assessment(profile.id, profile.name, Verdict.CLEAR, 0.0, "", (), results, (), distance, counts)

    def _assess(
        self, number: int, page: Page, matches: Sequence[Match], met: Collection[tuple[int, int]], every_detector: bool
    ) -> Assessment:
        profile, results, waiting = self._profiles[number], dict[str, DetectorResult](), []
        given = DetectorInput(profile, profile.documents.store.public.blanked_from(page), matches)
        for place, detector in enumerate(DETECTORS):
            if every_detector or detector.is_needed(given, (number, place) in met):
                results |= detector.score(given)
            else:
                waiting.append(detector)
        other_grounds = False
        if (decision := verdict.decide(matches, results, profile.measure)).verdict != Verdict.CLEAR:
            without_terms = results | {"hyperbolic": DetectorResult(None)}
            other_grounds = verdict.decide(matches, without_terms, profile.measure).verdict != Verdict.CLEAR
            for detector in waiting:
                results |= detector.score(given)
            decision = verdict.decide(matches, results, profile.measure)
        near = every_detector and decision.verdict == Verdict.CLEAR  # for a person who asks how near it came
        tripwire = results.pop("tripwire", DetectorResult(None))
        return Assessment(
            profile_id=profile.id,
            profile=profile.name,
            verdict=decision.verdict,
            score=decision.score,
            why=decision.why,
            matches=decision.alarms or (tuple(filter(verdict.is_near, matches)) if near else ()),
            detectors=results,
            tripwires=tripwire.details.spans,
            distance=given.window.distance if given.window else None,
            term_counts=given.window.term_counts if given.window else {},
            resembles=decision.resembles,
            other_grounds=other_grounds,
        )
