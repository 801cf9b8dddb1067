"""Starts each watch's poll when it is due. All of a watch's polls between two daily reports are one `Scan`."""

from datetime import datetime, timedelta

from sqlalchemy import delete, exists, func, select, update
from sqlalchemy.orm import Session, defer

from monitor import clock
from monitor.scans import leftovers
from monitor.scans.steps.conclude import end_early
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import IS_POLL, ProblemKind, Scan, ScanProblem, ScanStage, ScanState, Watch


def start_due_polls(store: Store) -> bool:
    """Marks the polls that are due as running. Returns whether any is running, for `runner.run_polls` to do."""
    with store.read() as session:
        if not _due(session):
            return bool(running_polls(session))
    with exclusive(store) as session:
        for watch in _due(session):
            _start(session, watch)
    return True


def any_due(store: Store) -> bool:
    with store.read() as session:
        return bool(_due(session))


def running_polls(session: Session) -> list[Scan]:
    return list(session.scalars(select(Scan).where(IS_POLL, Scan.finished_at.is_(None)).order_by(Scan.id)))


def last_polls(session: Session) -> dict[int, Scan]:
    """Returns the latest row of each watch that has been polled, by the watch's id."""
    latest = select(func.max(Scan.id)).join(Watch, Watch.id == Scan.watch_id).group_by(Scan.watch_id)
    return {poll.watch_id or 0: poll for poll in session.scalars(select(Scan).where(Scan.id.in_(latest)))}


def close_polls(session: Session) -> None:
    """Closes the polls' rows for the daily report. A poll that was under way goes on at once, in a new row."""
    for poll in session.scalars(select(Scan).where(IS_POLL, ~Scan.is_closed)).all():
        if not poll.finished_at:
            session.execute(update(Watch).filter_by(id=poll.watch_id).values(due_at=clock.now()))
        end_early(session, poll)
        poll.is_closed = True


def take_over(session: Session, scan: Scan) -> None:
    """Moves what the polls have yet to do to a scan that reads every watch, which would else end without it."""
    for poll in last_polls(session).values():
        leftovers.carry_over(session, scan, poll.id)
        leftovers.forget_unfinished(session, poll)
        session.execute(delete(ScanProblem).filter_by(scan_id=poll.id, kind=ProblemKind.LEFT_OVER))
        end_early(session, poll)


def next_due(watch: Watch) -> datetime:
    """Returns when to poll again: a little early, so that a leak's alert still comes within the interval."""
    return clock.now() + watch.interval - min(watch.interval / 3, timedelta(seconds=30))


def _due(session: Session) -> list[Watch]:
    now = clock.now()
    is_polled = exists().where(Scan.watch_id == Watch.id, Scan.finished_at.is_(None))
    is_awaited = exists().where(
        Scan.state == ScanState.RUNNING, Scan.reads_watches, Watch.finished_scan_id.is_distinct_from(Scan.id)
    )
    is_due = (Watch.due_at <= now) | (Watch.polled_at > now)  # the latter after the clock was set back
    due = select(Watch).options(defer(Watch.cursor)).where(is_due, ~is_polled, ~is_awaited)
    return list(session.scalars(due.where(exists().where(~Profile.paused)).order_by(Watch.id)))


def _start(session: Session, watch: Watch) -> None:
    now = clock.now()
    watch.polled_at, watch.due_at = now, next_due(watch)
    poll = last = session.scalar(select(Scan).filter_by(watch_id=watch.id).order_by(Scan.id.desc()).limit(1))
    if poll is None or poll.is_closed:
        poll = Scan(watch_id=watch.id, started_at=now, deadline=watch.due_at, polls=1)
        session.add(poll)
        session.flush()
        if last:
            leftovers.carry_over(session, poll, last.id)
        return
    poll.state, poll.stage, poll.finished_at, poll.deadline = ScanState.RUNNING, ScanStage.SEARCH, None, watch.due_at
    poll.polls, poll.followed, poll.rendered, poll.unchanged = poll.polls + 1, 0, 0, 0
    leftovers.retry(session, poll)
