"""`seepage seal`, for the owner of the documents, and `seepage profile import`, for whoever runs the server."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.commands import profile_add as options
from monitor.cli.commands.queries import show_approved, show_disclosure
from monitor.cli.common import ProfileName, confirm, open_store, refresh_profile
from monitor.cli.output import finish, note, print_table, progress_bar, say
from monitor.errors import SeepageError
from monitor.output.formatting import plural

if TYPE_CHECKING:
    from monitor.analysis.corpus import Corpus
    from scoring.queries.proposals import ProposedQuery


def seal(
    name: ProfileName,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")],
    terms: options.Terms = None,
    term_lists: options.TermLists = None,
    never_send: options.NeverSend = None,
    tripwires: options.Tripwires = None,
    documents: options.Documents = None,
    public: options.Public = None,
    mode: options.Mode = None,
    full_coverage: options.FullCoverage = None,
    struck: Annotated[list[str] | None, typer.Option("--strike", metavar="WORD", help="No query may hold it.")] = None,
    file_names: Annotated[
        bool, typer.Option("--file-names", help="Let the server see and watch the files' names.")
    ] = False,
    approve_queries: Annotated[bool, typer.Option("--approve-queries", help="Approve the queries unseen.")] = False,
) -> None:
    """Write a profile that a server can watch without seeing its documents. Needs no server or database."""
    from monitor.profiles import sealing
    from monitor.profiles.catalogue import checked_name
    from monitor.profiles.ingest import require_existing
    from monitor.profiles.terms import parse_tripwire
    from monitor.store.private_files import new_private_file, require_new
    from scoring.inputs import Profile
    from scoring.queries import proposals
    from scoring.retrieval.fingerprints import PAIR
    from scoring.sealing.file import dump
    from scoring.sealing.seal import SealedProfile

    require_new(output)
    require_existing([*(documents or ()), *(public or ())])
    name, typed = checked_name(name), options.typed_terms(terms or [], term_lists or [], never_send or [])
    wires = [parse_tripwire(tripwire) for tripwire in tripwires or ()]
    secret, published = _read(documents or []), _read(public or [])
    selected = sealing.select_sealable(secret.documents)
    for repeat, first in selected.repeats:
        note(f"Skipped {repeat.name}: it has the same words as {first.name}")
    for short in selected.too_short:
        note(f"Could not seal {short.name}: it has under {PAIR} words. Watch a phrase of it with --tripwire.")
    profile = Profile(0, name, tripwires=wires, documents=selected.kept, public=published.documents)
    profile = sealing.with_terms(profile, typed)
    queries = proposals.propose(
        profile, proposals.QueryMode(mode or "discreet"), full_coverage=bool(full_coverage), struck=struck or ()
    )
    if queries and not approve_queries:
        _ask_approval(queries)
    sealed = SealedProfile.of(profile if file_names else sealing.without_file_names(profile), queries)
    with new_private_file(output) as draft:
        draft.write_bytes(dump(sealed))
    if profile.documents and not file_names:
        say("The server will know the documents only by these numbers, so keep this list:")
        print_table(["Document", "File"], ([document.id, document.name] for document in profile.documents))
    say(f"Sealed {plural(len(profile.documents), 'document')} and {plural(len(queries), 'query', 'queries')}.")
    for line in sealing.what_goes_unwatched(file_names=file_names) if profile.documents else ():
        say(line)
    say(f"On the server, run `seepage profile import {output.name}`.")
    finish(found=False, partial=bool(secret.unreadable or published.unreadable or selected.too_short))


def import_(
    file: Annotated[Path, typer.Argument(help="Written by `seepage seal`.")],
    name: Annotated[str | None, typer.Option(help="In place of the name that its owner gave it.")] = None,
    replace: Annotated[str | None, typer.Option(metavar="PROFILE", help="The sealed profile to renew.")] = None,
    approve_queries: options.ApproveQueries = False,
) -> None:
    """Watch a sealed profile."""
    from monitor.profiles import catalogue, seals
    from monitor.profiles.queries import approvals

    if name and replace:
        raise SeepageError("--name is for a new profile and --replace for an existing one. Give one of them.")
    with file.open("rb") as opened:
        data = opened.read(seals.MAX_BYTES + 1)
    with open_store() as store:
        if replace:
            seals.replace_seal(store, profile_id := catalogue.find_profile(store, replace).id, data)
        else:
            profile_id = seals.import_seal(store, data, name)
        refresh_profile(store, profile_id)
        if approve_queries:
            show_approved(approvals.approve(store, profile_id))
        options.show_next_step(store, profile_id, catalogue.get_profile(store, profile_id).name)


def _read(paths: Sequence[Path]) -> "Corpus":
    from monitor.analysis.corpus import read_corpus

    with progress_bar() as progress:
        corpus = read_corpus(paths, progress)
    for path, reason in corpus.skipped:
        note(f"Skipped {path}: {reason}")
    for path, reason in corpus.unreadable:
        note(f"Could not read {path}: {reason}")
    return corpus


def _ask_approval(queries: Sequence["ProposedQuery"]) -> None:
    from scoring.queries.disclosure import disclosure

    for query in queries:
        say(query.text)
    say()
    show_disclosure(len(queries), (each.word for each in disclosure(query.text for query in queries)))
    say("Whoever has the file can read them, and the server sends them to the search services that it uses.")
    confirm("Approve them? If not, seal again with --strike WORD or --queries=none.", False, "--approve-queries")
