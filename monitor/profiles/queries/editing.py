"""A person's review of the queries: seeing what they disclose, striking words out, rewriting and removing."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from monitor.errors import NotFoundError, SeepageError
from monitor.profiles.catalogue import folded_digest, profile_row, tidy
from monitor.profiles.queries.approvals import is_waiting, recipients
from monitor.profiles.queries.proposals import forbidden_in, struck_words, sync_term_queries
from monitor.store.database import Store
from monitor.store.tables.profiles import Document
from monitor.store.tables.queries import Query, QueryApproval, StruckWord
from scoring.queries.disclosure import DisclosedWord, disclosure

MAX_LENGTH = 250  # characters; search services refuse much more


@dataclass(frozen=True)
class ListedQuery:
    id: int
    text: str
    document_id: int | None
    document: str | None
    approved_for: tuple[str, ...]
    last_sent_at: datetime | None


@dataclass(frozen=True)
class Disclosure:
    """What approving would give away. Pass `up_to` to `approve`, so that no query made since is approved unseen."""

    queries: int
    words: list[DisclosedWord]  # the most telling first
    up_to: int


def list_queries(
    store: Store,
    profile_id: int,
    *,
    waiting: bool = False,
    sources: Collection[str] | None = None,
    document_id: int | None = None,
    word: str | None = None,
    offset: int = 0,
    limit: int | None = None,
) -> list[ListedQuery]:
    """Returns the terms' queries, then each document's. `waiting` keeps only those that await approval."""
    chosen = _chosen(store, profile_id, waiting, sources)
    chosen = chosen.filter_by(document_id=document_id) if document_id else chosen
    chosen = chosen.order_by(Query.document_id.nulls_first(), Query.rank, Query.id)
    with store.read() as session:
        if word:  # the texts are encrypted, so SQL cannot search them
            rows = [row for row in session.execute(chosen) if word.casefold() in row.text.casefold()][offset:][:limit]
        else:
            rows = list(session.execute(chosen.offset(offset).limit(limit)))
        return _listed(session, [(row.id, row.text, row.document_id) for row in rows])


def disclosed(
    store: Store,
    profile_id: int,
    *,
    waiting: bool = False,
    sources: Collection[str] | None = None,
    query_ids: Collection[int] | None = None,
) -> Disclosure:
    chosen = _chosen(store, profile_id, waiting, sources)
    chosen = chosen if query_ids is None else chosen.where(Query.id.in_(query_ids))
    with store.read() as session:  # past the ORM, and with no row held: tens of thousands would wake the collector
        texts = dict(iter(session.connection().execute(chosen.with_only_columns(Query.id, Query.text))))
    return Disclosure(len(texts), disclosure(texts.values()), max(texts, default=0))


def list_struck_words(store: Store, profile_id: int) -> list[str]:
    with store.read() as session:
        return struck_words(session, profile_id)


def strike_words(store: Store, profile_id: int, words: Collection[str]) -> int:
    """Strikes words out, and withdraws every query that holds one in any inflection. Returns how many."""
    if not words or not all(any(map(str.isalnum, word)) for word in words):
        raise SeepageError("Name a word to strike out.")
    with store.write() as session:
        profile_row(session, profile_id, lock=True)
        new = {folded_digest(store, word): tidy(word) for word in words}
        known = set(session.scalars(select(StruckWord.digest).filter_by(profile_id=profile_id)))
        session.add_all(StruckWord(profile_id=profile_id, word=new[key], digest=key) for key in new.keys() - known)
        return sync_term_queries(store, session, profile_id)


def restore_word(store: Store, profile_id: int, word: str) -> None:
    """Lets later queries hold a struck word again."""
    with store.write() as session:
        profile_row(session, profile_id, lock=True)
        struck = delete(StruckWord).filter_by(profile_id=profile_id, digest=folded_digest(store, word))
        if not session.scalar(struck.returning(StruckWord.id)):
            raise NotFoundError(f"{word!r} is not struck out.")
        sync_term_queries(store, session, profile_id)


def add_query(store: Store, profile_id: int, text: str) -> int:
    """Adds a typed query, which waits for approval like any other. Returns its id."""
    with store.write() as session:
        return _add(store, session, text, Query(profile_id=profile_id, rank=0, start=0, end=0))


def edit_query(store: Store, profile_id: int, query_id: int, text: str) -> int:
    """Replaces a query by a new one with this text, which waits for approval. Returns the new id."""
    with store.write() as session:
        old = _remove(session, profile_id, query_id)
        new = Query(profile_id=profile_id, document_id=old.document_id, rank=old.rank, start=old.start, end=old.end)
        return _add(store, session, text, new)


def remove_queries(store: Store, profile_id: int, query_ids: Collection[int]) -> None:
    """Removes queries, and keeps them from being proposed again."""
    with store.write() as session:
        for query_id in set(query_ids):
            _remove(session, profile_id, query_id)


def check_wording(text: str) -> None:
    if not any(map(str.isalnum, text)) or len(text) > MAX_LENGTH or not text.isprintable():
        raise SeepageError(f"A query needs a word, and can have up to {MAX_LENGTH} printable characters.")


def _chosen(
    store: Store, profile_id: int, waiting: bool, sources: Collection[str] | None
) -> Select[int, str, int | None]:
    chosen = select(Query.id, Query.text, Query.document_id).filter_by(profile_id=profile_id, removed=False)
    return chosen.where(is_waiting(recipients(store.settings, sources))) if waiting else chosen


def _listed(session: Session, queries: list[tuple[int, str, int | None]]) -> list[ListedQuery]:
    approvals: dict[int, list[QueryApproval]] = defaultdict(list)
    names: dict[int | None, str] = {}
    for start in range(0, len(queries), 1000):
        ids, _, document_ids = zip(*queries[start : start + 1000], strict=True)
        granted = select(QueryApproval).where(QueryApproval.query_id.in_(ids))
        for approval in session.scalars(granted.order_by(QueryApproval.source)):
            approvals[approval.query_id].append(approval)
        documents = select(Document.id, Document.name).where(Document.id.in_(set(document_ids)))
        names |= {document.id: document.name for document in session.execute(documents)}
    return [
        ListedQuery(
            query_id,
            text,
            document_id,
            names.get(document_id),
            tuple(approval.source for approval in approvals[query_id]),
            max((approval.last_sent_at for approval in approvals[query_id] if approval.last_sent_at), default=None),
        )
        for query_id, text, document_id in queries
    ]


def _add(store: Store, session: Session, text: str, query: Query) -> int:
    text = tidy(text)
    check_wording(text)
    profile_row(session, query.profile_id, lock=True)
    if words := forbidden_in(session, query.profile_id)(text):
        raise SeepageError(f"{words[0]!r} is never sent: it is struck out, marked never-send, or part of a tripwire.")
    query.text, query.digest, query.quoted, query.typed = text, store.digest(text), '"' in text, True
    session.add(query)
    session.flush()
    return query.id


def _remove(session: Session, profile_id: int, query_id: int) -> Query:
    profile_row(session, profile_id, lock=True)
    query = session.scalar(select(Query).filter_by(profile_id=profile_id, id=query_id, removed=False))
    if query is None:
        raise NotFoundError(f"The profile has no query {query_id}.")
    query.removed = True
    session.execute(delete(QueryApproval).filter_by(query_id=query_id))
    return query
