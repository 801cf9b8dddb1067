"""Work that nobody waits for."""

import logging
from collections.abc import Callable
from threading import Thread

from sqlalchemy.exc import OperationalError

from monitor.errors import describe_crash
from monitor.scans.control import start_scan
from monitor.scans.runner import run_scan
from monitor.store.database import Store
from monitor.store.engines import describe_outage
from monitor.store.keys import WrongKeyError

log = logging.getLogger(__name__)


def scan_in_background(store: Store) -> int:
    """Starts or resumes the scan, and gives its id at once. If the process ends first, the next start resumes it."""
    scan_id = start_scan(store)
    Thread(target=unattended, args=[run_scan, store], name="scan", daemon=True).start()
    return scan_id


def unattended(job: Callable[[Store], object], store: Store) -> None:
    """Logs what cuts a job short, in words that quote no page or document. The schedule will take it up again."""
    try:
        job(store)
    except OperationalError as error:
        log.error("%s", describe_outage(error))
    except WrongKeyError as error:
        log.error("%s", error)
    except Exception as error:  # noqa: BLE001 - a thread or APScheduler would log the message
        log.error("Work in the background failed, and will be tried again: %s", describe_crash(error))
