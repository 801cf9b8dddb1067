"""Which profiles a user may see: all but those restricted to others. Being an administrator makes no difference."""

from collections.abc import Collection

from sqlalchemy import delete, exists, or_, select
from sqlalchemy.orm import Session

from monitor.errors import NotFoundError, SeepageError
from monitor.store.database import Store
from monitor.store.tables.accounts import ProfileMember, User
from monitor.store.tables.profiles import Profile


def visible_to(session: Session, user_id: int | None) -> frozenset[int]:
    """Returns the ids of the profiles that a user may see. Without a user, those that are not restricted."""
    named_in = select(ProfileMember.profile_id).filter_by(user_id=user_id)
    return frozenset(session.scalars(select(Profile.id).where(or_(~Profile.restricted, Profile.id.in_(named_in)))))


def sees_all(store: Store, visible: Collection[int]) -> bool:
    """Whether every profile is visible. If not, hide a scan's totals, which would betray a restricted one's leak."""
    with store.read() as session:
        return not session.scalar(select(exists().where(Profile.id.not_in(visible))))


def members(store: Store, profile_id: int) -> frozenset[int]:
    with store.read() as session:
        return frozenset(session.scalars(select(ProfileMember.user_id).filter_by(profile_id=profile_id)))


def restrict(store: Store, profile_id: int, user_ids: Collection[int] | None) -> None:
    """Shows the profile to these users alone, or with None to everyone."""
    with store.write() as session:
        if not (profile := session.get(Profile, profile_id)):
            raise NotFoundError("There is no such profile.")
        known = session.scalars(select(User.id).where(User.id.in_(user_ids or ()))).all()
        if user_ids is not None and not known:
            raise SeepageError("Name at least one user who may see this profile.")
        profile.restricted = user_ids is not None
        session.execute(delete(ProfileMember).filter_by(profile_id=profile_id))
        session.add_all(ProfileMember(profile_id=profile_id, user_id=user_id) for user_id in known)


def grant(store: Store, profile_id: int, user_id: int) -> None:
    with store.write() as session:
        session.merge(ProfileMember(profile_id=profile_id, user_id=user_id))
