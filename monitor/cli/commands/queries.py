"""`seepage queries`."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from textwrap import wrap
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import AsJson, ProfileName, Yes, confirm, open_profile, refresh_profile, row_id
from monitor.cli.output import note, print_records, progress_bar, say
from monitor.errors import SeepageError
from monitor.output.formatting import plural

if TYPE_CHECKING:
    from monitor.profiles.queries.editing import Disclosure
    from monitor.store.database import Store

app = typer.Typer(no_args_is_help=True, help="Review and approve what is searched for. Nothing else is ever sent.")

_RAREST_SHOWN = 10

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

    with _open_with_queries(name) as (store, profile_id):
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

    with _open_with_queries(name) as (store, profile_id):
        listed = disclosed(store, profile_id, waiting=waiting).words
    print_records(map(asdict, listed), as_json, empty="The queries hold no words.")


@app.command()
def wordlist(language: Annotated[str, typer.Argument(help="Its code, such as de.")] = "en") -> None:
    """Print a language's list of neutral words, of which discreet queries are made."""
    from monitor.profiles.queries.editing import neutral_words

    for word in neutral_words(language):
        say(word)


@app.command()
def approve(
    name: ProfileName,
    sources: Sources = None,
    ids: Ids = None,
    rule_only: Annotated[bool, typer.Option("--rule", help="Only the rule. Other queries go on waiting.")] = False,
    yes: Yes = False,
) -> None:
    """Approve the rule that neutral words may be sent, and the other waiting queries, whose words are shown."""
    from monitor.profiles.queries import approvals, editing, gaps, status

    if ids and rule_only:
        raise SeepageError("--rule is for all neutral queries, and --id for some. Give one of them.")
    with _open_with_queries(name) as (store, profile_id):
        waiting = editing.disclosed(store, profile_id, waiting=True, sources=sources, query_ids=ids)
        standing = status.query_status(store, profile_id)
        asked = [each for each in standing.sources if each.source in (sources or [each.source])]
        needs_rule = not ids and standing.documents and not all(each.rule for each in asked)
        if not (waiting.queries or needs_rule):
            say("No query waits for approval.")
            return
        _show_waiting(waiting, by_rule=not ids, rule_only=rule_only)
        for each in asked:
            pace = f"One pass takes {plural(each.days, 'day')}." if each.days else ""
            pace = pace if store.settings.query_budget else "Its budget is 0."
            say(f"{each.source} sends them to {each.recipient}. {pace}".strip())
        confirm("Approve? `seepage queries strike` takes a word out, now or later.", yes)
        up_to = 0 if rule_only else waiting.up_to
        show_approved(approvals.approve(store, profile_id, sources, query_ids=ids, up_to=up_to))
        for gap in gaps.gaps(store, [profile_id]):
            note(f"{gap.message} {gap.remedy}")


@app.command()
def revoke(name: ProfileName, sources: Sources = None, ids: Ids = None) -> None:
    """Take approvals back, and without --id the rule too."""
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
    """Let queries hold struck words again, and propose those that they ruled out."""
    from monitor.profiles.queries.editing import list_struck_words, restore_word

    with open_profile(name) as (store, profile_id):
        for word in struck:
            restore_word(store, profile_id, word)
        refresh_profile(store, profile_id)
        say(f"Struck out: {', '.join(list_struck_words(store, profile_id)) or 'nothing'}.")


@app.command()
def add(name: ProfileName, text: Text) -> None:
    """Add a query of your own."""
    from monitor.profiles.queries.editing import add_query, is_awaited

    with open_profile(name) as (store, profile_id):
        new = add_query(store, profile_id, text)
        say(f"Query {new} {'waits for approval' if is_awaited(store, new) else 'is covered by the rule'}.")


@app.command()
def edit(name: ProfileName, query_id: Annotated[int, typer.Argument(metavar="ID", parser=row_id)], text: Text) -> None:
    """Replace a query by your own wording."""
    from monitor.profiles.queries.editing import edit_query, is_awaited

    with open_profile(name) as (store, profile_id):
        new = edit_query(store, profile_id, query_id, text)
        state = "waits for approval" if is_awaited(store, new) else "is covered by the rule"
        say(f"Query {new} takes its place, and {state}.")


@app.command()
def remove(name: ProfileName, ids: Annotated[list[int], typer.Argument(metavar="ID", parser=row_id)]) -> None:
    """Remove queries, from every document that has them. They are not proposed again."""
    from monitor.profiles.queries.editing import remove_queries

    with open_profile(name) as (store, profile_id):
        remove_queries(store, profile_id, ids)
    say(f"Removed {plural(len(set(ids)), 'query', 'queries')}.")


@contextmanager
def _open_with_queries(name: str) -> Iterator[tuple["Store", int]]:
    """Opens a profile whose queries are up to date, even after an upgrade or a registration that was cut short."""
    from monitor.profiles.queries.proposals import propose_queries

    with open_profile(name) as (store, profile_id):
        with progress_bar() as progress:
            propose_queries(store, profile_id, progress)
        yield store, profile_id


def _show_waiting(waiting: "Disclosure", *, by_rule: bool, rule_only: bool) -> None:
    if not by_rule:
        show_disclosure(waiting.queries, (each.word for each in waiting.words))
    else:
        say("The rule: any query made only of neutral words may be sent, for new and changed documents too.")
        say("`seepage queries wordlist` prints those words.")
        if waiting.neutral:
            beyond = {each.word for each in waiting.beyond_rule}
            rarest = " ".join([each.word for each in waiting.words if each.word not in beyond][:_RAREST_SHOWN])
            say(f"It covers {plural(waiting.neutral, 'query', 'queries')} now, whose rarest words are: {rarest}")
        if waiting.beyond_rule and not rule_only:
            show_disclosure(waiting.queries - waiting.neutral, (each.word for each in waiting.beyond_rule))
    if waiting.narrowings and not rule_only:
        say(f"A name tells the source who is asking. It is also sent with each of: {' '.join(waiting.narrowings)}")


def show_disclosure(queries: int, disclosed: Iterable[str]) -> None:
    say(f"{plural(queries, 'query', 'queries')} would disclose these words, the most telling first:")
    for line in ["", *wrap(" ".join(disclosed), 100, initial_indent="  ", subsequent_indent="  "), ""]:
        say(line)


def show_approved(gained: Mapping[str, int]) -> None:
    for source, count in gained.items():
        say(f"Approved {plural(count, 'query', 'queries')} for {source}.")
