"""What an analyst does with findings, one or many."""

from typing import Annotated

from fastapi import Depends, Form, Response

from monitor.findings import review
from monitor.findings.actions import Outcome, Scope
from monitor.findings.undoing import undo
from monitor.reports.summary import Tone
from monitor.web.context import Context, PageContext, signed_in_router
from monitor.web.forms import Flag, Id, Ids, RowId, Text, ticked
from monitor.web.responses import Notice, UndoForm

router = signed_in_router("/findings")


def _ticked(ids: Ids) -> list[int]:
    return ticked(ids, "findings")


def _scope(seen: Annotated[int | None, Form(ge=0, lt=2**63)] = None, copies: Flag = False) -> Scope:
    return Scope(seen, copies)


Chosen = Annotated[list[int], Depends(_ticked)]
Shown = Annotated[Scope, Depends(_scope)]


@router.post("/confirm")
def confirm_findings(ctx: Context, ids: Chosen, scope: Shown) -> Response:
    return reviewed(ctx, review.confirm(ctx.store, ctx.visible, ids, ctx.account.name, scope=scope), "Confirmed {}.")


@router.post("/dismiss")
def dismiss_findings(ctx: Context, ids: Chosen, scope: Shown, reason: Text = "", own_reason: Text = "") -> Response:
    reason = ": ".join(filter(None, (reason, own_reason.strip())))
    outcome = review.dismiss(ctx.store, ctx.visible, ids, ctx.account.name, reason, scope=scope)
    return reviewed(ctx, outcome, "Dismissed {}, for as long as nothing new leaks there.")


@router.post("/ignore")
def ignore_sites(ctx: Context, ids: Chosen, scope: Shown) -> Response:
    outcome = review.ignore_sites(ctx.store, ctx.visible, ids, ctx.account.name, scope=scope)
    return reviewed(ctx, outcome, "Set aside {}, with all that the profile finds on the same site from now on.")


@router.post("/taken-down")
def mark_taken_down(ctx: Context, ids: Chosen, scope: Shown) -> Response:
    outcome = review.mark_taken_down(ctx.store, ctx.visible, ids, ctx.account.name, scope=scope)
    return reviewed(ctx, outcome, "Marked {} as taken down.")


@router.post("/reopen")
def reopen_findings(ctx: Context, ids: Chosen, scope: Shown) -> Response:
    return reviewed(ctx, review.reopen(ctx.store, ctx.visible, ids, ctx.account.name, scope=scope), "Reopened {}.")


@router.post("/note")
def add_note(ctx: Context, ids: Chosen, scope: Shown, note: Text = "") -> Response:
    outcome = review.add_note(ctx.store, ctx.visible, ids, ctx.account.name, note, scope=scope)
    return reviewed(ctx, outcome, "Added a note to {}.")


@router.post("/{finding_id}/public")
def declare_passage_public(ctx: Context, finding_id: Id, scope: Shown, passage: Annotated[int, Form()]) -> Response:
    outcome = review.declare_public(ctx.store, ctx.visible, finding_id, ctx.account.name, passage, scope=scope)
    return reviewed(ctx, outcome, "That passage will raise no more alarms, on any page.")


@router.post("/undo")
def undo_review(ctx: Context, ids: Ids, action_id: Annotated[RowId | None, Form()] = None) -> Response:
    outcome = undo(ctx.store, ctx.visible, ids, ctx.account.name, action_id)
    return reviewed(ctx, outcome, "Undone, for {}.", undoable=False)


@router.post("/ignored-sites/{site_id}/remove")
def stop_ignoring_site(ctx: Context, site_id: Id) -> Response:
    outcome = review.stop_ignoring(ctx.store, ctx.visible, site_id, ctx.account.name)
    return ctx.done(f"That site is no longer ignored, which brings back {outcome.count}.")


def reviewed(
    ctx: PageContext, outcome: Outcome, message: str, to: str | None = None, *, undoable: bool = True
) -> Response:
    """Ends an action with a notice of what it changed, and of what it left alone."""
    undo_form = UndoForm("/findings/undo", [("action_id", outcome.action_id)]) if outcome.action_id else None
    tone: Tone = "warning" if outcome.left else "good"
    notice = Notice(outcome.sentence(message), tone, outcome.reasons, undo=undo_form if undoable else None)
    return ctx.done(notice, to, detail=", ".join(map(str, outcome.changed)))
