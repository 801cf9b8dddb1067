"""Measures every detector on a folder of labelled pages. No home is opened, and nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import numpy as np
from sklearn.metrics import auc, roc_auc_score, roc_curve

from crawler.formats import Unreadable, read_table
from monitor.analysis.corpus import read_corpus
from monitor.errors import SeepageError
from monitor.models.loading import Models
from monitor.processes.reading import RawContent
from monitor.processes.scoring import ScoredPage, ScoreRequest, ScoringPool
from monitor.progress import Progress, no_progress
from scoring.fitting import fit
from scoring.inputs import Profile
from scoring.results import Verdict
from scoring.scorer import Scorer
from scoring.terms.extraction import propose_terms

INNOCENT = "innocent"
TOLERATED_FALSE_ALARMS = 0.01
FUSED = "fused"  # the verdict's own score, listed beside the detectors


@dataclass(frozen=True)
class PageLabel:
    page: str
    kind: str  # "innocent", or any name for a kind of leak
    document: str  # that it leaks, if that is known


@dataclass(frozen=True)
class RocCurve:
    """A detector's ROC curve. A page on which it abstains ranks below all others."""

    detector: str
    auc: float
    found: float  # the share of leaks above a threshold that passes 1% of the innocent pages
    abstained: float
    auc_by_kind: dict[str, float]
    points: list[tuple[float, float]]  # shares of innocent pages and of leaks


@dataclass(frozen=True)
class AlarmRates:
    """The shares of one kind of page that a plain check flagged."""

    kind: str
    pages: int
    alarms: float  # copied or reworded, and of the labelled document if there is one
    suspected: float


@dataclass(frozen=True)
class EvaluationResult:
    curves: list[RocCurve]  # the best first
    outcomes: list[AlarmRates]
    unreadable: list[tuple[str, str]]  # with the reason; such a page counts as not flagged


def evaluate(folder: Path, models: Models, progress: Progress = no_progress) -> EvaluationResult:
    """Evaluates a folder that holds confidential/, pages/, truth.csv (page, kind, document) and perhaps public/."""
    labels = _read_labels(folder)
    secret = read_corpus([folder / "confidential"], progress)
    published = read_corpus([folder / "public"] if (folder / "public").is_dir() else [], progress)
    documents, public = secret.documents, published.documents
    if not documents:
        raise SeepageError(f"There is no readable document in {folder / 'confidential'}.")
    profile = Profile(0, folder.name, propose_terms(documents, public), documents=documents, public=public)
    fitted = fit(profile, lambda step: progress(step, 0, None), multilingual=models.multilingual)
    scorer = Scorer([fitted], models.encoder, models.multilingual)
    paths = [str(folder / "pages" / label.page) for label in labels]
    plain, full = (_score_pages(scorer, paths, every_detector, progress) for every_detector in (False, True))
    unreadable = secret.unreadable + published.unreadable
    unreadable += [(path, page.unreadable) for path, page in zip(paths, plain, strict=True) if page.unreadable]
    return EvaluationResult(_curves(labels, full), _outcomes(labels, plain), unreadable)


def _read_labels(folder: Path) -> list[PageLabel]:
    truth = folder / "truth.csv"
    try:
        rows = read_table(truth.read_bytes())
    except Unreadable as error:
        raise SeepageError(f"{truth} cannot be read: {error}") from None
    lowered = [[cell.lower() for cell in row] for row in rows]
    start = next((place for place, row in enumerate(lowered) if {"page", "kind"} <= set(row)), None)
    if start is None:
        raise SeepageError(f"{truth} needs the headings page and kind, and may have document.")
    labels = []
    for number, row in enumerate(rows[start + 1 :], start + 2):
        if not any(row):
            continue
        record = dict(zip(lowered[start], row, strict=False))
        page, kind = _as_saved(folder / "pages", record.get("page", "")), record.get("kind", "").lower()
        if not (page and kind):
            raise SeepageError(f"{truth}, row {number}: give a kind, and a page that is a file in {folder / 'pages'}.")
        labels.append(PageLabel(page, kind, record.get("document", "")))
    if len({label.kind == INNOCENT for label in labels}) < 2:
        raise SeepageError(f"{truth} must label some pages as {INNOCENT}, and some as another kind.")
    return labels


def _as_saved(folder: Path, name: str) -> str | None:
    """Returns the file's name as it is on disk, or None. macOS decomposes accents, and people type them composed."""
    spellings = (name, normalize("NFC", name), normalize("NFD", name))
    return next((spelling for spelling in spellings if (folder / spelling).is_file()), None)


def _score_pages(scorer: Scorer, paths: Sequence[str], every_detector: bool, progress: Progress) -> list[ScoredPage]:
    pages = []
    with ScoringPool(scorer, every_detector=every_detector) as pool:
        for _, scored in pool.score(ScoreRequest(RawContent(path)) for path in paths):
            pages.append(scored)
            progress("Running every detector" if every_detector else "Checking", len(pages), len(paths))
    return pages


def _curves(labels: Sequence[PageLabel], pages: Sequence[ScoredPage]) -> list[RocCurve]:
    scores = list(map(_scores, pages))
    detectors = {name for page in scores for name, score in page.items() if score is not None}
    curves = [_curve(name, labels, [page.get(name) for page in scores]) for name in detectors]
    return sorted(curves, key=lambda curve: (-curve.auc, curve.detector))


def _scores(page: ScoredPage) -> dict[str, float | None]:
    """Returns the page's score from each detector, or nothing if it could not be read."""
    if not page.assessments:
        return {}
    [assessment] = page.assessments
    return {FUSED: assessment.score} | {name: result.score for name, result in assessment.detectors.items()}


def _curve(detector: str, labels: Sequence[PageLabel], scores: list[float | None]) -> RocCurve:
    floor = min(score for score in scores if score is not None) - 1
    values = np.array([floor if score is None else score for score in scores])
    kinds = np.array([label.kind for label in labels])
    leaks = kinds != INNOCENT
    by_kind = {}
    for kind in sorted(set(kinds[leaks].tolist())):
        chosen = ~leaks | (kinds == kind)
        by_kind[kind] = float(roc_auc_score(leaks[chosen], values[chosen]))
    false, true, _ = roc_curve(leaks, values, drop_intermediate=False)
    found = float(true[false <= TOLERATED_FALSE_ALARMS].max())
    points = list(dict.fromkeys(zip(false.round(3).tolist(), true.round(3).tolist(), strict=True)))
    return RocCurve(detector, float(auc(false, true)), found, scores.count(None) / len(scores), by_kind, points)


def _outcomes(labels: Sequence[PageLabel], pages: Sequence[ScoredPage]) -> list[AlarmRates]:
    outcomes = []
    for kind in sorted({label.kind for label in labels}):
        chosen = [(label, page) for label, page in zip(labels, pages, strict=True) if label.kind == kind]
        alarms = sum(_is_alarm(label, page) for label, page in chosen)
        suspected = sum(page.verdict is Verdict.SUSPECTED for _, page in chosen)
        outcomes.append(AlarmRates(kind, len(chosen), alarms / len(chosen), suspected / len(chosen)))
    return outcomes


def _is_alarm(label: PageLabel, page: ScoredPage) -> bool:
    named = {_file_name(match.document) for finding in page.findings for match in finding.matches}
    return _file_name(label.document) in named if label.document and label.kind != INNOCENT else bool(named)


def _file_name(path: str) -> str:
    return normalize("NFC", Path(path).name)
