"""Takes a reviewer's own actions back. What anyone has decided since stays as it is."""

from collections.abc import Collection, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from monitor.errors import SeepageError
from monitor.findings.actions import Outcome, ReviewAction, Scope, acting
from monitor.findings.states import ignored_site
from monitor.profiles.documents import remove_document
from monitor.store.database import Store
from monitor.store.tables.findings import EventKind, Evidence, Finding, FindingEvent, IgnoredSite, ReviewState

_DECISIONS = (
    *(EventKind.CONFIRMED, EventKind.DISMISSED, EventKind.IGNORED, EventKind.TAKEN_DOWN, EventKind.REOPENED),
    *(EventKind.RAISED, EventKind.PUBLIC),
)


def undo(
    store: Store,
    visible: Collection[int],
    ids: Collection[int],
    user: str,
    action_id: int | None = None,
    *,
    copies: bool = False,
) -> Outcome:
    """Undoes the user's last action on each finding, or the one given, which without `ids` is undone everywhere."""
    with acting(store, visible, user) as action:
        if action_id and not ids:
            touched = select(Finding).join(FindingEvent).where(FindingEvent.action_id == action_id)
            findings = list(action.session.scalars(touched.where(Finding.profile_id.in_(visible)).order_by(Finding.id)))
        else:
            findings = action.findings(ids, Scope(copies=copies))
        histories, evidence = action.histories(findings), action.evidence(findings)
        own = [(one, last_action(histories[one.id], user, action_id)) for one in findings]
        for finding, event in own:
            if event and not event.undone:  # the end of a site's ignoring undoes all of its findings
                _undo(action, finding, event, histories[finding.id], evidence[finding.id])
        if not any(event for _, event in own):
            raise SeepageError("There is nothing to undo: you can take back only your own actions, and each once.")
    return action.outcome


def last_action(history: Sequence[FindingEvent], user: str, action_id: int | None = None) -> FindingEvent | None:
    """Returns the user's latest event that has not been undone."""
    own = (event for event in reversed(history) if event.user == user and action_id in (None, event.action_id))
    return next((event for event in own if event.kind in (*_DECISIONS, EventKind.NOTE) and not event.undone), None)


def end_ignoring(action: ReviewAction, site: IgnoredSite) -> None:
    action.session.delete(site)
    findings = on_site(action.session, site.profile_id, site.digest, ReviewState.IGNORED)
    histories = action.histories(findings)
    for finding in findings:
        ignorings = [event for event in histories[finding.id] if event.kind is EventKind.IGNORED]
        if standing := [event for event in ignorings if not event.undone]:
            _reverse(action, finding, standing[-1])


def on_site(session: Session, profile_id: int, digest: str, state: ReviewState) -> Sequence[Finding]:
    return session.scalars(select(Finding).filter_by(profile_id=profile_id, site_digest=digest, state=state)).all()


def _undo(
    action: ReviewAction, finding: Finding, event: FindingEvent, history: list[FindingEvent], evidence: Evidence
) -> None:
    standing = [one for one in history if one.user and not one.undone]
    later = [one for one in standing if one.id > event.id and one.kind in _DECISIONS]
    if event.kind in (EventKind.NOTE, EventKind.PUBLIC):  # taking these back overrides nobody
        if event.exclusion_id:
            remove_document(action.session, finding.profile_id, event.exclusion_id)
        _reverse(action, finding, event, keep_state=bool(later) or event.kind is EventKind.NOTE)
    elif later:
        action.leave(finding, later[-1])
    else:
        _reverse(action, finding, event)
        if not any(one.kind is EventKind.DISMISSED and not one.undone for one in standing):
            evidence.dismissed = None
        site = ignored_site(action.session, finding) if event.kind is EventKind.IGNORED else None
        if site and site.action_id in (None, event.action_id):
            end_ignoring(action, site)


def _reverse(action: ReviewAction, finding: Finding, event: FindingEvent, *, keep_state: bool = False) -> None:
    event.undone = True
    state = None if keep_state else event.state_before
    if event.kind is EventKind.RAISED:
        finding.by_hand = False
    if state is ReviewState.IGNORED and not ignored_site(action.session, finding):
        state = ReviewState.OPEN
    opened_it = event.kind in (EventKind.REOPENED, EventKind.RAISED)
    if state is ReviewState.DISMISSED and finding.state is ReviewState.OPEN and not opened_it:
        state = None  # a scan has opened it since, for something that nobody has dismissed
    action.record(finding, EventKind.UNDONE, state, text=event.kind)
