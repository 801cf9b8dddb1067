"""The SVM, evaluated from its shipped support vectors, and the vote among a page's cues."""

import json
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean

import numpy as np

from scoring.decision.thresholds import CERTAIN_CUE, SURE_CUE
from scoring.inputs import Page
from scoring.labels.cues import CuePhrase, find_cues
from scoring.labels.features import features
from scoring.numeric.arrays import Floats
from scoring.results import DetectorResult, Highlights

WEIGHTS_FILE = Path(__file__).with_name("svm.json")


@dataclass(frozen=True)
class LabelSvm:
    """A C-SVC with a radial kernel over binary features, scaled to a probability by Platt's sigmoid."""

    names: list[str]
    supports: list[str]  # each a number in hexadecimal, with a bit for each name
    coefficients: list[float]
    intercept: float
    gamma: float
    slope: float
    offset: float

    def chances(self, cues: Sequence[Set[str]]) -> Floats:
        """That each marks its document."""
        points = np.array([[name in held for name in self.names] for held in cues], np.float32)
        # |a - b|² = |a|² + |b|² - 2 a·b, and a binary vector's squared length is its sum.
        squares = points.sum(axis=1)[:, None] + self._matrix.sum(axis=1) - 2 * points @ self._matrix.T
        margins = np.exp(-self.gamma * squares) @ np.array(self.coefficients) + self.intercept
        chances: Floats = 1 / (1 + np.exp(-self.slope * margins - self.offset))
        return chances

    @cached_property
    def _matrix(self) -> Floats:
        packed = np.frombuffer(bytes.fromhex("".join(self.supports)), np.uint8).reshape(len(self.supports), -1)
        return np.unpackbits(packed, axis=1, count=len(self.names)).astype(np.float32)


@cache
def shipped() -> LabelSvm:
    return LabelSvm(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def classify(page: Page) -> list[tuple[CuePhrase, float]]:
    """Each cue, with the chance that it marks the page."""
    if not (cues := find_cues(page)):
        return []
    return list(zip(cues, shipped().chances([features(page, cue) for cue in cues]).tolist(), strict=True))


def vote(chances: Sequence[float]) -> float:
    """The mean chance on the side that wins the sure cues' vote. A tie goes to the label.

    Unlike in the paper, a certain label cannot be outvoted: a marked contract speaks of confidentiality far more often
    than it is marked.
    """
    marks, mentions = [p for p in chances if p >= SURE_CUE], [p for p in chances if p <= 1 - SURE_CUE]
    marked = len(marks) >= len(mentions) or max(chances) >= CERTAIN_CUE
    return fmean((marks if marked else mentions) or chances)


def detect_label(page: Page) -> DetectorResult:
    if not (classified := classify(page)):
        return DetectorResult(0.0, ("The page has no phrase that documents are marked with.",))
    marks = [(cue.start, cue.end) for cue, chance in classified if chance >= SURE_CUE]
    wording = "; ".join(dict.fromkeys(" ".join(page.text[start:end].split()) for start, end in marks))
    reason = f"Cue phrases that mark the page: {len(marks)} of {len(classified)}" + (f" ({wording})." if marks else ".")
    return DetectorResult(vote([chance for _, chance in classified]), (reason,), Highlights(spans=tuple(marks)))
