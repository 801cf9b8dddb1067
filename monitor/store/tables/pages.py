"""Pages, the contents seen on them, and the frontier: the pages that a scan has to look at."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from sqlalchemy import Enum, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from monitor.store.columns import Digest, EncryptedType, Id, Secret, SecretBytes, SecretJson, TableBase
from monitor.store.tables.profiles import ProfileId
from monitor.store.tables.scans import ScanId

PageId = Annotated[int, mapped_column(ForeignKey("pages.id", ondelete="CASCADE"))]


class Page(TableBase):
    __tablename__ = "pages"

    id: Mapped[Id]
    url: Mapped[Secret]  # canonical
    digest: Mapped[Digest] = mapped_column(unique=True)
    site_digest: Mapped[Digest]  # of the host
    misses: Mapped[int] = mapped_column(default=0)  # scans in a row in which its site said that it is gone


class ContentOrigin(StrEnum):
    FETCHED = "fetched"
    BROUGHT = "brought"  # by a feed or an archive, so the page itself may differ
    ERROR = "error"  # sent with an error status; a browser would show it all the same
    SNIPPET = "snippet"  # what a search showed of a page that could not be fetched or read


class PageVersion(TableBase):
    """One content of a page. Its bytes are in `PageBody`, so that this row is cheap to update."""

    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("page_id", "origin", "digest"), {"sqlite_autoincrement": True})

    id: Mapped[Id]
    page_id: Mapped[PageId]
    origin: Mapped[ContentOrigin] = mapped_column(Enum(ContentOrigin, native_enum=False))
    digest: Mapped[Digest] = mapped_column(index=True)  # of the bytes
    size: Mapped[int]
    first_seen_at: Mapped[datetime]
    last_seen_at: Mapped[datetime] = mapped_column(index=True)
    latest: Mapped[bool] = mapped_column(default=True)  # of its page and origin
    final_url: Mapped[Secret]  # after redirects
    status: Mapped[int | None]
    headers: Mapped[SecretJson]  # with names in lower case
    cut_off: Mapped[Secret | None]  # why the bytes are only the start of the page

    scored_with: Mapped[Digest | None]  # from `ScanContext.scoring_digest`
    unreadable: Mapped[Secret | None]  # the reason
    resembles: Mapped[bool] = mapped_column(default=False)  # some profile, so that its links are followed
    links: Mapped[SecretJson | None]  # kept only where they were wanted


class PageBody(TableBase):
    __tablename__ = "bodies"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True)
    data: Mapped[SecretBytes]  # as fetched
    sha256: Mapped[Secret]
    text: Mapped[str | None] = mapped_column(
        EncryptedType(), deferred=True
    )  # as read; only where a finding rests on it


class FrontierState(StrEnum):
    """The step that a frontier entry is waiting for."""

    FETCH = "fetch"
    SCORE = "score"
    DONE = "done"


class FoundVia(StrEnum):
    """How a page came into a scan."""

    SEARCH = "search"
    WATCH = "watch"
    LINK = "link"
    FOLLOW_UP = "follow-up"
    KEPT = "kept"  # stored earlier, and scored again because a profile changed


class FrontierEntry(TableBase):
    """A page on a scan's frontier."""

    __tablename__ = "frontier"
    __table_args__ = (
        UniqueConstraint("page_id", "scan_id", "variant"),
        Index(None, "scan_id", "step", "lane", "id"),
    )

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

    route: Mapped[FoundVia] = mapped_column(Enum(FoundVia, native_enum=False))
    source: Mapped[str | None]
    watch_id: Mapped[int | None]
    profile_id: Mapped[ProfileId | None]  # for whose sake it is fetched
    query_id: Mapped[int | None]
    snippet: Mapped[Secret | None]
    hops: Mapped[int] = mapped_column(default=0)  # links followed for resemblance, to get here
    depth: Mapped[int] = mapped_column(default=0)  # links yet to follow on a watched site, among URLs `within`
    within: Mapped[Secret | None]


class TermDistance(TableBase):
    """A page's distance from a profile's terms. It is kept for clear pages too, so that tuning needs no scoring."""

    __tablename__ = "distances"

    page_id: Mapped[PageId] = mapped_column(primary_key=True)
    profile_id: Mapped[ProfileId] = mapped_column(primary_key=True)
    distance: Mapped[float]  # the hyperbolic measure's d
    term_counts: Mapped[SecretJson] = mapped_column(deferred=True)  # of [the term's hash, count], for I²R
