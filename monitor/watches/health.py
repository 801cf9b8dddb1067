"""How each watch fares. Failing is a state of the watch, whichever scan or poll has read it last."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from crawler.sources.base import SourceError
from monitor import clock
from monitor.scans.problems import record_health
from monitor.store.tables.scans import ProblemKind, Scan, ScanProblem, Watch
from monitor.watches.kinds import name_of

FAILURES_TO_ALERT = 2  # in a row
OUTAGE = timedelta(minutes=30)  # that failing polls must also last before an alert, since feeds have their moments
FIRST_RETRY = timedelta(minutes=5)  # it doubles with each failure, up to the watch's interval
NEVER_OVERDUE = timedelta(hours=36)  # so that a daily `seepage scan` is enough for any watch


class WatchState(StrEnum):
    UNTRIED = "untried"
    ANSWERING = "answering"
    BEHIND = "behind"  # its last poll ran out of time
    OVERDUE = "overdue"
    FAILING = "failing"


def state_of(watch: Watch) -> WatchState:
    if watch.failure:
        return WatchState.FAILING
    if (watch.answered_at or watch.added_at) < trusted_since(watch):
        return WatchState.OVERDUE
    if watch.is_behind:
        return WatchState.BEHIND
    return WatchState.ANSWERING if watch.answered_at else WatchState.UNTRIED


def due_time(watch: Watch) -> datetime:
    """Returns when a watch will be polled next: now, if that is past. An upgraded watch is due since long ago."""
    return max(watch.due_at, clock.now())


def trusted_since(watch: Watch) -> datetime:
    """Returns the time since which a watch must have answered, for its silence to mean anything."""
    return clock.now() - max(2 * watch.interval, NEVER_OVERDUE)


def record_answer(watch: Watch) -> None:
    record_health(watch, None)
    watch.failures, watch.failing_since, watch.is_down = 0, None, False


def record_failure(watch: Watch, scan: Scan, error: SourceError, *, retry_soon: bool = True) -> None:
    now = clock.now()
    record_health(watch, error)
    watch.failures, watch.failing_since = watch.failures + 1, watch.failing_since or now
    has_lasted = not scan.watch_id or now - watch.failing_since >= OUTAGE
    watch.is_down |= watch.failures >= FAILURES_TO_ALERT and has_lasted
    if error.retry_after:
        watch.due_at = max(now + timedelta(seconds=error.retry_after), min(watch.due_at, now + FIRST_RETRY))
    elif retry_soon:
        watch.due_at = min(watch.due_at, now + FIRST_RETRY * 2 ** min(watch.failures - 1, 16))


def problem_of(watch: Watch) -> ScanProblem | None:
    """Returns what is wrong with a watch now, as a problem that belongs to no scan."""
    match state_of(watch):
        case WatchState.FAILING:
            kind, message, remedy = ProblemKind.SOURCE, watch.failure, watch.remedy
        case WatchState.OVERDUE:
            kind, message = ProblemKind.SOURCE, "It has not been read for too long."
            remedy = "Keep `seepage serve` running, or start a scan."
        case WatchState.BEHIND:
            waiting = f", and {watch.backlog:,} of its files wait" if watch.backlog else ""
            kind, message = ProblemKind.LEFT_OVER, f"Time ran out before it was read to its end{waiting}."
            remedy = "The next poll or scan goes on from there."
        case _:
            return None
    return ScanProblem(
        kind=kind, watch_id=watch.id, source=watch.kind, message=f"{name_of(watch)}: {message}", remedy=remedy
    )


def current_problems(session: Session, polls: Sequence[Scan] | None = None) -> list[ScanProblem]:
    """Returns what is wrong with the watches now, and what these polls missed: by default, those since the report."""
    if polls is None:
        polls = session.scalars(select(Scan).where(Scan.watch_id.is_not(None), ~Scan.is_closed)).all()
    watches = {watch.id: watch for watch in session.scalars(select(Watch).order_by(Watch.id))}
    latest = {poll.watch_id: poll for poll in sorted(polls, key=lambda poll: poll.id)}
    return [*filter(None, map(problem_of, watches.values()))] + [
        problem
        for poll in polls
        for problem in poll.problems
        if poll.watch_id in watches and not is_state(problem)
        if problem.kind is ProblemKind.GAP or latest[poll.watch_id] is poll
    ]


def is_state(problem: ScanProblem) -> bool:
    """Whether a stored problem is one from `problem_of`, which may since have changed."""
    return problem.watch_id is not None and problem.kind in (ProblemKind.SOURCE, ProblemKind.LEFT_OVER)


def down_watches(session: Session, among: Collection[int] | None = None) -> Sequence[Watch]:
    """Returns the watches that have failed for long enough to deserve an alert."""
    down = select(Watch).where(Watch.is_down).order_by(Watch.id)
    return session.scalars(down if among is None else down.where(Watch.id.in_(among))).all()
