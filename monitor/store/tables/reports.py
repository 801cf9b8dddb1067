"""Reports. Whatever concerns a profile lies in rows of that profile, which only its users see and which go with it."""

from datetime import date, datetime
from enum import StrEnum
from typing import Annotated

from sqlalchemy import Enum, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from monitor.store.columns import Created, Id, SecretJson, TableBase
from monitor.store.tables.findings import FindingId
from monitor.store.tables.profiles import ProfileId
from scoring.results import Verdict

ReportId = Annotated[int, mapped_column(ForeignKey("reports.id", ondelete="CASCADE"))]


class Report(TableBase):
    """A report on the events and scans since an earlier daily one. Ids mark its range, so no clock can lose any."""

    __tablename__ = "reports"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Id]
    day: Mapped[date | None]  # None for an interim report, made on request
    since: Mapped[datetime | None]  # None if it reaches back to the beginning
    made_at: Mapped[Created]
    last_event_id: Mapped[int]
    last_scan_id: Mapped[int]
    last_poll_id: Mapped[int] = mapped_column(default=0)
    scans: Mapped[int]
    checked: Mapped[int]  # pages


class ReportPart(TableBase):
    __tablename__ = "report_parts"

    id: Mapped[Id]
    report_id: Mapped[ReportId] = mapped_column(index=True)
    profile_id: Mapped[ProfileId | None]  # None for what concerns everyone
    content: Mapped[SecretJson]  # a `monitor.reports.parts.ReportPartData`


class ReportSection(StrEnum):
    NEW = "new"
    CHANGED = "changed"  # or back
    REMOVED = "removed"
    SUSPECTED = "suspected"
    COPY = "copy"  # a further page of a leak that one of the others lists


class ReportLine(TableBase):
    """A finding in a report, as it stood at that time."""

    __tablename__ = "report_lines"
    __table_args__ = (Index(None, "report_id", "section", "score"),)

    report_id: Mapped[ReportId] = mapped_column(primary_key=True)
    finding_id: Mapped[FindingId] = mapped_column(primary_key=True, index=True)
    profile_id: Mapped[int]
    section: Mapped[ReportSection] = mapped_column(Enum(ReportSection, native_enum=False))
    verdict: Mapped[Verdict] = mapped_column(Enum(Verdict, native_enum=False))
    score: Mapped[float]
    exposure: Mapped[float]
    # A report of 1.0.0 has none of these.
    listed_with: Mapped[int | None]  # for a copy, the finding whose line stands for the leak
    fusion: Mapped[float | None]
    content: Mapped[SecretJson | None]  # a `monitor.reports.leaks.ReportedLeak`
