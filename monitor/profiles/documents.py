"""A profile's stored texts: confidential documents, public text, and passages that a reviewer declared public."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session, undefer

from monitor.errors import NotFoundError, SeepageError
from monitor.profiles.catalogue import bump_revision
from monitor.store.database import Store
from monitor.store.tables.profiles import Document, DocumentKind, RemovedFile


def list_documents(
    store: Store, profile_id: int, kind: DocumentKind | None = None, *, offset: int = 0, limit: int | None = None
) -> list[Document]:
    """Returns a profile's texts in the order that they were added. Only exclusions have `text` loaded."""
    chosen = select(Document).filter_by(profile_id=profile_id).order_by(Document.id).offset(offset).limit(limit)
    if kind is DocumentKind.EXCLUSION:
        chosen = chosen.options(undefer(Document.text))
    with store.read() as session:
        return list(session.scalars(chosen.filter_by(kind=kind) if kind else chosen))


def count_documents(store: Store, profile_id: int) -> dict[DocumentKind, int]:
    counts = select(Document.kind, func.count()).filter_by(profile_id=profile_id).group_by(Document.kind)
    with store.read() as session:
        return dict.fromkeys(DocumentKind, 0) | dict(session.execute(counts).all())


def get_document(store: Store, profile_id: int, document_id: int) -> Document:
    """Returns a document with its text and spans loaded."""
    chosen = select(Document).filter_by(profile_id=profile_id, id=document_id).options(undefer("*"))
    with store.read() as session:
        if document := session.scalar(chosen):
            return document
    raise _no_such(document_id)


def remove_documents(store: Store, profile_id: int, document_ids: Collection[int]) -> None:
    """Removes documents with their queries, for good: no sync brings them back. Removing an exclusion undoes it."""
    with store.write() as session:
        for document_id in set(document_ids):
            if (document := session.get(Document, document_id)) and document.path:
                file = {"path_digest": store.digest(document.path), "digest": document.digest}
                session.add(RemovedFile(profile_id=profile_id, kind=document.kind, **file))
            if not remove_document(session, profile_id, document_id):
                raise _no_such(document_id)


def remove_document(session: Session, profile_id: int, document_id: int) -> bool:
    """Removes a document within the caller's transaction. Returns whether it existed."""
    bump_revision(session, profile_id)
    removal = delete(Document).filter_by(profile_id=profile_id, id=document_id).returning(Document.id)
    return session.scalar(removal) is not None


def set_release(store: Store, profile_id: int, document_id: int, released_at: datetime | None) -> None:
    """Sets from when a public text counts as public. None means always."""
    with store.write() as session:
        bump_revision(session, profile_id)
        document = session.scalar(select(Document).filter_by(profile_id=profile_id, id=document_id))
        if document is None:
            raise _no_such(document_id)
        if document.kind is not DocumentKind.PUBLIC:
            raise SeepageError("Only public text has a release time.")
        document.released_at = released_at


def add_exclusion(store: Store, session: Session, profile_id: int, text: str, note: str = "") -> int:
    """Stops a passage from raising alarms for this profile, within the caller's transaction. Returns its id."""
    if not text.strip():
        raise SeepageError("The passage is empty.")
    bump_revision(session, profile_id)
    exclusion = Document(
        profile_id=profile_id,
        kind=DocumentKind.EXCLUSION,
        name=note,
        digest=store.digest(text),
        format="text",
        length=len(text),
        text=text,
    )
    session.add(exclusion)
    session.flush()
    return exclusion.id


def _no_such(document_id: int) -> NotFoundError:
    return NotFoundError(f"The profile has no document {document_id}.")
