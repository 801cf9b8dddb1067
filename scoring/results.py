"""What scoring says about a page. All of it is plain data that survives JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

Offsets = tuple[int, int]  # the start and end of some text, in characters


class Verdict(StrEnum):
    """From the gravest down."""

    COPIED = "copied"
    REWORDED = "reworded"
    SUSPECTED = "suspected"
    CLEAR = "clear"
    UNREADABLE = "unreadable"


class MatchKind(StrEnum):
    """What a page shares with a document."""

    WORDING = "wording"
    FACTS = "facts"
    TRANSLATION = "translation"
    RECORDS = "records"
    FILE_NAME = "file-name"


@dataclass(frozen=True)
class Passage:
    """Character offsets into the page and the document as they were read."""

    page_start: int
    page_end: int
    document_start: int
    document_end: int


@dataclass(frozen=True)
class ExposedRecords:
    """The rows of a document's tables that a page holds. A match's passages show only the first of them."""

    count: int
    total: int  # of the tables that they are in
    columns: tuple[str, ...]  # the headings of those that the page shows
    exposure: float  # the share of the document
    rows: tuple[int, ...] = ()  # where each starts in the document. They are not stored with a finding


@dataclass(frozen=True)
class Match:
    """Passages of a page that resemble one document."""

    document_id: int
    document: str
    confidence: float  # the calibrated chance that they come from it
    verbatim: float  # the share of their words that stand in the document's own order
    exposure: float  # the share of the document that they cover
    passages: tuple[Passage, ...]
    verdict: Verdict = Verdict.CLEAR  # set by `scoring.decision.verdict`
    kind: MatchKind = MatchKind.WORDING  # of most of the passages' words
    records: ExposedRecords | None = None


@dataclass(frozen=True)
class GraphNode:
    term: str
    score: float
    key: bool  # a key term, as against a term of its context


@dataclass(frozen=True)
class GraphEdge:
    source: int  # places among the nodes
    target: int
    score: float


@dataclass(frozen=True)
class MatchedGraph:
    """The part of a detector's graph that a page holds."""

    nodes: tuple[GraphNode, ...]
    edges: tuple[GraphEdge, ...]


@dataclass(frozen=True)
class Highlights:
    """What to show of a detector's work. No verdict depends on it."""

    window: Offsets | None = None  # the part of the page that scored best
    spans: tuple[Offsets, ...] = ()  # the words that counted
    graph: MatchedGraph | None = None


@dataclass(frozen=True)
class DetectorResult:
    """One detector's score for a page. Without a score it abstains, and its reasons say why."""

    score: float | None
    reasons: tuple[str, ...] = ()
    details: Highlights = Highlights()
    quotes: tuple[str, ...] = ()  # the words that tie the page to the profile, the most telling first
    p_value: float | None = None  # the chance that an innocent page scores as high, where that is known


@dataclass(frozen=True)
class Assessment:
    """A page against one profile."""

    profile_id: int
    profile: str
    verdict: Verdict
    score: float
    why: str  # one plain sentence
    matches: tuple[Match, ...] = ()
    detectors: Mapping[str, DetectorResult] = field(default_factory=dict)
    tripwires: tuple[Offsets, ...] = ()  # where on the page they were tripped
    distance: float | None = None  # the hyperbolic measure's d, for any page that holds two terms
    term_counts: Mapping[int, int] = field(default_factory=dict)  # by the term's hash, for I²R
    resembles: bool = False  # close enough to the profile for its links to be worth following
    other_grounds: bool = False  # a finding wherever the alarm line is drawn

    @property
    def tripped(self) -> bool:
        """Whether it alerts even if it is only suspected: for a tripwire, or for the names of files."""
        return bool(self.tripwires) or any(match.kind == MatchKind.FILE_NAME for match in self.matches)
