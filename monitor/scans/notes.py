"""A scan's notes: what is worth knowing of it, but does not make it partial."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from monitor.store.tables.scans import Scan, ScanNote


def add_note(session: Session, scan: Scan, message: str, profile_id: int | None = None) -> None:
    """Adds a note unless the scan has it already."""
    known = select(ScanNote.message).filter_by(scan_id=scan.id, profile_id=profile_id)
    if message not in session.scalars(known).all():
        session.add(ScanNote(scan_id=scan.id, profile_id=profile_id, message=message))


def visible_notes(scan: Scan, visible: Collection[int]) -> list[ScanNote]:
    return [note for note in scan.notes if note.profile_id is None or note.profile_id in visible]
