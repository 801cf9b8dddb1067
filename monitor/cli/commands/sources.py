"""`seepage sources` and `seepage watch`."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from monitor.cli.common import AsJson, Yes, confirm, open_store
from monitor.cli.output import finish, note, print_json, print_records, say

sources = typer.Typer(no_args_is_help=True, help="The search services that queries go to.")
watch = typer.Typer(no_args_is_help=True, help="Sites, feeds, channels and archives, which are read without any query.")

WatchIds = Annotated[list[int], typer.Argument(metavar="ID", help="As listed.")]
Every = Annotated[
    str | None, typer.Option(metavar="INTERVAL", help="How often `serve` reads it, such as 5m, 2h or 1d.")
]
_DEPTH = "How many links deep a site is crawled."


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
    print_records(map(asdict, statuses) if as_json else rows, as_json, empty="")
    for one in () if as_json else statuses:
        if remarks := [*(proof.summary for proof in one.proofs), *filter(None, [one.note])]:
            say(f"{one.name}: {' '.join(remarks)}")


@sources.command("test")
def try_sources(
    names: Annotated[list[str] | None, typer.Argument(metavar="SOURCE", help="Default: the enabled ones.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure on known pages whether each honours phrases, OR and dates. Only harmless queries are sent."""
    from monitor.searching.testing import try_source

    with open_store() as store:
        results = [try_source(store, name) for name in names or store.settings.sources]
    for result in results:
        print_json(asdict(result)) if as_json else say(result.outcome)
    if not results:
        note("No source is enabled.")
    finish(found=False, partial=any(one.failure for one in results))


@watch.command("add")
def add_watches(
    kind: Annotated[str, typer.Argument(help="site, feed, telegram, gists, ransomlook, news or archive.")],
    targets: Annotated[
        list[str] | None,
        typer.Argument(metavar="URL|FILE", help="Or a channel's name. A file only for an archive, or a list of them."),
    ] = None,
    depth: Annotated[int, typer.Option(help=_DEPTH)] = 2,
    every: Every = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would download.")] = False,
    yes: Yes = False,
) -> None:
    """Read these at an interval and in every `scan`, for every profile. It says what each will download."""
    from monitor.outbound.watches import add_watch, checked_target
    from monitor.watches.downloads import estimate
    from monitor.watches.kinds import parse_interval

    interval = parse_interval(every) if every else None
    with open_store() as store:
        for target in [checked_target(kind, target) for target in targets or [""]]:
            download = estimate(store, kind, target, interval)
            (say if dry_run else note)(download.description)
            if not dry_run:
                confirm("Watch it?", yes or not (download.is_large and is_interactive()))
                added = add_watch(store, kind, target, depth, interval)
                say(f"Watch {added.id}: {added.kind} {added.target}".strip())


@watch.command("set")
def change_watches(
    ids: WatchIds, every: Every = None, depth: Annotated[int | None, typer.Option(help=_DEPTH)] = None
) -> None:
    """Change how often these are read, or how deep."""
    from monitor.outbound.watches import change_watch
    from monitor.watches.kinds import name_of, parse_interval, reading_of

    interval = parse_interval(every) if every else None
    with open_store() as store:
        for watch_id in dict.fromkeys(ids):
            changed = change_watch(store, watch_id, depth=depth, interval=interval)
            say(f"{name_of(changed)} is read {reading_of(changed)}.")


@watch.command("list")
def list_watches(as_json: AsJson = False) -> None:
    """List the watches, how they last fared and when each is due."""
    from monitor.outbound.watches import list_watches
    from monitor.watches.health import due_time, state_of
    from monitor.watches.kinds import interval_text

    with open_store() as store:
        records = [
            {"id": one.id, "kind": one.kind, "target": one.target, "depth": one.depth if one.kind == "site" else None}
            | {"every": interval_text(one.interval), "state": state_of(one), "answered": one.answered_at}
            | {"due": due_time(one), "problem": _problem(one.failure, one.remedy)}
            for one in list_watches(store)
        ]
    print_records(records, as_json, empty="Nothing is watched. Add something with `seepage watch add`.")


@watch.command("remove")
def remove_watches(ids: WatchIds) -> None:
    """Stop reading these. Their findings stay."""
    from monitor.outbound.watches import remove_watch

    with open_store() as store:
        for watch_id in dict.fromkeys(ids):
            remove_watch(store, watch_id)
            say(f"Removed watch {watch_id}.")


def is_interactive() -> bool:
    """Whether a person can answer. A script is only told, since one written for 1.0.0 expects no question."""
    return sys.stdin.isatty()


def _problem(failure: str | None, remedy: str | None) -> str | None:
    return failure and f"{failure} {remedy}"
