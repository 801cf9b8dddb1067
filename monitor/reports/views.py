"""Reads reports as one user may see them. `visible` is the ids of the profiles that the user may see."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from monitor.findings import inbox
from monitor.output.formatting import percent
from monitor.reports.leaks import BATCH, LEAK, STRONGEST, ReportedCopy, ReportedLeak
from monitor.reports.parts import PART, ProfileCoverage, ReportCount, ReportPartData, ReportWarning, WarningKind
from monitor.reports.summary import Tone, summarise, total_of, total_searches
from monitor.reports.trend import TrendDay, added_up
from monitor.scans.history import UnreadablePage
from monitor.scans.leads import overcounted
from monitor.store.database import Store, row_by_id
from monitor.store.tables.findings import Finding, FindingEvent
from monitor.store.tables.pages import Page
from monitor.store.tables.reports import Report, ReportLine, ReportPart, ReportSection

LISTED = 50  # of each section, on a page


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
    """A whole report. All of it is as it stood when it was made."""

    scans: int
    last_scan_id: int
    searches: int
    checked: int
    counts: dict[ReportCount, int]  # the lists below may be shorter
    troubles: list[ReportWarning]
    limits: list[str]
    new: list[ReportedLeak]
    changed: list[ReportedLeak]
    removed: list[ReportedLeak]
    suspected: list[ReportedLeak]
    trend: list[TrendDay]  # empty if there was no leak in those days
    coverage: list[ProfileCoverage]
    notes: list[str]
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
        whole = ReportView(
            **vars(_overview(report, shown)),
            scans=report.scans,
            last_scan_id=report.last_scan_id,
            searches=total_searches(parts),
            checked=shown.checked,
            counts={tally: total[tally] for tally in ReportCount},
            troubles=sorted(warnings, key=lambda warning: list(WarningKind).index(warning.fault)),
            limits=[limit for part in parts for limit in part.limits],
            new=_leaks(session, visible, report, ReportSection.NEW, limit),
            changed=_leaks(session, visible, report, ReportSection.CHANGED, limit),
            removed=_leaks(session, visible, report, ReportSection.REMOVED, limit),
            suspected=_leaks(session, visible, report, ReportSection.SUSPECTED, STRONGEST),
            trend=added_up(part.trend for part in parts),
            coverage=coverage,
            notes=[note for part in parts for note in part.notes],
            unreadable=list(dict.fromkeys(page for part in parts for page in part.unreadable))[:limit],
        )
        if limit is None:
            _list_copies(session, whole)
        return whole


def _overview(report: Report, shown: _VisibleParts) -> ReportOverview:
    return ReportOverview(report.id, report.day, report.since, report.made_at, *summarise(shown.parts, shown.checked))


def _visible_parts(session: Session, visible: Collection[int], reports: Sequence[Report]) -> dict[int, _VisibleParts]:
    stored = select(ReportPart).where(ReportPart.report_id.in_([report.id for report in reports]))
    parts = defaultdict[int, dict[int | None, ReportPartData]](dict)
    for part in session.scalars(stored.order_by(ReportPart.id)):
        parts[part.report_id][part.profile_id] = PART.validate_python(part.content)
    return {report.id: _as_seen(parts[report.id], {None, *visible}, report.checked) for report in reports}


def _as_seen(parts: dict[int | None, ReportPartData], visible: set[int | None], checked: int) -> _VisibleParts:
    """Leaves out what only hidden profiles led to, and counts once an unreadable page that several others did."""
    hidden = {key: part.coverage.candidates for key, part in parts.items() if key not in visible and part.coverage}
    shared = [overlap for part in parts.values() for overlap in part.overlaps]
    shown = {key: part for key, part in parts.items() if key in visible}
    for overlap in shared:
        for again in [key for key in overlap.profile_ids if key in shown][1:]:
            shown[again].counts[ReportCount.UNREADABLE] -= overlap.unreadable
    return _VisibleParts(list(shown.values()), checked - sum(hidden.values()) + overcounted(shared, hidden))


def _leaks(
    session: Session, visible: Collection[int], report: Report, section: ReportSection, limit: int | None
) -> list[ReportedLeak]:
    """Returns the leaks of one section, the strongest first."""
    judged = select(
        ReportLine.finding_id, ReportLine.verdict, ReportLine.score, ReportLine.exposure, ReportLine.content
    )
    wanted = judged.filter_by(report_id=report.id, section=section).where(ReportLine.profile_id.in_(visible))
    fused = func.coalesce(ReportLine.fusion, ReportLine.score)
    strength = fused if section is ReportSection.SUSPECTED else ReportLine.score
    lines = session.execute(wanted.order_by(strength.desc(), ReportLine.finding_id).limit(limit))
    leaks: list[ReportedLeak] = []
    for batch in lines.partitions(BATCH):
        kept = [LEAK.validate_python(line.content) for line in batch if line.content]
        leaks += kept or _reconstructed(session, report, {line.finding_id: line for line in batch})
    return leaks


def _list_copies(session: Session, report: ReportView) -> None:
    leaks = {leak.id: leak for leak in (*report.new, *report.changed, *report.removed)}
    copies = select(ReportLine.listed_with, Finding.id, Page.url).join_from(ReportLine, Finding).join(Page)
    copies = copies.where(ReportLine.report_id == report.id, ReportLine.section == ReportSection.COPY)
    for listed_with, finding_id, url in session.execute(copies.order_by(Finding.id)):
        if listed_with in leaks:
            leaks[listed_with].other_pages.append(ReportedCopy(finding_id, url))


def _reconstructed(session: Session, report: Report, lines: Mapping[int, Any]) -> Iterator[ReportedLeak]:
    """Yields the findings of a report of 1.0.0, which kept only their figures, without what has happened since."""
    since = select(FindingEvent.finding_id, FindingEvent.state_before).order_by(FindingEvent.id.desc())
    since = since.where(FindingEvent.finding_id.in_(lines), FindingEvent.id > report.last_event_id)
    states = dict(session.execute(since).all())
    for row in inbox.rows(session, list(lines)):
        line = lines[row.id]
        then = {"verdict": line.verdict, "score": line.score, "exposure": line.exposure, "copies": 0, "fusion": None}
        if (line.verdict, line.exposure) != (row.verdict, row.exposure):
            share = f", and showed {percent(line.exposure)} of a document" if line.exposure else ""
            then["why"] = f"The page was {line.verdict}{share}."
        then["state"], then["last_seen_at"] = states.get(row.id, row.state), min(row.last_seen_at, report.made_at)
        then["removed_at"] = row.removed_at if row.removed_at and row.removed_at <= report.made_at else None
        yield ReportedLeak(**vars(row) | then)
