"""Scans, the sources and watches that feed them, and the ledger of what they sent."""

from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Annotated

from sqlalchemy import Enum, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from monitor.store.columns import Created, Digest, Id, Secret, SecretJson, TableBase
from monitor.store.tables.profiles import ProfileId

ScanId = Annotated[int, mapped_column(ForeignKey("scans.id", ondelete="CASCADE"))]
Count = Annotated[int, mapped_column(default=0)]


class ScanState(StrEnum):
    RUNNING = "running"  # also after a kill, until it is resumed
    STOPPED = "stopped"  # each step sees it at its next commit, and halts
    COMPLETE = "complete"
    PARTIAL = "partial"
    FAILED = "failed"


class ScanStage(StrEnum):
    """The stages of a scan, in order."""

    SYNC = "sync"  # only where a profile has folders
    SEARCH = "search"
    CRAWL = "crawl"
    RECHECK = "recheck"
    RANK = "rank"
    DONE = "done"


class Scan(TableBase):
    """The daily or a manual scan. With a watch, it is all of that watch's polls between two daily reports."""

    __tablename__ = "scans"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Id]
    state: Mapped[ScanState] = mapped_column(Enum(ScanState, native_enum=False), default=ScanState.RUNNING)
    stage: Mapped[ScanStage] = mapped_column(Enum(ScanStage, native_enum=False), default=ScanStage.SEARCH)
    started_at: Mapped[Created]
    progressed_at: Mapped[Created]
    finished_at: Mapped[datetime | None]  # at most one scan has none, and one poll of each watch
    deadline: Mapped[Created]  # after which no more pages are fetched; the next scan or poll goes on with them
    reads_watches: Mapped[bool] = mapped_column(default=False)  # a manual scan. The daily one leaves them to polls
    resumed_at: Mapped[datetime | None]  # when it was last reopened for a source that had throttled it

    watch_id: Mapped[int | None] = mapped_column(index=True)
    polls: Mapped[Count]
    is_closed: Mapped[bool] = mapped_column(default=False)  # for a daily report, so the next poll begins another row

    searches: Mapped[Count]  # queries that were answered
    deferred: Mapped[Count]  # queries that the budget left for another day
    candidates: Mapped[Count]
    followed: Mapped[Count]  # of those, the links from pages that resemble a profile
    rendered: Mapped[Count]  # of those, the pages that were shown to the browser
    checked: Mapped[Count]  # candidates dealt with; the next three are among them
    unchanged: Mapped[Count]
    unreadable: Mapped[Count]  # could not be fetched or read
    flagged: Mapped[Count]  # hold a finding that is neither dismissed nor ignored
    new_findings: Mapped[Count]
    unlisted: Mapped[Count]  # of the unreadable pages, those of archives that are too many to list

    problems: Mapped[list["ScanProblem"]] = relationship(order_by="ScanProblem.id", lazy="selectin", viewonly=True)
    notes: Mapped[list["ScanNote"]] = relationship(order_by="ScanNote.id", lazy="selectin", viewonly=True)


IS_POLL = Scan.watch_id.is_not(None)


class ProblemKind(StrEnum):
    SOURCE = "source"  # a source or a watch failed
    UNWATCHED = "unwatched"  # nothing looked for a profile
    FOLDER = "folder"  # a folder could not be synced
    CRAWL = "crawl"  # too few pages could be fetched, or a site was cut short
    GAP = "gap"  # a watch missed something for good, as when a feed rolled over
    LEFT_OVER = "left-over"  # time ran out for a slow host or a long archive
    FATAL = "fatal"  # the scan could not go on


class ScanProblem(TableBase):
    """Why a scan is partial or failed. One that has a profile is shown only to that profile's users."""

    __tablename__ = "problems"

    id: Mapped[Id]
    scan_id: Mapped[ScanId] = mapped_column(index=True)
    profile_id: Mapped[ProfileId | None]
    kind: Mapped[ProblemKind] = mapped_column(Enum(ProblemKind, native_enum=False))
    source: Mapped[str | None]
    watch_id: Mapped[int | None]
    message: Mapped[Secret]
    remedy: Mapped[Secret]


class ScanNote(TableBase):
    """Something to know of a scan that does not make it partial. One that has a profile is shown only to its users."""

    __tablename__ = "scan_notes"

    id: Mapped[Id]
    scan_id: Mapped[ScanId] = mapped_column(index=True)
    profile_id: Mapped[ProfileId | None]
    message: Mapped[Secret]


class ScanCoverage(TableBase):
    """What a scan did for one profile. Its counts are final once the scan has finished."""

    __tablename__ = "coverage"

    scan_id: Mapped[ScanId] = mapped_column(primary_key=True)
    profile_id: Mapped[ProfileId] = mapped_column(primary_key=True)
    approved: Mapped[Count]  # pairs of a query and an enabled source
    searches: Mapped[Count]  # that were answered; one may hold several queries, or count for several profiles
    deferred: Mapped[Count]  # queries that the budget left for another day
    candidates: Mapped[Count]  # that its queries, their links and its follow-ups led to


class SourceHealth:
    """Columns for the last success and failure of a source or a watch."""

    finished_scan_id: Mapped[int | None]  # the last scan that it has done its part of
    answered_at: Mapped[datetime | None]
    failed_at: Mapped[datetime | None]  # this and the next two are cleared when it answers again
    failure: Mapped[Secret | None]
    remedy: Mapped[Secret | None]


class SourceUsage(SourceHealth, TableBase):
    """A search source's health, and its use of the daily budget."""

    __tablename__ = "sources"

    name: Mapped[str] = mapped_column(primary_key=True)
    day: Mapped[date | None]
    spent: Mapped[Count]  # searches on that day
    spent_on_new_pages: Mapped[Count]  # of those
    settings_digest: Mapped[Digest | None]  # of its address and key, for which its health and all that follows hold
    failed_engines: Mapped[SecretJson | None]  # of a metasearch engine, when it last worked
    resumes_at: Mapped[datetime | None]  # when it may go on, after it throttled us
    round_started_at: Mapped[datetime | None]  # of a round of searches that was cut short
    narrowness: Mapped[float | None]  # that each query in a packed search needs
    queries_a_search: Mapped[float | None]  # a moving mean over the packed ones


class Watch(SourceHealth, TableBase):
    """A site, feed, channel or archive, which is read without any query. Its pages are scored against every profile."""

    __tablename__ = "watches"
    __table_args__ = (UniqueConstraint("kind", "digest"), {"sqlite_autoincrement": True})

    id: Mapped[Id]
    kind: Mapped[str]  # a key of `monitor.watches.kinds.KINDS`
    target: Mapped[Secret]
    digest: Mapped[Digest]
    depth: Mapped[int]
    cursor: Mapped[Secret | None]
    added_at: Mapped[Created]

    interval_seconds: Mapped[int]
    polled_at: Mapped[datetime | None]
    due_at: Mapped[Created]
    first_page_id: Mapped[int | None]  # of a site, from its poll until it has been judged by its pages
    brought_at: Mapped[datetime | None]  # when an archive last gave a page
    backlog: Mapped[Count]  # the files of a list that are still to be read
    is_behind: Mapped[bool] = mapped_column(default=False)  # time ran out before its last poll came to the end
    failures: Mapped[Count]  # in a row
    failing_since: Mapped[datetime | None]
    is_down: Mapped[bool] = mapped_column(default=False)  # for long enough to deserve an alert

    @property
    def interval(self) -> timedelta:
        return timedelta(seconds=self.interval_seconds)


class HostRateLimit(TableBase):
    """When workers may next send to a host. Times are seconds on the database's clock, which they all share."""

    __tablename__ = "host_turns"

    digest: Mapped[Digest] = mapped_column(primary_key=True)
    taken_at: Mapped[float]
    delay: Mapped[float]  # that the request taken then asked for
    paused_until: Mapped[float]


class LedgerEntry(TableBase):
    """An outgoing request, written before it is sent. One that has a profile is shown only to its users."""

    __tablename__ = "ledger"

    id: Mapped[Id]
    at: Mapped[Created] = mapped_column(index=True)
    scan_id: Mapped[int | None] = mapped_column(ForeignKey("scans.id", ondelete="SET NULL"), index=True)
    profile_id: Mapped[ProfileId | None]
    source: Mapped[str]  # or "crawler"
    purpose: Mapped[str]  # search, control, poll; page, robots, redirect, retry
    url: Mapped[Secret]
    query: Mapped[Secret | None]
    status: Mapped[int | None]
