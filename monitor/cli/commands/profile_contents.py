"""`seepage profile`: the documents, terms and tripwires in a profile. `profile add` puts them there."""

from typing import Annotated, Any

import typer

from monitor.cli.common import AsJson, ProfileName, open_profile, parse_moment, refresh_profile, row_id
from monitor.cli.output import local_time, note, print_records, progress_bar, say
from monitor.errors import SeepageError
from monitor.output.formatting import plural

app = typer.Typer()


@app.command()
def documents(name: ProfileName, as_json: AsJson = False) -> None:
    """List its confidential documents and public text."""
    from monitor.profiles.documents import list_documents
    from monitor.profiles.queries.status import coverage_by_document
    from monitor.store.tables.profiles import DocumentKind

    with open_profile(name) as (store, profile_id):
        covered = coverage_by_document(store, profile_id, approved_only=True)
        records = [
            {"id": each.id, "name": each.name, "kind": each.kind, "format": each.format, "characters": each.length}
            | {"percent_covered": round(100 * covered[each.id].share) if each.id in covered else None}
            | {"released": each.released_at, "not_read": each.not_read or []}
            for each in list_documents(store, profile_id)
            if each.kind in (DocumentKind.CONFIDENTIAL, DocumentKind.PUBLIC)
        ]
    print_records(records, as_json, empty="The profile has no documents.")


@app.command()
def terms(name: ProfileName, as_json: AsJson = False) -> None:
    """List its terms. `profile add --term` changes one."""
    from monitor.profiles.seals import sealed_counts
    from monitor.profiles.terms import list_terms

    with open_profile(name) as (store, profile_id):
        records = [
            {"term": term.words, "weight": term.weight, "aliases": term.aliases}
            | {"never_send": term.never_send, "proposed": term.proposed}
            for term in list_terms(store, profile_id)
        ]
        sealed = sealed_counts(store, profile_id)
    _print_listable(records, as_json, "term", sealed.terms if sealed else 0)


@app.command()
def tripwires(name: ProfileName, as_json: AsJson = False) -> None:
    """List its tripwires."""
    from monitor.profiles.seals import sealed_counts
    from monitor.profiles.terms import list_tripwires

    with open_profile(name) as (store, profile_id):
        records = [
            {"id": each.id, "phrases": each.phrases, "within": each.within if len(each.phrases) > 1 else None}
            for each in list_tripwires(store, profile_id)
        ]
        sealed = sealed_counts(store, profile_id)
    _print_listable(records, as_json, "tripwire", sealed.tripwires if sealed else 0)


@app.command()
def exclusions(name: ProfileName, as_json: AsJson = False) -> None:
    """List the passages declared public. `profile remove --exclusion` undoes one."""
    from monitor.profiles.documents import list_documents
    from monitor.store.tables.profiles import DocumentKind

    with open_profile(name) as (store, profile_id):
        records = [
            {"id": each.id, "added": each.added_at, "note": each.name, "passage": " ".join(each.text.split())}
            for each in list_documents(store, profile_id, DocumentKind.EXCLUSION)
        ]
    print_records(records, as_json, empty="No passage has been declared public.")


@app.command()
def release(
    name: ProfileName,
    document: Annotated[int, typer.Argument(metavar="ID", parser=row_id, help="As `profile documents` lists it.")],
    time: Annotated[str, typer.Argument(help="Such as '2027-03-01 09:00', 'now' or 'always'.")],
) -> None:
    """Set from when a public text counts as public."""
    from monitor.profiles.documents import set_release

    with open_profile(name) as (store, profile_id):
        moment = None if time.lower() == "always" else parse_moment(time, store.settings.timezone)
        set_release(store, profile_id, document, moment)
        refresh_profile(store, profile_id)
    say(f"It counts as public {f'from {local_time(moment, store.settings.timezone)}' if moment else 'at all times'}.")


@app.command()
def learn(name: ProfileName) -> None:
    """Learn from clear pages of past scans, if it has no public text."""
    from monitor.profiles.background import learn_background

    with open_profile(name) as (store, profile_id):
        with progress_bar() as progress:
            taken = learn_background(store, profile_id, progress)
        refresh_profile(store, profile_id)
    say(f"Took {plural(taken, 'clear page')}. The context graphs learn from them while there is no public text.")


@app.command()
def remove(
    name: ProfileName,
    document_ids: Annotated[
        list[int] | None,
        typer.Option("--document", "--exclusion", metavar="ID", parser=row_id, help="A text, by its listed id."),
    ] = None,
    words: Annotated[list[str] | None, typer.Option("--term", metavar="WORDS", help="Not proposed again.")] = None,
    tripwire_ids: Annotated[
        list[int] | None, typer.Option("--tripwire", metavar="ID", parser=row_id, help="By its id.")
    ] = None,
    organisation: Annotated[list[str] | None, typer.Option(metavar="NAME", help="One of its public names.")] = None,
) -> None:
    """Take out documents, exclusions, terms, tripwires or the organisation's names."""
    from monitor.profiles.documents import remove_documents
    from monitor.profiles.organisation import remove_name
    from monitor.profiles.terms import remove_terms, remove_tripwire

    if not (document_ids or words or tripwire_ids or organisation):
        raise SeepageError("Say what to remove: --document, --exclusion, --term, --tripwire or --organisation.")
    with open_profile(name) as (store, profile_id):
        remove_documents(store, profile_id, document_ids or ())
        remove_terms(store, profile_id, words or ())
        for tripwire_id in tripwire_ids or ():
            remove_tripwire(store, profile_id, tripwire_id)
        for public_name in organisation or ():
            remove_name(store, profile_id, public_name)
        refresh_profile(store, profile_id)
    say("Removed.")


def _print_listable(records: list[dict[str, Any]], as_json: bool, noun: str, sealed: int) -> None:
    if records or not sealed:
        print_records(records, as_json, empty=f"The profile has no {noun}s.")
    if sealed:
        note(f"Its sealed file holds {plural(sealed, noun)}, which cannot be listed.")
