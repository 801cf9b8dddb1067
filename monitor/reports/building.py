"""Makes a report of all that has happened since the last daily one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from monitor import model
from monitor.findings.states import ACTIVE_STATES, IS_LEAK, IS_ONLINE, SEEN_BY_SCANS
from monitor.profiles.queries.status import covered_share, query_statuses
from monitor.reports import warnings
from monitor.reports.parts import PART, ProfileCoverage, ReportCount, ReportPartData
from monitor.scans.history import UnreadablePage, unreadable_in
from monitor.settings import Settings
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.findings import EventKind, Finding, FindingEvent, ReviewState
from monitor.store.tables.frontier import FrontierEntry
from monitor.store.tables.profiles import Profile
from monitor.store.tables.reports import Report, ReportLine, ReportPart, ReportSection
from monitor.store.tables.scans import Scan, ScanCoverage

STRONGEST = 10  # suspected pages
UNREADABLE_LISTED = 25  # for each profile; the scan's own page has them all

_LINE_COLUMNS = (Finding.id.label("finding_id"), Finding.profile_id, Finding.verdict, Finding.score, Finding.exposure)
_LINE_KEYS = [column.key for column in _LINE_COLUMNS]

Parts = defaultdict[int | None, ReportPartData]  # by profile


@dataclass(frozen=True)
class ReportDraft:
    report: Report
    parts: Parts
    lines: list[dict[str, Any]]


def make_report(store: Store) -> int:
    """Makes an interim report, and returns its id. The next daily report still covers the same events."""
    drafted = draft(store, None)
    with exclusive(store) as session:
        return save(session, drafted)


def draft(store: Store, day: date | None) -> ReportDraft:
    """Computes a report without writing. This is the slow part, so a scan need not wait for it."""
    parts: Parts = defaultdict(ReportPartData)
    with store.read() as session:
        last = _previous_daily(session, interim=day is None)
        after_event, after_scan = (last.last_event_id, last.last_scan_id) if last else (0, 0)
        finished = select(Scan).where(Scan.id > after_scan, Scan.finished_at.is_not(None))
        scans = session.scalars(finished.order_by(Scan.id)).all()
        report = Report(
            day=day,
            since=last.made_at if last else None,
            last_event_id=session.scalar(select(func.max(FindingEvent.id))) or after_event,
            last_scan_id=scans[-1].id if scans else after_scan,
            scans=len(scans),
            checked=sum(scan.checked for scan in scans),
        )
        lines = [*_news(session, parts, after_event, report.last_event_id)]
        online = select(Finding.profile_id, func.count()).where(IS_LEAK, IS_ONLINE).group_by(Finding.profile_id)
        for profile_id, count in session.execute(online):
            parts[profile_id].counts[ReportCount.ONLINE] = count
        _add_coverage(store, session, parts, scans)
        if scans:
            _add_unreadable(session, parts, scans[-1])
        for concerned, warning in warnings.find(store, session, scans):
            parts[concerned].troubles.append(warning)
        parts[None].limits += _limits(store.settings, scans)
        # A page can turn from suspected to copied between these statements, on PostgreSQL.
        listed = {line["finding_id"] for line in lines}
        lines += [line for line in _strongest(session) if line["finding_id"] not in listed]
    return ReportDraft(report, parts, lines)


def save(session: Session, drafted: ReportDraft) -> int:
    """Stores a draft, without the parts of profiles that were deleted meanwhile. Returns the report's id."""
    report, existing_ids = drafted.report, {None, *session.scalars(select(Profile.id).with_for_update(read=True))}
    session.add(report)
    session.flush()
    session.add_all(
        ReportPart(report_id=report.id, profile_id=profile_id, content=PART.dump_python(part))
        for profile_id, part in drafted.parts.items()
        if profile_id in existing_ids
    )
    if lines := [line | {"report_id": report.id} for line in drafted.lines if line["profile_id"] in existing_ids]:
        session.execute(insert(ReportLine), lines)
    return report.id


def _limits(settings: Settings, scans: Sequence[Scan]) -> Iterator[str]:
    if note := model.translation_note(settings):
        yield note
    elif scans and scans[-1].started_at < model.multilingual_installed_at(settings):
        yield "Translations were not looked for until the multilingual model came. The next scan looks at kept pages."


def _previous_daily(session: Session, *, interim: bool) -> Report | None:
    """Returns the daily report to continue from. An interim one goes back far enough to include the last scan."""
    daily = select(Report).where(Report.day.is_not(None))
    if interim:
        last_finished = select(func.max(Scan.id)).where(Scan.finished_at.is_not(None)).scalar_subquery()
        daily = daily.where(Report.last_scan_id < last_finished)
    return session.scalar(daily.order_by(Report.id.desc()).limit(1))


def _news(session: Session, parts: Parts, after: int, up_to: int) -> Iterator[dict[str, Any]]:
    """Yields a line for each leak that is new, changed or removed. One that came and went is still new."""
    changed = (
        select(FindingEvent.finding_id, (func.count().filter(FindingEvent.kind == EventKind.NEW) > 0).label("new"))
        .where(FindingEvent.id > after, FindingEvent.id <= up_to, FindingEvent.kind.in_(SEEN_BY_SCANS))
        .group_by(FindingEvent.finding_id)
        .subquery()
    )
    news = select(*_LINE_COLUMNS, IS_LEAK.label("is_leak"), changed.c.new, Finding.removed_at, Finding.leak_id)
    news = news.join_from(changed, Finding, Finding.id == changed.c.finding_id).where(Finding.state.in_(ACTIVE_STATES))
    for row in session.execute(news):
        counts = parts[row.profile_id].counts
        if row.is_leak:
            later = ReportSection.REMOVED if row.removed_at else ReportSection.CHANGED
            section = ReportSection.NEW if row.new else later
            counts[ReportCount(section)] += 1
            counts[ReportCount.COPIES] += row.new and row.leak_id != row.finding_id
            yield _line(section, row)
        else:
            counts[ReportCount.SUSPECTED] += row.new


def _strongest(session: Session) -> Iterator[dict[str, Any]]:
    """Yields each profile's strongest suspected pages, since a reader may see only some of the profiles."""
    place = func.row_number().over(partition_by=Finding.profile_id, order_by=(Finding.score.desc(), Finding.id))
    suspected = select(*_LINE_COLUMNS, place.label("place")).where(~IS_LEAK, IS_ONLINE)
    ranked = suspected.where(Finding.state == ReviewState.OPEN).subquery()
    for row in session.execute(select(ranked).where(ranked.c.place <= STRONGEST)):
        yield _line(ReportSection.SUSPECTED, row)


def _line(section: ReportSection, row: Sequence[Any]) -> dict[str, Any]:
    """Returns a `ReportLine`'s values, from a row that begins with `_LINE_COLUMNS`."""
    return dict(zip(_LINE_KEYS, row, strict=False), section=section)


def _add_coverage(store: Store, session: Session, parts: Parts, scans: Sequence[Scan]) -> None:
    sums = select(ScanCoverage.profile_id, func.sum(ScanCoverage.searches), func.sum(ScanCoverage.candidates))
    sums = sums.where(ScanCoverage.scan_id.in_([scan.id for scan in scans])).group_by(ScanCoverage.profile_id)
    done = {profile_id: list(map(int, counts)) for profile_id, *counts in session.execute(sums)}  # PostgreSQL: decimals
    profiles = session.scalars(select(Profile)).all()
    statuses = query_statuses(store, [profile.id for profile in profiles])
    for profile in profiles:
        status, part = statuses[profile.id], parts[profile.id]
        searches, candidates = done.get(profile.id, (0, 0))
        part.coverage = ProfileCoverage(
            profile_id=profile.id,
            profile=profile.name,
            paused=profile.paused,
            documents=status.documents,
            covered=covered_share(store, profile.id, approved_only=True),
            approved=status.approved,
            waiting=status.waiting,
            searches=searches,
            candidates=candidates,
        )
        if status.approved and not profile.paused:
            part.counts[ReportCount.UNSEARCHED] = status.unsearched


def _add_unreadable(session: Session, parts: Parts, scan: Scan) -> None:
    """Adds the last scan's unreadable pages. It retried the earlier scans' transient failures."""
    for *page, profile_id in session.execute(unreadable_in(scan.id).add_columns(FrontierEntry.profile_id)):
        part = parts[profile_id]
        part.counts[ReportCount.UNREADABLE] += 1
        if len(part.unreadable) < UNREADABLE_LISTED:
            part.unreadable.append(UnreadablePage(*page))
