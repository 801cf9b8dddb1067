"""A profile's ranking of its pages, and one such page."""

from fastapi import Response

from crawler.urls import host
from monitor.profiles.fits import is_fitted
from monitor.progress import Progress
from monitor.ranking import listing, near_misses
from monitor.ranking.kept_pages import score_again
from monitor.ranking.listing import RankBy
from monitor.web.context import Context
from monitor.web.forms import Id, PageNumber, Text
from monitor.web.graph_layout import matched_graphs
from monitor.web.highlighting import highlight_passages
from monitor.web.jobs import RedirectResult
from monitor.web.profile_pages import profile_heading, profile_router, refresh_and_notify
from monitor.web.responses import Notice, redirect
from monitor.web.routes.review import reviewed

router = profile_router("/ranking")
ROWS = 50


@router.get("")
def ranking(
    ctx: Context, profile_id: Id, by: RankBy = RankBy.FUSION, near: bool = False, page: PageNumber = 1
) -> Response:
    pages = listing.ranked_pages(ctx.store, profile_id, by, near_misses=near, offset=(page - 1) * ROWS, limit=ROWS)
    if page > 1 and not pages:
        return redirect(ctx.url_with(page=None))
    shown = {
        "overview": listing.overview(ctx.store, profile_id),
        "pages": pages,
        "by": by,
        "near": near,
        "number": page,
        "size": ROWS,
    }
    return ctx.render("profiles/ranking.html", **profile_heading(ctx, profile_id), **shown)


@router.post("/score")
def score_kept_pages(ctx: Context, profile_id: Id, back: Text = "") -> Response:
    result = RedirectResult(Notice("The kept pages are scored. Findings change only at a scan."), back or ctx.referrer)

    def work(progress: Progress) -> RedirectResult:
        score_again(ctx.store, profile_id, progress)
        return result

    return ctx.run_job("Scoring the kept pages", work, profile_id)


@router.get("/{page_id}")
def ranked_page(ctx: Context, profile_id: Id, page_id: Id) -> Response:
    if not is_fitted(ctx.store, profile_id):
        return refresh_and_notify(ctx, profile_id, "The profile is up to date.", ctx.url_with())
    examined = near_misses.examine(ctx.store, profile_id, page_id, ctx.request.app.state.warm_pool.check)
    return ctx.render(
        "profiles/ranked_page.html",
        **profile_heading(ctx, profile_id),
        examined=examined,
        site=host(examined.seen.page.url),
        passages=highlight_passages(examined.excerpts, examined.assessment),
        drawings=matched_graphs(examined.assessment.detectors),
    )


@router.post("/{page_id}/finding")
def make_finding(ctx: Context, profile_id: Id, page_id: Id) -> Response:
    user, checker = ctx.account.name, ctx.request.app.state.warm_pool.check
    finding_id, outcome = near_misses.make_finding(ctx.store, ctx.visible, profile_id, page_id, user, checker)
    return reviewed(ctx, outcome, "The page is now a finding, and waits for review.", f"/findings/{finding_id}")
