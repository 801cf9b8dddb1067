"""Where candidates come from: search sources and their health, watches, and when scans run."""

from typing import Annotated
from zoneinfo import available_timezones

from fastapi import Depends, Form, Response

from monitor.outbound import watches
from monitor.outbound.sources import list_sources, try_source
from monitor.profiles.queries.approvals import recipients
from monitor.progress import Progress
from monitor.reports.summary import Tone
from monitor.settings import change_settings, fixed_settings
from monitor.web.context import Context, PageContext, require_admin, signed_in_router
from monitor.web.forms import Id, Text, Texts
from monitor.web.jobs import RedirectResult
from monitor.web.responses import Notice

router = signed_in_router()
_ADMINISTRATORS = [Depends(require_admin)]
_ZONES = sorted(available_timezones())


@router.get("/sources")
def sources(ctx: Context) -> Response:
    return ctx.render(
        "settings/sources.html",
        sources=list_sources(ctx.store),
        watches=watches.list_watches(ctx.store),
        fixed=fixed_settings(),
    )


@router.post("/sources/test")
def test_source(ctx: Context, name: Text = "") -> Response:
    def work(progress: Progress) -> RedirectResult:
        progress("Waiting for its answer", 0, None)
        result = try_source(ctx.store, name)
        tone: Tone = "bad" if result.failure else "good" if result.hits else "warning"
        return RedirectResult(Notice(result.outcome, tone), "/sources")

    return ctx.run_job("Testing the source", work)


@router.post("/sources", dependencies=_ADMINISTRATORS)
def change_sources(ctx: Context, enabled: Texts) -> Response:
    written = _filled_in(ctx, "searxng_url", "brave_key", "serper_key", "github_token", "query_budget")
    if "sources" not in fixed_settings():
        recipients(ctx.store.settings.model_copy(update={"sources": enabled}))  # refuses an unknown name
        written["sources"] = ",".join(enabled) or ","  # an empty value would mean the default
    change_settings(ctx.store.settings, written)
    return ctx.done("Saved. A new source is sent nothing until queries are approved for it.", detail=", ".join(written))


@router.post("/watches")
def add_watch(
    ctx: Context, kind: Text = "", target: Text = "", depth: Annotated[int, Form()] = watches.DEFAULT_DEPTH
) -> Response:
    if kind == "archive" and "://" not in target:  # a file of the server's
        require_admin(ctx)
    watch = watches.add_watch(ctx.store, kind, target, depth)
    return ctx.done("Every scan will read it from now on.", detail=f"watch {watch.id}")


@router.post("/watches/{watch_id}/remove")
def remove_watch(ctx: Context, watch_id: Id) -> Response:
    watches.remove_watch(ctx.store, watch_id)
    return ctx.done("It is no longer watched. Its findings stay.")


@router.get("/schedule", dependencies=_ADMINISTRATORS)
def schedule(ctx: Context) -> Response:
    return ctx.render("settings/schedule.html", zones=_ZONES, fixed=fixed_settings())


@router.post("/schedule", dependencies=_ADMINISTRATORS)
def change_schedule(ctx: Context) -> Response:
    change_settings(ctx.store.settings, _filled_in(ctx, "timezone", "scan_time", "report_time"))
    return ctx.done("Saved.")


def _filled_in(ctx: PageContext, *names: str) -> dict[str, str]:
    """Returns the fields that are not empty. An empty one keeps its setting, since a stored key is never shown."""
    return {name: value for name in names if (value := str(ctx.form.get(name, "")).strip())}
