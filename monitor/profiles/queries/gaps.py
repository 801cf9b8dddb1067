"""Finds what is registered but has no query. It is reported beside "Nothing found", which says nothing of it."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from monitor.output.formatting import plural
from monitor.profiles.catalogue import has_seal
from monitor.profiles.loading import load_without_texts
from monitor.profiles.queries.approvals import IS_ACTIVE, is_waiting, recipients
from monitor.profiles.queries.shared_names import served_by_names
from monitor.profiles.queries.status import is_sendable
from monitor.store.database import Store
from monitor.store.tables.profiles import Document, DocumentKind, Profile, QueryMode
from monitor.store.tables.queries import ProposalState, Query
from monitor.store.tables.scans import Watch
from scoring import inputs as described


@dataclass(frozen=True)
class QueryGap:
    profile_id: int
    waiting: bool  # approval would narrow it
    message: str
    remedy: str


def gaps(store: Store, profile_ids: Collection[int]) -> list[QueryGap]:
    """Returns a gap for each active, searching profile that has something unsearched.

    A table or a note of a few words never gets a query, so a search for a name or a term stands in for it.
    """
    if not (sources := recipients(store.settings)):
        return []
    own, sendable = Query.profile_id == Profile.id, is_sendable(store)
    unsearched = select(func.count(Document.id)).where(
        Document.profile_id == Profile.id,
        Document.kind == DocumentKind.CONFIDENTIAL,
        ~exists().where(Query.document_id == Document.id, sendable),
    )
    coverage = select(
        Profile.id,
        Profile.name,
        unsearched.scalar_subquery().label("unsearched"),
        exists().where(own, sendable).label("searched"),
        exists().where(own, sendable, Query.document_id.is_(None)).label("stand_in"),
        exists().where(own, is_waiting(sources)).label("waiting"),
        exists().where(ProposalState.profile_id == Profile.id, ProposalState.withdrew_legacy).label("withdrew"),
        exists().where(own, sendable, Query.legacy).label("sends_legacy"),
    ).where(Profile.id.in_(profile_ids), ~Profile.paused, Profile.query_mode != QueryMode.NONE)
    with store.read() as session:
        found, served = [], served_by_names(session, store.settings)
        for row in session.execute(coverage.order_by(Profile.id)):
            if row.withdrew or row.sends_legacy:
                found.append(_legacy(session, row.id, row.name, withdrew=row.withdrew))
            elif (row.unsearched or not row.searched) and (row.waiting or not (row.stand_in or row.id in served)):
                found.append(_gap(store, row.id, row.name, row.unsearched, waiting=row.waiting))
        return found


def documents_without_queries(store: Store, profile_id: int) -> int:
    """Returns how many of a profile's documents have no query at all, approved or not."""
    lacking = select(func.count(Document.id)).filter_by(profile_id=profile_id, kind=DocumentKind.CONFIDENTIAL)
    with store.read() as session:
        return session.scalar(lacking.where(~exists().where(Query.document_id == Document.id, ~Query.removed))) or 0


def what_else_watches(store: Store, profile_id: int) -> str:
    """Returns a sentence on what can find a leak of a document that has no query of its own."""
    terms = exists().where(Query.profile_id == profile_id, Query.document_id.is_(None), ~Query.organisation, IS_ACTIVE)
    with store.read() as session:
        means = {
            "the searches for the organisation's name": profile_id in served_by_names(session, store.settings),
            "the searches for terms": session.scalar(select(terms.where(is_sendable(store)))),
            plural(watches := session.scalar(select(func.count(Watch.id))) or 0, "watch", "watches"): watches,
        }
    listed = " and ".join(name for name, present in means.items() if present)
    return f"Only {listed} can come across such a leak." if listed else "Nothing else looks for such a leak."


def is_served_by_names(store: Store, profile_id: int) -> bool:
    with store.read() as session:
        return profile_id in served_by_names(session, store.settings)


def _legacy(session: Session, profile_id: int, name: str, *, withdrew: bool) -> QueryGap:
    fate = f"so those of “{name}” are withdrawn" if withdrew else f"and those of “{name}” are still being sent"
    message = f"The default queries of Seepage 1.0.0 told what a document is about, {fate}."
    if has_seal(session, profile_id):
        remedy = "Have its owner seal it again with this release, and replace the file."
    else:
        remedy = "Approve the rule for its new queries, which hold only neutral words."
    return QueryGap(profile_id, True, message, remedy)


def _gap(store: Store, profile_id: int, name: str, documents: int, *, waiting: bool) -> QueryGap:
    subject = (f"{plural(documents, 'document')} of " if documents else "") + f"the profile “{name}”"
    if waiting:
        return QueryGap(profile_id, True, f"No approved query looks for {subject}.", "Approve its waiting queries.")
    remedy = (
        "None is made from a table, or from text with too few neutral words. "
        f"{what_else_watches(store, profile_id)} Add the organisation's name, a term or a query of your own."
    )
    return QueryGap(profile_id, False, f"No query looks for {subject}.", remedy)


def unsendable_terms(store: Store, profile_id: int) -> list[str]:
    """Returns the typed terms that get no query because they hold a figure or an address."""
    from scoring.queries.forbidden import ForbiddenWords
    from scoring.queries.typed_terms import term_queries

    with store.read() as session:
        terms = load_without_texts(session, profile_id).terms
    nothing_forbidden = ForbiddenWords.of(described.Profile(profile_id, ""))
    typed = (term for term in terms if not term.proposed and not term.never_send and term.weight > 0)
    return [term.words for term in typed if not term_queries([term], nothing_forbidden)]
