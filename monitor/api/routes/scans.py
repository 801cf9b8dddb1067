"""Scans, and the ledger of what was sent."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field

from monitor.api.calls import (
    Calling,
    Cursor,
    Id,
    Limit,
    OptionalId,
    Page,
    Stored,
    counted_page,
    endpoints,
    falling_page,
)
from monitor.callers import Caller
from monitor.errors import SeepageError
from monitor.scans import control, history, ledger
from monitor.scans.background import scan_in_background
from monitor.store.tables import scans as tables
from monitor.store.tables.scans import ProblemKind, ScanState, Stage

router = endpoints("scans")

_OF_ALL_PROFILES = "Null unless the user sees every profile, since it would betray a restricted one's leak."


class Problem(Stored):
    kind: ProblemKind
    source: str | None
    profile_id: int | None
    message: str
    remedy: str


class Scan(Stored):
    id: int
    state: ScanState | Literal["interrupted"]
    stage: Stage
    started_at: datetime
    finished_at: datetime | None
    searches: int
    deferred: int = Field(description="Queries that the budget left for another day.")
    candidates: int
    checked: int
    unchanged: int | None = Field(description=_OF_ALL_PROFILES)
    unreadable: int
    flagged: int | None = Field(description=_OF_ALL_PROFILES)
    new_findings: int | None = Field(description=_OF_ALL_PROFILES)
    problems: list[Problem]


class Request(Stored):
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
def list_scans(call: Calling, cursor: Cursor = 0, limit: Limit = 100) -> Page[Scan]:
    """List the scans, the newest first."""
    scans = history.list_scans(call.store, before=cursor or None, limit=limit + 1)
    history.narrow(call.store, call.visible, scans)
    return falling_page([_shown(call, scan) for scan in scans], limit)


@router.post("/scans", status_code=202)
def start_scan(call: Calling) -> Scan:
    """Start a scan, or resume the unfinished one. Poll it until its state is no longer `running`."""
    scan_id = scan_in_background(call.store)
    call.record(f"scan {scan_id}")
    return get_scan(call, scan_id)


@router.get("/scans/{scan_id}")
def get_scan(call: Calling, scan_id: Id) -> Scan:
    """Show a scan's progress, or how it ended."""
    scan = history.get_scan(call.store, scan_id)
    history.narrow(call.store, call.visible, [scan])
    return _shown(call, scan)


@router.post("/scans/{scan_id}/stop")
def stop_scan(call: Calling, scan_id: Id) -> Scan:
    """Stop a running scan. Starting one resumes it."""
    if history.get_scan(call.store, scan_id).finished_at:
        raise SeepageError(f"Scan {scan_id} has already ended.")
    control.stop_scan(call.store)
    call.record()
    return get_scan(call, scan_id)


@router.get("/scans/{scan_id}/unreadable")
def list_unreadable(call: Calling, scan_id: Id, cursor: Cursor = 0, limit: Limit = 100) -> Page[history.UnreadablePage]:
    """List the pages that a scan could not fetch or read."""
    history.get_scan(call.store, scan_id)
    pages = history.unreadable_pages(call.store, call.visible, scan_id, offset=cursor, limit=limit + 1)
    return counted_page(pages, cursor, limit)


@router.get("/ledger")
def list_ledger(
    call: Calling,
    scan_id: OptionalId = None,
    searches: Annotated[bool, Query(description="Only the requests that held a query.")] = False,
    cursor: Cursor = 0,
    limit: Limit = 100,
) -> Page[Request]:
    """List the requests that Seepage has sent, the newest first."""
    with call.store.read() as session:
        entries = ledger.entries(
            session, call.visible, scan_id=scan_id, searches_only=searches, before=cursor or None, limit=limit + 1
        )
    return falling_page(list(map(Request.model_validate, entries)), limit)


def _shown(call: Caller, scan: tables.Scan) -> Scan:
    shown = Scan.model_validate(scan)
    shown.problems = list(map(Problem.model_validate, history.visible_problems(scan, call.visible)))
    if not call.sees_all:
        shown.unchanged = shown.flagged = shown.new_findings = None
    if control.is_interrupted(call.store, scan):
        shown.state = "interrupted"
    return shown
