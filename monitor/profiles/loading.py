"""Loads a stored profile into the types that `scoring` takes."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from monitor.profiles.catalogue import profile_row
from monitor.profiles.large_tables import load_appendices
from monitor.store.tables import profiles as tables
from monitor.store.tables.profiles import DocumentKind
from scoring.inputs import Document, Profile, Term, Tripwire


def load_without_texts(session: Session, profile_id: int) -> Profile:
    """Returns the profile with its terms, tripwires and tuning, but no documents."""
    row = profile_row(session, profile_id)
    terms = select(tables.Term).filter_by(profile_id=profile_id, removed=False).order_by(tables.Term.id)
    tripwires = select(tables.Tripwire).filter_by(profile_id=profile_id).order_by(tables.Tripwire.id)
    return Profile(
        row.id,
        row.name,
        terms=[
            Term(term.words, term.weight, tuple(term.aliases), term.never_send, term.proposed)
            for term in session.scalars(terms)
        ],
        tripwires=[Tripwire(tuple(tripwire.phrases), tripwire.within) for tripwire in session.scalars(tripwires)],
        radius=row.radius,
        threshold=row.threshold,
        graph_edits=row.graph_edits,
    )


def load_texts(
    session: Session, profile_id: int, kind: DocumentKind, ids: Collection[int] | Select[int] | None = None
) -> list[Document]:
    row = tables.Document
    stored = select(row.id, row.name, row.text, row.released_at).filter_by(profile_id=profile_id, kind=kind)
    stored = stored.where(row.format != tables.SEALED)
    stored = stored if ids is None else stored.where(row.id.in_(ids))
    return [Document(*fields) for fields in session.execute(stored.order_by(row.id).execution_options(yield_per=100))]


def load_profile(session: Session, profile_id: int) -> Profile:
    return replace(
        load_without_texts(session, profile_id),
        documents=_with_tables(session, profile_id, load_texts(session, profile_id, DocumentKind.CONFIDENTIAL)),
        public=load_texts(session, profile_id, DocumentKind.PUBLIC),
        exclusions=load_texts(session, profile_id, DocumentKind.EXCLUSION),
        background=load_texts(session, profile_id, DocumentKind.BACKGROUND),
    )


def load_supplement(session: Session, profile_id: int, after: int) -> Profile:
    """Returns the profile with only those of its confidential documents that were written after a revision."""
    later = select(tables.Document.id).filter_by(profile_id=profile_id).where(tables.Document.revision > after)
    return Profile(
        profile_id,
        "",
        documents=_with_tables(session, profile_id, load_texts(session, profile_id, DocumentKind.CONFIDENTIAL, later)),
        public=load_texts(session, profile_id, DocumentKind.PUBLIC),
        exclusions=load_texts(session, profile_id, DocumentKind.EXCLUSION),
    )


def _with_tables(session: Session, profile_id: int, documents: list[Document]) -> list[Document]:
    """Adds what only the index of records needs."""
    row = tables.Document
    large = set(session.scalars(select(row.id).filter_by(profile_id=profile_id).where(row.appendix_length > 0)))
    appendices = load_appendices(session, profile_id) if any(one.id in large for one in documents) else {}
    corrected = select(row.id, row.identifying).filter_by(profile_id=profile_id).where(row.identifying.is_not(None))
    chosen = dict(session.execute(corrected).all())
    return [
        replace(one, appendix=tuple(appendices.get(one.id, ())), identifying=chosen.get(one.id) or {})
        for one in documents
    ]
