"""`seepage sources` and `seepage watch`."""

from typing import Annotated

import typer

from monitor.cli.common import AsJson, open_store
from monitor.cli.output import finish, note, print_json, print_records, say

sources = typer.Typer(no_args_is_help=True, help="The search services that queries go to.")
watch = typer.Typer(no_args_is_help=True, help="Sites, feeds, gists and archives, which are read without any query.")


@sources.command("list")
def list_sources(as_json: AsJson = False) -> None:
    """List the sources, what they have spent today and how they last fared."""
    from monitor.outbound.sources import list_sources

    with open_store() as store:
        statuses = list_sources(store)
    rows = (
        {"source": one.name, "enabled": one.enabled, "today": f"{one.spent_today:,} of {one.budget:,}"}
        | {"answered": one.answered_at, "recipient": one.recipient, "problem": _problem(one.failure, one.remedy)}
        for one in statuses
    )
    print_records(map(vars, statuses) if as_json else rows, as_json, empty="")


@sources.command("test")
def try_sources(
    names: Annotated[list[str] | None, typer.Argument(metavar="SOURCE", help="Default: the enabled ones.")] = None,
    as_json: AsJson = False,
) -> None:
    """Send each a harmless query, and say whether it answers."""
    from monitor.outbound.sources import try_source

    with open_store() as store:
        results = [try_source(store, name) for name in names or store.settings.sources]
    for result in results:
        print_json(vars(result)) if as_json else say(result.outcome)
    if not results:
        note("No source is enabled.")
    finish(found=False, partial=any(one.failure for one in results))


@watch.command("add")
def add_watches(
    kind: Annotated[str, typer.Argument(help="site, feed, gists or archive.")],
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="URL|FILE", help="A file only for a WARC or WET archive.")
    ] = None,
    depth: Annotated[int, typer.Option(help="How many links deep a site is crawled.")] = 2,
) -> None:
    """Read these in every scan, for every profile."""
    from monitor.outbound.watches import add_watch

    with open_store() as store:
        for target in targets or [""]:
            added = add_watch(store, kind, target, depth)
            say(f"Watch {added.id}: {added.kind} {added.target}".strip())


@watch.command("list")
def list_watches(as_json: AsJson = False) -> None:
    """List the watches, and how they last fared."""
    from monitor.outbound.watches import list_watches

    with open_store() as store:
        records = [
            {"id": one.id, "kind": one.kind, "target": one.target, "depth": one.depth if one.kind == "site" else None}
            | {"answered": one.answered_at, "problem": _problem(one.failure, one.remedy)}
            for one in list_watches(store)
        ]
    print_records(records, as_json, empty="Nothing is watched. Add something with `seepage watch add`.")


@watch.command("remove")
def remove_watches(ids: Annotated[list[int], typer.Argument(metavar="ID", help="As listed.")]) -> None:
    """Stop reading these. Their findings stay."""
    from monitor.outbound.watches import remove_watch

    with open_store() as store:
        for watch_id in dict.fromkeys(ids):
            remove_watch(store, watch_id)
            say(f"Removed watch {watch_id}.")


def _problem(failure: str | None, remedy: str | None) -> str | None:
    return failure and f"{failure} {remedy}"
