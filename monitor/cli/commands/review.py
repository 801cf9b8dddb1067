"""`seepage review`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import AsJson, ProfileName, every_profile, open_profile, open_store, row_id
from monitor.cli.output import ExitStatus, print_records, say

if TYPE_CHECKING:
    from monitor.findings.actions import Outcome

app = typer.Typer(no_args_is_help=True, help="Confirm, dismiss or annotate findings.")

USER = "command line"
Ids = Annotated[list[int], typer.Argument(metavar="ID", help="Findings, as `seepage findings` numbers them.")]
Copies = Annotated[bool, typer.Option("--copies", help="Also their copies that are in the same state.")]
Seen = Annotated[
    int | None,
    typer.Option(
        metavar="N", parser=row_id, help="The change that `seepage findings` was up to. Override no later one."
    ),
]


@app.command()
def confirm(ids: Ids, copies: Copies = False, seen: Seen = None) -> None:
    """They are leaks. Every version of their pages is kept from now on."""
    from monitor.findings import review

    _act(review.confirm, "Confirmed {}.", ids, USER, seen=seen, copies=copies)


@app.command()
def dismiss(
    ids: Ids,
    reason: Annotated[str, typer.Option(help="Why they are no leak.")],
    copies: Copies = False,
    seen: Seen = None,
) -> None:
    """They stay dismissed until their pages leak something new."""
    from monitor.findings import review

    _act(review.dismiss, "Dismissed {}.", ids, USER, reason, seen=seen, copies=copies)


@app.command()
def taken_down(ids: Ids, copies: Copies = False, seen: Seen = None) -> None:
    """Their hosts have removed them. A scan that still finds one says that it is back."""
    from monitor.findings import review

    _act(review.mark_taken_down, "Marked {} as taken down.", ids, USER, seen=seen, copies=copies)


@app.command()
def reopen(ids: Ids, copies: Copies = False, seen: Seen = None) -> None:
    """They need another look."""
    from monitor.findings import review

    _act(review.reopen, "Reopened {}.", ids, USER, seen=seen, copies=copies)


@app.command()
def note(
    ids: Ids, text: Annotated[str, typer.Option(help="The note.")], copies: Copies = False, seen: Seen = None
) -> None:
    """Add a note to their history."""
    from monitor.findings import review

    _act(review.add_note, "Added the note to {}.", ids, USER, text, seen=seen, copies=copies)


@app.command()
def ignore_site(ids: Ids, seen: Seen = None) -> None:
    """Set aside every open and future finding of their profiles on their hosts."""
    from monitor.findings import review

    _act(
        review.ignore_sites, "Set aside {}, with all that is found on the same site from now on.", ids, USER, seen=seen
    )


@app.command()
def ignored(
    remove: Annotated[int | None, typer.Option(metavar="ID", parser=row_id, help="Stop ignoring this one.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the ignored sites."""
    from monitor.findings import review
    from monitor.profiles.catalogue import list_profiles

    with open_store() as store:
        names = {profile.id: profile.name for profile in list_profiles(store)}
        if remove:
            review.stop_ignoring(store, names, remove, USER)
        sites = review.ignored_sites(store, names)
    records = (
        {"id": one.id, "site": one.site, "profile": names[one.profile_id], "since": one.added_at} for one in sites
    )
    print_records(records, as_json, empty="No site is ignored.")


@app.command()
def public(
    finding_id: Annotated[int, typer.Argument(metavar="ID", help="The finding.")],
    passage: Annotated[int, typer.Option(help="Its number in `seepage findings ID`.")] = 1,
    seen: Seen = None,
) -> None:
    """One of its passages is public, and raises no more alarms on any page."""
    from monitor.findings import review

    done = f"Passage {passage} is public. The next scan clears the other open findings that rest on it alone."
    _act(review.declare_public, done, finding_id, USER, passage, seen=seen)


@app.command()
def make_finding(
    name: ProfileName, url: Annotated[str, typer.Argument(metavar="PAGE", help="Its address in `seepage ranking`.")]
) -> None:
    """Make a finding of a near miss."""
    from monitor.ranking import near_misses

    with open_profile(name) as (store, profile_id):
        page_id = near_misses.page_id_of(store, url)
        finding_id, outcome = near_misses.make_finding(store, every_profile(store), profile_id, page_id, USER)
    say(f"The page is {'now' if outcome.changed else 'already'} finding {finding_id}.")


@app.command()
def undo(ids: Ids, copies: Copies = False) -> None:
    """Take back the last thing that was done to each from the command line."""
    from monitor.findings import undoing

    with open_store() as store:
        tell(undoing.undo(store, every_profile(store), ids, USER, copies=copies), "Undid the last action on {}.")


def tell(outcome: "Outcome", done: str) -> None:
    """Says what an action changed. One that had to leave some findings alone ends as partial."""
    for line in (outcome.sentence(done), *outcome.reasons):
        say(line)
    if outcome.left:
        raise typer.Exit(ExitStatus.PARTIAL)


def _act(action: Callable[..., "Outcome"], done: str, *given: object, seen: int | None, copies: bool = False) -> None:
    from monitor.findings.actions import Scope

    with open_store() as store:
        tell(action(store, every_profile(store), *given, scope=Scope(seen, copies)), done)
