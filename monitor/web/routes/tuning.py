"""Tuning the radius and the threshold, and editing the context graph."""

from typing import Annotated, Any

from fastapi import Form, Query, Response
from pydantic import BaseModel, Field

from monitor.profiles import graph_edits
from monitor.profiles.fits import is_fitted, load_fitted
from monitor.profiles.tuning import TuningData, load_tuning, page_urls, save_measure, tuning_stamp
from monitor.progress import Progress
from monitor.web.context import Context, PageContext
from monitor.web.forms import Id, Text
from monitor.web.graph_layout import key_term_layout
from monitor.web.jobs import RedirectResult
from monitor.web.plots import plot
from monitor.web.profile_pages import profile_heading, profile_router, refresh_and_notify
from monitor.web.responses import Notice, html
from scoring.terms import categoricity
from scoring.terms.hyperbolic import HyperbolicMeasure

router = profile_router("/tuning")
PAGES_NAMED = 8
KEY_TERMS = 12

Radius = Annotated[float, Field(gt=0, le=categoricity.LARGEST_RADIUS)]
Threshold = Annotated[float, Field(gt=0, lt=1)]


class SliderValues(BaseModel):
    radius: Radius | None = None
    threshold: Threshold | None = None
    keep_line: bool = False
    drawn_radius: Radius | None = None  # where the slider stood before it moved

    def measure(self, tuning: TuningData) -> HyperbolicMeasure:
        if not (self.keep_line and self.radius and self.drawn_radius) or self.radius == self.drawn_radius:
            return tuning.choose(radius=self.radius, threshold=self.threshold)
        drawn = tuning.choose(radius=self.drawn_radius, threshold=self.threshold)
        return categoricity.keeping_line(drawn, max(self.radius, drawn.line + categoricity.MARGIN))


@router.get("")
def open_tuning(ctx: Context, profile_id: Id, sliders: Annotated[SliderValues, Query()]) -> Response:
    if not is_fitted(ctx.store, profile_id):
        return refresh_and_notify(ctx, profile_id, "The profile is up to date.", ctx.url_with())
    tuning = _cached_tuning(ctx, profile_id)
    key_terms = load_fitted(ctx.store, profile_id).context.view(KEY_TERMS)
    return ctx.render(
        "profiles/tuning.html",
        **profile_heading(ctx, profile_id),
        **_preview(ctx, profile_id, tuning, sliders),
        keep_line=sliders.keep_line or sliders.drawn_radius is None,
        key_terms=key_terms,
        graph=key_term_layout(key_terms),
    )


@router.get("/preview")
def preview(ctx: Context, profile_id: Id, sliders: Annotated[SliderValues, Query()]) -> Response:
    """Renders the part of the page that the sliders redraw."""
    tuning = _cached_tuning(ctx, profile_id)
    return html(ctx.request, "profiles/tuning_preview.html", ctx=ctx, **_preview(ctx, profile_id, tuning, sliders))


@router.post("")
def save_tuning(
    ctx: Context, profile_id: Id, radius: Annotated[Radius, Form()], threshold: Annotated[Threshold, Form()]
) -> Response:
    tuning = load_tuning(ctx.store, profile_id)
    save_measure(ctx.store, profile_id, tuning, tuning.choose(radius=radius, threshold=threshold))
    return refresh_and_notify(
        ctx,
        profile_id,
        "Saved. The next scan judges the kept pages by it.",
        ctx.request.url.path,
        detail=f"r {radius:g}, K {threshold:g}",
    )


@router.post("/graph")
def edit_graph(
    ctx: Context, profile_id: Id, term: Text = "", score: Annotated[float | None, Form()] = None
) -> Response:
    """Sets a graph term's score. 0 strikes the term out, and no score undoes the edit."""
    back = ctx.referrer

    def work(progress: Progress) -> RedirectResult:
        return RedirectResult(Notice(graph_edits.edit_graph(ctx.store, profile_id, term, score, progress)), back)

    return ctx.run_job("Refitting the graph", work, profile_id)


def _cached_tuning(ctx: PageContext, profile_id: int) -> TuningData:
    """Returns the profile's distances, which a moving slider asks for many times a second."""
    cache: dict[int, tuple[object, TuningData]] = ctx.request.app.state.tunings
    stamp, cached = tuning_stamp(ctx.store, profile_id), cache.get(profile_id)
    if not cached or cached[0] != stamp:
        cached = cache[profile_id] = stamp, load_tuning(ctx.store, profile_id)
    return cached[1]


def _preview(ctx: PageContext, profile_id: int, tuning: TuningData, sliders: SliderValues) -> dict[str, Any]:
    preview = tuning.preview(sliders.measure(tuning))
    plots = plot(tuning, preview)
    named = [*preview.entering[:PAGES_NAMED], *preview.leaving[:PAGES_NAMED]]
    return {
        "action": f"/profiles/{profile_id}/tuning",
        "tuning": tuning,
        "suggestion": tuning.suggestion(),
        "preview": preview,
        "plots": plots,
        "urls": page_urls(ctx.store, {page.page_id for page in (*named, *(dot.page for dot in plots.dots))}),
        "most_named": PAGES_NAMED,
        "profile_id": profile_id,
    }
