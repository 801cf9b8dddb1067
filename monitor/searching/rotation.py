"""Plans the queries of documents and terms, which go round in turn, packed together when the budget is short."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import islice

from sqlalchemy import ColumnElement, and_, func, select, update
from sqlalchemy.orm import Session

from crawler.sources.base import Search, SearchResults
from crawler.sources.registry import QUERY_SOURCES
from monitor import clock
from monitor.outbound.sources import source_row
from monitor.profiles.queries.approvals import IS_ACTIVE
from monitor.searching.client import SearchClient
from monitor.searching.plan import FULL_PAGE, Plan, PlannedSearch
from monitor.store.tables.queries import Query, QueryApproval
from scoring.queries import packing

HEAD_START = 3  # queries of a new or changed document that go before all others
LOOK_AHEAD = 60  # queries among which a pack finds its members

# How narrow each member of a pack must be. It depends on the size of the engine's index, so it is learnt: it rises
# whenever a pack fills a page of results, which could crowd a leak out, and sinks slowly while none does.
LEAST_NARROWNESS, MOST_NARROWNESS = 4.0, 13.0
RISE, SINK = 1.0, 0.05


def due_ids(session: Session, source: str, since: datetime, *, quoted: bool = True) -> dict[int, list[int]]:
    """Returns each profile's approved queries that were not sent since then, in the order in which to send them.

    New and changed documents come first. Then each document gets one search before any gets another, the one that has
    waited longest first. A text that several documents share is listed once.
    """
    sent, approved = QueryApproval.last_sent_at, QueryApproval.approved_at
    document = (Query.profile_id, Query.document_id)
    queue = (
        select(Query.id, Query.profile_id, Query.document_id, Query.digest, Query.quoted, sent, approved)
        .add_columns(func.max(sent).over(partition_by=document).label("searched_at"))
        .add_columns(
            func.row_number()
            .over(partition_by=document, order_by=(sent.nulls_first(), approved.desc(), Query.rank))
            .label("turn")
        )
        .join(QueryApproval)
        .where(_in_rotation(source))
        .subquery()
        .c
    )
    is_new = queue.last_sent_at.is_(None) & (queue.searched_at.is_(None) | (queue.approved_at > queue.searched_at))
    ordered = (
        select(queue.profile_id, queue.digest, queue.id)
        .where(queue.last_sent_at.is_(None) | (queue.last_sent_at < since), *([] if quoted else [~queue.quoted]))
        .order_by((is_new & (queue.turn <= HEAD_START)).desc(), queue.turn, queue.searched_at.nulls_first())
        .order_by(queue.document_id.desc().nulls_first())
    )
    by_text: dict[int, dict[str, int]] = defaultdict(dict)
    for profile_id, digest, query_id in session.connection().execute(ordered):
        by_text[profile_id].setdefault(digest, query_id)
    return {profile_id: list(ids.values()) for profile_id, ids in by_text.items()}


def has_queries(session: Session, source: str) -> bool:
    return session.scalar(select(Query.id).join(QueryApproval).where(_in_rotation(source)).limit(1)) is not None


def count_due(session: Session, source: str, since: datetime) -> dict[int, int]:
    """Returns how many of each profile's approved queries, its names among them, were not sent since then."""
    unsent = QueryApproval.last_sent_at.is_(None) | (QueryApproval.last_sent_at < since)
    counts = select(Query.profile_id, func.count(Query.digest.distinct())).join(QueryApproval)
    counts = counts.where(QueryApproval.source == source, IS_ACTIVE, unsent)
    return dict(session.execute(counts.group_by(Query.profile_id)).all())


def mark_sent(session: Session, source: str, queries: Sequence[Query]) -> None:
    """Marks queries of one profile as sent, with their duplicates in its other documents."""
    same = select(Query.id, Query.profile_id).where(
        Query.digest.in_([one.digest for one in queries]), ~Query.organisation
    )
    twins = [query_id for query_id, profile_id in session.execute(same) if profile_id == queries[0].profile_id]
    marking = update(QueryApproval).where(QueryApproval.source == source, QueryApproval.query_id.in_(twins))
    session.execute(marking.values(last_sent_at=clock.now()).execution_options(synchronize_session=False))


def mark_unsent(session: Session, source: str, since: datetime) -> None:
    """Makes the quoted queries that were sent since then due again."""
    wasted = update(QueryApproval).where(QueryApproval.source == source, QueryApproval.last_sent_at >= since)
    wasted = wasted.where(QueryApproval.query_id.in_(select(Query.id).where(Query.quoted)))
    session.execute(wasted.values(last_sent_at=None).execution_options(synchronize_session=False))


def _in_rotation(source: str) -> ColumnElement[bool]:
    return and_(QueryApproval.source == source, IS_ACTIVE, ~Query.organisation)


class Rotation:
    def __init__(self, client: SearchClient, due: dict[int, list[int]], *, packs: bool, reserve: int) -> None:
        """With `packs`, queries are packed for as long as more are due than the budget, less `reserve`, allows."""
        self._client = client
        self._due = due
        self._waiting = sum(map(len, due.values()))
        self._packs = packs
        self._reserve = reserve
        self._pages = min(client.store.settings.result_pages, QUERY_SOURCES[client.name].last_page)
        self._limit = packing.LengthLimit(*QUERY_SOURCES[client.name].longest)
        with client.store.read() as session:
            self._narrowness = source_row(client.store, session, client.name).narrowness or LEAST_NARROWNESS
        self._shortened: dict[int, packing.ShortQuery | None] = {}

    def plans(self) -> dict[int, Plan]:
        return {profile_id: self._plan(ids) for profile_id, ids in self._due.items()}

    def _plan(self, ids: list[int]) -> Plan:
        stored, ahead = self._load(ids), list[Query]()
        while ahead := [*ahead, *islice(stored, LOOK_AHEAD - len(ahead))]:
            is_short = self._waiting * self._pages > self._client.left - self._reserve
            members = self._members(ahead) if self._packs and is_short else {}
            if len(members) > 1:
                done = yield from self._packed(members)
            else:
                yield from self._alone(ahead[0])
                done = ahead[:1]
            ahead = [query for query in ahead if query not in done]
            self._waiting -= len(done)

    def _alone(self, query: Query) -> Plan:
        search = Search(query.text, language=query.language)
        results = yield PlannedSearch(
            search, [query], lambda session, _: mark_sent(session, self._client.name, [query])
        )
        for page in range(2, self._pages + 1):
            if not (results and results.candidates and results.has_next_page):
                break
            results = yield PlannedSearch(replace(search, page=page), [query], lambda *_: None)

    def _packed(
        self, members: dict[Query, packing.ShortQuery]
    ) -> Generator[PlannedSearch, SearchResults | None, list[Query]]:
        """Searches for all at once. Returns those that are done: none, if narrower parts of them must be tried."""
        queries = list(members)
        can_narrow = self._narrowness < MOST_NARROWNESS and not all(short.whole for short in members.values())
        search = Search(packing.pack([short.parts for short in members.values()]), language=queries[0].language)
        results = yield PlannedSearch(search, queries, partial(self._record_pack, queries, can_narrow))
        is_crowded = results is not None and len(results.candidates) >= FULL_PAGE
        self._narrowness = min(
            max(self._narrowness + (RISE if is_crowded else -SINK), LEAST_NARROWNESS), MOST_NARROWNESS
        )
        self._shortened.clear()
        return [] if is_crowded and can_narrow else queries

    def _record_pack(self, queries: list[Query], can_narrow: bool, session: Session, results: SearchResults) -> None:
        row = session.merge(source_row(self._client.store, session, self._client.name))
        row.narrowness = self._narrowness
        if len(results.candidates) < FULL_PAGE or not can_narrow:
            row.queries_a_search = 0.9 * (row.queries_a_search or len(queries)) + 0.1 * len(queries)
            mark_sent(session, self._client.name, queries)

    def _members(self, ahead: list[Query]) -> dict[Query, packing.ShortQuery]:
        """Returns the first query, and as many as fit of those that have its language and need as many parts."""
        if not (first := self._short(ahead[0])):
            return {}
        members = {ahead[0]: first}
        for query in ahead[1:]:
            if query.language == ahead[0].language and (short := self._short(query)):
                longer = packing.pack([each.parts for each in (*members.values(), short)])
                if len(short.parts) == len(first.parts) and packing.fits(longer, self._limit):
                    members[query] = short
        return members

    def _short(self, query: Query) -> packing.ShortQuery | None:
        """Returns None for a query of terms or a person's own, which is sent as it is."""
        if query.id not in self._shortened and query.document_id is not None:
            self._shortened[query.id] = packing.shorten(query.text, query.language, self._narrowness)
        return self._shortened.get(query.id)

    def _load(self, ids: list[int]) -> Iterator[Query]:
        for start in range(0, len(ids), LOOK_AHEAD):
            some = ids[start : start + LOOK_AHEAD]
            with self._client.store.read() as session:
                by_id = {query.id: query for query in session.scalars(select(Query).where(Query.id.in_(some)))}
            yield from (by_id[query_id] for query_id in some if query_id in by_id)
