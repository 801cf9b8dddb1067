"""What a report stores for one profile, or for the service as a whole, besides its findings."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from pydantic import TypeAdapter

from monitor.scans.history import UnreadablePage


class WarningKind(StrEnum):
    """The reasons why finding nothing may not mean that nothing leaked, the gravest first."""

    NO_PROFILE = "no-profile"
    NO_SCAN = "no-scan"
    UNFINISHED = "unfinished"
    FATAL = "fatal"
    SOURCE = "source"
    UNWATCHED = "unwatched"
    UNSCANNED = "unscanned"
    CUT_SHORT = "cut-short"
    CRAWL = "crawl"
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


class ReportCount(StrEnum):
    NEW = "new"  # pages with a leak, as are the next four
    CHANGED = "changed"
    REMOVED = "removed"
    ONLINE = "online"  # of any age
    COPIES = "copies"  # among the new leaks, those that repeat another page's
    SUSPECTED = "suspected"  # pages, newly
    UNREADABLE = "unreadable"
    UNSEARCHED = "unsearched"  # documents without a query, in a profile that has some


@dataclass
class ReportPartData:
    coverage: ProfileCoverage | None = None
    counts: Counter[ReportCount] = field(default_factory=Counter)
    troubles: list[ReportWarning] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)  # what was not looked for, though nothing is broken
    unreadable: list[UnreadablePage] = field(default_factory=list)  # the first of them


PART = TypeAdapter(ReportPartData)
