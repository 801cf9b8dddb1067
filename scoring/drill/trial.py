"""The drill of one document: its queries and the detectors are run on planted leaks."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from scoring.drill.planted_leaks import LeakKind, plant_leaks
from scoring.drill.search_engine import MockSearchEngine
from scoring.inputs import Document, Page
from scoring.numeric.arrays import Flags
from scoring.queries.coverage import coverage
from scoring.queries.proposals import ProposedQuery, QueryMode
from scoring.results import Verdict
from scoring.scorer import Scorer
from scoring.text.public import PublicTextIndex, timestamp

OPENING = 100  # characters


@dataclass(frozen=True)
class UncoveredPassage:
    """A passage that no query watches."""

    start: int
    end: int
    opening: str


@dataclass(frozen=True)
class QueryOutcome:
    """What one mode's queries would do for a document."""

    queries: int
    found: dict[LeakKind, int]  # plants that a query returns and the detectors then recognise
    coverage: float
    uncovered: tuple[UncoveredPassage, ...]


@dataclass(frozen=True)
class DocumentDrill:
    """The outcome of the drill for one document."""

    document_id: int
    document: str
    planted: dict[LeakKind, int]  # none for a document that is wholly public
    recognised: dict[LeakKind, int]  # by the detectors, had any source brought the page
    searches: Mapping[QueryMode, QueryOutcome]


def drill_document(
    document: Document,
    queries: Mapping[QueryMode, Sequence[ProposedQuery]],
    scorer: Scorer,
    public: PublicTextIndex,
    places: int,
) -> DocumentDrill:
    """`queries` are the document's own, and the scorer is its profile's. Excerpts come from so many places."""
    published = public.cover(document.tokens, timestamp(None))
    planted = list(plant_leaks(document, published, places))
    recognised = [_raises_alarm(scorer, plant.text) for plant in planted]
    engine, searches = MockSearchEngine([plant.text for plant in planted]), {}
    for mode, own in queries.items():
        returned = {page for query in own for page in engine.search(query.text)}
        found = _tally(planted[page].kind for page in returned if recognised[page])
        searches[mode] = QueryOutcome(len(own), found, *_coverage(document, own, published))
    return DocumentDrill(
        document.id,
        document.name,
        _tally(plant.kind for plant in planted),
        _tally(plant.kind for plant, alarm in zip(planted, recognised, strict=True) if alarm),
        searches,
    )


def _tally(kinds: Iterable[LeakKind]) -> dict[LeakKind, int]:
    return dict.fromkeys(LeakKind, 0) | Counter(kinds)


def _raises_alarm(scorer: Scorer, text: str) -> bool:
    assessments = scorer.assess(Page(text), near_misses=False)
    return any(assessment.verdict in (Verdict.COPIED, Verdict.REWORDED) for assessment in assessments)


def _coverage(
    document: Document, queries: Sequence[ProposedQuery], public: Flags
) -> tuple[float, tuple[UncoveredPassage, ...]]:
    """Public text needs no query, so it counts as covered."""
    text, published = document.text, document.tokens[public]
    passages = [(query.start, query.end) for query in queries]
    covered = coverage(len(text), [*passages, *zip(published.starts.tolist(), published.ends.tolist(), strict=True)])
    openings = (
        " ".join(text[start : min(end, start + OPENING)].split()).lstrip(".,;:!?) ") for start, end in covered.gaps
    )
    return covered.share, tuple(
        UncoveredPassage(*gap, opening) for gap, opening in zip(covered.gaps, openings, strict=True)
    )
