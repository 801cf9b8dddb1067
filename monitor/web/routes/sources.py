"""Where candidates come from: search sources and their health, watches, and when scans run."""

from typing import Annotated
from zoneinfo import available_timezones

from fastapi import Depends, Form, Response

from monitor.profiles.approvals import recipients
from monitor.progress import Progress
from monitor.scans import watches
from monitor.scans.sources import list_sources, try_source
from monitor.settings import fixed_settings
from monitor.web.configuring import change_settings
from monitor.web.forms import Id, Text, Texts
from monitor.web.jobs import Told
from monitor.web.notices import Notice
from monitor.web.visits import Visit, Visiting, administrator, pages

router = pages()
_ADMINISTRATORS = [Depends(administrator)]
_ZONES = sorted(available_timezones())


@router.get("/sources")
def sources(visit: Visiting) -> Response:
    return visit.page(
        "settings/sources.html",
        sources=list_sources(visit.store),
        watches=watches.list_watches(visit.store),
        fixed=fixed_settings(),
    )


@router.post("/sources/test")
def test_source(visit: Visiting, name: Text = "") -> Response:
    def work(progress: Progress) -> Told:
        progress("Waiting for its answer", 0, None)
        trial = try_source(visit.store, name)
        return Told(Notice(trial.outcome, "bad" if trial.failure else "good" if trial.hits else "warning"), "/sources")

    return visit.run("Testing the source", work)


@router.post("/sources", dependencies=_ADMINISTRATORS)
def change_sources(visit: Visiting, enabled: Texts) -> Response:
    written = _filled_in(visit, "searxng_url", "brave_key", "serper_key", "github_token", "query_budget")
    if "sources" not in fixed_settings():
        recipients(visit.store.settings.model_copy(update={"sources": enabled}))  # refuses an unknown name
        written["sources"] = ",".join(enabled) or ","  # an empty value would mean the default
    change_settings(visit.store.settings, written)
    return visit.done(
        "Saved. A new source is sent nothing until queries are approved for it.", detail=", ".join(written)
    )


@router.post("/watches")
def add_watch(
    visit: Visiting, kind: Text = "", target: Text = "", depth: Annotated[int, Form()] = watches.DEFAULT_DEPTH
) -> Response:
    if kind == "archive" and "://" not in target:  # a file of the server's
        administrator(visit)
    watch = watches.add_watch(visit.store, kind, target, depth)
    return visit.done("Every scan will read it from now on.", detail=f"watch {watch.id}")


@router.post("/watches/{watch_id}/remove")
def remove_watch(visit: Visiting, watch_id: Id) -> Response:
    watches.remove_watch(visit.store, watch_id)
    return visit.done("It is no longer watched. Its findings stay.")


@router.get("/schedule", dependencies=_ADMINISTRATORS)
def schedule(visit: Visiting) -> Response:
    return visit.page("settings/schedule.html", zones=_ZONES, fixed=fixed_settings())


@router.post("/schedule", dependencies=_ADMINISTRATORS)
def change_schedule(visit: Visiting) -> Response:
    change_settings(visit.store.settings, _filled_in(visit, "timezone", "scan_time", "report_time"))
    return visit.done("Saved.")


def _filled_in(visit: Visit, *names: str) -> dict[str, str]:
    """A box left empty keeps its setting, as it must for a key, which is never shown."""
    return {name: value for name in names if (value := str(visit.form.get(name, "")).strip())}
