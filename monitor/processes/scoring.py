"""Reads pages and scores them against the profiles, in a pool of child processes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING

from crawler.formats import ExtractedText
from crawler.formats.extracted import FORWARDING_WALL
from monitor.processes.child import Failure, NextStage
from monitor.processes.pool import ProcessPool
from monitor.processes.reading import RawContent, read_content
from scoring.inputs import Page
from scoring.results import Assessment, Verdict
from scoring.retrieval.batch import PageBatch

if TYPE_CHECKING:
    from scoring.scorer import Scorer

ALARMS = (Verdict.COPIED, Verdict.REWORDED, Verdict.SUSPECTED)  # from the gravest down


class LinkExtraction(Enum):
    NEVER = "never"
    IF_PROMISING = "if promising"  # only from a page that is a finding, resembles a profile, or frames another
    ALWAYS = "always"


@dataclass(frozen=True)
class ScoreRequest:
    """A page to score: its bytes, its text, or the reason why it has none. `key` identifies it to the caller."""

    content: RawContent | ExtractedText | Failure
    key: int | str = 0
    first_seen: datetime | None = None
    links: LinkExtraction = LinkExtraction.NEVER
    keep_text: bool = False  # also for a clear page
    incomplete: str | None = None  # why this is not the whole page, which therefore cannot be called clear
    bulk: bool = False  # from an archive, so that less is spent in looking for translations
    near_misses: bool = True  # as the pool's option, for this page alone
    judge: bool = True  # False for a page that has proved clear already
    rank_for: int | None = None  # a profile whose ranking methods score the page even if it is clear


@dataclass(frozen=True)
class ScoredPage:
    """A page's assessments; a profile without one is clear. `reading` keeps its text only if there is a finding."""

    reading: ExtractedText | None = None
    assessments: tuple[Assessment, ...] = ()  # the gravest first
    unreadable: str | None = None  # the reason; also set for a login wall or the like with no finding on it
    ranked: Assessment | None = None  # for the request's `rank_for`

    @property
    def findings(self) -> list[Assessment]:
        return [assessment for assessment in self.assessments if assessment.verdict in ALARMS]

    @property
    def verdict(self) -> Verdict:
        if findings := self.findings:
            return findings[0].verdict
        return Verdict.UNREADABLE if self.unreadable else Verdict.CLEAR


class ScoringPool(ProcessPool[ScoreRequest, ScoredPage]):
    """A process pool whose children share one scorer. It can be reused for as long as no profile changes."""

    def __init__(self, scorer: "Scorer", *, every_detector: bool = False, near_misses: bool = True) -> None:
        """Without `near_misses`, clear pages that merely hold some terms are not assessed, which is quicker."""
        super().__init__(_PageScorer(scorer, every_detector, near_misses))

    def score(self, requests: Iterable[ScoreRequest]) -> Iterator[tuple[ScoreRequest, ScoredPage]]:
        """Yields each request with its result, in order. It reads only a little ahead in `requests`."""
        for request, result in self.map(requests):
            yield request, ScoredPage(unreadable=result.reason) if isinstance(result, Failure) else result


@dataclass
class _PageScorer:
    """The function that the children run, in three stages: reading, tokenizing and scoring."""

    scorer: "Scorer"
    every_detector: bool
    near_misses: bool
    batch: PageBatch = field(default_factory=PageBatch)  # the one being filled

    def __call__(self, request: ScoreRequest) -> NextStage[ScoredPage] | Failure:
        reading = _read(request, links=request.links is LinkExtraction.ALWAYS)
        return reading if isinstance(reading, Failure) else NextStage(partial(self._tokenize, request, reading))

    def _tokenize(self, request: ScoreRequest, reading: ExtractedText) -> NextStage[ScoredPage]:
        page = Page(reading.text, reading.format, reading.created, request.first_seen, request.bulk)
        if not self.batch.has_room(page):
            self.batch = PageBatch()
        self.batch.pages.append(page)
        return NextStage(partial(self._assess, request, reading, page, self.batch))

    def _assess(self, request: ScoreRequest, reading: ExtractedText, page: Page, batch: PageBatch) -> ScoredPage:
        self.batch = PageBatch()  # so that an idle child holds no pages
        options = {"every_detector": self.every_detector, "near_misses": self.near_misses and request.near_misses}
        assessments = tuple(self.scorer.assess(page, batch, **options)) if request.judge else ()
        found = any(assessment.verdict in ALARMS for assessment in assessments)
        is_promising = found or reading.wall == FORWARDING_WALL or any(one.resembles for one in assessments)
        if request.links is LinkExtraction.IF_PROMISING and is_promising:
            # Collecting links costs more than scoring, so it is cheaper to read the few such pages twice.
            linked = _read(request, links=True)
            reading = reading if isinstance(linked, Failure) else linked
        if not found and not request.keep_text:
            reading = replace(reading, text="", spans=())
        ranked = self.scorer.rank(page, request.rank_for) if request.rank_for and not found else None
        return ScoredPage(reading, assessments, None if found else request.incomplete or reading.wall, ranked)


def _read(request: ScoreRequest, *, links: bool) -> ExtractedText | Failure:
    return read_content(request.content, links=links) if isinstance(request.content, RawContent) else request.content
