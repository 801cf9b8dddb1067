"""Findings: listing them, polling for their changes, their evidence, and reviewing them."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import BaseModel, Field

from crawler.urls import BadUrlError
from monitor.analysis.check import record_summary
from monitor.api.auth import Context, token_router
from monitor.api.common import MAX_ID, Id, IdList, OptionalId, RequestModel, ResponseModel, Timestamp, file_reply
from monitor.api.paging import Cursor, Limit, ResultPage, offset_page
from monitor.api.routes.checks import Records
from monitor.errors import SeepageError
from monitor.findings import bundles, inbox, review, screenshots, takedown, undoing, view
from monitor.findings.actions import Outcome, Scope
from monitor.findings.excerpts import Excerpt
from monitor.store.tables.findings import Difference, EventKind, ReviewState
from scoring.results import Verdict

router = token_router("findings")

_PLAIN_ACTIONS = {
    "confirm": review.confirm,
    "taken-down": review.mark_taken_down,
    "reopen": review.reopen,
    "ignore-site": review.ignore_sites,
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
    difference: Difference | None = Field(description="What lies behind a `changed` event.")
    action_id: int | None
    undone: bool


class Screenshot(ResponseModel):
    url: str
    taken_at: datetime


class Evidence(BaseModel):
    finding: inbox.FindingRow
    excerpts: list[Excerpt]
    earlier_excerpts: list[Excerpt] = Field(description="Those that the page has dropped, or that no longer match.")
    records: dict[int, Records] = Field(description="The records that the page holds, by the id of their document.")
    detectors: dict[str, DetectorScore]
    source: str | None
    query: str | None
    history: list[Event]


class ReviewRequest(RequestModel):
    action: Literal["confirm", "dismiss", "taken-down", "reopen", "ignore-site", "note", "public", "undo"]
    text: str = Field("", max_length=review.MAX_TEXT, description="The reason for a dismissal, or the note.")
    passage: int | None = Field(None, description="The `number` of the excerpt to declare public.")
    copies: bool = Field(False, description="Also review each finding's copies that are in the same state.")
    seen: int | None = Field(
        None, ge=0, le=MAX_ID, description="The highest `leak_change` that you read. No later change is overridden."
    )
    action_id: int | None = Field(None, ge=1, le=MAX_ID, description="The action to undo. By default, your last.")


class BulkReviewRequest(ReviewRequest):
    finding_ids: IdList = Field([], description="May be left out to undo an action wherever it applied.")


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
    by_leak: Annotated[bool, Query(description="List each leak once, by its first finding that matches.")] = False,
    order: inbox.SortOrder = inbox.SortOrder.CONFIDENCE,
    cursor: Cursor = 0,
    limit: Limit = 100,
) -> ResultPage[inbox.FindingRow]:
    """List findings."""
    try:
        digest = inbox.site_digest(ctx.store, site) if site else None
    except BadUrlError:
        raise SeepageError("The site must be a host's name, or a URL on it.") from None
    wanted = inbox.FindingFilter(state, verdict, profile_id, document_id, digest, leak_id, since, until, by_leak)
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
        records={
            match.document_id: Records(**record_summary(match.records))
            for match in found.assessment.matches
            if match.records
        },
        earlier_excerpts=[excerpt for passages in found.earlier for excerpt in passages.excerpts],
        detectors={name: DetectorScore.model_validate(result) for name, result in found.assessment.detectors.items()},
        source=found.source,
        query=found.query,
        history=list(map(Event.model_validate, found.history)),
    )


@router.post("/findings/{finding_id}/reviews")
def review_finding(ctx: Context, finding_id: Id, given: ReviewRequest) -> Evidence:
    """Confirm, dismiss or otherwise review a finding."""
    _review(ctx, [finding_id], given)
    return get_finding(ctx, finding_id)


@router.post("/reviews")
def review_findings(ctx: Context, given: BulkReviewRequest) -> Outcome:
    """Review several findings in one action, and tell which were changed and which left alone."""
    if not (given.finding_ids or given.action_id):
        raise SeepageError("Name the findings in `finding_ids`.")
    return _review(ctx, given.finding_ids, given)


@router.get("/findings/{finding_id}/takedown")
def draft_takedown_notice(ctx: Context, finding_id: Id) -> takedown.TakedownNotice:
    """Draft a confirmed finding's takedown notice, which holds only what the page itself shows."""
    notice = takedown.draft_notice(ctx.store, ctx.visible, finding_id)
    ctx.audit()
    return notice


@router.post("/findings/{finding_id}/screenshots", status_code=201)
def take_screenshot(ctx: Context, finding_id: Id) -> Screenshot:
    """Visit a confirmed finding's page in a browser, and keep a screenshot for its bundle."""
    taken = screenshots.take_screenshot(ctx.store, ctx.visible, finding_id)
    ctx.audit()
    return Screenshot.model_validate(taken)


@router.get("/findings/{finding_id}/bundle", **file_reply("application/zip"))
def export_bundle(
    ctx: Context,
    finding_id: Id,
    with_documents: Annotated[bool, Query(description="Add our names, passages and review.")] = False,
) -> Response:
    """Download a finding's evidence, by default fit to send to the page's host."""
    return ctx.download(bundles.bundle(ctx.store, ctx.visible, finding_id, include_documents=with_documents))


def _review(ctx: Context, ids: list[int], given: ReviewRequest) -> Outcome:
    store, visible, user, scope = ctx.store, ctx.visible, ctx.account.name, Scope(given.seen, given.copies)
    if given.text and given.action not in _WORDED_ACTIONS:
        raise SeepageError("Only a dismissal or a note takes a text.")
    if given.action in _WORDED_ACTIONS:
        outcome = _WORDED_ACTIONS[given.action](store, visible, ids, user, given.text, scope=scope)
    elif given.action == "undo":
        outcome = undoing.undo(store, visible, ids, user, given.action_id, copies=given.copies)
    elif given.action != "public":
        outcome = _PLAIN_ACTIONS[given.action](store, visible, ids, user, scope=scope)
    elif given.passage is None or len(ids) != 1:
        raise SeepageError("Name one finding, and the `passage` of it that is public.")
    else:
        outcome = review.declare_public(store, visible, ids[0], user, given.passage, scope=scope)
    ctx.audit(f"{given.action} {', '.join(map(str, outcome.changed))}")
    return outcome
