"""`seepage serve`."""

import sys
from typing import Annotated

import typer

from monitor.cli.common import open_store
from monitor.cli.output import say

Port = Annotated[
    int | None, typer.Option(metavar="N", min=0, max=65535, help="In place of SEEPAGE_PORT; 0 takes any free one.")
]


def serve(port: Port = None) -> None:
    """Run the dashboard and the daily schedule."""
    from monitor.accounts.links import first_account_link
    from monitor.web import server

    with open_store() as store:
        if port is not None:
            store.settings.port = port

        def announce() -> None:
            say(f"Seepage is at {store.settings.link('/')}")
            if link := first_account_link(store):
                say(f"Make the first account with this link, which works once: {store.settings.link(link)}")
            sys.stdout.flush()

        server.serve(store, announce)
