"""Serves the dashboard and runs the schedule until the process is told to stop."""

import gc
import logging
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from monitor.errors import SeepageError
from monitor.schedule import scheduler
from monitor.settings import Settings
from monitor.store.database import Store
from monitor.web.app import create_app


def serve(store: Store, ready: Callable[[], None]) -> None:
    """Serves, and calls `ready` once the port is open. Port 0 in the settings is replaced by the real one first."""
    _start_logging()
    with listen(store.settings) as listener, suppress(KeyboardInterrupt), scheduler.running(store):
        server = web_server(store)
        ready()
        server.run([listener])


def listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.listen else socket.AF_INET
    try:
        listener = socket.create_server((settings.listen, settings.port), family=family)
    except OSError as error:
        raise SeepageError(
            f"Cannot listen on {settings.listen}, port {settings.port}: {error.strerror}. "
            "Is Seepage running already? If not, choose another with --port or SEEPAGE_LISTEN."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    settings.port = listener.getsockname()[1]
    return listener


def web_server(store: Store) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(store),
        access_log=False,  # it would show the codes of one-time links; `middleware` logs paths alone
        log_config=None,
        server_header=False,
        forwarded_allow_ips=list(store.settings.trusted_proxies),
        timeout_graceful_shutdown=3,
    )
    gc.freeze()  # or a page that makes many objects would pay for sweeps through every imported library
    return uvicorn.Server(config)


def _start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("monitor").setLevel(logging.INFO)  # libraries stay quiet: theirs would name URLs and queries
