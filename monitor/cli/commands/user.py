"""`seepage user`: accounts, for whoever has the server's command line."""

from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import AsJson, ProfileName, open_profile, open_store
from monitor.cli.output import note, print_records, say

if TYPE_CHECKING:
    from monitor.accounts.users import Account
    from monitor.store.database import Store

app = typer.Typer(no_args_is_help=True, help="Manage who can sign in to the dashboard.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The user's name.")]


@app.command("list")
def list_users(as_json: AsJson = False) -> None:
    """List the users."""
    from monitor.accounts import users

    with open_store() as store:
        records = ({"name": user.name, "admin": user.admin} for user in users.list_accounts(store))
        print_records(records, as_json, empty="There are no users. `seepage serve` prints a link to make the first.")


@app.command()
def add(name: Name, admin: Annotated[bool, typer.Option("--admin", help="Make an administrator.")] = False) -> None:
    """Add a user, and print a link by which they choose a password. The first user is an administrator."""
    from monitor.accounts import audit, users

    with open_store() as store:
        account = users.add(store, name, admin=admin or not users.list_accounts(store))
        audit.record(store, audit.COMMAND_LINE, "invite user", account.name)
        _print_password_link(store, account)


@app.command()
def reset(name: Name) -> None:
    """Void a user's password, company sign-in and sessions, and print a link by which they choose a password."""
    from monitor.accounts import audit, logins, users

    with open_store() as store:
        account = users.find_account(store, name)
        users.reset(store, account.id)
        logins.clear_attempts(store, name)
        audit.record(store, audit.COMMAND_LINE, "reset password", account.name)
        _print_password_link(store, account)


@app.command()
def remove(
    name: Name,
    successor: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who takes over the restricted profiles that nobody else sees.")
    ] = None,
) -> None:
    """Remove a user, with their sessions and API tokens."""
    from monitor.accounts import audit, users

    with open_store() as store:
        successor_id = users.find_account(store, successor).id if successor else None
        account = users.remove(store, users.find_account(store, name).id, successor_id=successor_id)
        audit.record(
            store,
            audit.COMMAND_LINE,
            "remove user",
            account.name + (f", succeeded by {successor}" if successor else ""),
        )
        note(f"Removed {account.name}.")


@app.command()
def grant(name: Name, profile: ProfileName) -> None:
    """Let a user see a restricted profile."""
    from monitor.accounts import access, audit, users

    with open_profile(profile) as (store, profile_id):
        account = users.find_account(store, name)
        access.grant(store, profile_id, account.id)
        audit.record(store, audit.COMMAND_LINE, "grant access", f"/profiles/{profile_id} {account.name}")
        note(f"{account.name} can see this profile.")


def _print_password_link(store: "Store", account: "Account") -> None:
    from monitor.accounts.links import password_link

    note(f"Give {account.name} this link to choose a password. It works once, for three days.")
    say(store.settings.link(password_link(store, account)))
