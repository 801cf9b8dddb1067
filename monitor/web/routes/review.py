"""What an analyst does with findings, one or many."""

from typing import Annotated

from fastapi import Depends, Form, Response

from monitor.findings import review
from monitor.rendering import plural
from monitor.web.context import Context, PageContext, signed_in_router
from monitor.web.forms import Id, Ids, Text, ticked
from monitor.web.responses import Notice, UndoForm

router = signed_in_router("/findings")


def _ticked(ids: Ids) -> list[int]:
    return ticked(ids, "findings")


Chosen = Annotated[list[int], Depends(_ticked)]


@router.post("/confirm")
def confirm_findings(ctx: Context, ids: Chosen) -> Response:
    review.confirm(ctx.store, ctx.visible, ids, ctx.account.name)
    return _reviewed(ctx, ids, "Confirmed {}.")


@router.post("/dismiss")
def dismiss_findings(ctx: Context, ids: Chosen, reason: Text = "", own_reason: Text = "") -> Response:
    reason = ": ".join(filter(None, (reason, own_reason.strip())))
    review.dismiss(ctx.store, ctx.visible, ids, ctx.account.name, reason)
    return _reviewed(ctx, ids, "Dismissed {}, for as long as nothing new leaks there.")


@router.post("/ignore")
def ignore_sites(ctx: Context, ids: Chosen) -> Response:
    review.ignore_sites(ctx.store, ctx.visible, ids, ctx.account.name)
    return _reviewed(ctx, ids, "Set aside {}, with all that this profile finds on the same site from now on.")


@router.post("/taken-down")
def mark_taken_down(ctx: Context, ids: Chosen) -> Response:
    review.mark_taken_down(ctx.store, ctx.visible, ids, ctx.account.name)
    return _reviewed(ctx, ids, "Marked {} as taken down.")


@router.post("/reopen")
def reopen_findings(ctx: Context, ids: Chosen) -> Response:
    review.reopen(ctx.store, ctx.visible, ids, ctx.account.name)
    return _reviewed(ctx, ids, "Reopened {}.")


@router.post("/note")
def add_note(ctx: Context, ids: Chosen, note: Text = "") -> Response:
    review.add_note(ctx.store, ctx.visible, ids, ctx.account.name, note)
    return _reviewed(ctx, ids, "Added a note to {}.")


@router.post("/{finding_id}/public")
def declare_passage_public(ctx: Context, finding_id: Id, passage: Annotated[int, Form()]) -> Response:
    review.declare_public(ctx.store, ctx.visible, finding_id, ctx.account.name, passage)
    return _reviewed(ctx, [finding_id], "That passage will raise no more alarms, on any page.")


@router.post("/undo")
def undo_review(ctx: Context, ids: Chosen) -> Response:
    review.undo(ctx.store, ctx.visible, ids, ctx.account.name)
    return ctx.done("Undone.", detail=_listed(ids))


@router.post("/ignored-sites/{site_id}/remove")
def stop_ignoring_site(ctx: Context, site_id: Id) -> Response:
    review.stop_ignoring(ctx.store, ctx.visible, site_id, ctx.account.name)
    return ctx.done("That site is no longer ignored, and its findings are back.")


def _reviewed(ctx: PageContext, ids: list[int], message: str) -> Response:
    undo = UndoForm("/findings/undo", [("ids", finding_id) for finding_id in ids])
    return ctx.done(Notice(message.format(plural(len(ids), "finding")), undo=undo), detail=_listed(ids))


def _listed(ids: list[int]) -> str:
    return ", ".join(map(str, ids))
