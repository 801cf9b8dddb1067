"""Says so when a scan left pages unread for want of an optional program."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from monitor.scans import leads
from monitor.scans.notes import add_note
from monitor.scans.problems import add_problem, remove_problem
from monitor.scans.steps.batches import batches
from monitor.store.tables.frontier import FrontierEntry
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import ProblemKind, Scan, Watch
from monitor.watches.kinds import name_of

_SIGN = "is not installed"  # in the reason of each such page
_MESSAGE = "Some pages or pictures need a program that is not installed."
_REMEDY = "`seepage scans --unreadable` lists them, and `seepage doctor` says what to install."


def report_missing_programs(session: Session, scan: Scan, watches: list[Watch]) -> None:
    """On a watched site it is a problem. Elsewhere it is a note, since any day's search hits hold a few such pages."""
    failed = select(FrontierEntry.id, FrontierEntry.watch_id, FrontierEntry.failure).filter_by(scan_id=scan.id)
    rows = session.execute(failed.where(FrontierEntry.failure.is_not(None)))
    unread = {entry_id: watch_id for entry_id, watch_id, failure in rows if _SIGN in (failure or "")}
    sites = {watch.id: watch for watch in watches if watch.kind == "site"}
    for watch in sites.values():
        remove_problem(session, scan, ProblemKind.CRAWL, message := f"{name_of(watch)}: {_MESSAGE}")
        if watch.id in unread.values():
            add_problem(session, scan, ProblemKind.CRAWL, message, _REMEDY, watch=watch)
    elsewhere = (entry_id for entry_id, watch_id in unread.items() if watch_id not in sites)
    owners = {owner for batch in batches(elsewhere) for owner in leads.widest(session, batch).values()}
    restricted = set(session.scalars(select(Profile.id).where(Profile.restricted)))
    for profile_id in owners if owners <= restricted else [None]:
        add_note(session, scan, f"{_MESSAGE} {_REMEDY}", profile_id)
