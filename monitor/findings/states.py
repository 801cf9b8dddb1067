"""A finding's state: the conditions that the inbox, reports and alerts share, and the events that change it."""

from typing import Any

from sqlalchemy import BigInteger, cast, exists, func, select
from sqlalchemy.orm import Session, aliased

from monitor.store.tables.findings import EventKind, Evidence, Finding, FindingEvent, IgnoredSite, ReviewState
from scoring.results import Verdict

# Scans fetch findings in these states again, and report their changes.
ACTIVE_STATES = (ReviewState.OPEN, ReviewState.CONFIRMED, ReviewState.TAKEN_DOWN)
SEEN_BY_SCANS = (EventKind.NEW, EventKind.CHANGED, EventKind.REMOVED, EventKind.BACK)
CONFIRMED_STATES = (ReviewState.CONFIRMED, ReviewState.TAKEN_DOWN)
IS_CONFIRMED = Finding.state.in_(CONFIRMED_STATES)
# Dismissed by a change to the profile, such as a new threshold, and not by anyone's judgement of the page.
IS_CLEARED = (Finding.state == ReviewState.DISMISSED) & Evidence.dismissed.is_(None)
IS_LEAK = (Finding.verdict != Verdict.SUSPECTED) | Finding.tripped
FUSION = func.coalesce(Finding.fusion, Finding.score)  # a finding of 1.0.0 has none until it is scanned again
IS_ONLINE = Finding.state.in_([ReviewState.OPEN, ReviewState.CONFIRMED]) & Finding.removed_at.is_(None)

# A leak is shown by its surest page, or a doubtful one would take its certain copies along when it is dismissed.
# Scores go in steps of 5%, and then the first page wins. Packed into one number, that needs no sorting.
_IDS = 2**40
DOUBT = cast(20 - func.round(Finding.score * 20), BigInteger)
SUREST_ID = func.min(DOUBT * _IDS + Finding.id) % _IDS

_first = aliased(FindingEvent)
# An event that makes a finding known. One that was found on an ignored site becomes so when the ignoring ends.
IS_DISCOVERY = (FindingEvent.kind == EventKind.NEW) | (
    (FindingEvent.state_before == ReviewState.IGNORED)
    & ~exists().where(_first.finding_id == FindingEvent.finding_id, _first.kind == EventKind.NEW)
)


def state_after_scan(state: ReviewState | None, *, alarm: bool, upheld: bool, ignored: bool) -> ReviewState | None:
    """Returns the state in which a scan leaves a page's finding, or None if the page still has none.

    `upheld` says that the present state holds whatever the page scores, as a person's dismissal does, and `ignored`
    that the page's site is.
    """
    if alarm and (state is None or (state is ReviewState.DISMISSED and not upheld)):
        return ReviewState.IGNORED if ignored else ReviewState.OPEN
    if not alarm and state is ReviewState.OPEN and not upheld:
        return ReviewState.DISMISSED
    return state


def ignored_site(session: Session, finding: Finding) -> IgnoredSite | None:
    return session.scalar(select(IgnoredSite).filter_by(profile_id=finding.profile_id, digest=finding.site_digest))


def add_event(
    session: Session, finding: Finding, kind: EventKind, state: ReviewState | None = None, **columns: Any
) -> FindingEvent:
    """Records an event and sets the finding's new `state`, if any. Call it only in an `exclusive` transaction."""
    event = FindingEvent(finding_id=finding.id, kind=kind, state_before=finding.state, **columns)
    session.add(event)
    session.flush()
    finding.state = state or finding.state
    finding.change = event.id
    return event
