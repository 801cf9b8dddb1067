"""A finding's state: the conditions that the inbox, reports and alerts share, and the events that change it."""

from typing import Any

from sqlalchemy.orm import Session

from monitor.store.tables.findings import EventKind, Finding, FindingEvent, ReviewState
from scoring.results import Verdict

# Scans fetch findings in these states again, and report their changes.
ACTIVE_STATES = (ReviewState.OPEN, ReviewState.CONFIRMED, ReviewState.TAKEN_DOWN)
SEEN_BY_SCANS = (EventKind.NEW, EventKind.CHANGED, EventKind.REMOVED, EventKind.BACK)
IS_CONFIRMED = Finding.state.in_([ReviewState.CONFIRMED, ReviewState.TAKEN_DOWN])
IS_LEAK = (Finding.verdict != Verdict.SUSPECTED) | Finding.tripped
IS_ONLINE = Finding.state.in_([ReviewState.OPEN, ReviewState.CONFIRMED]) & Finding.removed_at.is_(None)


def add_event(
    session: Session, finding: Finding, kind: EventKind, state: ReviewState | None = None, **columns: Any
) -> None:
    """Records an event and sets the finding's new `state`, if any. Call it only in an `exclusive` transaction."""
    event = FindingEvent(finding_id=finding.id, kind=kind, state_before=finding.state, **columns)
    session.add(event)
    session.flush()
    finding.state = state or finding.state
    finding.change = event.id
