"""Records: `seepage profile tables`, `seepage profile columns` and `seepage records`."""

import shlex
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import AsJson, ProfileName, every_profile, open_profile, open_store, refresh_profile
from monitor.cli.output import finish, note, print_json, print_table, progress_bar, say
from monitor.errors import SeepageError
from monitor.output.formatting import plural

if TYPE_CHECKING:
    from monitor.findings.exposed_rows import RowExport
    from monitor.profiles.tables import Table
    from monitor.store.database import Store

app = typer.Typer()
_MOST_SHOWN = 5


@app.command()
def tables(name: ProfileName, as_json: AsJson = False) -> None:
    """List the tables in its documents, with the columns that identify their records."""
    from dataclasses import asdict

    from monitor.profiles.tables import list_tables

    with open_profile(name) as (store, profile_id), progress_bar() as progress:
        found = list_tables(store, profile_id, progress)
    for table in found:
        print_json(asdict(table)) if as_json else _show(table)
    if not found:
        note("The profile's documents hold no tables.")


@app.command()
def columns(
    name: ProfileName,
    document: Annotated[str, typer.Argument(help="Its name or id, as `profile tables` lists it.")],
    identifying: Annotated[list[str] | None, typer.Option(metavar="HEADING", help="Find records by this.")] = None,
    not_identifying: Annotated[list[str] | None, typer.Option(metavar="HEADING", help="Not by this.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Drop the earlier corrections.")] = False,
) -> None:
    """Correct which columns identify the records of a document's tables."""
    from monitor.profiles.tables import choose_columns, list_tables

    if not (identifying or not_identifying or reset):
        raise SeepageError("Say what to correct: --identifying, --not-identifying or --reset.")
    with open_profile(name) as (store, profile_id):
        listed = list_tables(store, profile_id)
        ids = {one.document_id for one in listed if document in (one.document, str(one.document_id))}
        if len(ids) != 1:
            raise SeepageError(f"{document} does not name one document with a table. `profile tables` lists their ids.")
        chosen = {"identifying": identifying or (), "not_identifying": not_identifying or ()}
        choose_columns(store, profile_id, min(ids), **chosen, reset=reset)
        refresh_profile(store, profile_id)
        for table in list_tables(store, profile_id):
            if table.document_id in ids:
                _show(table)


def records(
    finding_id: Annotated[int, typer.Argument(metavar="FINDING", help="The finding's id.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A file or folder to save them to.")] = Path(),
) -> None:
    """Save the rows of our tables that a finding exposes, as CSV for a breach notice."""
    from monitor.findings.exposed_rows import export_finding

    with open_store() as store:
        exported = export_finding(store, every_profile(store), finding_id)
        save_records(store, exported, output, f"finding {finding_id}")
    finish(found=False, partial=bool(exported.shortfall))


def save_records(store: "Store", exported: "RowExport", output: Path, subject: str) -> None:
    from monitor.accounts import audit

    audit.record(store, audit.COMMAND_LINE, "export records", subject)
    note(f"Saved {plural(exported.count, 'row')} to {exported.download.save(output)}.")
    if exported.shortfall:
        note(exported.shortfall)


def show_tables(store: "Store", profile_id: int, name: str, documents: Collection[str]) -> None:
    """Says by which columns the largest tables in these documents are watched."""
    from monitor.profiles.tables import list_tables

    found = [one for one in list_tables(store, profile_id) if one.document in documents] if documents else []
    for table in sorted(found, key=lambda table: -table.rows)[:_MOST_SHOWN]:
        known_by = f"identified by {', '.join(table.identified_by)}" if table.watched else "which no column identifies"
        say(f"{table.document}: {plural(table.rows, 'record')}, {known_by}.")
    if found:
        note(f"`seepage profile tables {shlex.quote(name)}` lists the tables, and `profile columns` corrects them.")


def _show(table: "Table") -> None:
    say(f"{table.document} (document {table.document_id}): {plural(table.rows, 'row')}")
    if not table.watched:
        say("No column identifies its records, so it is not watched for them. `profile columns` corrects that.")
    rows = (
        [one.heading, one.holds or "nothing", ("yes" if one.identifying else "no") + " (corrected)" * one.chosen]
        for one in table.columns
    )
    print_table(["Column", "Holds", "Identifies"], rows)
    say()
