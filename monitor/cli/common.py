"""What most commands take: the open home, and the usual options."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from monitor import clock
from monitor.cli.output import printable, progress_bar
from monitor.errors import SeepageError

if TYPE_CHECKING:
    from monitor.store.database import Store

AsJson = Annotated[bool, typer.Option("--json", help="Print lines of JSON in place of a table.")]
ProfileName = Annotated[str, typer.Argument(metavar="PROFILE", help="The profile's name.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


@contextmanager
def open_store() -> Iterator["Store"]:
    from monitor.settings import load_settings
    from monitor.store.database import Store

    with closing(Store(load_settings())) as store:
        yield store


@contextmanager
def open_existing_store() -> Iterator["Store"]:
    """Opens the home, but refuses to create one: SEEPAGE_HOME may just be unset, as in a cron job."""
    from monitor.settings import load_settings
    from monitor.store.database import is_set_up

    if not is_set_up(settings := load_settings()):
        raise SeepageError(f"There is no database for the home {settings.home}. Is SEEPAGE_HOME right?")
    with open_store() as store:
        yield store


@contextmanager
def open_profile(name: str) -> Iterator[tuple["Store", int]]:
    """Opens the home, and yields it with the id of the profile of this name."""
    from monitor.profiles.catalogue import find_profile

    with open_store() as store:
        yield store, find_profile(store, name).id


def every_profile(store: "Store") -> frozenset[int]:
    """Returns the ids of all profiles. Whoever can run the command line holds the key, so sees them all."""
    from monitor.profiles.catalogue import list_profiles

    return frozenset(profile.id for profile in list_profiles(store))


def refresh_profile(store: "Store", profile_id: int) -> None:
    from monitor.profiles.registration import refresh

    with progress_bar() as progress:
        refresh(store, profile_id, progress)


def row_id(written: str) -> int:
    """Parses an id argument, refusing a number that would overflow the database's columns."""
    if not (written.isdecimal() and len(written) < 10):
        raise typer.BadParameter(f"{written} is not an id.")
    return int(written)


def confirm(question: str, yes: bool, flag: str = "--yes") -> None:
    if yes:
        return
    print(printable(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise SeepageError(f"Nothing was changed. Answer yes, or pass {flag}.")


def parse_moment(written: str, zone: ZoneInfo) -> datetime:
    """Parses `now`, or an ISO date with or without a time. Other spellings are ambiguous, so are refused."""
    if written.lower() == "now":
        return clock.now()
    try:
        moment = datetime.fromisoformat(written.strip())
    except ValueError:
        raise SeepageError(f"Write the time {written!r} like 2027-03-01, '2027-03-01 09:00' or 'now'.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
