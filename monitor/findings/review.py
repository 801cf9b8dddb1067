"""A reviewer's actions on findings. Each is atomic, is recorded in their history, and can be undone."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from crawler.urls import host
from monitor.errors import NotFoundError, SeepageError
from monitor.findings.serialisation import dump_excerpts
from monitor.findings.states import add_event
from monitor.findings.view import current_excerpts, visible_findings
from monitor.profiles.documents import add_exclusion, remove_document
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.findings import EventKind, Evidence, Finding, FindingEvent, IgnoredSite, ReviewState
from monitor.store.tables.pages import Page

Ids = Collection[int]

MAX_TEXT = 10_000  # characters in a reason or a note
_STATE_CHANGES = (EventKind.CONFIRMED, EventKind.DISMISSED, EventKind.IGNORED, EventKind.TAKEN_DOWN, EventKind.REOPENED)
UNDOABLE = (*_STATE_CHANGES, EventKind.PUBLIC, EventKind.NOTE)


def confirm(store: Store, visible: Ids, ids: Ids, user: str) -> None:
    _set_state(store, visible, ids, user, EventKind.CONFIRMED, ReviewState.CONFIRMED)


def mark_taken_down(store: Store, visible: Ids, ids: Ids, user: str) -> None:
    """Marks findings as taken down. A later scan that still finds the leak reports it as back."""
    _set_state(store, visible, ids, user, EventKind.TAKEN_DOWN, ReviewState.TAKEN_DOWN)


def reopen(store: Store, visible: Ids, ids: Ids, user: str) -> None:
    _set_state(store, visible, ids, user, EventKind.REOPENED, ReviewState.OPEN)


def dismiss(store: Store, visible: Ids, ids: Ids, user: str, reason: str) -> None:
    """Dismisses findings until their pages leak something new."""
    reason = _required(reason, "a reason")
    with exclusive(store) as session:
        for finding in visible_findings(session, visible, ids):
            evidence = session.get_one(Evidence, finding.id)
            earlier = evidence.dismissed or []
            evidence.dismissed = earlier + [one for one in evidence.excerpts if one not in earlier]
            add_event(session, finding, EventKind.DISMISSED, ReviewState.DISMISSED, user=user, text=reason)


def add_note(store: Store, visible: Ids, ids: Ids, user: str, note: str) -> None:
    note = _required(note, "a note")
    with exclusive(store) as session:
        for finding in visible_findings(session, visible, ids):
            add_event(session, finding, EventKind.NOTE, user=user, text=note)


def ignore_sites(store: Store, visible: Ids, ids: Ids, user: str) -> None:
    """Sets aside these findings and, for their profiles, every open and future one on the same hosts."""
    with exclusive(store) as session:
        for finding in visible_findings(session, visible, ids):
            if finding.state is ReviewState.IGNORED:
                continue
            if not ignored_site(session, finding):
                site = host(session.get_one(Page, finding.page_id).url)
                session.add(IgnoredSite(profile_id=finding.profile_id, site=site, digest=finding.site_digest))
            for one in {finding, *_on_site(session, finding.profile_id, finding.site_digest, ReviewState.OPEN)}:
                add_event(session, one, EventKind.IGNORED, ReviewState.IGNORED, user=user)


def ignored_site(session: Session, finding: Finding) -> IgnoredSite | None:
    return session.scalar(select(IgnoredSite).filter_by(profile_id=finding.profile_id, digest=finding.site_digest))


def ignored_sites(store: Store, visible: Ids) -> Sequence[IgnoredSite]:
    with store.read() as session:
        return session.scalars(select(IgnoredSite).where(IgnoredSite.profile_id.in_(visible)).order_by("id")).all()


def stop_ignoring(store: Store, visible: Ids, site_id: int, user: str) -> None:
    with exclusive(store) as session:
        site = session.get(IgnoredSite, site_id)
        if site is None or site.profile_id not in visible:
            raise NotFoundError(f"There is no ignored site {site_id}.")
        _stop_ignoring(session, site, user)


def declare_public(store: Store, visible: Ids, finding_id: int, user: str, passage: int) -> None:
    """Excludes the excerpt at index `passage` from all alarms. A finding that has no other is dismissed."""
    with exclusive(store) as session:
        [finding] = visible_findings(session, visible, [finding_id])
        evidence = session.get_one(Evidence, finding_id)
        excerpts = current_excerpts(session, evidence)
        if not 0 <= passage < len(excerpts):
            raise NotFoundError(f"Finding {finding_id} has no such passage.")
        excerpt = excerpts[passage]
        if excerpt.tripwire:
            raise SeepageError("A tripwire trips wherever it stands. Remove it from the profile instead.")
        if excerpt.exclusion_id:
            return
        text = "\n\n".join(dict.fromkeys(quote.text for quote in (excerpt.document, excerpt.page) if quote))
        exclusion_id = add_exclusion(store, session, finding.profile_id, text, f"From finding {finding_id}")
        excerpts[passage] = replace(excerpt, exclusion_id=exclusion_id)
        evidence.excerpts = dump_excerpts(excerpts)
        state = ReviewState.DISMISSED if all(one.exclusion_id for one in excerpts) else None
        add_event(session, finding, EventKind.PUBLIC, state, user=user, exclusion_id=exclusion_id)


def undo(store: Store, visible: Ids, ids: Ids, user: str) -> None:
    """Undoes the last reviewer's action on each finding."""
    with exclusive(store) as session:
        findings = visible_findings(session, visible, ids)
        actions = {finding: action for finding in findings if (action := _last_action(session, finding))}
        if not actions:
            raise SeepageError("There is nothing to undo.")
        for finding, action in actions.items():
            if action.exclusion_id:
                remove_document(session, finding.profile_id, action.exclusion_id)
            if action.kind is EventKind.IGNORED and (site := ignored_site(session, finding)):
                _stop_ignoring(session, site, user)
            if not action.undone:
                _undo_event(session, finding, action, user)


def _set_state(store: Store, visible: Ids, ids: Ids, user: str, kind: EventKind, state: ReviewState) -> None:
    with exclusive(store) as session:
        for finding in visible_findings(session, visible, ids):
            if finding.state is not state:
                add_event(session, finding, kind, state, user=user)


def _required(text: str, what: str) -> str:
    if not 0 < len(text.strip()) <= MAX_TEXT:
        raise SeepageError(f"Give {what}, of up to {MAX_TEXT:,} characters.")
    return text.strip()


def _on_site(session: Session, profile_id: int, digest: str, state: ReviewState) -> Sequence[Finding]:
    return session.scalars(select(Finding).filter_by(profile_id=profile_id, site_digest=digest, state=state)).all()


def _stop_ignoring(session: Session, site: IgnoredSite, user: str) -> None:
    session.delete(site)
    for finding in _on_site(session, site.profile_id, site.digest, ReviewState.IGNORED):
        if action := _last_action(session, finding, [EventKind.IGNORED]):
            _undo_event(session, finding, action, user)


def _last_action(session: Session, finding: Finding, kinds: Collection[EventKind] = UNDOABLE) -> FindingEvent | None:
    actions = select(FindingEvent).filter_by(finding_id=finding.id, undone=False).where(FindingEvent.kind.in_(kinds))
    return session.scalar(actions.order_by(FindingEvent.id.desc()).limit(1))


def _undo_event(session: Session, finding: Finding, action: FindingEvent, user: str) -> None:
    action.undone = True
    state = None if action.kind is EventKind.NOTE else action.state_before
    if state is ReviewState.IGNORED and not ignored_site(session, finding):
        state = ReviewState.OPEN
    if state is ReviewState.DISMISSED and finding.state is ReviewState.OPEN and action.kind is not EventKind.REOPENED:
        state = None  # a scan has opened it since, for something that nobody has dismissed
    add_event(session, finding, EventKind.UNDONE, state, user=user, text=action.kind)
