"""`seepage queries`."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from textwrap import wrap
from typing import Annotated

import typer

from monitor.cli.common import AsJson, ProfileName, Yes, confirm, open_profile, refresh_profile, row_id
from monitor.cli.output import note, print_records, progress_bar, say
from monitor.rendering import plural

app = typer.Typer(no_args_is_help=True, help="Review and approve what is searched for. Nothing else is ever sent.")

Waiting = Annotated[bool, typer.Option("--waiting", help="Only the queries that wait for approval.")]
Sources = Annotated[list[str] | None, typer.Option("--source", metavar="NAME", help="Only for this source.")]
Ids = Annotated[list[int] | None, typer.Option("--id", metavar="ID", parser=row_id, help="Only this query.")]
Words = Annotated[list[str], typer.Argument(metavar="WORD")]
Text = Annotated[str, typer.Argument(help="The query, as it is to be sent.")]


@app.command("list")
def list_(
    name: ProfileName,
    waiting: Waiting = False,
    word: Annotated[str | None, typer.Option(help="Only the queries that hold this.")] = None,
    as_json: AsJson = False,
) -> None:
    """List a profile's queries."""
    from monitor.profiles.queries.editing import list_queries

    with open_profile(name) as (store, profile_id):
        records = [
            {"id": query.id, "query": query.text, "document": query.document, "approved_for": query.approved_for}
            | {"last_sent": query.last_sent_at}
            for query in list_queries(store, profile_id, waiting=waiting, word=word)
        ]
    print_records(records, as_json, empty="There is no such query." if waiting or word else "It has no query.")


@app.command()
def words(name: ProfileName, waiting: Waiting = False, as_json: AsJson = False) -> None:
    """List every distinct word in the queries, the most telling first."""
    from monitor.profiles.queries.editing import disclosed

    with open_profile(name) as (store, profile_id):
        listed = disclosed(store, profile_id, waiting=waiting).words
    print_records(map(asdict, listed), as_json, empty="The queries hold no words.")


@app.command()
def approve(name: ProfileName, sources: Sources = None, ids: Ids = None, yes: Yes = False) -> None:
    """Show which words would go to whom, and approve the waiting queries."""
    from monitor.profiles.queries import approvals, editing, gaps, proposals, status

    with open_profile(name) as (store, profile_id):
        with progress_bar() as progress:
            proposals.propose_queries(store, profile_id, progress)  # in case a registration was cut short
        waiting = editing.disclosed(store, profile_id, waiting=True, sources=sources, query_ids=ids)
        if not waiting.queries:
            say("No query waits for approval.")
            return
        show_disclosure(waiting.queries, (each.word for each in waiting.words))
        for each in status.query_status(store, profile_id).sources:
            if each.waiting and each.source in (sources or [each.source]):
                pace = f"One pass takes {plural(each.days, 'day')}." if each.days else "Its budget is 0."
                say(f"{each.source} sends them to {each.recipient}. {pace}")
        confirm("Approve them? `seepage queries strike` takes a word out.", yes)
        show_approved(approvals.approve(store, profile_id, sources, query_ids=ids, up_to=waiting.up_to))
        for gap in gaps.gaps(store, [profile_id]):
            note(f"{gap.message} {gap.remedy}")


@app.command()
def revoke(name: ProfileName, sources: Sources = None, ids: Ids = None) -> None:
    """Take approvals back."""
    from monitor.profiles.queries import approvals

    with open_profile(name) as (store, profile_id):
        say(f"Revoked {plural(approvals.revoke(store, profile_id, sources, query_ids=ids), 'approval')}.")


@app.command()
def strike(name: ProfileName, struck: Words) -> None:
    """Keep words out of all queries. Those that hold one are withdrawn, and others proposed."""
    from monitor.profiles.queries.editing import list_struck_words, strike_words

    with open_profile(name) as (store, profile_id):
        say(f"Withdrew {plural(strike_words(store, profile_id, struck), 'query', 'queries')}.")
        refresh_profile(store, profile_id)
        say(f"Struck out: {', '.join(list_struck_words(store, profile_id))}.")


@app.command()
def restore(name: ProfileName, struck: Words) -> None:
    """Let later queries hold struck words again."""
    from monitor.profiles.queries.editing import list_struck_words, restore_word

    with open_profile(name) as (store, profile_id):
        for word in struck:
            restore_word(store, profile_id, word)
        say(f"Struck out: {', '.join(list_struck_words(store, profile_id)) or 'nothing'}.")


@app.command()
def add(name: ProfileName, text: Text) -> None:
    """Add a query of your own."""
    from monitor.profiles.queries.editing import add_query

    with open_profile(name) as (store, profile_id):
        say(f"Query {add_query(store, profile_id, text)} waits for approval.")


@app.command()
def edit(name: ProfileName, query_id: Annotated[int, typer.Argument(metavar="ID", parser=row_id)], text: Text) -> None:
    """Replace a query by your own wording."""
    from monitor.profiles.queries.editing import edit_query

    with open_profile(name) as (store, profile_id):
        say(f"Query {edit_query(store, profile_id, query_id, text)} takes its place, and waits for approval.")


@app.command()
def remove(name: ProfileName, ids: Annotated[list[int], typer.Argument(metavar="ID", parser=row_id)]) -> None:
    """Remove queries. They are not proposed again."""
    from monitor.profiles.queries.editing import remove_queries

    with open_profile(name) as (store, profile_id):
        remove_queries(store, profile_id, ids)
    say(f"Removed {plural(len(set(ids)), 'query', 'queries')}.")


def show_disclosure(queries: int, disclosed: Iterable[str]) -> None:
    say(f"{plural(queries, 'query', 'queries')} would disclose these words, the most telling first:")
    for line in ["", *wrap(" ".join(disclosed), 100, initial_indent="  ", subsequent_indent="  "), ""]:
        say(line)


def show_approved(gained: Mapping[str, int]) -> None:
    for source, count in gained.items():
        say(f"Approved {plural(count, 'query', 'queries')} for {source}.")
