"""What a scan or a poll did not get to, or must try again. A feed will not list those pages a second time."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from sqlalchemy import ColumnElement, case, delete, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from crawler.urls import host
from monitor.output.formatting import plural
from monitor.scans import frontier, leads
from monitor.store.tables.frontier import IS_DONE, IS_UNFINISHED, FrontierEntry, FrontierState, FurtherLead
from monitor.store.tables.pages import Page
from monitor.store.tables.scans import Scan

HOSTS_NAMED = 5


def carry_over(session: Session, scan: Scan, last_scan_id: int) -> None:
    """Adds an earlier scan's unfinished entries, and those to retry."""
    same = ("page_id", "variant", "version_id", "lane", "route", "source", "watch_id", "profile_id", "query_id")
    columns = {name: getattr(FrontierEntry, name) for name in (*same, "snippet", "hops", "depth", "within")} | {
        "step": case((FrontierEntry.variant == 0, FrontierState.FETCH.name), else_=FrontierState.SCORE.name),
        "retries": FrontierEntry.retries + case((FrontierEntry.retry, 1), else_=0),
        "left_over": FrontierEntry.left_over,
    }
    own = aliased(FrontierEntry)
    has_it = exists().where(own.scan_id == scan.id, own.page_id == FrontierEntry.page_id)
    is_new = ~has_it.where(own.variant == FrontierEntry.variant)
    has_content = (FrontierEntry.variant == 0) | FrontierEntry.version_id.is_not(None)
    frontier.add_selected(
        session, scan, columns, FrontierEntry.scan_id == last_scan_id, IS_UNFINISHED, has_content, is_new
    )
    leads.carry_over(session, scan.id, last_scan_id)


def retry(session: Session, poll: Scan) -> None:
    """Queues what earlier polls of this row left over, and what failed 1, 2, 4, 8 and so on polls ago."""
    age = poll.polls - FrontierEntry.poll_number
    is_due = FrontierEntry.left_over | (age.bitwise_and(age - 1) == 0)
    for entry in session.scalars(select(FrontierEntry).filter_by(scan_id=poll.id, retry=True).where(is_due)):
        frontier.requeue(poll, entry)
        if entry.left_over:
            entry.poll_number = poll.polls


def forget_unfinished(session: Session, scan: Scan) -> None:
    _delete(session, scan, IS_UNFINISHED)


def forget_watch(session: Session, watch_id: int) -> None:
    """Drops the pages that wait for a removed watch's sake alone."""
    of_watch = FrontierEntry.watch_id == watch_id
    is_unshared = ~exists().where(FurtherLead.entry_id == FrontierEntry.id)
    waiting = of_watch & ~IS_DONE & is_unshared
    for scan in session.scalars(select(Scan).where(Scan.id.in_(select(FrontierEntry.scan_id).where(waiting)))).all():
        _delete(session, scan, waiting)
    session.execute(update(FrontierEntry).where(of_watch, is_unshared).values(retry=False, left_over=False))
    session.execute(update(FrontierEntry).where(of_watch).values(depth=0))


def by_host(session: Session, scan_id: int) -> Iterator[tuple[int | None, str]]:
    """Yields words for the pages that were left over, with the profile that led to them, or None for a watch."""
    led = leads.leads_in(scan_id)
    counts = (
        select(led.c.profile_id, func.min(Page.id), func.count())
        .join_from(FrontierEntry, Page)
        .join(led, led.c.entry_id == FrontierEntry.id)
        .where(FrontierEntry.scan_id == scan_id, FrontierEntry.left_over)
    )
    by_profile = defaultdict[int | None, Counter[int]](Counter)
    for profile_id, page_id, count in session.execute(counts.group_by(led.c.profile_id, Page.site_digest)):
        by_profile[profile_id][page_id] = count
    for profile_id, sites in by_profile.items():
        named = [host(session.get_one(Page, page_id).url) for page_id, _ in sites.most_common(HOSTS_NAMED)]
        others = f" and {plural(len(sites) - HOSTS_NAMED, 'other host')}" if len(sites) > HOSTS_NAMED else ""
        yield profile_id, f"{plural(sites.total(), 'page')} on {', '.join(named)}{others}"


def _delete(session: Session, scan: Scan, chosen: ColumnElement[bool]) -> None:
    """Deletes entries, and takes them out of their scan's counts."""
    deleting = delete(FrontierEntry).where(FrontierEntry.scan_id == scan.id, chosen)
    for counted, failed in session.execute(
        deleting.returning(FrontierEntry.counted, FrontierEntry.failure.is_not(None))
    ):
        scan.candidates -= 1
        scan.checked -= counted
        scan.unreadable -= counted and failed
