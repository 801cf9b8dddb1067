"""Reads reports as one user may see them. `visible` is the ids of the profiles that the user may see."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from monitor.findings import inbox
from monitor.reports.building import STRONGEST
from monitor.reports.parts import PART, ProfileCoverage, ReportCount, ReportPartData, ReportWarning, WarningKind
from monitor.reports.summary import Tone, summarise, total_of
from monitor.scans.history import UnreadablePage
from monitor.store.database import Store, row_by_id
from monitor.store.tables.reports import Report, ReportLine, ReportPart, ReportSection

LISTED = 50  # of each section, on a page
_BATCH = 2000


@dataclass(frozen=True)
class ReportOverview:
    id: int
    day: date | None  # None for an interim report
    since: datetime | None
    made_at: datetime
    sentence: str
    tone: Tone


@dataclass(frozen=True)
class ReportView(ReportOverview):
    """A whole report. Each finding has its verdict, score and exposure as they were, and today's review state."""

    scans: int
    last_scan_id: int
    searches: int
    checked: int
    counts: dict[ReportCount, int]  # the lists below may be shorter
    troubles: list[ReportWarning]
    limits: list[str]
    new: list[inbox.FindingRow]
    changed: list[inbox.FindingRow]
    removed: list[inbox.FindingRow]
    suspected: list[inbox.FindingRow]
    coverage: list[ProfileCoverage]
    unreadable: list[UnreadablePage]


@dataclass
class _VisibleParts:
    """What one reader may see of a report."""

    parts: list[ReportPartData]
    checked: int


def latest_id(store: Store) -> int | None:
    with store.read() as session:
        return session.scalar(select(func.max(Report.id)))


def list_reports(
    store: Store, visible: Collection[int], *, before: int | None = None, limit: int = 30
) -> list[ReportOverview]:
    """Returns reports, the newest first. For the next page, pass the last one's id as `before`."""
    wanted = select(Report) if before is None else select(Report).where(Report.id < before)
    with store.read() as session:
        reports = session.scalars(wanted.order_by(Report.id.desc()).limit(limit)).all()
        by_report = _visible_parts(session, visible, reports)
    return [_overview(report, by_report[report.id]) for report in reports]


def get_report(store: Store, visible: Collection[int], report_id: int, *, limit: int | None = LISTED) -> ReportView:
    with store.read() as session:
        report = row_by_id(session, Report, report_id, "report")
        shown = _visible_parts(session, visible, [report])[report_id]
        parts = shown.parts
        coverage = sorted((part.coverage for part in parts if part.coverage), key=lambda one: one.profile.casefold())
        warnings = [warning for part in parts for warning in part.troubles]
        total = total_of(parts)
        return ReportView(
            **vars(_overview(report, shown)),
            scans=report.scans,
            last_scan_id=report.last_scan_id,
            searches=sum(one.searches for one in coverage),
            checked=shown.checked,
            counts={tally: total[tally] for tally in ReportCount},
            troubles=sorted(warnings, key=lambda warning: list(WarningKind).index(warning.fault)),
            limits=[limit for part in parts for limit in part.limits],
            new=_findings(session, visible, report, ReportSection.NEW, limit),
            changed=_findings(session, visible, report, ReportSection.CHANGED, limit),
            removed=_findings(session, visible, report, ReportSection.REMOVED, limit),
            suspected=_findings(session, visible, report, ReportSection.SUSPECTED, STRONGEST),
            coverage=coverage,
            unreadable=[page for part in parts for page in part.unreadable][:limit],
        )


def _overview(report: Report, shown: _VisibleParts) -> ReportOverview:
    return ReportOverview(report.id, report.day, report.since, report.made_at, *summarise(shown.parts, shown.checked))


def _visible_parts(session: Session, visible: Collection[int], reports: Sequence[Report]) -> dict[int, _VisibleParts]:
    by_report = {report.id: _VisibleParts([], report.checked) for report in reports}
    parts = select(ReportPart).where(ReportPart.report_id.in_(by_report))
    for stored in session.scalars(parts.order_by(ReportPart.id)):
        shown, part = by_report[stored.report_id], PART.validate_python(stored.content)
        if stored.profile_id is None or stored.profile_id in visible:
            shown.parts.append(part)
        elif part.coverage:
            shown.checked -= part.coverage.candidates
    return by_report


def _findings(
    session: Session, visible: Collection[int], report: Report, section: ReportSection, limit: int | None
) -> list[inbox.FindingRow]:
    """Returns the findings of one section, the strongest first."""
    judged = select(ReportLine.finding_id, ReportLine.verdict, ReportLine.score, ReportLine.exposure)
    wanted = judged.filter_by(report_id=report.id, section=section).where(ReportLine.profile_id.in_(visible))
    lines = session.execute(wanted.order_by(ReportLine.score.desc(), ReportLine.finding_id).limit(limit))
    rows = []
    for batch in lines.partitions(_BATCH):
        then = {line.finding_id: line for line in batch}
        for row in inbox.rows(session, list(then)):
            line = then[row.id]
            rows.append(replace(row, verdict=line.verdict, score=line.score, exposure=line.exposure))
    return rows
