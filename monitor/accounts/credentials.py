"""Sessions, API tokens and one-time links: random secrets that stand for a user until they expire or are revoked."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, delete, or_, select, update

from monitor import clock
from monitor.accounts.users import Account
from monitor.errors import NotFoundError
from monitor.store.database import Store
from monitor.store.tables.accounts import Credential


class CredentialKind(StrEnum):
    SESSION = "session"
    TOKEN = "token"
    FIRST_ACCOUNT = "first account"
    PASSWORD = "password"
    SIGN_IN = "sign in"


LIFETIMES = {
    CredentialKind.SESSION: timedelta(days=14),
    CredentialKind.FIRST_ACCOUNT: timedelta(days=1),
    CredentialKind.PASSWORD: timedelta(days=3),
    CredentialKind.SIGN_IN: timedelta(days=1),
}
# Noting every use would make each page view wait its turn to write.
_USE_NOTED_EVERY = timedelta(minutes=10)


@dataclass(frozen=True)
class CredentialInfo:
    """A credential without its secret, as its owner may see it."""

    id: int
    kind: CredentialKind
    account: Account | None
    label: str
    created: datetime
    used: datetime | None


def issue(
    store: Store, kind: CredentialKind, user_id: int | None, label: str = "", lifetime: timedelta | None = None
) -> str:
    """Creates a credential and returns its secret, which cannot be read back later."""
    secret = ("seepage_" if kind is CredentialKind.TOKEN else "") + secrets.token_urlsafe(32)
    expires = clock.now() + (lifetime or LIFETIMES[kind]) if kind in LIFETIMES else None
    with store.write() as session:
        session.execute(delete(Credential).where(Credential.expires <= clock.now()))
        session.add(Credential(kind=kind, digest=store.digest(secret), user_id=user_id, label=label, expires=expires))
    return secret


def find(store: Store, secret: str, *kinds: CredentialKind) -> CredentialInfo | None:
    wanted = select(Credential).where(Credential.digest == store.digest(secret), Credential.kind.in_(kinds), _live())
    with store.read() as session:
        row = session.scalar(wanted)
        return _info(row) if row else None


def use(store: Store, secret: str, kind: CredentialKind) -> CredentialInfo | None:
    found = find(store, secret, kind)
    if found and (found.used is None or clock.now() - found.used > _USE_NOTED_EVERY):
        with store.write() as session:
            session.execute(update(Credential).filter_by(id=found.id).values(used=clock.now()))
    return found


def token_account(store: Store, token: str) -> Account | None:
    found = use(store, token, CredentialKind.TOKEN)
    return found.account if found else None


def held_by(store: Store, user_id: int, kind: CredentialKind) -> list[CredentialInfo]:
    wanted = select(Credential).filter_by(user_id=user_id, kind=kind).where(_live()).order_by(Credential.id.desc())
    with store.read() as session:
        return [_info(row) for row in session.scalars(wanted)]


def revoke(store: Store, user_id: int, credential_id: int) -> CredentialInfo:
    with store.write() as session:
        if not (row := session.scalar(select(Credential).filter_by(id=credential_id, user_id=user_id))):
            raise NotFoundError("That session or token has been revoked already, or has expired.")
        session.execute(delete(Credential).filter_by(id=credential_id))
        return _info(row)


def _live() -> ColumnElement[bool]:
    return or_(Credential.expires.is_(None), Credential.expires > clock.now())


def _info(row: Credential) -> CredentialInfo:
    account = Account.of(row.user) if row.user else None
    return CredentialInfo(row.id, CredentialKind(row.kind), account, row.label, row.created, row.used)
