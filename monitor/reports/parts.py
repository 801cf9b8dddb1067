"""What a report stores for one profile, or for the service as a whole, besides its findings."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from pydantic import TypeAdapter

from monitor.reports.trend import TrendDay
from monitor.scans.history import UnreadablePage
from monitor.scans.leads import Overlap
from monitor.searching.coverage import SearchCoverage


class WarningKind(StrEnum):
    """The reasons why finding nothing may not mean that nothing leaked, the gravest first."""

    NO_PROFILE = "no-profile"
    NO_SCAN = "no-scan"
    UNFINISHED = "unfinished"
    FATAL = "fatal"
    SOURCE = "source"
    GAP = "gap"
    UNWATCHED = "unwatched"
    UNSCANNED = "unscanned"
    CUT_SHORT = "cut-short"
    FOLDER = "folder"
    CRAWL = "crawl"
    LEFT_OVER = "left-over"
    UNAPPROVED = "unapproved"
    UNSEARCHED = "unsearched"
    ALERTS = "alerts"


@dataclass(frozen=True)
class ReportWarning:
    fault: WarningKind
    message: str
    remedy: str


@dataclass(frozen=True)
class ProfileCoverage:
    profile_id: int
    profile: str
    paused: bool
    documents: int
    covered: float | None  # the share of their text that an approved query would find
    approved: int  # pairs of a query and an enabled source
    waiting: int  # queries, for approval
    searches: int
    candidates: int
    searched: SearchCoverage | None = None  # a report of 1.0.0 has none


class ReportCount(StrEnum):
    NEW = "new"  # leaks, as are the next four. A report of 1.0.0 counts pages
    CHANGED = "changed"
    REMOVED = "removed"
    ONLINE = "online"  # of any age
    LINGERING = "lingering"  # among the removed, those that are still online elsewhere
    NEW_PAGES = "new_pages"  # that the new leaks are on
    COPIES = "copies"  # in a report of 1.0.0, the new pages that repeat another's leak
    SUSPECTED = "suspected"  # pages, newly
    UNREADABLE = "unreadable"
    UNSEARCHED = "unsearched"  # documents without a query, in a profile that has some
    PARTLY_READ = "partly_read"  # documents, of active profiles


@dataclass
class ReportPartData:
    coverage: ProfileCoverage | None = None
    counts: Counter[ReportCount] = field(default_factory=Counter)
    troubles: list[ReportWarning] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)  # what was not looked for, though nothing is broken
    notes: list[str] = field(default_factory=list)  # of the last scan
    unreadable: list[UnreadablePage] = field(default_factory=list)  # the first of them
    trend: list[TrendDay] = field(default_factory=list)
    overlaps: list[Overlap] = field(default_factory=list)  # in the service's part; no reader is shown them
    recounted: int = 0  # there too: by how much shared searches raise the sum of the profiles' searches


PART = TypeAdapter(ReportPartData)
