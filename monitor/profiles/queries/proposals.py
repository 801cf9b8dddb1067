"""Keeps the stored queries in step with a profile. A query that is proposed again keeps its approvals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from sqlalchemy import ColumnElement, delete, insert, select, update
from sqlalchemy.orm import Session

from monitor.errors import SeepageError
from monitor.processes.child import Failure, ResourceLimits
from monitor.processes.pool import ProcessPool
from monitor.profiles.catalogue import profile_row
from monitor.profiles.loading import load_texts, load_without_texts
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from monitor.store.tables.profiles import Document, DocumentKind, Profile
from monitor.store.tables.queries import Query, StruckWord
from scoring import inputs as described
from scoring.queries.forbidden import ForbiddenWords
from scoring.queries.proposals import ProposedQuery, QueryMode, propose

_BATCH = 100  # documents


def struck_words(session: Session, profile_id: int) -> list[str]:
    return sorted(session.scalars(select(StruckWord.word).filter_by(profile_id=profile_id)))


def forbidden_in(session: Session, profile_id: int) -> Callable[[str], list[str]]:
    """Returns a function that lists a query's struck words, never-send words and words of tripwires."""
    forbidden = ForbiddenWords.of(load_without_texts(session, profile_id), struck_words(session, profile_id))
    words_in = cache(forbidden.words_in)  # thousands of queries share a small vocabulary
    return lambda query: [word for part in query.split() for word in words_in(part)]


def sync_term_queries(store: Store, session: Session, profile_id: int) -> int:
    """Updates the queries after a change of terms, tripwires or struck words. Returns how many it withdrew."""
    withdrawn = _withdraw_forbidden(session, profile_id)
    _propose_for_terms(store, session, profile_id)
    return withdrawn


def _propose_for_terms(store: Store, session: Session, profile_id: int) -> None:
    mode = QueryMode(profile_row(session, profile_id, lock=True).query_mode)
    proposals = propose(load_without_texts(session, profile_id), mode, struck=struck_words(session, profile_id))
    _reconcile(store, session, profile_id, Query.document_id.is_(None), proposals)


def propose_queries(store: Store, profile_id: int, progress: Progress = no_progress) -> None:
    """Proposes queries for the terms, and for documents that are new, changed, or lost one to a struck word."""
    with store.write() as session:
        _propose_for_terms(store, session, profile_id)
    with store.read() as session:
        stale = select(Document.id).filter_by(profile_id=profile_id, kind=DocumentKind.CONFIDENTIAL, queries_stale=True)
        ids = list(session.scalars(stale.order_by(Document.id)))
        if not ids:
            return
        row = profile_row(session, profile_id)
        public = load_texts(session, profile_id, DocumentKind.PUBLIC)
        profile = replace(load_without_texts(session, profile_id), public=public)
        struck = struck_words(session, profile_id)
        proposer = _QueryProposer(profile, QueryMode(row.query_mode), row.full_coverage, struck)
    done = 0
    progress("Proposing queries", done, len(ids))
    with ProcessPool(proposer, limits=ResourceLimits(seconds=3600)) as pool:
        for documents, proposals in pool.map(_batches(store, profile_id, ids)):
            if isinstance(proposals, Failure):
                raise SeepageError(f"Proposing queries {proposals.reason}.")
            _save(store, row, documents, proposals)
            progress("Proposing queries", done := done + len(documents), len(ids))


@dataclass(frozen=True)
class _QueryProposer:
    profile: described.Profile
    mode: QueryMode
    full_coverage: bool
    struck: Sequence[str]

    def __call__(self, documents: list[described.Document]) -> list[ProposedQuery]:
        profile, ids = replace(self.profile, documents=documents), [document.id for document in documents]
        return propose(profile, self.mode, full_coverage=self.full_coverage, struck=self.struck, only=ids)


def _batches(store: Store, profile_id: int, ids: Sequence[int]) -> Iterator[list[described.Document]]:
    for start in range(0, len(ids), _BATCH):
        with store.read() as session:
            documents = load_texts(session, profile_id, DocumentKind.CONFIDENTIAL, ids[start : start + _BATCH])
        yield documents


def _save(store: Store, asked: Profile, documents: list[described.Document], proposals: list[ProposedQuery]) -> None:
    """Stores proposals, unless the profile or their document has changed meanwhile; that document then stays stale."""
    with store.write() as session:
        row = profile_row(session, asked.id, lock=True)
        if (row.query_mode, row.full_coverage) != (asked.query_mode, asked.full_coverage):
            return
        current = set(load_texts(session, row.id, DocumentKind.CONFIDENTIAL, [document.id for document in documents]))
        ids = {document.id for document in documents if document in current}
        forbidden = forbidden_in(session, row.id)
        ids -= {proposal.document_id for proposal in proposals if forbidden(proposal.text)}
        kept = [proposal for proposal in proposals if proposal.document_id in ids]
        _reconcile(store, session, row.id, Query.document_id.in_(ids), kept)
        session.execute(update(Document).where(Document.id.in_(ids)).values(queries_stale=False))


def _reconcile(
    store: Store, session: Session, profile_id: int, scope: ColumnElement[bool], proposals: Iterable[ProposedQuery]
) -> None:
    wanted = {(proposal.document_id, store.digest(proposal.text)): proposal for proposal in proposals}
    for query in session.scalars(select(Query).where(scope, Query.profile_id == profile_id)).all():
        if proposal := wanted.pop((query.document_id, query.digest), None):
            query.rank, query.start, query.end = proposal.rank, proposal.start, proposal.end
        elif not query.typed and not query.removed:
            session.delete(query)
    rows = [
        {"profile_id": profile_id, "document_id": document_id, "digest": digest, "text": new.text}
        | {"rank": new.rank, "start": new.start, "end": new.end, "quoted": new.needs_quotes}
        for (document_id, digest), new in wanted.items()
    ]
    if rows:
        session.execute(insert(Query), rows)


def _withdraw_forbidden(session: Session, profile_id: int) -> int:
    forbidden = forbidden_in(session, profile_id)
    stored = select(Query.id, Query.document_id, Query.text).filter_by(profile_id=profile_id, removed=False)
    withdrawn = [query for query in session.execute(stored) if forbidden(query.text)]
    for start in range(0, len(withdrawn), _BATCH):
        ids, document_ids, _ = zip(*withdrawn[start : start + _BATCH], strict=True)
        session.execute(delete(Query).where(Query.id.in_(ids)))
        session.execute(update(Document).where(Document.id.in_(document_ids)).values(queries_stale=True))
    return len(withdrawn)
