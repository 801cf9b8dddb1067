"""Keeps the stored queries in step with a profile. A query that is proposed again keeps its approvals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Select, delete, func, insert, select, update
from sqlalchemy.orm import Session

from crawler.formats.garbage import is_garbage
from monitor import clock
from monitor.errors import SeepageError
from monitor.processes.child import Failure, ResourceLimits
from monitor.processes.pool import ProcessPool
from monitor.profiles.catalogue import outdate_queries, profile_row
from monitor.profiles.loading import load_texts, load_without_texts
from monitor.profiles.queries.approvals import apply_rule
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from monitor.store.tables.profiles import SEALED, Document, DocumentKind, OrganisationName, Profile
from monitor.store.tables.queries import ProposalState, Query, StruckWord
from scoring import inputs as described
from scoring.queries.forbidden import ForbiddenWords
from scoring.queries.organisation import name_query
from scoring.queries.proposals import ProposedQuery, QueryMode, propose
from scoring.queries.wordlist import is_neutral
from scoring.text.language import detect

_BATCH = 100  # documents
_IN_A_STATEMENT = 5000  # values

QueryColumns = dict[str, Any]


def struck_words(session: Session, profile_id: int) -> list[str]:
    return sorted(session.scalars(select(StruckWord.word).filter_by(profile_id=profile_id)))


def forbidden_in(session: Session, profile_id: int) -> Callable[[str], list[str]]:
    """Returns a function that lists a query's struck words, never-send words and words of tripwires."""
    words_in = cache(_forbidden_words(session, profile_id).words_in)  # thousands of queries share a small vocabulary
    return lambda query: [word for part in query.split() for word in words_in(part)]


def sync_term_queries(store: Store, session: Session, profile_id: int) -> int:
    """Updates the queries after a change of terms, names, tripwires or struck words. Returns how many it withdrew."""
    withdrawn = _withdraw_forbidden(session, profile_id)
    _propose_for_profile(store, session, profile_id)
    return withdrawn


def propose_queries(store: Store, profile_id: int, progress: Progress = no_progress) -> None:
    """Proposes queries for the terms and names, and for the documents whose queries are out of date."""
    with store.write() as session:
        _propose_for_profile(store, session, profile_id)
    with store.read() as session:
        ids = list(session.scalars(_stale(profile_id).order_by(Document.id)))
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
        for documents, queries in pool.map(_batches(store, profile_id, ids)):
            if isinstance(queries, Failure):
                raise SeepageError(f"Proposing queries {queries.reason}.")
            _save(store, row, documents, queries)
            progress("Proposing queries", done := done + len(documents), len(ids))


def is_outdated(store: Store, profile_id: int) -> bool:
    """Whether some document's queries are yet to be proposed."""
    with store.read() as session:
        return session.scalar(_stale(profile_id).limit(1)) is not None


def proposal_state(session: Session, profile_id: int) -> ProposalState:
    if not (state := session.get(ProposalState, profile_id)):
        session.add(state := ProposalState(profile_id=profile_id))
    return state


def columns_of(proposal: ProposedQuery, language: str | None) -> QueryColumns:
    """Returns a proposal as a row of `Query`. One made of terms names its subject, so it never counts as neutral."""
    place = {"document_id": proposal.document_id, "rank": proposal.rank, "start": proposal.start, "end": proposal.end}
    neutral = proposal.document_id is not None and is_neutral(proposal.text, language)
    return place | {"text": proposal.text, "quoted": proposal.needs_quotes, "language": language, "neutral": neutral}


def insert_queries(store: Store, session: Session, profile_id: int, queries: Sequence[QueryColumns]) -> None:
    """Stores new queries, approved as far as the rule allows. One that was removed from another document stays so."""
    if not queries:
        return
    rows = [query | {"profile_id": profile_id, "digest": store.digest(query["text"])} for query in queries]
    removed: set[str] = set()
    for start in range(0, len(rows), _IN_A_STATEMENT):
        digests = [row["digest"] for row in rows[start : start + _IN_A_STATEMENT]]
        known = select(Query.digest, Query.profile_id).where(Query.digest.in_(digests), Query.removed)
        removed |= {digest for digest, owner in session.execute(known) if owner == profile_id}
    newest = session.scalar(select(func.max(Query.id))) or 0
    session.execute(insert(Query), [row | {"removed": row["digest"] in removed} for row in rows])
    apply_rule(session, profile_id, newest)


def _stale(profile_id: int) -> Select[int]:
    stale = select(Document.id).filter_by(profile_id=profile_id, kind=DocumentKind.CONFIDENTIAL, queries_stale=True)
    return stale.where(Document.format != SEALED)


def _forbidden_words(session: Session, profile_id: int) -> ForbiddenWords:
    return ForbiddenWords.of(load_without_texts(session, profile_id), struck_words(session, profile_id))


def _propose_for_profile(store: Store, session: Session, profile_id: int) -> None:
    """Renews the queries that belong to no document, and notices what has put the documents' ones out of date."""
    mode = QueryMode(profile_row(session, profile_id, lock=True).query_mode)
    profile, struck = load_without_texts(session, profile_id), struck_words(session, profile_id)
    queries = [
        columns_of(proposal, None) | {"organisation": False} for proposal in propose(profile, mode, struck=struck)
    ]
    names = select(OrganisationName.name).filter_by(profile_id=profile_id).order_by(OrganisationName.id)
    forbidden = ForbiddenWords.of(profile, struck)
    queries += [
        columns_of(ProposedQuery(name_query(name), None, rank, 0, 0, needs_quotes=False), None) | {"organisation": True}
        for rank, name in enumerate(session.scalars(names))
        if mode != QueryMode.NONE and not forbidden.holds(name)
    ]
    _reconcile(store, session, profile_id, (Query.profile_id == profile_id) & Query.document_id.is_(None), queries)
    _outdate_if_freed(store, session, profile_id, forbidden)


def _outdate_if_freed(store: Store, session: Session, profile_id: int, forbidden: ForbiddenWords) -> None:
    """Has all documents' queries proposed again once a word is no longer forbidden, or a text no longer public."""
    released = Document.released_at.is_(None) | (Document.released_at <= clock.now())
    public = select(Document.digest).filter_by(profile_id=profile_id, kind=DocumentKind.PUBLIC).where(released)
    restrictions = {*session.scalars(public), *(store.digest(str(stem)) for stem in forbidden.stems.tolist())}
    state = proposal_state(session, profile_id)
    if set(state.restrictions or ()) - restrictions:
        outdate_queries(session, profile_id)
    state.restrictions = sorted(restrictions)


@dataclass(frozen=True)
class _QueryProposer:
    profile: described.Profile
    mode: QueryMode
    full_coverage: bool
    struck: Sequence[str]

    def __call__(self, documents: list[described.Document]) -> list[QueryColumns]:
        languages: dict[int | None, str] = {document.id: detect(document.tokens) for document in documents}
        profile = replace(self.profile, documents=documents)
        ids = [document.id for document in documents if not is_garbage(document.text)]  # 1.0.0 registered such
        proposals = propose(profile, self.mode, full_coverage=self.full_coverage, struck=self.struck, only=ids)
        return [columns_of(proposal, languages[proposal.document_id]) for proposal in proposals]


def _batches(store: Store, profile_id: int, ids: Sequence[int]) -> Iterator[list[described.Document]]:
    for start in range(0, len(ids), _BATCH):
        with store.read() as session:
            documents = load_texts(session, profile_id, DocumentKind.CONFIDENTIAL, ids[start : start + _BATCH])
        yield documents


def _save(store: Store, asked: Profile, documents: list[described.Document], queries: list[QueryColumns]) -> None:
    """Stores queries, unless the profile or their document has changed meanwhile; that document then stays stale."""
    with store.write() as session:
        row = profile_row(session, asked.id, lock=True)
        if (row.query_mode, row.full_coverage) != (asked.query_mode, asked.full_coverage):
            return
        current = set(load_texts(session, row.id, DocumentKind.CONFIDENTIAL, [document.id for document in documents]))
        ids = {document.id for document in documents if document in current}
        forbidden = forbidden_in(session, row.id)
        ids -= {query["document_id"] for query in queries if forbidden(query["text"])}
        kept = [query for query in queries if query["document_id"] in ids]
        _reconcile(store, session, row.id, Query.document_id.in_(ids), kept)
        session.execute(update(Document).where(Document.id.in_(ids)).values(queries_stale=False))


def _reconcile(
    store: Store, session: Session, profile_id: int, scope: ColumnElement[bool], queries: Iterable[QueryColumns]
) -> None:
    """Makes the proposed queries within `scope` these. A name is approved for more than a term, so they never merge."""
    wanted = {(query["document_id"], query["text"], query.get("organisation", False)): query for query in queries}
    for stored in session.scalars(select(Query).where(scope)).all():
        if query := wanted.pop((stored.document_id, stored.text, stored.organisation), None):
            stored.rank, stored.start, stored.end = query["rank"], query["start"], query["end"]
            stored.language, stored.neutral, stored.legacy = query["language"], query["neutral"], False
        elif not (stored.typed or stored.removed or stored.legacy):
            session.delete(stored)
    insert_queries(store, session, profile_id, list(wanted.values()))


def _withdraw_forbidden(session: Session, profile_id: int) -> int:
    if not len(_forbidden_words(session, profile_id).stems):
        return 0
    forbidden = forbidden_in(session, profile_id)
    stored = select(Query.id, Query.document_id, Query.text).filter_by(profile_id=profile_id, removed=False)
    withdrawn = [query for query in session.execute(stored) if forbidden(query.text)]
    for start in range(0, len(withdrawn), _BATCH):
        ids, document_ids, _ = zip(*withdrawn[start : start + _BATCH], strict=True)
        session.execute(delete(Query).where(Query.id.in_(ids)))
        session.execute(update(Document).where(Document.id.in_(document_ids)).values(queries_stale=True))
    return len(withdrawn)
