"""Counts a profile's approved and waiting queries, and measures how much of its text they cover."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, exists, false, func, or_, select

from monitor.profiles.queries.approvals import is_approved, is_waiting, recipients
from monitor.searching.forecast import PassForecast
from monitor.store.database import Store
from monitor.store.tables.profiles import Document, DocumentKind, Profile, QueryMode
from monitor.store.tables.queries import ProposalState, Query, RuleApproval
from scoring.queries.coverage import Coverage, coverage


@dataclass(frozen=True)
class SourceQueryStatus:
    source: str
    recipient: str
    approved: int
    waiting: int
    days: int | None  # for one pass once those waiting are approved; profiles share the budget. None without one
    rule: bool  # neutral queries go to it without waiting


@dataclass(frozen=True)
class QueryStatus:
    queries: int
    waiting: int  # for at least one enabled source
    sources: list[SourceQueryStatus]
    documents: int
    unsearched: int  # documents without an approved query
    withdrew_legacy: bool  # default queries of release 1.0.0 were withdrawn, and nothing has taken their place

    @property
    def approved(self) -> int:
        """The number of approved pairs of a query and an enabled source."""
        return sum(source.approved for source in self.sources)


def query_status(store: Store, profile_id: int) -> QueryStatus:
    return query_statuses(store, [profile_id])[profile_id]


def query_statuses(store: Store, profile_ids: Collection[int]) -> dict[int, QueryStatus]:
    """Returns each profile's status by id. It counts the shared budget once, so is far quicker than a loop."""
    enabled = recipients(store.settings)
    searching = select(Profile.id).where(Profile.id.in_(profile_ids), Profile.query_mode != QueryMode.NONE)
    confidential = and_(Document.profile_id.in_(profile_ids), Document.kind == DocumentKind.CONFIDENTIAL)
    has_query = exists().where(Query.document_id == Document.id, is_sendable(store))
    searched = Document.profile_id.in_(searching) & has_query
    with store.read() as session:

        def count(table: type[Query | Document], *conditions: ColumnElement[bool]) -> Counter[int]:
            counting = select(table.profile_id, func.count()).where(*conditions).group_by(table.profile_id)
            return Counter(dict(session.execute(counting).all()))

        def queries(condition: ColumnElement[bool]) -> Counter[int]:
            return count(Query, Query.profile_id.in_(searching), condition)

        by_source: dict[int, list[SourceQueryStatus]] = {profile_id: [] for profile_id in profile_ids}
        for source in enabled:
            forecast = PassForecast(store, session, source.name)
            approved, waiting = queries(is_approved(source)), queries(is_waiting([source]))
            ruled = set(session.scalars(select(RuleApproval.profile_id).filter_by(source=source.name)))
            for one, listed in by_source.items():
                days = forecast.days(one, forecast.approved(one) + waiting[one])
                listed.append(
                    SourceQueryStatus(source.name, source.recipient, approved[one], waiting[one], days, one in ruled)
                )
        live, waiting = queries(~Query.removed), queries(is_waiting(enabled))
        documents, unsearched = count(Document, confidential), count(Document, confidential, ~searched)
        withdrew = set(session.scalars(select(ProposalState.profile_id).filter_by(withdrew_legacy=True)))
    return {
        n: QueryStatus(live[n], waiting[n], by_source[n], documents[n], unsearched[n], n in withdrew)
        for n in profile_ids
    }


def coverage_by_document(store: Store, profile_id: int, *, approved_only: bool = False) -> dict[int, Coverage]:
    """Returns which passages of each confidential document have a query, by the document's id."""
    with store.read() as session:
        chosen = is_sendable(store) if approved_only else ~Query.removed
        queries = select(Query.document_id, Query.start, Query.end).where(Query.profile_id == profile_id, chosen)
        passages = defaultdict(list)
        for document_id, start, end in session.execute(queries):
            passages[document_id].append((start, end))
        documents = select(Document.id, Document.length).filter_by(profile_id=profile_id)
        documents = documents.filter_by(kind=DocumentKind.CONFIDENTIAL)
        return {row.id: coverage(row.length, passages[row.id]) for row in session.execute(documents)}


def covered_share(store: Store, profile_id: int, *, approved_only: bool = False) -> float | None:
    """Returns the mean share of a document that queries cover, or None if there is no document."""
    shares = [each.share for each in coverage_by_document(store, profile_id, approved_only=approved_only).values()]
    return sum(shares) / len(shares) if shares else None


def is_sendable(store: Store) -> ColumnElement[bool]:
    return or_(false(), *map(is_approved, recipients(store.settings)))
