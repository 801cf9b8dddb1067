"""`seepage profile add`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli.commands.queries import show_approved
from monitor.cli.commands.records import show_tables
from monitor.cli.common import ProfileName, open_store, parse_moment
from monitor.cli.output import finish, note, progress_bar, say
from monitor.errors import NotFoundError, SeepageError
from monitor.output.formatting import plural
from monitor.progress import Progress

if TYPE_CHECKING:
    from monitor.profiles.ingest import IngestResult
    from monitor.profiles.registration import IngestResults, ProfileAdditions
    from monitor.profiles.term_input import TermInput
    from monitor.store.database import Store
    from monitor.store.tables.profiles import QueryMode

Terms = Annotated[
    list[str] | None, typer.Option("--term", metavar="WORDS[|ALIAS]...[=WEIGHT]", help="One to three words.")
]
TermLists = Annotated[
    list[Path] | None, typer.Option("--terms", metavar="FILE", help="A table: term, weight, aliases, never send.")
]
NeverSend = Annotated[list[str] | None, typer.Option(metavar="WORDS", help="A term that no query may hold.")]
Tripwires = Annotated[
    list[str] | None,
    typer.Option("--tripwire", metavar="PHRASE[ + PHRASE]...[~WORDS]", help="Its mere presence is a finding."),
]
Organisation = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A public name, brand or domain to search new pages for.")
]
Documents = Annotated[list[Path] | None, typer.Option(metavar="PATH", help="Confidential files or folders.")]
Public = Annotated[list[Path] | None, typer.Option(metavar="PATH", help="Published or stock text.")]
ApproveQueries = Annotated[
    bool,
    typer.Option("--approve-queries", help="Approve the rule and all queries unseen, for the sources enabled now."),
]
Mode = Annotated[
    Literal["discreet", "thorough", "none"] | None,
    typer.Option("--queries", help="Neutral words (the default), everyday and rare words, or no searching."),
]
FullCoverage = Annotated[
    bool | None, typer.Option("--full-coverage/--no-full-coverage", help="A query for every passage, beyond 30.")
]

_MOST_NAMED = 10


def add(
    name: ProfileName,
    terms: Terms = None,
    term_lists: TermLists = None,
    never_send: NeverSend = None,
    tripwires: Tripwires = None,
    organisation: Organisation = None,
    documents: Documents = None,
    public: Public = None,
    excludes: Annotated[
        list[str] | None, typer.Option("--exclude", metavar="PATTERN", help="Files to skip, as in .gitignore.")
    ] = None,
    released: Annotated[str | None, typer.Option(metavar="TIME", help="From when that text is public.")] = None,
    mode: Mode = None,
    full_coverage: FullCoverage = None,
    approve_queries: ApproveQueries = False,
) -> None:
    """Register a profile, or add to one. Its folders are synced before each scan."""
    from monitor.profiles import ingest, registration
    from monitor.profiles.queries import approvals
    from monitor.profiles.terms import parse_tripwire
    from monitor.store.tables.profiles import QueryMode

    if released and not public:
        raise SeepageError("--released says when the text given with --public became public. Give both.")
    if excludes and not any(path.is_dir() for path in (*(documents or ()), *(public or ()))):
        raise SeepageError("--exclude applies to a folder. Give it with --documents or --public.")
    ingest.require_existing([*(documents or ()), *(public or ())])
    with open_store() as store:
        approvals.recipients(store.settings)  # a misspelt source is told before the long work, not after it
        additions = registration.ProfileAdditions(
            terms=typed_terms(terms or [], term_lists or [], never_send or []),
            tripwires=[parse_tripwire(tripwire) for tripwire in tripwires or ()],
            organisation=organisation or (),
            documents=documents or (),
            public=public or (),
            excludes=excludes or (),
            released_at=parse_moment(released, store.settings.timezone) if released else None,
        )
        with progress_bar() as progress:
            profile_id, results = _register(store, name, additions, progress, mode and QueryMode(mode), full_coverage)
        for kind, result in results:
            show_result(f"{kind.capitalize()} files", result)
        show_tables(store, profile_id, name, {file for _, result in results for file in result.added + result.changed})
        if approve_queries:
            show_approved(approvals.approve(store, profile_id))
        show_next_step(store, profile_id, name)
    finish(found=False, partial=any(result.unreadable for _, result in results))


def typed_terms(written: list[str], lists: list[Path], never_send: list[str]) -> list["TermInput"]:
    from dataclasses import replace

    from monitor.profiles.term_input import parse_term
    from monitor.profiles.term_tables import read_terms

    listed = [term for path in lists for term in read_terms(path.read_bytes(), str(path))]
    return [*listed, *map(parse_term, written), *(replace(parse_term(words), never_send=True) for words in never_send)]


def _register(
    store: "Store",
    name: str,
    additions: "ProfileAdditions",
    progress: Progress,
    mode: "QueryMode | None",
    full_coverage: bool | None,
) -> tuple[int, "IngestResults"]:
    from monitor.profiles.catalogue import change_profile, find_profile
    from monitor.profiles.registration import register, register_new

    try:
        profile_id = find_profile(store, name).id
    except NotFoundError:
        return register_new(store, name, additions, progress, mode=mode, full_coverage=full_coverage)
    change_profile(store, profile_id, query_mode=mode, full_coverage=full_coverage)
    return profile_id, register(store, profile_id, additions, progress)


def show_result(title: str, result: "IngestResult") -> None:
    for path, reason in result.skipped[:_MOST_NAMED]:
        note(f"Skipped {path}: {reason}")
    if len(result.skipped) > _MOST_NAMED:
        reasons = [f"{count:,} {reason}" for reason, count in Counter(why for _, why in result.skipped).most_common()]
        note(f"Skipped {len(result.skipped):,} in all: {', '.join(reasons)}.")
    for path, reason in result.unreadable:
        note(f"Could not read {path}: {reason}")
    for path, part in result.incomplete:
        note(f"Left out of {path}: {part}")
    for name in result.removed:
        note(f"No longer watching {name}: it has left the folder")
    counts = [f"{len(files):,} {fate}" for fate, files in vars(result).items() if files and fate != "incomplete"]
    say(f"{title}: {', '.join(counts) or 'none found'}.")


def show_next_step(store: "Store", profile_id: int, name: str) -> None:
    import shlex

    from monitor.profiles.catalogue import get_profile
    from monitor.profiles.organisation import list_names, unsendable_names
    from monitor.profiles.queries.gaps import (
        documents_without_queries,
        gaps,
        is_served_by_names,
        unsendable_terms,
        what_else_watches,
    )
    from monitor.profiles.queries.status import query_status
    from monitor.profiles.seals import sealed_counts
    from monitor.profiles.terms import list_terms

    status, terms = query_status(store, profile_id), list_terms(store, profile_id)
    searches = get_profile(store, profile_id).query_mode != "none"
    is_served = is_served_by_names(store, profile_id)
    besides = "is sealed" if sealed_counts(store, profile_id) else plural(len(terms), "term")
    say(f"{name} has {plural(status.documents, 'document')} and {besides}.")
    if status.waiting:
        review = f"seepage queries approve {shlex.quote(name)}"
        say(f"Waiting for approval: {plural(status.waiting, 'query', 'queries')}. Review with `{review}`.")
    elif not status.approved:
        means = "`seepage check`" + ", the searches for the organisation's name" * is_served
        say(f"No query searches for it. Only {means} and watched sites, feeds and archives will find a leak.")
    if found := gaps(store, [profile_id]) if status.withdrew_legacy or (status.approved and not status.waiting) else []:
        note(f"{found[0].message} {found[0].remedy}")
    elif without := documents_without_queries(store, profile_id) if status.queries else 0:
        lacking = f"{plural(without, 'document has', 'documents have')} too few neutral words for a query."
        note(f"{lacking} {what_else_watches(store, profile_id)}")
    if status.documents and searches and not (is_served or list_names(store, profile_id)):
        say("To find retellings and translations too, add your organisation's public name with --organisation.")
    if names := unsendable_names(store, profile_id):
        note(f"Not searched for, since a word of it is struck, never-send or in a tripwire: {', '.join(names)}.")
    if unsendable := unsendable_terms(store, profile_id):
        named = ", ".join(unsendable[:_MOST_NAMED]) + ", …" * (len(unsendable) > _MOST_NAMED)
        note(f"No query is made for a term with a figure or an address: {named}. `seepage queries add` takes your own.")
