"""A profile's ranking of its pages, and the tuning of its alarm line."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from monitor.api.auth import Context, token_router
from monitor.api.common import Id, RequestModel
from monitor.api.paging import Cursor, Limit, offset_page
from monitor.api.routes.findings import Evidence, get_finding
from monitor.profiles import tuning
from monitor.ranking import listing, near_misses
from monitor.ranking.kept_pages import score_again
from scoring.terms.categoricity import LARGEST_RADIUS
from scoring.terms.hyperbolic import HyperbolicMeasure

router = token_router("ranking")


class Ranking(BaseModel):
    items: list[listing.RankedPage]
    next: int | None = Field(description="The `cursor` of the following page. Null on the last.")
    overview: listing.RankingOverview


class TuningValues(RequestModel):
    radius: float | None = Field(None, gt=0, le=LARGEST_RADIUS, description="Alone, it leaves the alarm line.")
    threshold: float | None = Field(None, gt=0, lt=1)


class Tuning(BaseModel):
    saved: HyperbolicMeasure
    default: HyperbolicMeasure
    suggested: HyperbolicMeasure | None = Field(description="By the reviews of suspected pages.")
    chosen: HyperbolicMeasure
    entering: list[str] = Field(description="The pages that a scan with the chosen values would bring up for review.")
    leaving: list[str] = Field(description="Those that it would clear.")


@router.get("/profiles/{profile_id}/ranking")
def list_ranking(
    ctx: Context,
    profile_id: Id,
    by: listing.RankBy = listing.RankBy.FUSION,
    only_near_misses: bool = False,
    cursor: Cursor = 0,
    limit: Limit = 100,
) -> Ranking:
    """List a profile's scanned pages, near misses included, the best first."""
    ctx.require_visible(profile_id)
    pages = listing.ranked_pages(
        ctx.store, profile_id, by, near_misses=only_near_misses, offset=cursor, limit=limit + 1
    )
    page = offset_page(pages, cursor, limit)
    return Ranking(items=page.items, next=page.next, overview=listing.overview(ctx.store, profile_id))


@router.post("/profiles/{profile_id}/ranking")
def renew_ranking(ctx: Context, profile_id: Id) -> listing.RankingOverview:
    """Score the kept pages again for a profile that has changed. No finding changes."""
    score_again(ctx.store, ctx.require_visible(profile_id))
    ctx.audit()
    return listing.overview(ctx.store, profile_id)


@router.post("/profiles/{profile_id}/ranking/{page_id}/finding")
def make_finding(ctx: Context, profile_id: Id, page_id: Id) -> Evidence:
    """Make a finding of a near miss."""
    user, checker = ctx.account.name, ctx.request.app.state.warm_pool.check
    finding_id, _ = near_misses.make_finding(ctx.store, ctx.visible, profile_id, page_id, user, checker)
    ctx.audit(f"finding {finding_id}")
    return get_finding(ctx, finding_id)


@router.get("/profiles/{profile_id}/tuning")
def preview_tuning(ctx: Context, profile_id: Id, values: Annotated[TuningValues, Query()]) -> Tuning:
    """Tell which pages would enter or leave at the next scan, under a radius and a threshold."""
    data = tuning.load_tuning(ctx.store, ctx.require_visible(profile_id))
    chosen = data.choose(radius=values.radius, threshold=values.threshold)
    data = tuning.completed(ctx.store, profile_id, data, chosen)
    preview = data.preview(chosen)
    entering, leaving = (
        list(tuning.page_urls(ctx.store, [page.page_id for page in pages]).values())
        for pages in (preview.entering, preview.leaving)
    )
    measures = {"saved": data.measure, "default": data.default, "suggested": data.suggestion(), "chosen": chosen}
    return Tuning.model_validate(measures | {"entering": entering, "leaving": leaving})


@router.put("/profiles/{profile_id}/tuning")
def save_tuning(ctx: Context, profile_id: Id, values: TuningValues) -> Tuning:
    """Save a radius and a threshold, by which the next scan judges the kept pages."""
    data = tuning.load_tuning(ctx.store, ctx.require_visible(profile_id))
    if (chosen := data.choose(radius=values.radius, threshold=values.threshold)) != data.measure:
        tuning.save_measure(ctx.store, profile_id, data, chosen)
        ctx.audit(f"r {chosen.radius:g}, K {chosen.threshold:g}")
    return preview_tuning(ctx, profile_id, TuningValues(radius=None, threshold=None))
