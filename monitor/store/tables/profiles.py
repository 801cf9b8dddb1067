"""Profiles, and what their owners put in them."""

from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Annotated

from sqlalchemy import Enum, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from monitor.store.columns import Created, Digest, EncryptedType, Id, Secret, SecretBytes, SecretJson, TableBase

ProfileId = Annotated[int, mapped_column(ForeignKey("profiles.id", ondelete="CASCADE"), index=True)]

# Scores and evidence name profiles and documents by id, so a new one must never inherit a deleted one's.
_FRESH_IDS = {"sqlite_autoincrement": True}

SEALED = "sealed"  # the format of a document whose text the server does not have


class Severity(IntEnum):
    LOW = 1
    MEDIUM = 2
    HIGH = 3
    CRITICAL = 4


class QueryMode(StrEnum):
    DISCREET = "discreet"
    THOROUGH = "thorough"
    NONE = "none"


class DocumentKind(StrEnum):
    CONFIDENTIAL = "confidential"
    PUBLIC = "public"
    EXCLUSION = "exclusion"  # a passage that a reviewer declared public
    BACKGROUND = "background"  # a clear page from a scan, for the context graphs to learn from


class Profile(TableBase):
    __tablename__ = "profiles"
    __table_args__ = (_FRESH_IDS,)

    id: Mapped[Id]
    name: Mapped[Secret]
    name_digest: Mapped[Digest] = mapped_column(unique=True)
    created_at: Mapped[Created]
    registering_since: Mapped[datetime | None]  # while files are being added, or if that was cut short
    revision: Mapped[int] = mapped_column(default=1)  # rises with every change that can alter a score
    # Since this revision, documents have only been added or changed. That needs no full fit, and no full rescoring.
    base_revision: Mapped[int] = mapped_column(default=1)
    supplemented_since: Mapped[datetime | None]  # the time of the first such change
    paused: Mapped[bool] = mapped_column(default=False)
    restricted: Mapped[bool] = mapped_column(default=False)  # to the users named for it
    severity: Mapped[int] = mapped_column(default=Severity.MEDIUM)
    follow_up: Mapped[bool] = mapped_column(default=True)
    query_mode: Mapped[QueryMode] = mapped_column(Enum(QueryMode, native_enum=False), default=QueryMode.DISCREET)
    full_coverage: Mapped[bool] = mapped_column(default=False)
    radius: Mapped[float | None]  # the hyperbolic measure's r and K; None takes the default
    threshold: Mapped[float | None]
    graph_edits: Mapped[SecretJson] = mapped_column(default=dict)  # scores by term; 0 strikes a term out


class Term(TableBase):
    __tablename__ = "terms"
    __table_args__ = (UniqueConstraint("profile_id", "digest"),)

    id: Mapped[Id]
    profile_id: Mapped[ProfileId]
    words: Mapped[Secret]
    digest: Mapped[Digest]
    weight: Mapped[float]
    aliases: Mapped[SecretJson] = mapped_column(default=list)
    never_send: Mapped[bool] = mapped_column(default=False)
    proposed: Mapped[bool] = mapped_column(default=False)  # taken from the documents, not typed
    edited: Mapped[bool] = mapped_column(default=False)  # a person's choice, which new proposals leave alone
    removed: Mapped[bool] = mapped_column(default=False)  # kept only so that it is not proposed again


class OrganisationName(TableBase):
    """A public name, brand or domain of the organisation whose documents a profile holds."""

    __tablename__ = "organisation_names"
    __table_args__ = (UniqueConstraint("profile_id", "digest"),)

    id: Mapped[Id]
    profile_id: Mapped[ProfileId]
    name: Mapped[Secret]
    digest: Mapped[Digest]


class Tripwire(TableBase):
    __tablename__ = "tripwires"

    id: Mapped[Id]
    profile_id: Mapped[ProfileId]
    phrases: Mapped[SecretJson]
    within: Mapped[int]


class Document(TableBase):
    """A registered text. A changed file keeps its row, so evidence must keep its own copy of a passage."""

    __tablename__ = "documents"
    __table_args__ = (_FRESH_IDS,)

    id: Mapped[Id]
    profile_id: Mapped[ProfileId]
    kind: Mapped[DocumentKind] = mapped_column(Enum(DocumentKind, native_enum=False))
    name: Mapped[Secret]  # for an exclusion, the note on where it came from
    path: Mapped[Secret | None]  # absolute; None for an upload
    digest: Mapped[Digest]  # of the bytes
    format: Mapped[str]
    length: Mapped[int]  # in characters, with the appendix
    text: Mapped[str] = mapped_column(EncryptedType(), deferred=True)
    spans: Mapped[SecretJson] = mapped_column(deferred=True, default=list)  # of [label, start, end]
    released_at: Mapped[datetime | None]  # public text counts as public from then; None means always
    added_at: Mapped[Created]
    queries_stale: Mapped[bool] = mapped_column(default=True)  # its queries are yet to be proposed
    appendix_length: Mapped[int | None] = mapped_column(default=0)  # None until it is looked at for large tables
    revision: Mapped[int] = mapped_column(default=0)  # the profile's, when this was last written
    stamp_digest: Mapped[Digest | None]  # of the file's size and times when it was read, which spares reading it again
    identifying: Mapped[SecretJson | None]  # whether a table's column identifies records, by heading in lower case
    not_read: Mapped[SecretJson | None]  # the parts that are left out, with why; None if 1.0.0 read it


class AppendixPart(TableBase):
    """Some rows of a document's large tables, which count as following its text."""

    __tablename__ = "appendix_parts"

    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True)
    start: Mapped[int] = mapped_column(primary_key=True)  # this and the next: in characters of the appendix
    length: Mapped[int]
    data: Mapped[SecretBytes]  # UTF-8, compressed with zlib


class Folder(TableBase):
    """A folder on the server whose files are a profile's texts. It is synced before each scan."""

    __tablename__ = "folders"
    __table_args__ = (UniqueConstraint("profile_id", "kind", "digest"), _FRESH_IDS)

    id: Mapped[Id]
    profile_id: Mapped[ProfileId]
    kind: Mapped[DocumentKind] = mapped_column(Enum(DocumentKind, native_enum=False))
    path: Mapped[Secret]
    digest: Mapped[Digest]
    excludes: Mapped[SecretJson] = mapped_column(default=list)
    released_at: Mapped[datetime | None]  # of its public text
    synced_at: Mapped[datetime | None]  # this and the next three: as of its last complete listing
    skipped: Mapped[int] = mapped_column(default=0)
    missing: Mapped[int] = mapped_column(default=0)  # documents whose files are gone
    unreadable: Mapped[SecretJson] = mapped_column(default=list)  # pairs of a file's path and the reason
    failure: Mapped[Secret | None]  # why the last sync could not list it


class RemovedFile(TableBase):
    """A file whose document a person removed. No sync brings back that path, or those bytes under another."""

    __tablename__ = "removed_files"

    id: Mapped[Id]
    profile_id: Mapped[ProfileId]
    kind: Mapped[DocumentKind] = mapped_column(Enum(DocumentKind, native_enum=False))
    path_digest: Mapped[Digest]
    digest: Mapped[Digest]


class FitPart:
    """One chunk of a packed fit. It is a cache, and valid while the scoring's version matches."""

    profile_id: Mapped[int] = mapped_column(ForeignKey("profiles.id", ondelete="CASCADE"), primary_key=True)
    part: Mapped[int] = mapped_column(primary_key=True)
    revision: Mapped[int]
    version: Mapped[str]
    data: Mapped[SecretBytes]


class CachedFit(FitPart, TableBase):
    """A whole profile's fit, as of a revision."""

    __tablename__ = "fits"


class CachedSupplement(FitPart, TableBase):
    """The index of the documents that were added or changed between that fit and a later revision."""

    __tablename__ = "fit_supplements"


class SealedFile(TableBase):
    """A sealed profile's file, as it was imported."""

    __tablename__ = "sealed_files"

    profile_id: Mapped[int] = mapped_column(ForeignKey("profiles.id", ondelete="CASCADE"), primary_key=True)
    data: Mapped[SecretBytes]
    document_ids: Mapped[SecretJson]  # pairs of a document's number in the file and its id here
    terms: Mapped[int]  # how many it holds, so that showing this needs no unpacking
    tripwires: Mapped[int]
