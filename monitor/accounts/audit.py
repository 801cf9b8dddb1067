"""The audit log. It names profiles and findings by id, since an administrator may not be allowed to see them."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select

from monitor.store.database import Store
from monitor.store.tables.accounts import AuditEntry

COMMAND_LINE = "(command line)"  # the actor, where nobody signs in


def record(store: Store, actor: str, action: str, subject: str = "", *, address: str = "") -> None:
    with store.write() as session:
        session.add(AuditEntry(actor=actor, action=action, subject=subject, address=address))


def entries(
    store: Store, *, before: int | None = None, since: datetime | None = None, limit: int = 100
) -> Sequence[AuditEntry]:
    """Returns audit entries, the newest first."""
    wanted = select(AuditEntry).order_by(AuditEntry.id.desc()).limit(limit)
    if since:
        wanted = wanted.where(AuditEntry.at >= since)
    with store.read() as session:
        return session.scalars(wanted if before is None else wanted.where(AuditEntry.id < before)).all()
