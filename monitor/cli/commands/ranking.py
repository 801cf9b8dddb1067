"""`seepage ranking`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli.common import AsJson, ProfileName, open_profile
from monitor.cli.output import note, print_json, print_records, progress_bar, say

if TYPE_CHECKING:
    from monitor.ranking.listing import RankedPage

TABLE_ROWS = 50


def ranking(
    name: ProfileName,
    by: Annotated[Literal["fusion", "hyperbolic", "i2r", "coban"], typer.Option(help="What to sort by.")] = "fusion",
    near_misses: Annotated[bool, typer.Option("--near-misses", help="Only the pages that raise no alarm.")] = False,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=10**9, help=f"The most to list. Default: {TABLE_ROWS}, or all as JSON."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rank a profile's scanned pages, near misses included, the best first."""
    from monitor.ranking import listing
    from monitor.ranking.kept_pages import score_again

    with open_profile(name) as (store, profile_id):
        if listing.overview(store, profile_id).outdated:
            with progress_bar() as progress:
                score_again(store, profile_id, progress)
        overview = listing.overview(store, profile_id)
        limit = limit or (None if as_json else TABLE_ROWS)
        pages = listing.ranked_pages(store, profile_id, listing.RankBy(by), near_misses=near_misses, limit=limit)
    if as_json:
        for page in pages:
            print_json(vars(page))
        return
    print_records(map(_cells, pages), False, empty="No scan has met a page that comes near to this profile.")
    if overview.path:
        say()
        steps = (f"{step.url}{' (retrieved)' * step.retrieved}" for step in overview.path)
        say(f"I²R's activation: the profile -> {' -> '.join(steps)}")
    if (total := overview.near_misses if near_misses else overview.pages) > len(pages):
        note(f"These are the first {len(pages):,} of {total:,}. Raise --limit for more.")


def _cells(page: "RankedPage") -> dict[str, object]:
    scores = {name: page.detectors[name] for name in ("hyperbolic", "i2r", "coban")}
    in_context = (f"{term} ({', '.join(context)})" for term, context in page.in_context.items())
    words = next(in_context, ", ".join(page.terms[:3]))
    return {
        "verdict": page.verdict,
        "fusion": page.fusion,
        **scores,
        "finding": page.finding,
        "terms": words,
        "page": page.page,
    }
