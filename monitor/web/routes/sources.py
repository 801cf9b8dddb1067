"""Where candidates come from: search sources and their health, watches, and when scans run."""

from collections import defaultdict
from zoneinfo import available_timezones

from fastapi import Depends, Response

from monitor import clock
from monitor.outbound import watches
from monitor.outbound.sources import list_sources
from monitor.profiles.queries.approvals import recipients
from monitor.progress import Progress
from monitor.reports.summary import Tone
from monitor.scans.history import visible_problems
from monitor.scans.polls import last_polls
from monitor.schedule.upcoming import upcoming
from monitor.searching.testing import try_source
from monitor.settings import change_settings, fixed_settings
from monitor.store.tables.scans import ScanProblem
from monitor.watches import health
from monitor.watches.kinds import KINDS, interval_text
from monitor.web.context import Context, PageContext, require_admin, signed_in_router
from monitor.web.forms import Text, Texts
from monitor.web.jobs import RedirectResult
from monitor.web.responses import Notice

router = signed_in_router()
_ADMINISTRATORS = [Depends(require_admin)]
_ZONES = sorted(available_timezones())


@router.get("/sources")
def sources(ctx: Context) -> Response:
    missed = defaultdict[int | None, list[ScanProblem]](list)
    with ctx.store.read() as session:
        polls = last_polls(session)
        for poll in (poll for poll in polls.values() if not poll.is_closed):
            missed[poll.watch_id] += [one for one in visible_problems(poll, ctx.visible) if not health.is_state(one)]
    return ctx.render(
        "settings/sources.html",
        sources=list_sources(ctx.store, ctx.visible),
        watches=watches.list_watches(ctx.store),
        polls=polls,
        missed=missed,
        kinds=KINDS,
        now=clock.now(),
        state_of=health.state_of,
        problem_of=health.problem_of,
        interval_text=interval_text,
        fixed=fixed_settings(),
    )


@router.post("/sources/test")
def test_source(ctx: Context, name: Text = "") -> Response:
    def work(progress: Progress) -> RedirectResult:
        progress("Searching for known pages", 0, None)
        result = try_source(ctx.store, name)
        tone: Tone = "bad" if result.failure else "good"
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


@router.get("/schedule", dependencies=_ADMINISTRATORS)
def schedule(ctx: Context) -> Response:
    return ctx.render("settings/schedule.html", zones=_ZONES, upcoming=upcoming(ctx.store), fixed=fixed_settings())


@router.post("/schedule", dependencies=_ADMINISTRATORS)
def change_schedule(ctx: Context) -> Response:
    change_settings(ctx.store.settings, _filled_in(ctx, "timezone", "scan_time", "report_time"))
    return ctx.done("Saved.")


def _filled_in(ctx: PageContext, *names: str) -> dict[str, str]:
    """Returns the fields that are not empty. An empty one keeps its setting, since a stored key is never shown."""
    return {name: value for name in names if (value := str(ctx.form.get(name, "")).strip())}
