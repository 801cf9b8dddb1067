"""The audit log, for administrators."""

from datetime import datetime

from fastapi import HTTPException
from pydantic import Field

from monitor.accounts import audit
from monitor.api.auth import Context, token_router
from monitor.api.common import ErrorResponse, ResponseModel, Timestamp
from monitor.api.paging import Cursor, Limit, ResultPage, keyset_page

router = token_router("audit")


class AuditEntry(ResponseModel):
    id: int
    at: datetime
    actor: str
    address: str
    action: str
    subject: str = Field(description="The path, and what changed. Profiles and findings are named by id only.")


@router.get("/audit", responses={403: {"model": ErrorResponse, "description": "The user is no administrator."}})
def list_audit_entries(
    ctx: Context, since: Timestamp | None = None, cursor: Cursor = 0, limit: Limit = 100
) -> ResultPage[AuditEntry]:
    """List the audit log, the newest first. Only for administrators."""
    if not ctx.account.admin:
        raise HTTPException(403, "Only an administrator's token can read the audit log.")
    entries = audit.entries(ctx.store, before=cursor or None, since=since, limit=limit + 1)
    return keyset_page([AuditEntry.model_validate(entry) for entry in entries], limit)
