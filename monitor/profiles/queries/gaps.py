"""Finds what is registered but has no query. It is reported beside "Nothing found", which says nothing of it."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import exists, func, select

from monitor.profiles.loading import load_without_texts
from monitor.profiles.queries.approvals import is_waiting, recipients
from monitor.profiles.queries.status import is_sendable
from monitor.rendering import plural
from monitor.store.database import Store
from monitor.store.tables.profiles import Document, DocumentKind, Profile, QueryMode
from monitor.store.tables.queries import Query
from scoring import inputs as described


@dataclass(frozen=True)
class QueryGap:
    profile_id: int
    waiting: bool  # approval would narrow it
    message: str
    remedy: str


def gaps(store: Store, profile_ids: Collection[int]) -> list[QueryGap]:
    """Returns a gap for each active, searching profile that has something unsearched.

    A table or a note of a few words never gets a query, so one from the owner's terms or own hand stands in for it.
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
    ).where(Profile.id.in_(profile_ids), ~Profile.paused, Profile.query_mode != QueryMode.NONE)
    with store.read() as session:
        return [
            _gap(row.id, row.name, row.unsearched, waiting=row.waiting)
            for row in session.execute(coverage.order_by(Profile.id))
            if not row.searched or (row.unsearched and (row.waiting or not row.stand_in))
        ]


def _gap(profile_id: int, name: str, documents: int, *, waiting: bool) -> QueryGap:
    subject = (f"{plural(documents, 'document')} of " if documents else "") + f"the profile “{name}”"
    if waiting:
        return QueryGap(profile_id, True, f"No approved query looks for {subject}.", "Approve its waiting queries.")
    remedy = (
        "None is made from tables, figures, tripwires or a few words. "
        "Add a term or a query of your own that a leak would hold."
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
