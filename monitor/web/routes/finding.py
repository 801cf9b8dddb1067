"""One finding, with its evidence."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import Query, Response

from monitor.errors import NotFoundError, SeepageError
from monitor.findings import history, inbox
from monitor.findings.bundles import bundle
from monitor.findings.exposed_rows import export_finding
from monitor.findings.screenshots import stored_screenshot, take_screenshot
from monitor.findings.takedown import draft_notice
from monitor.findings.undoing import last_action
from monitor.findings.view import page_text, view
from monitor.progress import Progress
from monitor.web.context import Context, signed_in_router
from monitor.web.forms import Id
from monitor.web.graph_layout import matched_graphs
from monitor.web.highlighting import highlight_passages
from monitor.web.inbox_params import InboxParams
from monitor.web.jobs import RedirectResult
from monitor.web.responses import Notice, redirect

router = signed_in_router("/findings/{finding_id}")
MOST_TEXT = 1_000_000  # characters of a stored page; a browser crawls with more


class FindingParams(InboxParams):
    whole: bool = False


class StepParams(InboxParams):
    to: Literal["next", "previous"] = "next"


@router.get("")
def finding(ctx: Context, finding_id: Id, listed: Annotated[FindingParams, Query()]) -> Response:
    found, whole = view(ctx.store, ctx.visible, finding_id), listed.whole
    unmarked = replace(found.assessment, detectors={})  # its spans count in another version
    return ctx.render(
        "findings/finding.html",
        finding=found,
        row=found.row,
        passages=highlight_passages(found.excerpts, found.assessment, whole=whole),
        drawings=matched_graphs(found.assessment.detectors),
        earlier=[(one.version, highlight_passages(one.excerpts, unmarked, whole=whole)) for one in found.earlier],
        listed=listed,
        describe=history.describe,
        undoable=last_action(found.history, ctx.account.name),
    )


@router.get("/versions/{version_id}")
def stored_page(ctx: Context, finding_id: Id, version_id: Id) -> Response:
    """Shows a stored version of the page as plain text, never as markup."""
    version, text = page_text(ctx.store, ctx.visible, finding_id, version_id)
    return ctx.render("findings/stored.html", finding_id=finding_id, version=version, text=text, most=MOST_TEXT)


@router.get("/step")
def step(ctx: Context, finding_id: Id, listed: Annotated[StepParams, Query()]) -> Response:
    """Goes to the next or previous finding of the list, also from one whose review has taken it off that list."""
    wanted, onwards = listed.filter(ctx.store.settings.timezone), listed.to == "next"
    if neighbour := inbox.neighbour(ctx.store, ctx.visible, wanted, listed.order, finding_id, after=onwards):
        return redirect(f"/findings/{neighbour}{listed.query()}")
    to_list = f"/{listed.query()}"
    return (
        ctx.redirect_with(Notice("That was the last finding of the list."), to_list) if onwards else redirect(to_list)
    )


@router.get("/takedown")
def takedown_notice(ctx: Context, finding_id: Id, download: bool = False) -> Response:
    try:
        draft = draft_notice(ctx.store, ctx.visible, finding_id)
    except NotFoundError:
        raise
    except SeepageError as error:  # the finding has changed since its page offered the notice
        return ctx.redirect_with(Notice(str(error), "bad"), f"/findings/{finding_id}")
    if download:
        return ctx.download(draft.download())
    ctx.audit()
    return ctx.render("findings/takedown.html", draft=draft)


@router.post("/screenshots")
def add_screenshot(ctx: Context, finding_id: Id) -> Response:
    def work(progress: Progress) -> RedirectResult:
        progress("Visiting the page", 0, None)
        take_screenshot(ctx.store, ctx.visible, finding_id)
        return RedirectResult(Notice("The screenshot is in the evidence bundle."), f"/findings/{finding_id}")

    return ctx.run_job("Taking a screenshot", work, view(ctx.store, ctx.visible, finding_id).row.profile_id)


@router.get("/screenshots/{screenshot_id}")
def download_screenshot(ctx: Context, finding_id: Id, screenshot_id: Id) -> Response:
    return ctx.download(stored_screenshot(ctx.store, ctx.visible, finding_id, screenshot_id))


@router.get("/bundle")
def download_bundle(ctx: Context, finding_id: Id, ours: bool = False) -> Response:
    made = bundle(ctx.store, ctx.visible, finding_id, include_documents=ours)
    return ctx.download(made, "with our documents" if ours else "")


@router.get("/records")
def export_records(ctx: Context, finding_id: Id) -> Response:
    return ctx.download(export_finding(ctx.store, ctx.visible, finding_id).download)
