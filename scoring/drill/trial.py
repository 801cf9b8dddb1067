"""The drill of one document: its queries and the detectors are run on planted leaks."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from scoring.arrays import Flags
from scoring.drill.engine import Engine
from scoring.drill.plants import Kind, plants
from scoring.evidence import Verdict
from scoring.page import Page
from scoring.profile import Document
from scoring.public import PublicRuns, moment
from scoring.queries.coverage import coverage
from scoring.queries.proposals import Mode, Proposal
from scoring.scorer import Scorer

OPENING = 100  # characters


@dataclass(frozen=True)
class Uncovered:
    start: int
    end: int
    opening: str


@dataclass(frozen=True)
class Search:
    """What one mode's queries would do for a document."""

    queries: int
    found: dict[Kind, int]  # plants that a query returns and the detectors then recognise
    coverage: float
    uncovered: tuple[Uncovered, ...]


@dataclass(frozen=True)
class DocumentDrill:
    document_id: int
    document: str
    planted: dict[Kind, int]  # none for a document that is wholly public
    recognised: dict[Kind, int]  # by the detectors, had any source brought the page
    searches: Mapping[Mode, Search]


def drill_document(
    document: Document, queries: Mapping[Mode, Sequence[Proposal]], scorer: Scorer, public: PublicRuns, places: int
) -> DocumentDrill:
    """`queries` are the document's own, and the scorer is its profile's. Excerpts come from so many places."""
    published = public.cover(document.tokens, moment(None))
    planted = list(plants(document, published, places))
    recognised = [_raises_alarm(scorer, plant.text) for plant in planted]
    engine, searches = Engine([plant.text for plant in planted]), {}
    for mode, own in queries.items():
        returned = {page for query in own for page in engine.search(query.text)}
        found = _tally(planted[page].kind for page in returned if recognised[page])
        searches[mode] = Search(len(own), found, *_coverage(document, own, published))
    return DocumentDrill(
        document.id,
        document.name,
        _tally(plant.kind for plant in planted),
        _tally(plant.kind for plant, alarm in zip(planted, recognised, strict=True) if alarm),
        searches,
    )


def _tally(kinds: Iterable[Kind]) -> dict[Kind, int]:
    return dict.fromkeys(Kind, 0) | Counter(kinds)


def _raises_alarm(scorer: Scorer, text: str) -> bool:
    assessments = scorer.assess(Page(text), near_misses=False)
    return any(assessment.verdict in (Verdict.COPIED, Verdict.REWORDED) for assessment in assessments)


def _coverage(document: Document, queries: Sequence[Proposal], public: Flags) -> tuple[float, tuple[Uncovered, ...]]:
    """Public text needs no query, so it counts as covered."""
    text, published = document.text, document.tokens[public]
    passages = [(query.start, query.end) for query in queries]
    covered = coverage(len(text), [*passages, *zip(published.starts.tolist(), published.ends.tolist(), strict=True)])
    openings = (
        " ".join(text[start : min(end, start + OPENING)].split()).lstrip(".,;:!?) ") for start, end in covered.gaps
    )
    return covered.share, tuple(Uncovered(*gap, opening) for gap, opening in zip(covered.gaps, openings, strict=True))
