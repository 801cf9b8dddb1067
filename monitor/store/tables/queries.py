"""Queries, and who may receive them."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from monitor.store.columns import Created, Digest, Id, Secret, TableBase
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


class QueryApproval(TableBase):
    """Permission to send a query to a source."""

    __tablename__ = "approvals"

    query_id: Mapped[int] = mapped_column(ForeignKey("queries.id", ondelete="CASCADE"), primary_key=True)
    source: Mapped[str] = mapped_column(primary_key=True)
    approved_at: Mapped[Created]
    last_sent_at: Mapped[datetime | None]


class StruckWord(TableBase):
    """A word that no query of its profile may hold."""

    __tablename__ = "struck_words"
    __table_args__ = (UniqueConstraint("profile_id", "digest"),)

    id: Mapped[Id]
    profile_id: Mapped[ProfileId]
    word: Mapped[Secret]
    digest: Mapped[Digest]
