"""Reads past scans. `visible` is the ids of the profiles that the caller may see."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Select, func, select

from monitor.scans.leads import is_seen_by, overcounted, overlaps
from monitor.store.database import Store, row_by_id
from monitor.store.tables.findings import EventKind, Finding, FindingEvent
from monitor.store.tables.frontier import IS_DONE, FrontierEntry
from monitor.store.tables.pages import Page
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import Scan, ScanCoverage, ScanProblem, ScanState


@dataclass(frozen=True)
class UnreadablePage:
    url: str
    reason: str
    snippet_scored: bool

    @property
    def is_for_a_person(self) -> bool:
        """Whether it is there for anyone to open, and only kept from programs."""
        return self.reason.endswith("so a person must open it")


def list_scans(
    store: Store, *, watch_id: int | None = None, before: int | None = None, limit: int = 50
) -> Sequence[Scan]:
    """Returns scans, or a watch's polls day by day, the newest first. The next page is `before` the last one's id."""
    scans = select(Scan).filter_by(watch_id=watch_id)
    scans = scans if before is None else scans.where(Scan.id < before)
    with store.read() as session:
        return session.scalars(scans.order_by(Scan.id.desc()).limit(limit)).all()


def get_scan(store: Store, scan_id: int) -> Scan:
    with store.read() as session:
        return row_by_id(session, Scan, scan_id, "scan")


def subtract_hidden(store: Store, visible: Collection[int], scans: Sequence[Scan]) -> None:
    """Subtracts hidden profiles' share from these detached scans: even a count can betray a leak."""
    by_id = {scan.id: scan for scan in scans}
    hidden = select(Profile.id).where(Profile.id.not_in(visible))

    shares = ScanCoverage.searches, ScanCoverage.deferred, ScanCoverage.candidates
    totals = select(ScanCoverage.scan_id, *map(func.sum, shares))
    totals = totals.where(ScanCoverage.scan_id.in_(by_id), ScanCoverage.profile_id.in_(hidden))
    tallies = func.count(), func.count().filter(IS_DONE), func.count(FrontierEntry.failure).filter(IS_DONE)
    entries = select(FrontierEntry.scan_id, *tallies).group_by(FrontierEntry.scan_id)
    entries = entries.where(FrontierEntry.scan_id.in_(by_id), ~is_seen_by(visible))
    news = select(FindingEvent.scan_id, func.count()).join(Finding).where(FindingEvent.kind == EventKind.NEW)
    news = news.where(FindingEvent.scan_id.in_(by_id), Finding.profile_id.in_(hidden))
    busiest = select(ScanCoverage.scan_id, func.max(ScanCoverage.searches)).group_by(ScanCoverage.scan_id)
    busiest = busiest.where(ScanCoverage.scan_id.in_(by_id), ScanCoverage.profile_id.in_(visible))
    with store.read() as session:
        if not (hidden_ids := set(session.scalars(hidden))):
            return
        shared = overlaps(session, by_id)
        summed = {scan_id: counts for scan_id, *counts in session.execute(totals.group_by(ScanCoverage.scan_id))}
        fewest = dict(session.execute(busiest).all())
        found = dict(session.execute(news.group_by(FindingEvent.scan_id)).all())
        listed = {scan_id: counts for scan_id, *counts in session.execute(entries)}
    for scan in scans:
        # Pages are summed only as a scan ends, and not all stay listed once the next one has.
        searches, deferred, pages = map(int, summed.get(scan.id, (0, 0, 0)))
        pages -= overcounted(shared[scan.id], hidden_ids)
        candidates, checked, unreadable = listed.get(scan.id, (0, 0, 0))
        # A profile may have shared searches with others before it was restricted.
        scan.searches = max(scan.searches - searches, fewest.get(scan.id, 0))
        scan.deferred -= deferred
        scan.new_findings -= found.get(scan.id, 0)
        if scan.state is ScanState.PARTIAL and not visible_problems(scan, visible):
            scan.state = ScanState.COMPLETE
        scan.candidates -= max(pages, candidates)
        scan.checked -= max(pages, checked)
        scan.unreadable = min(scan.unreadable - unreadable, scan.checked)


def visible_problems(scan: Scan, visible: Collection[int]) -> list[ScanProblem]:
    return [problem for problem in scan.problems if problem.profile_id is None or problem.profile_id in visible]


def coverage(store: Store, visible: Collection[int], scan_id: int) -> Sequence[ScanCoverage]:
    rows = select(ScanCoverage).where(ScanCoverage.scan_id == scan_id, ScanCoverage.profile_id.in_(visible))
    with store.read() as session:
        return session.scalars(rows.order_by(ScanCoverage.profile_id)).all()


def unreadable_pages(
    store: Store, visible: Collection[int], scan_id: int, *, offset: int = 0, limit: int | None = 100
) -> list[UnreadablePage]:
    """Returns the pages that a scan could not fetch or read. They are listed for as long as clear pages are kept."""
    failed = unreadable_in(scan_id).where(is_seen_by(visible))
    with store.read() as session:
        return [UnreadablePage(*row) for row in session.execute(failed.offset(offset).limit(limit))]


def unreadable_in(scan_id: int) -> Select[Any, Any, Any]:
    """Selects the fields of an `UnreadablePage` for each of the scan's failed entries."""
    snippet_scored = FrontierEntry.snippet.is_not(None) & (FrontierEntry.variant == 0)
    failed = select(Page.url, FrontierEntry.failure, snippet_scored).join_from(FrontierEntry, Page)
    failed = failed.where(FrontierEntry.scan_id == scan_id, IS_DONE, FrontierEntry.failure.is_not(None))
    return failed.order_by(FrontierEntry.id)
