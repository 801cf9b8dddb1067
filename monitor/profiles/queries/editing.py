"""A person's review of the queries: seeing what they disclose, striking words out, rewriting and removing."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Row, Select, delete, select, update
from sqlalchemy.orm import Session

from monitor.errors import NotFoundError, SeepageError
from monitor.profiles.catalogue import folded_digest, profile_row, tidy
from monitor.profiles.queries.approvals import apply_rule, is_waiting, recipients, same_text
from monitor.profiles.queries.proposals import forbidden_in, struck_words, sync_term_queries
from monitor.store.database import Store
from monitor.store.tables.profiles import Document
from monitor.store.tables.queries import Query, QueryApproval, StruckWord
from scoring.queries.disclosure import DisclosedWord, disclosure
from scoring.queries.organisation import NARROWINGS
from scoring.queries.wordlist import LANGUAGES, is_neutral, word_list

MAX_LENGTH = 250  # characters; search services refuse much more


@dataclass(frozen=True)
class ListedQuery:
    id: int
    text: str
    document_id: int | None
    document: str | None
    approved_for: tuple[str, ...]
    last_sent_at: datetime | None
    organisation: bool  # it is one of the organisation's names


@dataclass(frozen=True)
class Disclosure:
    """What approving would give away. Pass `up_to` to `approve`, so that no query made since is approved unseen."""

    queries: int
    words: list[DisclosedWord]  # the most telling first
    up_to: int
    neutral: int  # of the queries, those that the rule covers
    beyond_rule: list[DisclosedWord]  # the words of the others
    narrowings: list[str]  # added in turn to each of the organisation's names, if any is among the queries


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
        return _listed(session, rows)


def disclosed(
    store: Store,
    profile_id: int,
    *,
    waiting: bool = False,
    sources: Collection[str] | None = None,
    query_ids: Collection[int] | None = None,
    beyond_rule: bool = False,
) -> Disclosure:
    """Returns what the queries give away. With `beyond_rule`, the neutral ones are left out."""
    chosen = _chosen(store, profile_id, waiting, sources)
    chosen = chosen.where(~Query.neutral) if beyond_rule else chosen
    chosen = chosen if query_ids is None else chosen.where(Query.id.in_(query_ids))
    with store.read() as session:  # past the ORM, and with no row held: tens of thousands would wake the collector
        texts = chosen.with_only_columns(Query.id, Query.text)
        neutral = dict(iter(session.connection().execute(texts.where(Query.neutral))))
        others = dict(iter(session.connection().execute(texts.where(~Query.neutral))))
        has_name = session.scalar(chosen.where(Query.organisation).limit(1))
        added = narrowings(session, profile_id) if has_name else []
    telling = [*others.values(), *(word for word in added if word.isalpha())]
    return Disclosure(
        queries=len(neutral) + len(others),
        words=disclosure([*neutral.values(), *telling]),
        up_to=max([0, *neutral, *others]),
        neutral=len(neutral),
        beyond_rule=disclosure(telling),
        narrowings=added,
    )


def narrowings(session: Session, profile_id: int) -> list[str]:
    """Returns what may be added to the organisation's names: those of the fixed list that hold no forbidden word."""
    forbidden = forbidden_in(session, profile_id)
    return [narrowing for narrowing in NARROWINGS if not forbidden(narrowing)]


def neutral_words(language: str) -> list[str]:
    if language.lower() not in LANGUAGES:
        raise NotFoundError(f"There is no word list for {language!r}. Choose from {', '.join(LANGUAGES)}.")
    return sorted(word_list(language.lower()).words)


def is_awaited(store: Store, query_id: int) -> bool:
    """Whether a query is approved for no source."""
    with store.read() as session:
        return session.scalar(select(QueryApproval.source).filter_by(query_id=query_id).limit(1)) is None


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
    """Lets queries hold a struck word again. Those that it ruled out come back with the next proposals."""
    with store.write() as session:
        profile_row(session, profile_id, lock=True)
        struck = delete(StruckWord).filter_by(profile_id=profile_id, digest=folded_digest(store, word))
        if not session.scalar(struck.returning(StruckWord.id)):
            raise NotFoundError(f"{word!r} is not struck out.")
        sync_term_queries(store, session, profile_id)


def add_query(store: Store, profile_id: int, text: str) -> int:
    """Adds a typed query, which waits for approval unless the rule covers it. Returns its id."""
    with store.write() as session:
        return _add(store, session, text, Query(profile_id=profile_id, rank=0, start=0, end=0))


def edit_query(store: Store, profile_id: int, query_id: int, text: str) -> int:
    """Replaces a query by a new one with this text, which waits for approval. Returns the new id."""
    with store.write() as session:
        [old] = _remove(session, profile_id, [query_id])
        new = Query(profile_id=profile_id, document_id=old.document_id, rank=old.rank, start=old.start, end=old.end)
        new.language = old.language
        return _add(store, session, text, new)


def remove_queries(store: Store, profile_id: int, query_ids: Collection[int]) -> None:
    """Removes queries from every document that has them, and keeps them from being proposed again."""
    with store.write() as session:
        _remove(session, profile_id, query_ids)


def check_wording(text: str) -> None:
    if not any(map(str.isalnum, text)) or len(text) > MAX_LENGTH or not text.isprintable():
        raise SeepageError(f"A query needs a word, and can have up to {MAX_LENGTH} printable characters.")


def _chosen(
    store: Store, profile_id: int, waiting: bool, sources: Collection[str] | None
) -> Select[int, str, int | None, bool]:
    chosen = select(Query.id, Query.text, Query.document_id, Query.organisation)
    chosen = chosen.filter_by(profile_id=profile_id, removed=False)
    return chosen.where(is_waiting(recipients(store.settings, sources))) if waiting else chosen


def _listed(session: Session, queries: Sequence[Row[int, str, int | None, bool]]) -> list[ListedQuery]:
    approvals: dict[int, list[QueryApproval]] = defaultdict(list)
    names: dict[int | None, str] = {}
    for start in range(0, len(queries), 1000):
        ids, _, document_ids, _ = zip(*queries[start : start + 1000], strict=True)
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
            organisation,
        )
        for query_id, text, document_id, organisation in queries
    ]


def _add(store: Store, session: Session, text: str, query: Query) -> int:
    text = tidy(text)
    check_wording(text)
    profile_row(session, query.profile_id, lock=True)
    if words := forbidden_in(session, query.profile_id)(text):
        raise SeepageError(f"{words[0]!r} is never sent: it is struck out, marked never-send, or part of a tripwire.")
    query.text, query.digest, query.quoted, query.typed = text, store.digest(text), '"' in text, True
    query.neutral = is_neutral(text, query.language)
    session.add(query)
    session.flush()
    apply_rule(session, query.profile_id, query.id - 1)
    return query.id


def _remove(session: Session, profile_id: int, query_ids: Collection[int]) -> Sequence[Query]:
    profile_row(session, profile_id, lock=True)
    live = select(Query).filter_by(profile_id=profile_id, removed=False)
    queries = session.scalars(live.where(Query.id.in_(query_ids))).all()
    if unknown := set(query_ids) - {query.id for query in queries}:
        raise NotFoundError(f"The profile has no query {min(unknown)}.")
    if any(query.organisation for query in queries):
        raise SeepageError("That query is one of the organisation's names. Remove the name instead.")
    twins = select(Query.id).where(same_text(profile_id, query_ids), ~Query.organisation)
    session.execute(delete(QueryApproval).where(QueryApproval.query_id.in_(twins)))
    session.execute(update(Query).where(Query.id.in_(twins)).values(removed=True))
    return queries
