"""Findings, their evidence, and what became of them."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from sqlalchemy import Enum, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from monitor.store.columns import Created, Digest, Id, Secret, SecretBytes, SecretJson, TableBase
from monitor.store.tables.pages import PageId
from monitor.store.tables.profiles import ProfileId
from scoring.results import Verdict

FindingId = Annotated[int, mapped_column(ForeignKey("findings.id", ondelete="CASCADE"))]


class ReviewState(StrEnum):
    OPEN = "open"
    CONFIRMED = "confirmed"
    TAKEN_DOWN = "taken-down"
    DISMISSED = "dismissed"
    IGNORED = "ignored"  # with its whole site


class Finding(TableBase):
    """A page that matches a profile. It has only plain columns, for the inbox to sort; `Evidence` has the text."""

    __tablename__ = "findings"
    __table_args__ = (
        UniqueConstraint("page_id", "profile_id"),
        Index(None, "state", "leak_id", "profile_id"),  # all that the inbox needs to group copies
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Id]
    page_id: Mapped[PageId]
    profile_id: Mapped[ProfileId]
    site_digest: Mapped[Digest] = mapped_column(index=True)
    leak_id: Mapped[int] = mapped_column(index=True)  # copies of one leak share it: the first one's id
    text_digest: Mapped[Digest | None] = mapped_column(index=True)  # of its passages, if no document places them
    verdict: Mapped[Verdict] = mapped_column(Enum(Verdict, native_enum=False))
    by_hand: Mapped[bool] = mapped_column(default=False)  # a person made it of a near miss, so no scan clears it
    tripped: Mapped[bool]  # a tripwire, or the names of files
    score: Mapped[float]
    exposure: Mapped[float]  # the greatest share of a document
    records: Mapped[int] = mapped_column(default=0, server_default="0")  # of registered tables, that the page holds
    fusion: Mapped[float | None]  # of the ranking methods
    state: Mapped[ReviewState] = mapped_column(Enum(ReviewState, native_enum=False), default=ReviewState.OPEN)
    first_seen_at: Mapped[datetime]  # when the leak was fetched, which may be before its document was registered
    found_at: Mapped[datetime] = mapped_column(index=True)
    last_seen_at: Mapped[datetime]
    removed_at: Mapped[datetime | None]  # set while the leak is gone from the page
    change: Mapped[int] = mapped_column(index=True, default=0)  # its latest event's id: a cursor to poll by


class Evidence(TableBase):
    """A finding's text. It quotes both sides, so that it outlives a change to the page or the document."""

    __tablename__ = "evidence"

    finding_id: Mapped[FindingId] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id", ondelete="CASCADE"), index=True)
    title: Mapped[Secret]  # the page's
    why: Mapped[Secret]
    documents: Mapped[SecretJson]  # their names, the closest first
    source: Mapped[str | None]  # that led there, with this query
    query: Mapped[Secret | None]
    assessment: Mapped[SecretJson] = mapped_column(deferred=True)  # a `scoring.evidence.Assessment`
    excerpts: Mapped[SecretJson] = mapped_column(deferred=True)  # of `monitor.findings.excerpts.Excerpt`
    last_number: Mapped[int] = mapped_column(default=0)  # given to an excerpt; none is given twice
    ranking: Mapped[SecretJson | None] = mapped_column(deferred=True)  # a `monitor.findings.view.PageRanking`
    # What the page showed when a person dismissed it. Only more than that opens the finding again.
    dismissed: Mapped[SecretJson | None] = mapped_column(deferred=True)


class EarlierEvidence(TableBase):
    """Excerpts that a finding's evidence once held and then lost, with the version of the page that showed them."""

    __tablename__ = "earlier_evidence"

    id: Mapped[Id]
    finding_id: Mapped[FindingId] = mapped_column(index=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id", ondelete="CASCADE"), index=True)
    verdict: Mapped[Verdict] = mapped_column(Enum(Verdict, native_enum=False))
    excerpts: Mapped[SecretJson]


class Screenshot(TableBase):
    """A confirmed finding's page, as a browser showed it."""

    __tablename__ = "screenshots"

    id: Mapped[Id]
    finding_id: Mapped[FindingId] = mapped_column(index=True)
    taken_at: Mapped[Created]
    url: Mapped[Secret]
    png: Mapped[SecretBytes] = mapped_column(deferred=True)


class LeakedSpan(TableBase):
    """The stretch of a document that a finding exposes. The inbox filters by it, and copies are known by it."""

    __tablename__ = "leaked_parts"
    __table_args__ = (Index(None, "document_id", "start"),)

    finding_id: Mapped[FindingId] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True)
    start: Mapped[int]
    end: Mapped[int]


class EventKind(StrEnum):
    # Seen by a scan.
    NEW = "new"
    CHANGED = "changed"
    REMOVED = "removed"
    BACK = "back"
    CLEARED = "cleared"  # by a change to the profile, such as a passage declared public
    # Done by a person.
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"
    PUBLIC = "public"  # one of its passages
    IGNORED = "ignored"
    TAKEN_DOWN = "taken-down"
    REOPENED = "reopened"
    RAISED = "raised"  # from a near miss
    NOTE = "note"
    UNDONE = "undone"


class Difference(StrEnum):
    """What lies behind a `changed` event."""

    MORE = "more"  # the page shows more of the leak
    LESS = "less"
    OTHER = "other"  # it shows other passages in place of some
    FULLER = "fuller"  # a fuller copy of it was read, as the page itself after its snippet
    REJUDGED = "rejudged"  # it shows what it did, and the profile has changed


class FindingEvent(TableBase):
    """An entry in a finding's history. Ids rise in the order of commits, so they can serve as a cursor."""

    __tablename__ = "events"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Id]
    finding_id: Mapped[FindingId] = mapped_column(index=True)
    kind: Mapped[EventKind] = mapped_column(Enum(EventKind, native_enum=False))
    at: Mapped[Created] = mapped_column(index=True)
    scan_id: Mapped[int | None] = mapped_column(ForeignKey("scans.id", ondelete="SET NULL"), index=True)
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id", ondelete="SET NULL"), index=True)
    user: Mapped[Secret | None]
    text: Mapped[Secret | None]  # a reason or a note
    difference: Mapped[Difference | None] = mapped_column(Enum(Difference, native_enum=False))
    action_id: Mapped[int | None] = mapped_column(index=True)  # the events of one action share the first one's id
    # What undoing it restores and takes back.
    state_before: Mapped[ReviewState] = mapped_column(Enum(ReviewState, native_enum=False))
    exclusion_id: Mapped[int | None]
    undone: Mapped[bool] = mapped_column(default=False)


class IgnoredSite(TableBase):
    __tablename__ = "ignored_sites"
    __table_args__ = (UniqueConstraint("profile_id", "digest"),)

    id: Mapped[Id]
    profile_id: Mapped[ProfileId]
    site: Mapped[Secret]
    digest: Mapped[Digest]
    action_id: Mapped[int | None]  # that ignored it
    added_at: Mapped[Created]
