"""A page in, assessments out: the screens nominate profiles, the detectors study the page, the verdict decides."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from scoring import verdict
from scoring.detectors.labels.classifier import Labels
from scoring.evidence import Assessment
from scoring.fitting import Fitted
from scoring.page import Page
from scoring.passages.encoder import Encoder
from scoring.passages.matcher import Matcher
from scoring.screen import Screen, Watch
from scoring.sealing.matching import SealedMatcher
from scoring.study import Study


class _Call(Enum):
    """Why the screen nominates a profile."""

    NEAR = auto()  # a finding only if the page also bears a label
    CLOSE = auto()
    GRAPHS = auto()  # which cost more than the other detectors together


class Scorer:
    def __init__(self, fitted: Sequence[Fitted], encoder: Encoder | None = None) -> None:
        self._fitted = fitted
        self._matcher = Matcher([profile.passages for profile in fitted], encoder)
        self._sealed = SealedMatcher(fitted)
        watches = [(number, *watch) for number, profile in enumerate(fitted) for watch in _watches(profile)]
        self._screen = Screen([watch for _, _, watch in watches])
        self._calls = [(number, call) for number, call, _ in watches]

    def assess(self, page: Page, *, every_detector: bool = False, near_misses: bool = True) -> list[Assessment]:
        """One for each profile that was nominated, gravest first. None at all means that the page is clear.

        A caller that keeps no distances and follows no links can do without `near_misses`. The findings are the same.
        """
        matches = self._matcher.match(page, exhaustive=every_detector)
        for number, match in self._sealed.match(page):
            matches.setdefault(number, []).append(match)
        if not (near_misses or every_detector):
            matches = {number: own for number, own in matches.items() if any(map(verdict.resembles, own))}
        calls = {self._calls[watch] for watch in self._screen.met(page.tokens.stems)}
        if not (matches or calls or every_detector):
            return []
        labels, assessments = Labels(), []
        near = near_misses or labels.study(page)["label"].details.get("spans")
        nominated = {number for number, call in calls if near or call != _Call.NEAR} | matches.keys()
        for number in range(len(self._fitted)) if every_detector else sorted(nominated):
            study = Study(self._fitted[number], page, matches.get(number, []), labels)
            with_graphs = (number, _Call.GRAPHS) in calls
            assessments.append(study.assessment(with_graphs=with_graphs, every_detector=every_detector))
        return sorted(assessments, key=lambda one: verdict.gravest_first(one.verdict, one.score))


def _watches(profile: Fitted) -> Iterator[tuple[_Call, Watch]]:
    yield _Call.NEAR, verdict.near_watch(profile.terms)
    yield _Call.CLOSE, verdict.close_watch(profile.terms, profile.measure)
    yield from ((_Call.CLOSE, wire.watch) for wire in profile.wires)
    yield _Call.GRAPHS, profile.graphs.watch
