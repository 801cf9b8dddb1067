"""A reviewer's actions on findings. Each is atomic, is recorded in their history, and can be undone."""

from collections.abc import Collection, Sequence

from sqlalchemy import select

from crawler.urls import host
from monitor.errors import ConflictError, NotFoundError, SeepageError
from monitor.findings.actions import AS_NAMED, Outcome, Scope, acting
from monitor.findings.evidence import earlier_evidence, public_passages
from monitor.findings.excerpts import with_exclusions
from monitor.findings.serialisation import load_excerpts
from monitor.findings.states import ignored_site
from monitor.findings.undoing import end_ignoring, on_site
from monitor.profiles.documents import add_exclusion
from monitor.store.database import Store
from monitor.store.tables.findings import EarlierEvidence, EventKind, Evidence, IgnoredSite, ReviewState
from monitor.store.tables.pages import Page

Ids = Collection[int]

MAX_TEXT = 10_000  # characters in a reason or a note


def confirm(store: Store, visible: Ids, ids: Ids, user: str, *, scope: Scope = AS_NAMED) -> Outcome:
    return _set_state(store, visible, ids, user, scope, EventKind.CONFIRMED, ReviewState.CONFIRMED)


def mark_taken_down(store: Store, visible: Ids, ids: Ids, user: str, *, scope: Scope = AS_NAMED) -> Outcome:
    """Marks findings as taken down. A later scan that still finds the leak reports it as back."""
    return _set_state(store, visible, ids, user, scope, EventKind.TAKEN_DOWN, ReviewState.TAKEN_DOWN)


def reopen(store: Store, visible: Ids, ids: Ids, user: str, *, scope: Scope = AS_NAMED) -> Outcome:
    return _set_state(store, visible, ids, user, scope, EventKind.REOPENED, ReviewState.OPEN)


def dismiss(store: Store, visible: Ids, ids: Ids, user: str, reason: str, *, scope: Scope = AS_NAMED) -> Outcome:
    """Dismisses findings until their pages leak something new."""
    reason = _required(reason, "a reason")
    with acting(store, visible, user) as action:
        findings = action.movable(ids, scope, ReviewState.DISMISSED)
        by_finding = action.evidence(findings)
        for finding in findings:
            evidence = by_finding[finding.id]
            earlier = evidence.dismissed or []
            evidence.dismissed = earlier + [one for one in evidence.excerpts if one not in earlier]
            action.record(finding, EventKind.DISMISSED, ReviewState.DISMISSED, text=reason)
    return action.outcome


def add_note(store: Store, visible: Ids, ids: Ids, user: str, note: str, *, scope: Scope = AS_NAMED) -> Outcome:
    note = _required(note, "a note")
    with acting(store, visible, user) as action:
        for finding in action.findings(ids, scope):
            action.record(finding, EventKind.NOTE, text=note)
    return action.outcome


def ignore_sites(store: Store, visible: Ids, ids: Ids, user: str, *, scope: Scope = AS_NAMED) -> Outcome:
    """Sets aside these findings and, for their profiles, every open and future one on the same hosts.

    Their copies are never included: each would take another site with it.
    """
    with acting(store, visible, user) as action:
        session = action.session
        for finding in action.movable(ids, Scope(scope.seen), ReviewState.IGNORED):
            if finding.state is ReviewState.IGNORED:
                continue
            neighbours = on_site(session, finding.profile_id, finding.site_digest, ReviewState.OPEN)
            for one in dict.fromkeys([finding, *neighbours]):
                action.record(one, EventKind.IGNORED, ReviewState.IGNORED)
            if not ignored_site(session, finding):
                site = IgnoredSite(profile_id=finding.profile_id, digest=finding.site_digest)
                site.site, site.action_id = host(session.get_one(Page, finding.page_id).url), action.outcome.action_id
                session.add(site)
    return action.outcome


def ignored_sites(store: Store, visible: Ids) -> Sequence[IgnoredSite]:
    with store.read() as session:
        return session.scalars(select(IgnoredSite).where(IgnoredSite.profile_id.in_(visible)).order_by("id")).all()


def stop_ignoring(store: Store, visible: Ids, site_id: int, user: str) -> Outcome:
    with acting(store, visible, user) as action:
        site = action.session.get(IgnoredSite, site_id)
        if site is None or site.profile_id not in visible:
            raise NotFoundError(f"There is no ignored site {site_id}.")
        end_ignoring(action, site)
    return action.outcome


def declare_public(
    store: Store, visible: Ids, finding_id: int, user: str, passage: int, *, scope: Scope = AS_NAMED
) -> Outcome:
    """Excludes the excerpt of this number from all alarms. A finding that then has no other is dismissed."""
    with acting(store, visible, user) as action:
        session, [finding] = action.session, action.findings([finding_id], AS_NAMED)
        evidence = session.get_one(Evidence, finding_id)
        stored: tuple[Evidence | EarlierEvidence, ...] = (evidence, *earlier_evidence(session, finding_id))
        excerpts = [excerpt for one in stored for excerpt in load_excerpts(one.excerpts)]
        excerpts = with_exclusions(excerpts, public := public_passages(session, finding.profile_id))
        if not (excerpt := next((one for one in excerpts if one.number == passage), None)):
            if 0 < passage <= evidence.last_number:
                raise ConflictError(f"Nothing was changed, because a scan has since replaced passage {passage}.")
            raise NotFoundError(f"Finding {finding_id} has no such passage.")
        if excerpt.tripwire:
            raise SeepageError("A tripwire trips wherever it stands. Remove it from the profile instead.")
        if scope.seen is not None and (obstacle := action.unseen_change(finding, scope.seen)):
            action.leave(finding, obstacle)
        elif not excerpt.exclusion_id:
            text = "\n\n".join(dict.fromkeys(excerpt.texts))
            exclusion_id = add_exclusion(store, session, finding.profile_id, text, f"From finding {finding_id}")
            excerpts = with_exclusions(excerpts, public | {exclusion_id: text})
            is_all = all(one.exclusion_id for one in excerpts) and finding.records <= len(excerpts)
            state = ReviewState.DISMISSED if is_all else None
            action.record(finding, EventKind.PUBLIC, state, exclusion_id=exclusion_id)
    return action.outcome


def _set_state(
    store: Store, visible: Ids, ids: Ids, user: str, scope: Scope, kind: EventKind, state: ReviewState
) -> Outcome:
    with acting(store, visible, user) as action:
        for finding in action.movable(ids, scope, state):
            if finding.state is not state:
                action.record(finding, kind, state)
    return action.outcome


def _required(text: str, what: str) -> str:
    if not 0 < len(text.strip()) <= MAX_TEXT:
        raise SeepageError(f"Give {what}, of up to {MAX_TEXT:,} characters.")
    return text.strip()
