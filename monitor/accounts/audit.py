"""The audit log. It names profiles and findings by id, since an administrator may not be allowed to see them."""

from collections.abc import Sequence

from sqlalchemy import select

from monitor.store.database import Store
from monitor.store.tables.accounts import AuditEntry


def record(store: Store, actor: str, action: str, subject: str = "", *, address: str = "") -> None:
    with store.write() as session:
        session.add(AuditEntry(actor=actor, action=action, subject=subject, address=address))


def entries(store: Store, *, before: int | None = None, limit: int = 100) -> Sequence[AuditEntry]:
    """Returns audit entries, the newest first."""
    wanted = select(AuditEntry).order_by(AuditEntry.id.desc()).limit(limit)
    with store.read() as session:
        return session.scalars(wanted if before is None else wanted.where(AuditEntry.id < before)).all()
