"""`seepage scan`, `scans`, `ledger` and `worker`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from monitor.cli.commands.alerts import send_due
from monitor.cli.common import AsJson, every_profile, open_store, row_id
from monitor.cli.output import ExitStatus, finish, note, print_json, print_records, progress_bar, say
from monitor.output.formatting import plural

if TYPE_CHECKING:
    from monitor.store.tables.scans import Scan

Limit = Annotated[int, typer.Option(metavar="N", min=1, max=10**9, help="The most to list.")]
ScanId = Annotated[int | None, typer.Option("--scan", metavar="ID", parser=row_id, help="Only this scan.")]


def scan(
    stop: Annotated[bool, typer.Option("--stop", help="Stop the running scan. The next `scan` resumes it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Search, read every watch, crawl and score, to the end. Resumes a scan that was cut short."""
    from monitor.models import loading
    from monitor.profiles.queries.gaps import gaps
    from monitor.scans.control import stop_scan
    from monitor.scans.runner import run_scan
    from monitor.store.tables.scans import ProblemKind, ScanState

    with open_store() as store:
        if stop:
            say("The scan is stopping." if stop_scan(store) else "No scan is running.")
            return
        with progress_bar() as progress:
            done = run_scan(store, progress)
        send_due(store)
        unsearched = gaps(store, set(every_profile(store)) - {problem.profile_id for problem in done.problems})
    print_json(_record(done)) if as_json else _show(done)
    for gap in unsearched:
        note(f"{gap.message} {gap.remedy}")
    for text in loading.model_notes(store.settings):
        note(text)
    if any(problem.kind is ProblemKind.FATAL for problem in done.problems):
        raise typer.Exit(ExitStatus.ERROR)
    finish(found=done.flagged > 0, partial=done.state is not ScanState.COMPLETE)


def scans(
    scan_id: ScanId = None,
    watch_id: Annotated[
        int | None, typer.Option("--watch", metavar="ID", parser=row_id, help="This watch's polls, day by day.")
    ] = None,
    unreadable: Annotated[
        bool, typer.Option("--unreadable", help="List the pages that the scan, by default the last, could not read.")
    ] = False,
    limit: Limit = 100,
    as_json: AsJson = False,
) -> None:
    """List past scans, with their problems."""
    from monitor.outbound.watches import get_watch
    from monitor.scans import control, history

    with open_store() as store:
        empty = "There has been no scan yet."
        if watch_id:
            empty = f"`serve` has not polled watch {get_watch(store, watch_id).id} lately. Scans read it too."
        listed = (
            [history.get_scan(store, scan_id)] if scan_id else history.list_scans(store, watch_id=watch_id, limit=limit)
        )
        if unreadable and listed:
            pages = history.unreadable_pages(store, every_profile(store), listed[0].id, limit=limit)
            print_records(map(vars, pages), as_json, empty=f"Scan {listed[0].id} lists no page as unreadable.")
            return
        records = [_record(one) | {"state": control.state_of(store, one)} for one in listed]
    print_records(records if as_json else map(_table_row, records), as_json, empty=empty)


def ledger(
    scan_id: ScanId = None,
    searches: Annotated[bool, typer.Option("--searches", help="Only the requests that held a query.")] = False,
    limit: Limit = 100,
    as_json: AsJson = False,
) -> None:
    """List the requests that Seepage has sent, the newest first."""
    from monitor.outbound.ledger import entries

    with open_store() as store, store.read() as session:
        sent = entries(session, every_profile(store), scan_id=scan_id, searches_only=searches, limit=limit)
    records = (
        {"at": one.at, "scan": one.scan_id, "source": one.source, "purpose": one.purpose}
        | {"status": one.status, "url": one.url, "query": one.query}
        for one in sent
    )
    print_records(records, as_json, empty="The ledger holds no such request.")


def worker() -> None:
    """Share the work of scans with other workers, on any machine. Needs PostgreSQL."""
    from monitor.errors import SeepageError

    with open_store() as store:
        if store.engine.dialect.name != "postgresql":
            raise SeepageError("Workers need PostgreSQL: set SEEPAGE_DATABASE_URL. On SQLite a scan runs by itself.")
        from monitor.scans.queue import run_worker

        run_worker(store, ready=lambda: note("The worker is waiting for scans."))


def _record(scan: "Scan") -> dict[str, Any]:
    counts = ("searches", "deferred", "candidates", "checked", "unchanged", "unreadable", "flagged", "new_findings")
    polls = ("watch_id", "polls") if scan.watch_id else ()
    return {name: getattr(scan, name) for name in ("id", "state", "started_at", "finished_at", *polls, *counts)} | {
        "problems": [{"kind": one.kind, "message": one.message, "remedy": one.remedy} for one in scan.problems],
        "notes": [one.message for one in scan.notes],
    }


def _table_row(record: dict[str, Any]) -> dict[str, Any]:
    shown = (
        "id",
        "state",
        "started_at",
        "polls" if "polls" in record else "searches",
        "checked",
        "unreadable",
        "new_findings",
    )
    return {name: record[name] for name in shown} | {"problems": " ".join(one["message"] for one in record["problems"])}


def _show(scan: "Scan") -> None:
    pages = f"{plural(scan.checked, 'page')} ({scan.unchanged:,} unchanged, {scan.unreadable:,} unreadable)"
    say(f"Scan {scan.id} {scan.state}: {plural(scan.searches, 'search', 'searches')}, {pages}.")
    if scan.flagged:
        say(f"{plural(scan.flagged, 'page')} with findings, {scan.new_findings:,} new. See `seepage findings`.")
    elif scan.problems or not scan.finished_at:
        say("Nothing was found, but the scan was not whole.")
    else:
        say("Nothing was found.")
    if scan.deferred:
        say(f"The day's budget left {plural(scan.deferred, 'query', 'queries')} for later scans.")
    for remark in scan.notes:
        note(remark.message)
    for problem in scan.problems:
        note(f"{problem.message} {problem.remedy}")
