"""Queries, and who may receive them."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from monitor.store.columns import Created, Digest, Id, Secret, SecretJson, TableBase
from monitor.store.tables.profiles import ProfileId


class Query(TableBase):
    """A search query. Its text never changes and its id is never reused, so what was approved is what is sent."""

    __tablename__ = "queries"
    __table_args__ = (Index(None, "profile_id", "document_id", "rank"), {"sqlite_autoincrement": True})

    id: Mapped[Id]
    profile_id: Mapped[ProfileId]
    # None for a query that was made from terms, or typed.
    document_id: Mapped[int | None] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), index=True)
    text: Mapped[Secret]
    digest: Mapped[Digest] = mapped_column(index=True)
    rank: Mapped[int]  # 0 for its document's best
    start: Mapped[int]  # the passage that it would find
    end: Mapped[int]
    quoted: Mapped[bool]  # wasted on a source that ignores quotation marks
    typed: Mapped[bool] = mapped_column(default=False)  # a person's own, which new proposals leave alone
    removed: Mapped[bool] = mapped_column(default=False)  # kept only so that it is not proposed again
    language: Mapped[str | None]  # its document's
    neutral: Mapped[bool] = mapped_column(default=False)  # made only of a word list, so a `RuleApproval` covers it
    organisation: Mapped[bool] = mapped_column(default=False)  # one of its names, searched for among new pages only
    # A default query of release 1.0.0, which tells its document's subject. It goes only where it has gone before.
    legacy: Mapped[bool] = mapped_column(default=False)


class QueryApproval(TableBase):
    """Permission to send a query to a source."""

    __tablename__ = "approvals"

    query_id: Mapped[int] = mapped_column(ForeignKey("queries.id", ondelete="CASCADE"), primary_key=True)
    source: Mapped[str] = mapped_column(primary_key=True)
    approved_at: Mapped[Created]
    last_sent_at: Mapped[datetime | None]


class RuleApproval(TableBase):
    """Permission to send a source every neutral query of a profile, also those that are proposed later."""

    __tablename__ = "rule_approvals"

    profile_id: Mapped[int] = mapped_column(ForeignKey("profiles.id", ondelete="CASCADE"), primary_key=True)
    source: Mapped[str] = mapped_column(primary_key=True)
    approved_at: Mapped[Created]


class ProposalState(TableBase):
    """What a profile's queries were last proposed from, besides its documents."""

    __tablename__ = "proposal_states"

    profile_id: Mapped[int] = mapped_column(ForeignKey("profiles.id", ondelete="CASCADE"), primary_key=True)
    restrictions: Mapped[SecretJson | None]  # digests of the words and public texts that queries had to avoid
    withdrew_legacy: Mapped[bool] = mapped_column(default=False)  # and nothing has taken their place yet


class StruckWord(TableBase):
    """A word that no query of its profile may hold."""

    __tablename__ = "struck_words"
    __table_args__ = (UniqueConstraint("profile_id", "digest"),)

    id: Mapped[Id]
    profile_id: Mapped[ProfileId]
    word: Mapped[Secret]
    digest: Mapped[Digest]
