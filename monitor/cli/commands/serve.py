"""`seepage serve`, and `seepage demo`, which serves a temporary home."""

import signal
import sys
from typing import Annotated

import typer

from monitor.cli.common import open_store
from monitor.cli.output import progress_bar, say
from monitor.output.formatting import plural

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


def demo(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The dashboard's port; by default, any free one.")
    ] = 0,
) -> None:
    """Scan a made-up web for a made-up company's secrets.

    It prints a link to the findings, needs no internet, and neither reads nor changes your own home.
    """
    from monitor.accounts import links, users
    from monitor.demo.company import demo_home, register_samples
    from monitor.demo.tour import describe_findings
    from monitor.reports.building import make_report
    from monitor.scans.runner import run_scan
    from monitor.web import server

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the home is removed then too
    with demo_home() as store:
        say("Quillon Power is a made-up battery maker. Registering its documents, and searching a made-up web...")
        with progress_bar() as progress:
            register_samples(store, progress)
            scan = run_scan(store, progress)
        say(f"{plural(scan.searches, 'search', 'searches')} led to {plural(scan.checked, 'page')}.")
        for line in describe_findings(store):
            say(line)
        make_report(store)
        store.settings.port = port
        link = links.sign_in_link(store, users.add(store, "demo", admin=True))

        def announce() -> None:
            say(f"See the evidence with this link, which works once: {store.settings.link(link)}")
            say("Ctrl+C ends the demo and removes all that it stored.")
            sys.stdout.flush()

        server.serve(store, announce)
