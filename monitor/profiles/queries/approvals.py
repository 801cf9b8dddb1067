"""Which queries may go to which source, and in what order."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, and_, delete, exists, false, func, insert, literal, or_, select, true, update
from sqlalchemy.orm import Session

from crawler.sources.registry import QUERY_SOURCES, SourceInfo
from monitor import clock
from monitor.errors import SeepageError
from monitor.profiles.catalogue import profile_row
from monitor.settings import Settings
from monitor.store.columns import UtcDateTime
from monitor.store.database import Store
from monitor.store.tables.profiles import Profile, QueryMode
from monitor.store.tables.queries import Query, QueryApproval

# Holds for a query whose profile is searching.
_ACTIVE = Query.profile_id.in_(select(Profile.id).where(~Profile.paused, Profile.query_mode != QueryMode.NONE))


def recipients(settings: Settings, names: Collection[str] | None = None) -> list[SourceInfo]:
    """Returns the enabled sources, or the named ones. Raises SeepageError for an unknown or disabled name."""
    for name in settings.sources if names is None else names:
        if name not in QUERY_SOURCES:
            raise SeepageError(f"There is no source {name!r}. Choose from {', '.join(QUERY_SOURCES)}.")
        if name not in settings.sources:
            raise SeepageError(f"The source {name} is not enabled. Add it to SEEPAGE_SOURCES first.")
    return [QUERY_SOURCES[name] for name in dict.fromkeys(settings.sources if names is None else names)]


def is_approved(source: SourceInfo) -> ColumnElement[bool]:
    return exists().where(QueryApproval.query_id == Query.id, QueryApproval.source == source.name)


def is_waiting(sources: Sequence[SourceInfo]) -> ColumnElement[bool]:
    """Returns the SQL condition for a query that one of these sources could use, but is not approved for."""
    usable = {source: true() if source.honours_quotes else ~Query.quoted for source in sources}
    return and_(~Query.removed, or_(false(), *(usable[source] & ~is_approved(source) for source in sources)))


def approve(
    store: Store,
    profile_id: int,
    sources: Collection[str] | None = None,
    *,
    query_ids: Collection[int] | None = None,
    up_to: int | None = None,
) -> dict[str, int]:
    """Approves queries for the named sources, or all enabled ones. Returns how many each source gained."""
    chosen = [Query.profile_id == profile_id]
    chosen += [] if query_ids is None else [Query.id.in_(query_ids)]
    chosen += [] if up_to is None else [Query.id <= up_to]
    gained = {}
    with store.write() as session:
        profile_row(session, profile_id, lock=True)
        for source in recipients(store.settings, sources):
            rows = select(Query.id, literal(source.name), literal(clock.now(), UtcDateTime))
            approving = insert(QueryApproval).from_select(
                ["query_id", "source", "approved_at"], rows.where(*chosen, is_waiting([source]))
            )
            gained[source.name] = len(session.scalars(approving.returning(QueryApproval.query_id)).all())
    return gained


def revoke(
    store: Store, profile_id: int, sources: Collection[str] | None = None, *, query_ids: Collection[int] | None = None
) -> int:
    """Revokes approvals for the named sources, or for all, enabled or not. Returns how many."""
    queries = select(Query.id).filter_by(profile_id=profile_id)
    queries = queries if query_ids is None else queries.where(Query.id.in_(query_ids))
    revoking = delete(QueryApproval).where(QueryApproval.query_id.in_(queries))
    revoking = revoking if sources is None else revoking.where(QueryApproval.source.in_(sources))
    with store.write() as session:
        return len(session.scalars(revoking.returning(QueryApproval.query_id)).all())


def due(session: Session, source: str, limit: int | None = None, *, before: datetime | None = None) -> list[Query]:
    """Returns the approved queries not sent since `before`, in the order in which to send them.

    Every document's best goes before any document's second, and once all have gone, the least recently sent.
    A text that several documents share is listed once.
    """
    ordered = (
        select(Query)
        .join(QueryApproval)
        .where(_is_due(source, before))
        .order_by(QueryApproval.last_sent_at.nulls_first(), Query.rank, Query.id)
    )
    distinct: dict[tuple[int, str], Query] = {}
    with session.scalars(ordered.execution_options(yield_per=200)) as queries:
        for query in queries:
            if len(distinct) == limit:
                break
            distinct.setdefault((query.profile_id, query.digest), query)
    return list(distinct.values())


def count_due(session: Session, source: str, *, before: datetime | None = None) -> int:
    """Returns how many queries `due` would return without a limit."""
    texts = select(Query.profile_id, Query.digest).join(QueryApproval).where(_is_due(source, before)).distinct()
    return session.execute(select(func.count()).select_from(texts.subquery())).scalar_one()


def may_send(session: Session, query: Query, source: str) -> bool:
    """Whether a query is still approved and its profile active. Check it just before sending."""
    return bool(session.scalar(select(Query.id).join(QueryApproval).where(_is_due(source, None), Query.id == query.id)))


def mark_sent(session: Session, query: Query, source: str) -> None:
    """Marks a query and its duplicates as sent. Call it once the source has answered, so a failed one stays due."""
    twins = select(Query.id).filter_by(profile_id=query.profile_id, digest=query.digest)
    marking = update(QueryApproval).where(QueryApproval.source == source, QueryApproval.query_id.in_(twins))
    session.execute(marking.values(last_sent_at=clock.now()).execution_options(synchronize_session=False))


def _is_due(source: str, before: datetime | None) -> ColumnElement[bool]:
    unsent = true() if before is None else QueryApproval.last_sent_at.is_(None) | (QueryApproval.last_sent_at < before)
    return and_(QueryApproval.source == source, _ACTIVE, unsent)
