"""Pages, the contents seen on them, and their scores for the profiles."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from sqlalchemy import Enum, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from monitor.store.columns import Digest, EncryptedType, Id, Secret, SecretBytes, SecretJson, TableBase
from monitor.store.tables.profiles import ProfileId
from scoring.results import Verdict

PageId = Annotated[int, mapped_column(ForeignKey("pages.id", ondelete="CASCADE"))]

BASE_DIGITS = 16  # of `PageVersion.scored_with`, which adding a document leaves as they are


class Page(TableBase):
    __tablename__ = "pages"

    id: Mapped[Id]
    url: Mapped[Secret]  # canonical
    digest: Mapped[Digest] = mapped_column(unique=True)
    site_digest: Mapped[Digest]  # of the host
    misses: Mapped[int] = mapped_column(default=0)  # scans in a row in which its site said that it is gone
    redirect_digest: Mapped[Digest | None] = mapped_column(index=True)  # of the URL that it last redirected to
    found_on: Mapped[Secret | None]  # the URL of the page that last showed it as a picture, or listed it
    caption: Mapped[Secret | None]  # the title of the page that showed it


class ContentOrigin(StrEnum):
    FETCHED = "fetched"
    BROUGHT = "brought"  # by a feed or an archive, so the page itself may differ
    ERROR = "error"  # sent with an error status; a browser would show it all the same
    SNIPPET = "snippet"  # what a search showed of a page that could not be fetched or read


class PageVersion(TableBase):
    """One content of a page. Its bytes are in `PageBody`, so that this row is cheap to update."""

    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("page_id", "origin", "digest"), {"sqlite_autoincrement": True})

    id: Mapped[Id]
    page_id: Mapped[PageId]
    origin: Mapped[ContentOrigin] = mapped_column(Enum(ContentOrigin, native_enum=False))
    digest: Mapped[Digest] = mapped_column(index=True)  # of the bytes
    size: Mapped[int]
    first_seen_at: Mapped[datetime]
    last_seen_at: Mapped[datetime] = mapped_column(index=True)
    latest: Mapped[bool] = mapped_column(default=True)  # of its page and origin
    final_url: Mapped[Secret]  # after redirects
    status: Mapped[int | None]
    headers: Mapped[SecretJson]  # with names in lower case
    cut_off: Mapped[Secret | None]  # why the bytes are only the start of the page
    is_rendered: Mapped[bool] = mapped_column(default=False)  # the bytes are what a browser made of the page

    scored_with: Mapped[Digest | None]  # from `ScanContext.scoring_digest`
    unreadable: Mapped[Secret | None]  # the reason
    resembled: Mapped[SecretJson | None]  # the ids of the profiles for which its links are followed
    is_duplicate: Mapped[bool] = mapped_column(default=False)  # its leak is a finding at another of its addresses
    links: Mapped[SecretJson | None]  # kept only where they were wanted
    resources: Mapped[SecretJson | None]  # its pictures and listed files, with its title; None until looked for
    picture_text: Mapped[Secret | None]  # of a picture that was read whole, so that it needs OCR only once

    @property
    def is_picture(self) -> bool:
        declared = self.headers.get("content-type", "")
        return self.picture_text is not None or (declared.startswith("image/") and "svg" not in declared)


class PageBody(TableBase):
    __tablename__ = "bodies"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True)
    data: Mapped[SecretBytes]  # as fetched
    sha256: Mapped[Secret]
    text: Mapped[str | None] = mapped_column(EncryptedType(), deferred=True)  # only if a finding rests on it


class PageScores(TableBase):
    """How a page's latest version scores for a profile. Near misses have them too, for the ranking and for tuning."""

    __tablename__ = "page_scores"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True)
    profile_id: Mapped[ProfileId] = mapped_column(primary_key=True)
    page_id: Mapped[PageId] = mapped_column(index=True)
    verdict: Mapped[Verdict] = mapped_column(Enum(Verdict, native_enum=False))
    score: Mapped[float]  # the verdict's
    other_grounds: Mapped[bool]  # a finding wherever the alarm line is drawn
    distance: Mapped[float | None]  # the hyperbolic measure's d
    passages: Mapped[float | None]
    i2r: Mapped[float | None]
    coban: Mapped[float | None]
    linear: Mapped[float | None]
    fusion: Mapped[float | None]  # None until CoBAn has had its turn
    term_counts: Mapped[SecretJson] = mapped_column(deferred=True)  # of [the term's hash, count], for I²R
    words: Mapped[SecretJson | None] = mapped_column(deferred=True)  # a `monitor.ranking.scores.PageWords`


class ProfileRanking(TableBase):
    """What a profile's `PageScores` amount to as a whole."""

    __tablename__ = "rankings"

    profile_id: Mapped[ProfileId] = mapped_column(primary_key=True)
    made_at: Mapped[datetime]
    revision: Mapped[int]  # of the profile, with which every kept page was last scored
    reach: Mapped[float]  # every kept page that lies nearer than this has its distance stored
    path: Mapped[SecretJson]  # of I²R's activation: each page's id, strength and retrieved


IS_FETCHED = PageVersion.origin == ContentOrigin.FETCHED
