"""Locks between processes, which work alike on SQLite and PostgreSQL."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager

from sqlalchemy import func, select, text
from sqlalchemy.orm import Session

from monitor.store.database import Store

_WRITERS_LOCK = 0x5EE9A6F
_SCAN_LOCK = 0x5EE9A70
_THROTTLE_LOCK = 0x5EE9A71
_POLLS_LOCK = 0x5EE9A7F
SCAN_LOCK_FILE = "scan.lock"


@contextmanager
def exclusive(store: Store) -> Iterator[Session]:
    """Opens a write transaction that no other exclusive one overlaps. On SQLite, every write is one.

    What it reads therefore still holds when it commits, and the ids that it draws rise in the order of commits.
    """
    with store.write() as session:
        if store.engine.dialect.name == "postgresql":
            session.execute(select(func.pg_advisory_xact_lock(_WRITERS_LOCK)))
        yield session


@contextmanager
def throttle_write(store: Store) -> Iterator[Session]:
    """Opens a PostgreSQL transaction on the hosts' rate limits. It has its own lock, so waits for no scan step."""
    with store.write() as session:
        session.execute(select(func.pg_advisory_xact_lock(_THROTTLE_LOCK)))
        yield session


def scan_lock(store: Store, *, of_polls: bool = False) -> AbstractContextManager[bool]:
    """The lock for running the scan in this process, or that for running the polls."""
    return (
        process_lock(store, _POLLS_LOCK, "polls.lock") if of_polls else process_lock(store, _SCAN_LOCK, SCAN_LOCK_FILE)
    )


@contextmanager
def process_lock(store: Store, number: int, file: str) -> Iterator[bool]:
    """Tries to take a lock, and yields whether it did. A kill releases it. SQLite has a file for its number."""
    if store.engine.dialect.name == "postgresql":
        connection = store.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        connection.detach()  # from the pool, so that closing it ends the session and with it the lock
        with closing(connection):
            yield bool(connection.scalar(select(func.pg_try_advisory_lock(number))))
        return
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        try:
            held.enter_context(FileLock(store.settings.home / file, blocking=False, mode=0o600))
            free = True
        except Timeout:
            free = False
        yield free


def is_scan_locked(session: Session, *, of_polls: bool = False) -> bool:
    """Whether a process holds `scan_lock`, on PostgreSQL. Trying the lock would make workers see each other."""
    held = text(
        "SELECT count(*) FROM pg_locks JOIN pg_database ON pg_database.oid = database"
        " WHERE locktype = 'advisory' AND objid = :lock AND datname = current_database()"
    )
    return bool(session.scalar(held, {"lock": _POLLS_LOCK if of_polls else _SCAN_LOCK}))
