"""Decides which account, if any, a person whom the sign-in provider vouches for may enter."""

from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from monitor import clock
from monitor.accounts import users
from monitor.accounts.credentials import CredentialKind
from monitor.accounts.users import Account
from monitor.errors import SeepageError
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.accounts import Credential, User


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    name: str | None  # none unless the provider vouches for it
    groups: frozenset[str]


def account_for(store: Store, identity: Identity) -> tuple[Account, bool]:
    """Returns the identity's account, and whether this is its first sign-in. Only then does its name matter."""
    _require_group(store, identity)
    with exclusive(store) as session:
        if user := session.scalar(select(User).filter_by(identity_digest=_digest(store, identity))):
            return Account.of(user), False
        user = _unclaimed_user(store, session, identity.name)
        user.identity_digest = _digest(store, identity)
        return Account.of(user), True


def connect(store: Store, user_id: int, identity: Identity) -> Account:
    """Lets the identity enter the account of a user who is signed in."""
    _require_group(store, identity)
    with exclusive(store) as session:
        if session.scalar(
            select(User.id).filter_by(identity_digest=_digest(store, identity)).where(User.id != user_id)
        ):
            raise SeepageError("That company account is connected to another user.")
        user = session.get_one(User, user_id)
        user.identity_digest = _digest(store, identity)
        return Account.of(user)


def _unclaimed_user(store: Store, session: Session, name: str | None) -> User:
    """Returns the user whose invitation bears this name, and voids its link; or a new analyst, if groups admit one."""
    if not name:
        raise SeepageError(
            f"The provider sent no verified “{store.settings.oidc_name_claim}”, so Seepage cannot tell who you are. "
            "An administrator can have it send one, or set SEEPAGE_OIDC_NAME_CLAIM."
        )
    user = session.scalar(select(User).filter_by(name_digest=users.name_digest(store, name)))
    if user is None and store.settings.oidc_groups:
        return session.get_one(User, users.insert(store, session, name, None, admin=False).id)
    if user and (user.password_hash or user.identity_digest):
        raise SeepageError(
            f"The account {name} is not connected to this company account. If it is yours, sign in with its password "
            "and connect it under Account, or have it reset on the server."
        )
    invitation = delete(Credential).filter_by(kind=CredentialKind.PASSWORD).where(Credential.expires > clock.now())
    if not (user and session.scalar(invitation.filter_by(user_id=user.id).returning(Credential.id))):
        raise SeepageError(f"{name} has no invitation, or it has expired. Ask an administrator to invite that name.")
    return user


def _require_group(store: Store, identity: Identity) -> None:
    if store.settings.oidc_groups and identity.groups.isdisjoint(store.settings.oidc_groups):
        raise SeepageError("You are in none of the groups that may use Seepage. Ask an administrator.")


def _digest(store: Store, identity: Identity) -> str:
    return store.digest(f"identity {identity.issuer} {identity.subject}")
