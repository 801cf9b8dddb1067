"""Makes a report of all that has happened since the last daily one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from monitor.models import loading
from monitor.output.formatting import plural
from monitor.profiles.queries.status import covered_share, query_statuses
from monitor.reports import warnings
from monitor.reports.leaks import Line, leak_lines
from monitor.reports.parts import PART, ProfileCoverage, ReportCount, ReportPartData
from monitor.reports.trend import trends
from monitor.scans.history import UnreadablePage, unreadable_in
from monitor.scans.leads import leads_in, overlaps
from monitor.searching.coverage import search_coverage
from monitor.settings import Settings
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.findings import FindingEvent
from monitor.store.tables.frontier import FrontierEntry
from monitor.store.tables.profiles import Document, DocumentKind, Profile
from monitor.store.tables.reports import Report, ReportLine, ReportPart
from monitor.store.tables.scans import IS_POLL, Scan, ScanCoverage

UNREADABLE_LISTED = 25  # for each profile; the scan's own page has them all
BY_HAND_LISTED = 500  # with those that a person can open, who would not find them otherwise
PARTLY_READ_LISTED = 5  # for each profile; its Documents page has them all

Parts = defaultdict[int | None, ReportPartData]  # by profile


@dataclass(frozen=True)
class ReportDraft:
    report: Report
    parts: Parts
    lines: list[Line]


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
        finished = select(Scan).where(Scan.id > after_scan, Scan.finished_at.is_not(None), ~IS_POLL)
        scans = session.scalars(finished.order_by(Scan.id)).all()
        after_poll = last.last_poll_id if last else 0
        unreported = select(Scan).where(Scan.id > after_poll, Scan.is_closed if day else IS_POLL)
        polls = session.scalars(unreported.order_by(Scan.id)).all()
        report = Report(
            day=day,
            since=last.made_at if last else None,
            last_event_id=session.scalar(select(func.max(FindingEvent.id))) or after_event,
            last_scan_id=scans[-1].id if scans else after_scan,
            last_poll_id=polls[-1].id if polls else after_poll,
            scans=len(scans),
            checked=sum(scan.checked for scan in (*scans, *polls)),
        )
        lines = leak_lines(session, parts, last, report.last_event_id)
        for profile_id, trend in trends(session, store.settings.timezone).items():
            parts[profile_id].trend = trend
        _add_coverage(store, session, parts, [*scans, *polls])
        listed = [*scans[-1:], *polls]  # the last scan has retried the earlier ones' transient failures
        _add_unreadable(session, parts, listed)
        _add_overlaps(session, parts, [*scans, *polls], listed)
        for concerned, warning in warnings.find(store, session, scans, polls):
            parts[concerned].troubles.append(warning)
        for note in scans[-1].notes if scans else ():
            parts[note.profile_id].notes.append(note.message)
        parts[None].limits += _limits(store.settings, scans)
        _add_partly_read(session, parts)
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
        session.execute(insert(ReportLine).execution_options(render_nulls=True), lines)
    return report.id


def _limits(settings: Settings, scans: Sequence[Scan]) -> Iterator[str]:
    if note := loading.translation_note(settings):
        yield note
    elif scans and scans[-1].started_at < loading.multilingual_installed_at(settings):
        yield "Translations were not looked for until the multilingual model came. The next scan looks at kept pages."


def _previous_daily(session: Session, *, interim: bool) -> Report | None:
    """Returns the daily report to continue from. An interim one goes back far enough to include the last scan."""
    daily = select(Report).where(Report.day.is_not(None))
    if interim:
        last_finished = select(func.max(Scan.id)).where(Scan.finished_at.is_not(None), ~IS_POLL).scalar_subquery()
        daily = daily.where(Report.last_scan_id < last_finished)
    return session.scalar(daily.order_by(Report.id.desc()).limit(1))


def _add_coverage(store: Store, session: Session, parts: Parts, scans: Sequence[Scan]) -> None:
    sums = select(ScanCoverage.profile_id, func.sum(ScanCoverage.searches), func.sum(ScanCoverage.candidates))
    sums = sums.where(ScanCoverage.scan_id.in_([scan.id for scan in scans])).group_by(ScanCoverage.profile_id)
    done = {profile_id: list(map(int, counts)) for profile_id, *counts in session.execute(sums)}  # PostgreSQL: decimals
    counted = sum(searches for searches, _ in done.values())
    parts[None].recounted = max(0, counted - sum(scan.searches for scan in scans))
    profiles = session.scalars(select(Profile)).all()
    statuses = query_statuses(store, [profile.id for profile in profiles])
    searched = search_coverage(store, session, statuses.keys())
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
            searched=searched[profile.id],
        )
        if status.approved and not profile.paused:
            part.counts[ReportCount.UNSEARCHED] = status.unsearched


def _add_partly_read(session: Session, parts: Parts) -> None:
    """A limit and no warning: a locked annex may never be read, and the rest of its file is still worth watching."""
    for profile in session.scalars(select(Profile).where(~Profile.paused)).all():
        documents = select(Document.name, Document.not_read).filter_by(profile_id=profile.id)
        rows = session.execute(documents.filter_by(kind=DocumentKind.CONFIDENTIAL).order_by(Document.id.desc()))
        if gaps := [f"{name} ({not_read[0]})" for name, not_read in rows if not_read]:
            listed = "; ".join(gaps[:PARTLY_READ_LISTED]) + "; and more" * (len(gaps) > PARTLY_READ_LISTED)
            parts[profile.id].counts[ReportCount.PARTLY_READ] = len(gaps)
            parts[profile.id].limits.append(
                f"In “{profile.name}”, {plural(len(gaps), 'document')} could be read only in part, "
                f"so a leak of the rest would be missed: {listed}."
            )


def _add_unreadable(session: Session, parts: Parts, scans: Sequence[Scan]) -> None:
    for scan in scans:
        parts[None].counts[ReportCount.UNREADABLE] += scan.unlisted
        leads = leads_in(scan.id)
        pages = unreadable_in(scan.id).join(leads, leads.c.entry_id == FrontierEntry.id).add_columns(leads.c.profile_id)
        for *fields, profile_id in session.execute(pages):
            part, page = parts[profile_id], UnreadablePage(*fields)
            part.counts[ReportCount.UNREADABLE] += 1
            if len(part.unreadable) < (BY_HAND_LISTED if page.is_for_a_person else UNREADABLE_LISTED):
                part.unreadable.append(page)


def _add_overlaps(session: Session, parts: Parts, scans: Sequence[Scan], listed: Sequence[Scan]) -> None:
    listed_ids = {scan.id for scan in listed}
    for scan_id, shared in overlaps(session, [scan.id for scan in scans]).items():
        parts[None].overlaps += shared if scan_id in listed_ids else [replace(one, unreadable=0) for one in shared]
