"""`seepage drill`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import AsJson, ProfileName, open_profile
from monitor.cli.output import print_json, print_table, progress_bar, say
from monitor.output.formatting import plural

if TYPE_CHECKING:
    from monitor.analysis.drill import DrillResult

_SHOWN_PASSAGES = 10


def drill(
    name: ProfileName,
    documents: Annotated[
        list[str] | None, typer.Option("--document", metavar="NAME", help="Only this one, with all that is uncovered.")
    ] = None,
    sample: Annotated[int, typer.Option(metavar="N", min=1, help="How many documents to try, spread over all.")] = 50,
    as_json: AsJson = False,
) -> None:
    """Would we notice? Plant leaks in a local index, and run the queries and detectors on it. Nothing is sent."""
    from monitor.analysis.drill import run_drill

    with open_profile(name) as (store, profile_id), progress_bar() as progress:
        result = run_drill(store, profile_id, progress, sample=sample, names=documents or ())
    if as_json:
        print_json(asdict(result))
        return
    planted = sum(sum(each.planted.values()) for each in result.documents)
    tried = f"{len(result.documents):,} of {plural(result.registered, 'document')}"
    say(f"Planted {plural(planted, 'leak')} from {tried}. Nothing was sent.")
    for caveat in result.caveats:
        say(caveat)
    _show_modes(result)
    _show_documents(result)
    _show_uncovered(result, None if documents else _SHOWN_PASSAGES)


def _show_modes(result: "DrillResult") -> None:
    from scoring.drill.planted_leaks import DESCRIPTIONS

    forecasts = result.outlooks
    headings = [f"Found, {each.mode}{' (in use)' if each.in_use else ''}" for each in forecasts]
    rows: list[list[object]] = [
        [DESCRIPTIONS[kind], f"{share:.0%}", *(f"{each.found[kind]:.0%}" for each in forecasts)]
        for kind, share in result.recognised.items()
    ]
    rows.append(["Text covered", "", *(f"{each.coverage:.0%}" for each in forecasts)])
    rows.append(["Queries", "", *(f"{each.queries:,}" for each in forecasts)])
    rows.append(["Days for one pass", "", *("never" if each.days is None else each.days for each in forecasts)])
    say()
    print_table(["Leak", "Recognised if fetched", *headings], rows)
    if result.organisation:
        say(f"A leak that names {' or '.join(result.organisation)} needs no other query: it is found if recognised.")
    else:
        say("No name of the organisation is searched for. A leak that held one would be found if recognised.")


def _show_documents(result: "DrillResult") -> None:
    modes = [each.mode for each in result.outlooks]
    headings = [f"{what}, {mode}" for mode in modes for what in ("Found", "Covered")]
    rows = []
    for each in result.documents:
        row: list[object] = [each.document, sum(each.planted.values()), sum(each.recognised.values())]
        for mode in modes:
            row += [sum(each.searches[mode].found.values()), f"{each.searches[mode].coverage:.0%}"]
        rows.append(row)
    say()
    print_table(["Document", "Planted", "Recognised", *headings], rows)


def _show_uncovered(result: "DrillResult", limit: int | None) -> None:
    mode = next((each for each in result.outlooks if each.in_use), result.outlooks[0]).mode
    passages = [(each.document, passage) for each in result.documents for passage in each.searches[mode].uncovered]
    passages.sort(key=lambda each: each[1].start - each[1].end)
    say()
    if not passages:
        say(f"Every passage has a {mode} query.")
        return
    say(f"No {mode} query covers {plural(len(passages), 'passage')}. The longest first:")
    rows = [(document, f"{each.start}-{each.end}", f"{each.opening}…") for document, each in passages[:limit]]
    print_table(["Document", "Characters", "Begins"], rows)
