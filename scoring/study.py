"""The detectors' work on one page for one profile, handed to the verdict."""

from collections.abc import Sequence
from functools import cached_property

from scoring import stock, verdict
from scoring.arrays import Flags, ranges
from scoring.detectors import i2r
from scoring.detectors.labels.classifier import Labels
from scoring.detectors.protocol import Detector
from scoring.detectors.vectors import Window
from scoring.evidence import Assessment, Match, Opinion, Verdict
from scoring.fitting import Fitted
from scoring.page import Page
from scoring.sealing.studying import ImportedGraphs, spelt_by_page

MAX_QUOTE = 80  # characters


class Study:
    """Each detector runs only where it could change the verdict, until the page proves a finding: then all do."""

    def __init__(self, profile: Fitted, page: Page, matches: Sequence[Match], labels: Labels) -> None:
        self._profile, self._matches = profile, matches
        self._page = page = profile.passages.public.blanked_from(page)
        self._found = profile.terms.phrases.find(page.tokens.stems)
        sealed = profile.sealed is not None
        terms = spelt_by_page(profile.terms, self._found, page) if sealed else profile.terms
        self._window = terms.nearest(self._found, page.tokens)
        self._tripped = sorted({span for wire in profile.wires for span in wire.tripped(page.tokens)})
        self._opinions = {"passages": _passages_opinion(profile, matches), **_term_opinions(profile, self._window)}
        graphs = ImportedGraphs(profile.graphs) if sealed else profile.graphs
        self._waiting: dict[str, Detector] = {"labels": labels, "graphs": graphs}

    def assessment(self, *, with_graphs: bool, every_detector: bool) -> Assessment:
        profile, window = self._profile, self._window
        if verdict.backs_label(profile.terms, self._found.kinds, window):
            self._consult("labels")
        if with_graphs:
            self._consult("graphs")
        if (ruling := self._ruling()).verdict != Verdict.CLEAR or every_detector:
            self._consult(*self._waiting)
            self._opinions["i2r"] = (
                i2r.opinion(profile.terms.relevance, window.term_counts) if window else profile.terms.without_window()
            )
            ruling = self._ruling()
        return Assessment(
            profile_id=profile.id,
            profile=profile.name,
            verdict=ruling.verdict,
            score=ruling.score,
            why=ruling.why,
            matches=ruling.alarms,
            opinions=self._opinions,
            tripwires=tuple(self._tripped),
            distance=window.distance if window else None,
            term_counts=window.term_counts if window else {},
            resembles=ruling.resembles,
        )

    def _consult(self, *names: str) -> None:
        for name in names:
            self._opinions |= self._waiting.pop(name).study(self._page)

    def _ruling(self) -> verdict.Ruling:
        tripped = list(dict.fromkeys(map(self._quote, self._tripped)))
        terms = self._window.terms if self._window else ()
        facts = verdict.Facts(self._matches, self._opinions, tripped, terms, self._label_beside_terms())
        return verdict.decide(facts, self._profile.measure)

    def _label_beside_terms(self) -> str | None:
        labels = self._opinions["label"].details.get("spans", ()) if "label" in self._opinions else ()
        return next((self._quote(label) for label in labels if self._is_backed(label)), None)

    def _is_backed(self, label: tuple[int, int]) -> bool:
        """Any marked contract says "hereunder", so the terms beside a label must hold more than standard wording."""
        space, tokens = self._profile.terms, self._page.tokens
        near = self._found[abs(self._found.positions - tokens.starts.searchsorted(label[0])) <= verdict.LABEL_REACH]
        if not verdict.backs_label(space, near.kinds, space.nearest(near, tokens)):
            return False
        return not self._expected[ranges(near.positions, near.lengths)].all()

    @cached_property
    def _expected(self) -> Flags:
        return stock.expected(self._page.tokens)

    def _quote(self, span: tuple[int, int]) -> str:
        return " ".join(self._page.text[slice(*span)].split())[:MAX_QUOTE]


def _passages_opinion(profile: Fitted, matches: Sequence[Match]) -> Opinion:
    if not (profile.passages.names or profile.sealed):
        return Opinion(None, ("The profile has no documents.",))
    if not matches:
        return Opinion(0.0, ("No passage resembles a registered document.",))
    best = max(matches, key=lambda match: match.confidence)
    return Opinion(best.confidence, (f"The closest passages are {best.verbatim:.0%} word for word.",))


def _term_opinions(profile: Fitted, window: Window | None) -> dict[str, Opinion]:
    if window is None:
        return dict.fromkeys(("hyperbolic", "cosine", "dice"), profile.terms.without_window())
    return {"hyperbolic": profile.measure.opinion(window.distance), **profile.terms.opinions(window)}
