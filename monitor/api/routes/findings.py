"""Findings: listing them, polling for their changes, their evidence, and reviewing them."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import BaseModel, Field

from crawler.urls import BadUrlError
from monitor.api.auth import Context, token_router
from monitor.api.common import MAX_ID, Id, OptionalId, RequestModel, ResponseModel, Timestamp, file_reply
from monitor.api.paging import Cursor, Limit, ResultPage, offset_page
from monitor.errors import SeepageError
from monitor.findings import bundles, inbox, review, view
from monitor.findings.excerpts import Excerpt
from monitor.store.tables.findings import EventKind, ReviewState
from scoring.results import Verdict

router = token_router("findings")

_PLAIN_ACTIONS = {
    "confirm": review.confirm,
    "taken-down": review.mark_taken_down,
    "reopen": review.reopen,
    "ignore-site": review.ignore_sites,
    "undo": review.undo,
}
_WORDED_ACTIONS = {"dismiss": review.dismiss, "note": review.add_note}


class FindingChanges(BaseModel):
    items: list[inbox.FindingRow]
    cursor: int = Field(description="Keep it, and poll with it next time.")
    more: bool = Field(description="Whether to poll again at once.")


class DetectorScore(ResponseModel):
    score: float | None = Field(description="Null where the detector abstains.")
    reasons: list[str]


class Event(ResponseModel):
    at: datetime
    kind: EventKind
    scan_id: int | None
    user: str | None
    text: str | None
    undone: bool


class Evidence(BaseModel):
    finding: inbox.FindingRow
    excerpts: list[Excerpt]
    detectors: dict[str, DetectorScore]
    source: str | None
    query: str | None
    history: list[Event]


class ReviewRequest(RequestModel):
    action: Literal["confirm", "dismiss", "taken-down", "reopen", "ignore-site", "note", "undo"]
    text: str = Field("", max_length=review.MAX_TEXT, description="The reason for a dismissal, or the note.")


@router.get("/findings")
def list_findings(
    ctx: Context,
    state: Annotated[tuple[ReviewState, ...], Query(description="May be repeated. By default, all.")] = (),
    verdict: Annotated[tuple[Verdict, ...], Query(description="May be repeated. By default, all.")] = (),
    profile_id: OptionalId = None,
    document_id: OptionalId = None,
    leak_id: OptionalId = None,
    site: Annotated[str | None, Query(max_length=2000)] = None,
    since: Timestamp | None = None,
    until: Timestamp | None = None,
    order: inbox.SortOrder = inbox.SortOrder.CONFIDENCE,
    cursor: Cursor = 0,
    limit: Limit = 100,
) -> ResultPage[inbox.FindingRow]:
    """List findings."""
    try:
        digest = inbox.site_digest(ctx.store, site) if site else None
    except BadUrlError:
        raise SeepageError("The site must be a host's name, or a URL on it.") from None
    wanted = inbox.FindingFilter(state, verdict, profile_id, document_id, digest, leak_id, since, until)
    rows = inbox.inbox(ctx.store, ctx.visible, wanted, order, offset=cursor, limit=limit + 1)
    return offset_page(rows, cursor, limit)


@router.get("/changes")
def poll_changes(
    ctx: Context,
    cursor: Annotated[int, Query(ge=0, le=MAX_ID, description="From the last poll. 0 starts at the beginning.")] = 0,
    limit: Limit = 100,
) -> FindingChanges:
    """Poll for findings that are new or have changed in any way, the oldest change first."""
    rows = inbox.changes(ctx.store, ctx.visible, cursor, limit=limit)
    return FindingChanges(items=rows, cursor=rows[-1].change if rows else cursor, more=len(rows) == limit)


@router.get("/findings/{finding_id}")
def get_finding(ctx: Context, finding_id: Id) -> Evidence:
    """Show a finding with its passages, detectors' scores and history."""
    found = view.view(ctx.store, ctx.visible, finding_id)
    return Evidence(
        finding=found.row,
        excerpts=found.excerpts,
        detectors={name: DetectorScore.model_validate(result) for name, result in found.assessment.detectors.items()},
        source=found.source,
        query=found.query,
        history=list(map(Event.model_validate, found.history)),
    )


@router.post("/findings/{finding_id}/reviews")
def review_finding(ctx: Context, finding_id: Id, given: ReviewRequest) -> Evidence:
    """Confirm, dismiss or otherwise review a finding."""
    subject = (ctx.store, ctx.visible, [finding_id], ctx.account.name)
    if given.action in _WORDED_ACTIONS:
        _WORDED_ACTIONS[given.action](*subject, given.text)
    elif given.text:
        raise SeepageError("Only a dismissal or a note takes a text.")
    else:
        _PLAIN_ACTIONS[given.action](*subject)
    ctx.audit(given.action)
    return get_finding(ctx, finding_id)


@router.get("/findings/{finding_id}/bundle", **file_reply("application/zip"))
def export_bundle(
    ctx: Context,
    finding_id: Id,
    with_documents: Annotated[bool, Query(description="Add our names, passages and review.")] = False,
) -> Response:
    """Download a finding's evidence, by default fit to send to the page's host."""
    return ctx.download(bundles.bundle(ctx.store, ctx.visible, finding_id, include_documents=with_documents))
