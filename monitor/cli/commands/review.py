"""`seepage review`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import AsJson, every_profile, open_store, row_id
from monitor.cli.output import print_records, say
from monitor.rendering import plural

if TYPE_CHECKING:
    from monitor.store.database import Store

app = typer.Typer(no_args_is_help=True, help="Confirm, dismiss or annotate findings.")

USER = "command line"
Ids = Annotated[list[int], typer.Argument(metavar="ID", help="Findings, as `seepage findings` numbers them.")]


@app.command()
def confirm(ids: Ids) -> None:
    """They are leaks. Every version of their pages is kept from now on."""
    from monitor.findings import review

    with _acting("Confirmed", ids) as store:
        review.confirm(store, every_profile(store), ids, USER)


@app.command()
def dismiss(ids: Ids, reason: Annotated[str, typer.Option(help="Why they are no leak.")]) -> None:
    """They stay dismissed until their pages leak something new."""
    from monitor.findings import review

    with _acting("Dismissed", ids) as store:
        review.dismiss(store, every_profile(store), ids, USER, reason)


@app.command()
def taken_down(ids: Ids) -> None:
    """Their hosts have removed them. A scan that still finds one says that it is back."""
    from monitor.findings import review

    with _acting("Marked as taken down:", ids) as store:
        review.mark_taken_down(store, every_profile(store), ids, USER)


@app.command()
def reopen(ids: Ids) -> None:
    """They need another look."""
    from monitor.findings import review

    with _acting("Reopened", ids) as store:
        review.reopen(store, every_profile(store), ids, USER)


@app.command()
def note(ids: Ids, text: Annotated[str, typer.Option(help="The note.")]) -> None:
    """Add a note to their history."""
    from monitor.findings import review

    with _acting("Added the note to", ids) as store:
        review.add_note(store, every_profile(store), ids, USER, text)


@app.command()
def ignore_site(ids: Ids) -> None:
    """Set aside every open and future finding of their profiles on their hosts."""
    from monitor.findings import review

    with _acting("Ignoring the site of", ids) as store:
        review.ignore_sites(store, every_profile(store), ids, USER)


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
) -> None:
    """One of its passages is public, and raises no more alarms on any page."""
    from monitor.findings import review

    with open_store() as store:
        review.declare_public(store, every_profile(store), finding_id, USER, passage - 1)
    say(f"Passage {passage} is public. The next scan clears the other open findings that rest on it alone.")


@app.command()
def undo(ids: Ids) -> None:
    """Take back the last thing that was done to each."""
    from monitor.findings import review

    with _acting("Undid the last action on", ids) as store:
        review.undo(store, every_profile(store), ids, USER)


@contextmanager
def _acting(done: str, ids: list[int]) -> Iterator["Store"]:
    with open_store() as store:
        yield store
    say(f"{done} {plural(len(set(ids)), 'finding')}.")
