"""Stores what the detectors made of a page, for each profile that it came near to."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from monitor.processes.scoring import ScoredPage
from monitor.store.tables.pages import PageScores, PageVersion
from scoring.decision.fusion import fusion_of
from scoring.results import Assessment, DetectorResult, MatchedGraph, Verdict

METHODS = ("passages", "i2r", "coban", "linear")  # whose scores are columns; the hyperbolic one follows from a distance
LEAST_CONFIDENCE = 0.01  # in a passage, for a page that has nothing else to show
TERMS, KEY_TERMS, MAX_TITLE = 8, 3, 120

_ABSENT = DetectorResult(None)


@dataclass(frozen=True)
class PageWords:
    """Why a page ranks where it does."""

    title: str
    terms: list[str]  # of the profile, in its nearest window
    in_context: dict[str, list[str]]  # CoBAn's strongest key terms, each with the context terms beside it


def replace_scores(session: Session, profile_ids: Collection[int], scored: Mapping[PageVersion, ScoredPage]) -> None:
    """Stores these versions' scores, in place of their own earlier ones and those of the versions that they follow."""
    pages = {version.page_id for version in scored}
    outdated = ~PageVersion.latest | PageVersion.id.in_([version.id for version in scored])
    stale = PageScores.version_id.in_(select(PageVersion.id).where(PageVersion.page_id.in_(pages), outdated))
    # Adding 0 keeps SQLite off the index on profiles, which most rows match.
    session.execute(delete(PageScores).where(stale, (PageScores.profile_id + 0).in_(profile_ids)))
    rows = [
        columns_of(version, page, assessment)
        for version, page in scored.items()
        for assessment in page.assessments
        if version.latest and not version.is_duplicate and is_near(assessment)
    ]
    if rows:
        session.execute(insert(PageScores).execution_options(render_nulls=True), rows)


def is_near(assessment: Assessment) -> bool:
    confidence = assessment.detectors.get("passages", _ABSENT).score or 0
    return assessment.resembles or assessment.distance is not None or confidence >= LEAST_CONFIDENCE


def with_ranking(judged: Assessment, ranked: Assessment) -> Assessment:
    """Returns a clear page's assessment with what the ranking methods have added."""
    detectors = {**judged.detectors, **ranked.detectors}
    return replace(judged, detectors=detectors, distance=ranked.distance, term_counts=ranked.term_counts)


def columns_of(version: PageVersion, page: ScoredPage, assessment: Assessment) -> dict[str, Any]:
    """Returns the values of a `PageScores`."""
    results, is_ranked = assessment.detectors, "coban" in assessment.detectors
    is_walled = page.reading is not None and page.reading.wall is not None  # so no scan can call it clear
    return {name: results.get(name, _ABSENT).score for name in METHODS} | {
        "version_id": version.id,
        "profile_id": assessment.profile_id,
        "page_id": version.page_id,
        "verdict": assessment.verdict,
        "score": assessment.score,
        "other_grounds": assessment.other_grounds or (is_walled and assessment.verdict is not Verdict.CLEAR),
        "distance": assessment.distance,
        "fusion": fusion_of(assessment) if is_ranked else None,
        "term_counts": list(assessment.term_counts.items()),
        "words": vars(_words(page, results)) if is_ranked else None,
    }


def _words(page: ScoredPage, results: Mapping[str, DetectorResult]) -> PageWords:
    graph = results["coban"].details.graph or MatchedGraph((), ())
    in_context: dict[str, list[str]] = {node.term: [] for node in graph.nodes[:KEY_TERMS] if node.key}
    for edge in graph.edges:
        in_context.get(graph.nodes[edge.source].term, []).append(graph.nodes[edge.target].term)
    title = page.reading.title[:MAX_TITLE] if page.reading else ""
    return PageWords(title, list(results["hyperbolic"].quotes[:TERMS]), in_context)
