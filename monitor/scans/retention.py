"""Deletes old data, so that storage stops growing. Findings, their evidence and their daily reports are kept."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from monitor import clock
from monitor.findings.states import IS_CONFIRMED
from monitor.outbound.throttle import forget_idle_hosts
from monitor.scans.leads import hand_over
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.alerts import Alert
from monitor.store.tables.findings import EarlierEvidence, Evidence, Finding, FindingEvent
from monitor.store.tables.frontier import IS_DONE, IS_UNFINISHED, RESOURCE_ROUTES, FoundVia, FrontierEntry
from monitor.store.tables.home import DailyRun
from monitor.store.tables.pages import Page, PageVersion
from monitor.store.tables.reports import Report, ReportLine, ReportSection
from monitor.store.tables.scans import IS_POLL, LedgerEntry, Scan, Watch

MEGABYTE = 1024 * 1024
VERSION_OVERHEAD = 1024  # bytes of rows and indexes, so that many tiny pages count too
_BATCH = 2000  # versions; other writers get a turn in between


def prune(store: Store) -> None:
    with exclusive(store) as session:
        _prune_details(session, store.settings.keep_days)
        _prune_history(session, store.settings.history_days)
    if store.engine.dialect.name == "postgresql":
        forget_idle_hosts(store)
    prune_pages(store)


def prune_pages(store: Store) -> None:
    """Drops the clear versions that are too old, then the oldest until the rest fit. Search hits go last."""
    oldest, room = _days_ago(store.settings.keep_days), store.settings.keep_megabytes * MEGABYTE
    size = PageVersion.size + VERSION_OVERHEAD
    is_hit = exists().where(FrontierEntry.page_id == PageVersion.page_id, FrontierEntry.route == FoundVia.SEARCH)
    held = func.sum(size).over(order_by=(is_hit.desc(), PageVersion.last_seen_at.desc(), PageVersion.id.desc()))
    prunable = select(PageVersion.id, PageVersion.last_seen_at, held.label("held")).where(_is_prunable()).subquery()
    surplus = select(prunable.c.id).where((prunable.c.last_seen_at < oldest) | (prunable.c.held > room))
    with store.read() as session:
        ids = session.scalars(surplus).all()
    for start in range(0, len(ids), _BATCH):
        with exclusive(store) as session:
            session.execute(delete(PageVersion).where(PageVersion.id.in_(ids[start : start + _BATCH]), _is_prunable()))
    with exclusive(store) as session:
        uses = (exists().where(table.page_id == Page.id) for table in (PageVersion, FrontierEntry, Finding))
        session.execute(delete(Page).where(*(~use for use in uses)))


def forget_pages_of(session: Session, profile_id: int) -> None:
    """Deletes the pages that hold a profile's leaks or were fetched for it, unless another profile needs them."""
    hand_over(session, profile_id)
    leaking = select(Finding.page_id).where(Finding.profile_id == profile_id)
    fetched = select(FrontierEntry.page_id).where(FrontierEntry.profile_id == profile_id)
    others_find = exists().where(Finding.page_id == Page.id, Finding.profile_id != profile_id)

    for_others = FrontierEntry.profile_id.is_distinct_from(profile_id)
    others_await = exists().where(FrontierEntry.page_id == Page.id, for_others, IS_UNFINISHED)
    session.execute(delete(Page).where(Page.id.in_(leaking) | Page.id.in_(fetched), ~others_find, ~others_await))


def _prune_details(session: Session, days: int) -> None:
    """Deletes old polls, frontier entries, fetches, alerts and interim reports. A scan needs the last's frontier."""
    oldest = _days_ago(days)
    latest = select(func.max(Scan.id)).where(~IS_POLL | Scan.watch_id.in_(select(Watch.id))).group_by(Scan.watch_id)
    superseded = Scan.id.not_in(latest) & (~IS_POLL | Scan.is_closed)
    session.execute(delete(Scan).where(IS_POLL, superseded, Scan.finished_at < _days_ago(max(2, days))))
    earlier = FrontierEntry.scan_id.in_(select(Scan.id).where(superseded))
    old = FrontierEntry.scan_id.in_(select(Scan.id).where(Scan.started_at < oldest))
    # These tell for which profile a page was fetched, so that it can be deleted with that profile.
    for_hit = FrontierEntry.route.in_(RESOURCE_ROUTES) & FrontierEntry.profile_id.is_not(None)
    searched = (FrontierEntry.route.in_([FoundVia.SEARCH, FoundVia.LINK]) | for_hit) & IS_DONE
    session.execute(delete(FrontierEntry).where(earlier, old | (FrontierEntry.failure.is_(None) & ~searched)))
    session.execute(delete(LedgerEntry).where(LedgerEntry.at < oldest, LedgerEntry.query.is_(None)))
    # An alert of a leak stays, as the record that the leak was told.
    session.execute(delete(Alert).where(Alert.finding_id.is_(None), Alert.sent_at < oldest))
    session.execute(delete(Report).where(Report.day.is_(None), Report.made_at < _days_ago(max(1, days))))


def _prune_history(session: Session, days: int) -> None:
    """Deletes old scans and quiet reports, but keeps the last `days` of each in case the clock has jumped ahead."""

    def superseded(key: InstrumentedAttribute[Any], *among: ColumnElement[bool]) -> ColumnElement[bool]:
        return key.in_(select(key).where(*among).distinct().order_by(key.desc()).offset(days))

    oldest = _days_ago(days)
    scans = select(Scan.id).where(Scan.finished_at < oldest, superseded(Scan.id, ~IS_POLL))
    of_no_later_scan = LedgerEntry.scan_id.is_(None) | LedgerEntry.scan_id.in_(scans)
    session.execute(delete(LedgerEntry).where(LedgerEntry.at < oldest, of_no_later_scan))
    session.execute(delete(Scan).where(Scan.id.in_(scans)))
    has_news = exists().where(ReportLine.report_id == Report.id, ReportLine.section != ReportSection.SUSPECTED)
    daily = superseded(Report.id, Report.day.is_not(None))
    session.execute(delete(Report).where(Report.made_at < oldest, daily, ~has_news))
    session.execute(delete(DailyRun).where(DailyRun.day < oldest.date(), superseded(DailyRun.day)))


def _is_prunable() -> ColumnElement[bool]:

    return (
        ~exists().where(Evidence.version_id == PageVersion.id)
        & ~exists().where(EarlierEvidence.version_id == PageVersion.id)
        & ~exists().where(FindingEvent.version_id == PageVersion.id)
        & ~exists().where(Finding.page_id == PageVersion.page_id, IS_CONFIRMED)
        & ~exists().where(FrontierEntry.version_id == PageVersion.id, ~IS_DONE)
    )


def _days_ago(days: int) -> datetime:
    return clock.now() - timedelta(days=days)
