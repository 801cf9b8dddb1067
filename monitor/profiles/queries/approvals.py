"""Which queries may go to which source: each by itself, or by the rule that covers all neutral ones."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, and_, delete, exists, false, insert, literal, or_, select, true, update
from sqlalchemy.orm import Session, aliased

from crawler.sources.registry import QUERY_SOURCES, SourceInfo
from monitor import clock
from monitor.errors import SeepageError
from monitor.profiles.catalogue import has_seal, profile_row
from monitor.settings import Settings
from monitor.store.columns import UtcDateTime
from monitor.store.database import Store
from monitor.store.tables.profiles import Profile, QueryMode
from monitor.store.tables.queries import ProposalState, Query, QueryApproval, RuleApproval

# Holds for a query whose profile is searching.
IS_ACTIVE = Query.profile_id.in_(select(Profile.id).where(~Profile.paused, Profile.query_mode != QueryMode.NONE))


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
    return and_(
        ~Query.removed, ~Query.legacy, or_(false(), *(usable[source] & ~is_approved(source) for source in sources))
    )


def approve(
    store: Store,
    profile_id: int,
    sources: Collection[str] | None = None,
    *,
    query_ids: Collection[int] | None = None,
    up_to: int | None = None,
    rule: bool = True,
) -> dict[str, int]:
    """Approves queries for the named sources, or all enabled ones. Returns how many each source gained.

    `query_ids` picks some, and `up_to` leaves out those made since a review. With `rule`, and none picked, it also
    approves the rule, and so all neutral queries.
    """
    rule = rule and query_ids is None
    seen = true() if up_to is None else Query.id <= up_to
    chosen = and_(
        or_(seen, Query.neutral if rule else false()), true() if query_ids is None else Query.id.in_(query_ids)
    )
    gained = {}
    with store.write() as session:
        profile_row(session, profile_id, lock=True)
        for source in recipients(store.settings, sources):
            gained[source.name] = _grant(session, profile_id, source, chosen)
            if rule:
                _approve_rule(session, profile_id, source.name)
    return gained


def apply_rule(session: Session, profile_id: int, newest: int) -> None:
    """Approves the neutral queries whose ids are above `newest`, for each source that has the profile's rule.

    One that reads the same as an older query, whose approval was taken back, waits too.
    """
    older, approval = aliased(Query), aliased(QueryApproval)
    for name in rule_sources(session, profile_id):
        is_unapproved = ~exists().where(approval.query_id == older.id, approval.source == name)
        taken_back = exists().where(older.digest == Query.digest, older.id <= newest, ~older.removed, is_unapproved)
        taken_back = taken_back.where(older.profile_id + 0 == profile_id)  # so that the digest's index is the one used
        if name in QUERY_SOURCES:
            _grant(session, profile_id, QUERY_SOURCES[name], Query.neutral & (Query.id > newest) & ~taken_back)


def rule_sources(session: Session, profile_id: int) -> list[str]:
    return sorted(session.scalars(select(RuleApproval.source).filter_by(profile_id=profile_id)))


def revoke(
    store: Store, profile_id: int, sources: Collection[str] | None = None, *, query_ids: Collection[int] | None = None
) -> int:
    """Revokes approvals for the named sources, or for all, enabled or not. Returns how many.

    Unless `query_ids` picks some queries, it also revokes the rule.
    """
    chosen = Query.profile_id == profile_id if query_ids is None else same_text(profile_id, query_ids)
    revoking = delete(QueryApproval).where(QueryApproval.query_id.in_(select(Query.id).where(chosen)))
    rules = delete(RuleApproval).filter_by(profile_id=profile_id)
    if sources is not None:
        revoking, rules = (
            revoking.where(QueryApproval.source.in_(sources)),
            rules.where(RuleApproval.source.in_(sources)),
        )
    with store.write() as session:
        profile_row(session, profile_id, lock=True)
        if query_ids is None:
            session.execute(rules)
        revoked = len(session.scalars(revoking.returning(QueryApproval.query_id)).all())
        _drop_spent_legacy(session, profile_id)
        return revoked


def same_text(profile_id: int, query_ids: Collection[int]) -> ColumnElement[bool]:
    """Returns the SQL condition for these queries, and for the profile's others that read the same."""
    named = aliased(Query)
    digests = select(named.digest).where(named.id.in_(query_ids), named.profile_id == profile_id)
    return and_(Query.profile_id == profile_id, Query.digest.in_(digests))


def may_send(session: Session, query_ids: Collection[int], source: str) -> bool:
    """Whether all these queries are still approved and their profile active. Check it just before sending."""
    approved = select(Query.id).join(QueryApproval).where(QueryApproval.source == source, IS_ACTIVE)
    return set(session.scalars(approved.where(Query.id.in_(query_ids)))) == set(query_ids)


def _grant(session: Session, profile_id: int, source: SourceInfo, chosen: ColumnElement[bool]) -> int:
    rows = select(Query.id, literal(source.name), literal(clock.now(), UtcDateTime))
    granting = insert(QueryApproval).from_select(
        ["query_id", "source", "approved_at"], rows.where(Query.profile_id == profile_id, chosen, is_waiting([source]))
    )
    return len(session.scalars(granting.returning(QueryApproval.query_id)).all())


def _approve_rule(session: Session, profile_id: int, source: str) -> None:
    """Records the rule, whose queries then take the place of the legacy ones. A sealed document gets no others."""
    if session.get(RuleApproval, (profile_id, source)) is None:
        session.add(RuleApproval(profile_id=profile_id, source=source))
        replaced = select(Query.id).filter_by(profile_id=profile_id, legacy=True, typed=False)
        session.execute(
            delete(QueryApproval).where(QueryApproval.source == source, QueryApproval.query_id.in_(replaced))
        )
        _drop_spent_legacy(session, profile_id)
    if not has_seal(session, profile_id):
        session.execute(update(ProposalState).filter_by(profile_id=profile_id).values(withdrew_legacy=False))


def _drop_spent_legacy(session: Session, profile_id: int) -> None:
    unapproved = ~exists().where(QueryApproval.query_id == Query.id)
    session.execute(delete(Query).filter_by(profile_id=profile_id, legacy=True, removed=False).where(unapproved))
