"""What searching has learnt of each source, and how far its searches for new pages have come."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Enum, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from monitor.store.columns import Created, Digest, TableBase


class SearchFeature(StrEnum):
    """What a source may or may not honour."""

    PHRASES = "phrases"
    OR = "or"
    DATES = "dates"


class SourceProof(TableBase):
    """The last measurement of whether a source honours a feature."""

    __tablename__ = "source_proofs"

    source: Mapped[str] = mapped_column(primary_key=True)
    feature: Mapped[SearchFeature] = mapped_column(Enum(SearchFeature, native_enum=False, length=16), primary_key=True)
    settings_digest: Mapped[Digest]  # it holds only while the source's address and key stay the same
    passed: Mapped[int]
    tried: Mapped[int]  # 0 if there was nothing to try it on
    measured_at: Mapped[Created]


class NewPageSearch(TableBase):
    """The progress of one name's or term's searches for new pages at one source."""

    __tablename__ = "new_page_searches"

    query_id: Mapped[int] = mapped_column(ForeignKey("queries.id", ondelete="CASCADE"), primary_key=True)
    source: Mapped[str] = mapped_column(primary_key=True)
    searched_at: Mapped[datetime | None]  # when the first page of results was last answered
    period: Mapped[str | None]  # that it asked for
    next_page: Mapped[int | None]  # of that search, while there are more
    turn: Mapped[int] = mapped_column(default=0)  # how many narrowings have been sent
    narrowed_at: Mapped[datetime | None]
