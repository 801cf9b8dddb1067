"""The frontier: the pages that a scan has to fetch and score."""

from enum import StrEnum

from sqlalchemy import Enum, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from monitor.store.columns import Id, Secret, SecretJson, TableBase
from monitor.store.tables.pages import PageId
from monitor.store.tables.profiles import ProfileId
from monitor.store.tables.scans import ScanId


class FrontierState(StrEnum):
    """The step that a frontier entry is waiting for."""

    FETCH = "fetch"
    SCORE = "score"
    RENDER = "render"  # in a browser, after which it is scored again
    DONE = "done"


class FoundVia(StrEnum):
    """How a page came into a scan."""

    SEARCH = "search"
    WATCH = "watch"
    LINK = "link"
    PICTURE = "picture"  # on a page that was fetched
    LISTING = "listing"  # of a bucket or a directory
    FOLLOW_UP = "follow-up"
    KEPT = "kept"  # stored earlier, and scored again because a profile changed


class FrontierEntry(TableBase):
    """A page on a scan's frontier."""

    __tablename__ = "frontier"
    __table_args__ = (UniqueConstraint("page_id", "scan_id", "variant"), Index(None, "scan_id", "step", "lane", "id"))

    id: Mapped[Id]
    scan_id: Mapped[ScanId]
    page_id: Mapped[PageId]
    variant: Mapped[int] = mapped_column(default=0)  # 0 for the live page, else the id of a version at hand
    step: Mapped[FrontierState] = mapped_column(Enum(FrontierState, native_enum=False))
    lane: Mapped[int]  # a host is always in the same lane, and a lane has one worker at a time
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id", ondelete="SET NULL"), index=True)
    failure: Mapped[Secret | None]  # why the page could not be fetched or read
    counted: Mapped[bool] = mapped_column(default=False)  # in the scan's totals: it may be scored again for its links
    flagged: Mapped[bool] = mapped_column(default=False)  # likewise, among the pages with findings
    retry: Mapped[bool] = mapped_column(default=False)  # in the next scan
    retries: Mapped[int] = mapped_column(default=0)  # scans that have tried before
    left_over: Mapped[bool] = mapped_column(default=False)  # time ran out for it, and it has had no turn since
    poll_number: Mapped[int] = mapped_column(default=0)  # of the last of its row's polls that led to it

    route: Mapped[FoundVia] = mapped_column(Enum(FoundVia, native_enum=False))
    source: Mapped[str | None]
    watch_id: Mapped[int | None]
    profile_id: Mapped[ProfileId | None]  # for whose sake it was first added
    query_id: Mapped[int | None]
    snippet: Mapped[Secret | None]
    hops: Mapped[int] = mapped_column(default=0)  # links followed for resemblance, to get here
    depth: Mapped[int] = mapped_column(default=0)  # links yet to follow on a watched site, among URLs `within`
    within: Mapped[Secret | None]


class FurtherLead(TableBase):
    """Another profile that led to a page which was on the frontier already. None stands for a watch."""

    __tablename__ = "further_leads"

    id: Mapped[Id]
    entry_id: Mapped[int] = mapped_column(ForeignKey("frontier.id", ondelete="CASCADE"), index=True)
    profile_id: Mapped[ProfileId | None]
    source: Mapped[str | None]
    query_id: Mapped[int | None]


class ScanOverlap(TableBase):
    """How many of a scan's pages the same several profiles led to. Each of them counts these, and a total once."""

    __tablename__ = "scan_overlaps"

    id: Mapped[Id]
    scan_id: Mapped[ScanId] = mapped_column(index=True)
    profile_ids: Mapped[SecretJson]  # None among them stands for a watch
    pages: Mapped[int]
    unreadable: Mapped[int]


RESOURCE_ROUTES = (FoundVia.PICTURE, FoundVia.LISTING)
IS_PICTURE = FrontierEntry.route == FoundVia.PICTURE
IS_DONE = FrontierEntry.step == FrontierState.DONE
IS_UNFINISHED = ~IS_DONE | FrontierEntry.retry  # so the next scan takes it up
