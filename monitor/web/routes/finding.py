"""One finding, with its evidence."""

from typing import Literal

from fastapi import Response

from monitor.findings import inbox, review
from monitor.findings.bundles import bundle
from monitor.findings.view import page_text, view
from monitor.store.tables.findings import ReviewState
from monitor.web.context import Context, signed_in_router
from monitor.web.forms import Id
from monitor.web.graph_layout import matched_graphs
from monitor.web.highlighting import highlight_passages
from monitor.web.responses import Notice, redirect

router = signed_in_router("/findings/{finding_id}")
MOST_STEPS = 2000
MOST_TEXT = 1_000_000  # characters of a stored page; a browser crawls with more


@router.get("")
def finding(ctx: Context, finding_id: Id, whole: bool = False) -> Response:
    found = view(ctx.store, ctx.visible, finding_id)
    return ctx.render(
        "findings/finding.html",
        finding=found,
        row=found.row,
        passages=highlight_passages(found.excerpts, found.assessment, whole=whole),
        drawings=matched_graphs(found.assessment.detectors),
        can_undo=any(event.kind in review.UNDOABLE and not event.undone for event in found.history),
    )


@router.get("/versions/{version_id}")
def stored_page(ctx: Context, finding_id: Id, version_id: Id) -> Response:
    """Shows a stored version of the page as plain text, never as markup."""
    version, text = page_text(ctx.store, ctx.visible, finding_id, version_id)
    return ctx.render("findings/stored.html", finding_id=finding_id, version=version, text=text, most=MOST_TEXT)


@router.get("/step")
def step(ctx: Context, finding_id: Id, to: Literal["next", "previous"] = "next") -> Response:
    """Goes to the next or previous open finding. From one that is not in that list, it goes to the first."""
    to_review = inbox.FindingFilter([ReviewState.OPEN])
    with ctx.store.read() as session:
        ids = inbox.matching_ids(session, ctx.visible, to_review, inbox.SortOrder.CONFIDENCE, limit=MOST_STEPS)
    place = ids.index(finding_id) + (1 if to == "next" else -1) if finding_id in ids else 0
    if 0 <= place < len(ids):
        return redirect(f"/findings/{ids[place]}")
    at_end = Notice("That was the last finding to step through.")
    return ctx.redirect_with(at_end, "/") if to == "next" else redirect("/")


@router.get("/bundle")
def download_bundle(ctx: Context, finding_id: Id, ours: bool = False) -> Response:
    made = bundle(ctx.store, ctx.visible, finding_id, include_documents=ours)
    return ctx.download(made, "with our documents" if ours else "")
