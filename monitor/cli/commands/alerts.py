"""`seepage alerts`."""

import sys
from enum import StrEnum
from getpass import getpass
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import AsJson, open_store
from monitor.cli.output import finish, note, print_records, say
from monitor.output.formatting import plural

if TYPE_CHECKING:
    from monitor.store.database import Store

app = typer.Typer(no_args_is_help=True, help="Where leaks, the daily report and failures are told.")

Url = Annotated[str | None, typer.Argument(help="Leave it out to be asked, which keeps it from the shell's history.")]
Name = Annotated[str, typer.Option(help="What to call it in lists.")]
ChannelId = Annotated[int, typer.Argument(metavar="ID", help="As `seepage alerts list` shows it.")]


class TopicChoice(StrEnum):
    """A copy of `AlertTopic`, so that `--help` need not import SQLAlchemy."""

    LEAKS = "leaks"
    REPORT = "report"
    FAILURES = "failures"


@app.command()
def add(
    url: Url = None,
    name: Name = "",
    only: Annotated[list[TopicChoice] | None, typer.Option(help="Tell it only of this. May be repeated.")] = None,
    details: Annotated[bool, typer.Option("--details", help="Let alerts name profiles, documents and sites.")] = False,
    user: Annotated[str | None, typer.Option(help="Also tell it of this user's restricted profiles.")] = None,
    webhook: Annotated[bool, typer.Option("--webhook", help="Post signed JSON to it, and print the secret.")] = False,
) -> None:
    """Add a channel by its Apprise URL (mail, Slack, Teams and many more), or a webhook by its own."""
    from monitor.accounts.users import find_account
    from monitor.alerts.channels import add_channel, add_webhook
    from monitor.store.tables.alerts import AlertTopic

    with open_store() as store:
        topics = [AlertTopic(topic) for topic in only or TopicChoice]
        user_id = find_account(store, user).id if user else None
        if not webhook:
            _added(store, add_channel(store, url or _ask(), name, topics=topics, details=details, user_id=user_id))
            return
        channel_id, secret = add_webhook(store, url or _ask(), name, topics=topics, details=details, user_id=user_id)
        _audit(store, "add channel", channel_id)
    note(f"Added channel {channel_id}. Give its receiver this secret, which is not shown again:")
    say(secret)


@app.command()
def heartbeat(url: Url = None, name: Name = "") -> None:
    """Add a URL that `serve` fetches every 15 minutes, so that an outside monitor notices when it is down."""
    from monitor.alerts.channels import add_heartbeat

    with open_store() as store:
        _added(store, add_heartbeat(store, url or _ask(), name))


@app.command()
def change(
    channel_id: ChannelId,
    name: Annotated[str | None, typer.Option(help="What to call it in lists.")] = None,
    new_url: Annotated[bool, typer.Option("--new-url", help="Ask for a new URL.")] = False,
    only: Annotated[list[TopicChoice] | None, typer.Option(help="Tell it only of this. May be repeated.")] = None,
    details: Annotated[bool | None, typer.Option(help="Whether alerts name profiles, documents and sites.")] = None,
    user: Annotated[str | None, typer.Option(help="Tell it of this user's restricted profiles; '' for none.")] = None,
) -> None:
    """Change a channel. What is left out stays as it is, and so do the alerts that wait for it."""
    from monitor.accounts.users import find_account
    from monitor.alerts.channels import change_channel, get_channel
    from monitor.store.tables.alerts import AlertTopic

    with open_store() as store:
        was = get_channel(store, channel_id)
        change_channel(
            store,
            channel_id,
            url=_ask() if new_url else None,
            name=was.name if name is None else name,
            topics=[AlertTopic(topic) for topic in only] if only else was.topics,
            details=was.details if details is None else details,
            user_id=was.user_id if user is None else find_account(store, user).id if user else None,
        )
        _audit(store, "change channel", channel_id)
    say(f"Changed channel {channel_id}.")


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the channels, and how they last fared."""
    from monitor.alerts.channels import list_channels

    with open_store() as store:
        channels = list_channels(store)
    shown = ("id", "name", "topics", "details", "user", "waiting", "delivered_at", "failure")
    rows = (vars(one) if as_json else {name: getattr(one, name) for name in shown} for one in channels)
    print_records(rows, as_json, empty="There is no channel yet. Add one with `seepage alerts add`.")


@app.command("test")
def try_channel(channel_id: ChannelId) -> None:
    """Send a channel a harmless message, and say whether it was delivered."""
    from monitor.alerts import delivery

    with open_store() as store:
        failure = delivery.try_channel(store, channel_id)
    say(f"Not delivered. {failure}" if failure else "Delivered.")
    finish(found=False, partial=failure is not None)


@app.command()
def remove(channel_id: ChannelId) -> None:
    """Remove a channel, with the alerts that wait for it."""
    from monitor.alerts.channels import remove_channel

    with open_store() as store:
        _audit(store, "remove channel", channel_id)
        remove_channel(store, channel_id)
    say(f"Removed channel {channel_id}.")


def send_due(store: "Store") -> None:
    """Delivers alerts after a scan, since `seepage serve` may not be running."""
    from monitor.alerts.delivery import deliver

    if waiting := deliver(store):
        note(f"{plural(waiting, 'alert')} not yet delivered, to be tried again. See `seepage alerts list`.")


def _ask() -> str:
    return getpass("URL: ") if sys.stdin.isatty() else sys.stdin.readline()


def _audit(store: "Store", action: str, channel_id: int) -> None:
    from monitor.accounts import audit
    from monitor.alerts.channels import get_channel

    audit.record(store, audit.COMMAND_LINE, action, get_channel(store, channel_id).summary)


def _added(store: "Store", channel_id: int) -> None:
    _audit(store, "add channel", channel_id)
    say(f"Added channel {channel_id}. Try it with `seepage alerts test {channel_id}`.")
