"""Who may use the dashboard and the API, and what they did there."""

from datetime import datetime

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from monitor.store.columns import Created, Digest, EncryptedType, Id, Secret, TableBase


class User(TableBase):
    __tablename__ = "users"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Id]
    name: Mapped[Secret]
    name_digest: Mapped[Digest] = mapped_column(unique=True)
    password_hash: Mapped[str | None] = mapped_column(EncryptedType())  # none until an invitation is taken up
    identity_digest: Mapped[Digest | None] = mapped_column(index=True, unique=True)  # of an OpenID issuer and subject
    admin: Mapped[bool]
    created: Mapped[Created]


class Credential(TableBase):
    """A session, an API token or a one-time link. Only a keyed hash of its secret is kept."""

    __tablename__ = "credentials"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Id]
    kind: Mapped[str] = mapped_column(String(16))
    digest: Mapped[Digest] = mapped_column(unique=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    label: Mapped[Secret]
    created: Mapped[Created]
    used: Mapped[datetime | None]
    expires: Mapped[datetime | None]

    user: Mapped[User | None] = relationship(lazy="joined")


class LoginAttempt(TableBase):
    """A login that has not succeeded, kept for as long as it counts against its name and address."""

    __tablename__ = "login_attempts"

    id: Mapped[Id]
    name_digest: Mapped[Digest]
    address_digest: Mapped[Digest]
    at: Mapped[Created]


class ProfileMember(TableBase):
    """A user who may see a restricted profile."""

    __tablename__ = "members"

    profile_id: Mapped[int] = mapped_column(ForeignKey("profiles.id", ondelete="CASCADE"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), primary_key=True)


class AuditEntry(TableBase):
    __tablename__ = "audit_entries"

    id: Mapped[Id]
    at: Mapped[Created]
    actor: Mapped[Secret]  # a name, so that the entry outlives the account
    address: Mapped[Secret]
    action: Mapped[str] = mapped_column(String(64))
    subject: Mapped[Secret]
