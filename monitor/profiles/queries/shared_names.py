"""Finds the profiles that a search for the organisation's name serves. Its hits are scored against every profile."""

from collections import defaultdict
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from monitor.profiles.queries.approvals import IS_ACTIVE
from monitor.settings import Settings
from monitor.store.tables.accounts import ProfileMember
from monitor.store.tables.profiles import Profile
from monitor.store.tables.queries import Query, QueryApproval


def served_by_names(session: Session, settings: Settings, *, answered_since: datetime | None = None) -> set[int]:
    """Returns the ids of the profiles that have an approved name, or whose users may all see a profile that has one.

    A name that is hidden from one of them does not count, or its restricted profile would show through.
    """
    names = select(Query.profile_id).join(QueryApproval).where(Query.organisation, IS_ACTIVE)
    names = names.where(QueryApproval.source.in_(settings.sources))
    naming = set(session.scalars(names.where(QueryApproval.last_sent_at > answered_since) if answered_since else names))
    restricted = dict(session.execute(select(Profile.id, Profile.restricted)).all())
    if not all(restricted.get(one, True) for one in naming):
        return set(restricted)
    members = defaultdict[int, set[int]](set)
    for profile_id, user_id in session.execute(select(ProfileMember.profile_id, ProfileMember.user_id)):
        members[profile_id].add(user_id)
    return {one for one in restricted if restricted[one] and any(members[one] <= members[other] for other in naming)}
