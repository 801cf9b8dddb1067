"""Connections to SQLite or PostgreSQL, set up so that transactions mean the same on both."""

import sqlite3
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError

from monitor.errors import SeepageError
from monitor.settings import Settings

DATABASE_FILE = "seepage.db"
LOCK_WAIT_SECONDS = 60
# A machine that loses power closes no connection. Left to itself, TCP would take two hours to notice, and for all that
# time the server would hold that machine's locks, or we would wait for the server's answer.
_KEEPALIVES = {"keepalives_idle": "15", "keepalives_interval": "5", "keepalives_count": "3"}


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.home / DATABASE_FILE))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise SeepageError("SEEPAGE_DATABASE_URL must look like postgresql://user:password@host/database.")
    return url.set(drivername="postgresql+psycopg", query={"connect_timeout": "15", **_KEEPALIVES, **url.query})


def connect(url: URL, *, foreign_keys: bool = True) -> Engine:
    return _connect_sqlite(url, foreign_keys) if url.get_backend_name() == "sqlite" else _connect_postgresql(url)


def describe_outage(error: DatabaseError) -> str:
    """Describes a locked, full, damaged or unreachable database. Use it for no other error: those quote values."""
    return f"The database cannot be used: {' '.join(str(error.orig).split())}"


def _connect_postgresql(url: URL) -> Engine:
    try:
        engine = create_engine(url, hide_parameters=True, pool_pre_ping=True)
    except ModuleNotFoundError:
        raise SeepageError("PostgreSQL needs an extra: install seepage[postgres].") from None

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.execute("; ".join(f"SET tcp_{name} = {value}" for name, value in _KEEPALIVES.items()))
        connection.execute("SET tcp_user_timeout = '30s'")  # keepalives are not sent while a reply is under way
        connection.commit()

    return engine


def _connect_sqlite(url: URL, foreign_keys: bool) -> Engine:
    # Without an isolation level the driver leaves BEGIN to us, which also makes schema changes roll back.
    options = {"timeout": LOCK_WAIT_SECONDS, "isolation_level": None}
    engine = create_engine(url, hide_parameters=True, connect_args=options, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")
        connection.execute(f"PRAGMA foreign_keys={int(foreign_keys)}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A transaction that reads and then writes would fail at once, instead of waiting, if another wrote between.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")

    return engine
