"""`seepage tune`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from monitor.cli.common import AsJson, ProfileName, open_profile, refresh_profile
from monitor.cli.output import print_json, print_records, progress_bar, say
from monitor.errors import SeepageError
from monitor.output.formatting import plural

if TYPE_CHECKING:
    from monitor.profiles.tuning import PageDistance, TuningData
    from monitor.store.database import Store
    from scoring.terms.hyperbolic import HyperbolicMeasure

_CURVE_POINTS = 8


def tune(
    name: ProfileName,
    radius: Annotated[float | None, typer.Option(help="r. Alone, it leaves the alarm line where it is.")] = None,
    threshold: Annotated[float | None, typer.Option(help="K, between 0 and 1. It moves the alarm line.")] = None,
    categoricity: Annotated[float | None, typer.Option(help="Find the r that gives this categoricity.")] = None,
    suggested: Annotated[bool, typer.Option("--suggested", help="Take what best agrees with your reviews.")] = False,
    default: Annotated[bool, typer.Option("--default", help="Go back to the default r and K.")] = False,
    save: Annotated[bool, typer.Option("--save", help="Keep the new values. Without it nothing changes.")] = False,
    as_json: AsJson = False,
) -> None:
    """Try a radius and a threshold on past scans' pages, and see which would enter or leave."""
    from monitor.profiles.tuning import completed, load_tuning, save_measure

    ways = suggested + default + ((radius, threshold, categoricity) != (None, None, None))
    if ways > 1 or (save and not ways):
        raise SeepageError("Choose the new values in one way: by numbers, with --suggested or with --default.")
    with open_profile(name) as (store, profile_id):
        with progress_bar() as progress:
            tuning = load_tuning(store, profile_id, progress)
            tuning = completed(store, profile_id, tuning, tuning.measure, progress) if tuning.outdated else tuning
        typed = tuning.choose(radius=radius, threshold=threshold, wanted_categoricity=categoricity)
        chosen = tuning.default if default else tuning.suggestion() if suggested else typed
        if chosen is None:
            raise SeepageError("There is nothing to suggest from until a suspected page is confirmed or dismissed.")
        record = _overview(tuning)
        if ways:
            with progress_bar() as progress:
                preview = completed(store, profile_id, tuning, chosen, progress).preview(chosen)
            record["new"] = _described(tuning, chosen)
            record |= {"entering": _named(store, preview.entering), "leaving": _named(store, preview.leaving)}
            record["staying"] = preview.staying
        record["saved"] = save
        if save:
            save_measure(store, profile_id, tuning, chosen)
            refresh_profile(store, profile_id)
    print_json(record) if as_json else _show(record)


def _overview(tuning: "TuningData") -> dict[str, Any]:
    from scoring.terms.categoricity import curve, smallest_radius

    suggestion, distances = tuning.suggestion(), tuning.distances
    return {
        "pages": len(distances),
        "smallest_radius": smallest_radius(distances, tuning.measure.line),
        "curve": [asdict(point) for point in curve(distances, _CURVE_POINTS)] if len(distances) > 1 else [],
        "now": _described(tuning, tuning.measure),
        "suggested": suggestion and _described(tuning, suggestion),
    }


def _described(tuning: "TuningData", measure: "HyperbolicMeasure") -> dict[str, float]:
    return asdict(measure) | {"alarm_line": measure.line, "categoricity": tuning.preview(measure).categoricity}


def _named(store: "Store", pages: list["PageDistance"]) -> list[dict[str, Any]]:
    from monitor.profiles.tuning import page_urls

    urls = page_urls(store, [page.page_id for page in pages])
    return [{"distance": page.distance, "review": page.review, "page": urls.get(page.page_id)} for page in pages]


def _show(record: dict[str, Any]) -> None:
    pages, smallest = plural(record["pages"], "scanned page"), record["smallest_radius"]
    say(f"Two or more of the terms stand on {pages}. A radius below {smallest:.3f} would score the farthest 0.")
    measures = [{"values": which} | record[which] for which in ("now", "suggested", "new") if record.get(which)]
    for table in filter(None, [[] if "new" in record else record["curve"], measures]):
        say()
        print_records(table, False, empty="")
    if "new" in record:
        for way, verb in {"entering": "enter", "leaving": "leave"}.items():
            say()
            say(f"{plural(len(record[way]), 'page')} would {verb}.")
            if record[way]:
                print_records(record[way], False, empty="")
        say()
        if record["staying"]:
            crossing = plural(record["staying"], "other page crosses", "other pages cross")
            say(f"{crossing} the line to no effect, being reviewed, ignored or suspected on other grounds.")
        say("Saved. The next scan applies it." if record["saved"] else "Nothing is saved until you add --save.")
