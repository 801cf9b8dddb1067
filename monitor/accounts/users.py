"""Accounts and their passwords."""

import unicodedata
from dataclasses import dataclass
from typing import Self

from argon2 import PasswordHasher
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from monitor.errors import NotFoundError, SeepageError
from monitor.output.formatting import plural
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.accounts import Credential, ProfileMember, User
from monitor.store.tables.profiles import Profile

MAX_NAME_LENGTH = 80
MIN_PASSWORD_LENGTH = 12

hasher = PasswordHasher()


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    admin: bool
    has_password: bool
    connected: bool  # to an identity at the sign-in provider

    @property
    def invited(self) -> bool:
        """Whether a one-time link is the only way in."""
        return not (self.has_password or self.connected)

    @classmethod
    def of(cls, user: User) -> Self:
        return cls(user.id, user.name, user.admin, user.password_hash is not None, user.identity_digest is not None)


def name_digest(store: Store, name: str) -> str:
    return store.digest("user " + normalised(name).strip().casefold())


def normalised(typed: str) -> str:
    """Returns the text in NFKC, since keyboards differ in how they compose an accent."""
    return unicodedata.normalize("NFKC", typed)


def hash_password(password: str) -> str:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise SeepageError(f"A password needs at least {MIN_PASSWORD_LENGTH} characters. A few words will do.")
    return hasher.hash(normalised(password))


def add(store: Store, name: str, password: str | None = None, *, admin: bool = False) -> Account:
    """Creates an account. Without a password, it can be entered only by a one-time link."""
    password_hash = None if password is None else hash_password(password)
    with store.write() as session:
        return insert(store, session, name, password_hash, admin=admin)


def insert(store: Store, session: Session, name: str, password_hash: str | None, *, admin: bool) -> Account:
    name = name.strip()
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise SeepageError(f"A user name has 1 to {MAX_NAME_LENGTH} printable characters.")
    digest = name_digest(store, name)
    if session.scalar(select(User.id).filter_by(name_digest=digest)):
        raise SeepageError("There is already a user of that name.")
    user = User(name=name, name_digest=digest, password_hash=password_hash, admin=admin)
    session.add(user)
    session.flush()
    return Account.of(user)


def list_accounts(store: Store) -> list[Account]:
    with store.read() as session:
        return sorted(map(Account.of, session.scalars(select(User))), key=lambda account: account.name.casefold())


def find_account(store: Store, name: str) -> Account:
    with store.read() as session:
        if user := session.scalar(select(User).filter_by(name_digest=name_digest(store, name))):
            return Account.of(user)
    raise NotFoundError("There is no user of that name. `seepage user list` shows them all.")


def set_password(store: Store, user_id: int, password: str | None, *, keep: int | None = None) -> None:
    """Sets the password, and revokes the user's links and sessions except `keep`, which an intruder may hold."""
    password_hash = None if password is None else hash_password(password)
    with store.write() as session:
        _user(session, user_id).password_hash = password_hash
        revoked = (Credential.kind != "token") & (Credential.id != keep)
        session.execute(delete(Credential).filter_by(user_id=user_id).where(revoked))


def reset(store: Store, user_id: int) -> None:
    """Voids every way into an account but its tokens: password, company account, sessions and links."""
    with store.write() as session:
        _user(session, user_id).identity_digest = None
    set_password(store, user_id, None)


def get_account(store: Store, user_id: int) -> Account:
    with store.read() as session:
        return Account.of(_user(session, user_id))


def remove(store: Store, user_id: int, *, successor_id: int | None = None) -> Account:
    """Removes a user. The restricted profiles that nobody else sees go to the successor, who is then needed."""
    with exclusive(store) as session:
        user = _user(session, user_id)
        if user.admin and not session.scalar(select(User.id).where(User.admin, User.id != user_id)):
            raise SeepageError("The last administrator cannot be removed. Add another first.")
        for profile_id in (orphans := _seen_only_by(session, user_id)):
            if successor_id in (None, user_id):
                raise SeepageError(
                    f"{user.name} is the last user of {plural(len(orphans), 'restricted profile')}, whose leaks nobody "
                    "would then see. Have them name a colleague in the profile's settings, or on the server run "
                    "`seepage user remove NAME --successor COLLEAGUE`."
                )
            session.merge(ProfileMember(profile_id=profile_id, user_id=successor_id))
        session.delete(user)
        return Account.of(user)


def _seen_only_by(session: Session, user_id: int) -> list[int]:
    """Returns the ids of the user's restricted profiles that no one else, who can sign in, is named in."""
    can_sign_in = User.password_hash.is_not(None) | User.identity_digest.is_not(None)
    others = select(ProfileMember.profile_id).join(User).where(User.id != user_id, can_sign_in)
    own = select(Profile.id).join(ProfileMember).where(ProfileMember.user_id == user_id, Profile.restricted)
    return list(session.scalars(own.where(Profile.id.not_in(others))))


def _user(session: Session, user_id: int) -> User:
    if user := session.get(User, user_id):
        return user
    raise NotFoundError("There is no such user.")
