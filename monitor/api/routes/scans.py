"""Scans, and the ledger of what was sent."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field

from monitor.accounts.request_context import RequestContext
from monitor.api.auth import Context, token_router
from monitor.api.common import Id, OptionalId, ResponseModel
from monitor.api.paging import Cursor, Limit, ResultPage, keyset_page, offset_page
from monitor.errors import SeepageError
from monitor.outbound import ledger
from monitor.scans import control, history
from monitor.scans.notes import visible_notes
from monitor.scans.runner import scan_in_background
from monitor.store.tables import scans as tables
from monitor.store.tables.scans import ProblemKind, ScanStage, ScanState

router = token_router("scans")

_OF_ALL_PROFILES = "Null unless the user sees every profile, since it would betray a restricted one's leak."


class Problem(ResponseModel):
    kind: ProblemKind
    source: str | None
    watch_id: int | None
    profile_id: int | None
    message: str
    remedy: str


class Note(ResponseModel):
    profile_id: int | None
    message: str


class Scan(ResponseModel):
    id: int
    watch_id: int | None = Field(description="Set if this is a watch's polls between two daily reports.")
    polls: int
    state: ScanState | Literal["interrupted"]
    stage: ScanStage
    started_at: datetime
    finished_at: datetime | None
    searches: int
    deferred: int = Field(description="Queries that the budget left for another day.")
    candidates: int
    checked: int
    unchanged: int | None = Field(description=_OF_ALL_PROFILES)
    unreadable: int
    flagged: int | None = Field(description=_OF_ALL_PROFILES)
    new_findings: int
    problems: list[Problem]
    notes: list[Note] = Field(description="What is worth knowing, but does not make it partial.")


class LedgerRequest(ResponseModel):
    id: int
    at: datetime
    scan_id: int | None
    profile_id: int | None
    source: str
    purpose: str
    url: str
    query: str | None
    status: int | None


@router.get("/scans")
def list_scans(ctx: Context, watch_id: OptionalId = None, cursor: Cursor = 0, limit: Limit = 100) -> ResultPage[Scan]:
    """List the scans, or one watch's polls day by day, the newest first."""
    scans = history.list_scans(ctx.store, watch_id=watch_id, before=cursor or None, limit=limit + 1)
    history.subtract_hidden(ctx.store, ctx.visible, scans)
    return keyset_page([_shown(ctx, scan) for scan in scans], limit)


@router.post("/scans", status_code=202)
def start_scan(ctx: Context) -> Scan:
    """Start a scan, or resume the unfinished one. Poll it until its state is no longer `running`."""
    scan_id = scan_in_background(ctx.store)
    ctx.audit(f"scan {scan_id}")
    return get_scan(ctx, scan_id)


@router.get("/scans/{scan_id}")
def get_scan(ctx: Context, scan_id: Id) -> Scan:
    """Show a scan's progress, or how it ended."""
    scan = history.get_scan(ctx.store, scan_id)
    history.subtract_hidden(ctx.store, ctx.visible, [scan])
    return _shown(ctx, scan)


@router.post("/scans/{scan_id}/stop")
def stop_scan(ctx: Context, scan_id: Id) -> Scan:
    """Stop a running scan. Starting one resumes it."""
    if (scan := history.get_scan(ctx.store, scan_id)).watch_id:
        raise SeepageError("A poll ends by itself. Remove its watch to end it now.")
    if scan.finished_at:
        raise SeepageError(f"Scan {scan_id} has already ended.")
    control.stop_scan(ctx.store)
    ctx.audit()
    return get_scan(ctx, scan_id)


@router.get("/scans/{scan_id}/unreadable")
def list_unreadable(
    ctx: Context, scan_id: Id, cursor: Cursor = 0, limit: Limit = 100
) -> ResultPage[history.UnreadablePage]:
    """List the pages that a scan could not fetch or read."""
    history.get_scan(ctx.store, scan_id)
    pages = history.unreadable_pages(ctx.store, ctx.visible, scan_id, offset=cursor, limit=limit + 1)
    return offset_page(pages, cursor, limit)


@router.get("/ledger")
def list_ledger(
    ctx: Context,
    scan_id: OptionalId = None,
    searches: Annotated[bool, Query(description="Only the requests that held a query.")] = False,
    cursor: Cursor = 0,
    limit: Limit = 100,
) -> ResultPage[LedgerRequest]:
    """List the requests that Seepage has sent, the newest first."""
    with ctx.store.read() as session:
        entries = ledger.entries(
            session, ctx.visible, scan_id=scan_id, searches_only=searches, before=cursor or None, limit=limit + 1
        )
    return keyset_page(list(map(LedgerRequest.model_validate, entries)), limit)


def _shown(ctx: RequestContext, scan: tables.Scan) -> Scan:
    shown = Scan.model_validate(scan)
    shown.problems = list(map(Problem.model_validate, history.visible_problems(scan, ctx.visible)))
    shown.notes = list(map(Note.model_validate, visible_notes(scan, ctx.visible)))
    if not ctx.sees_all:
        shown.unchanged = shown.flagged = None
    shown.state = control.state_of(ctx.store, scan)
    return shown
