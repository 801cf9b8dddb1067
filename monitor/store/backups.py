"""A backup is a SQLite database, whichever kind it was made from. Its values stay encrypted, and it holds no key."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, Connection, insert, select, text
from sqlalchemy.exc import OperationalError

from monitor.errors import SeepageError
from monitor.progress import Progress, no_progress
from monitor.settings import Settings
from monitor.store import migrations
from monitor.store.database import KEY_CHECK, Store, key_path, prepare_home
from monitor.store.keys import Keyring, read_key_file, write_key_file
from monitor.store.private_files import new_private_file, require_new
from monitor.store.raw import raw_tables


def back_up(store: Store, path: Path, progress: Progress = no_progress) -> None:
    """Writes a consistent snapshot of the database, without blocking other processes."""
    require_new(path)
    on_postgresql = store.engine.dialect.name == "postgresql"
    engine = store.engine.execution_options(isolation_level="REPEATABLE READ") if on_postgresql else store.engine
    with new_private_file(path) as draft, engine.connect() as source:
        try:
            with migrations.migrating(_url(draft)) as target:
                migrations.upgrade(target)
                _copy(source, target, progress)
        except OperationalError as error:
            raise SeepageError(f"{path} could not be made: {error.orig}") from None
        with closing(sqlite3.connect(draft)) as finished:
            finished.execute("PRAGMA journal_mode=DELETE")  # so that it can be read where nothing can be written


def restore(settings: Settings, path: Path, key_file: Path | None = None, progress: Progress = no_progress) -> None:
    """Restores a backup, or a SQLite home's database, into an empty database in one transaction."""
    url, own_key = prepare_home(settings), key_path(settings)
    if not key_file and not own_key.exists():
        raise SeepageError("A backup is useless without the key that it was made with. Name its file with --key.")
    with _open_upgraded_copy(path, settings.home) as source, migrations.migrating(url) as target:
        if migrations.current_revision(target):
            raise SeepageError(
                "The database is in use, and restoring never overwrites one. "
                "Set SEEPAGE_HOME to a new folder, or SEEPAGE_DATABASE_URL to an empty database."
            )
        _install_key(source.execute(select(KEY_CHECK)).scalar_one(), key_file or own_key, own_key)
        migrations.upgrade(target)
        _copy(source, target, progress)


def _install_key(key_check: bytes, given: Path, own: Path) -> None:
    Keyring(given).decrypt(key_check)  # or it is the wrong key
    held = read_key_file(own) if own.exists() else []  # these stay, since they may open something else
    if lacking := [key for key in read_key_file(given) if key not in held]:
        write_key_file(own.resolve(), held + lacking, replace=True)


@contextmanager
def _open_upgraded_copy(path: Path, home: Path) -> Iterator[Connection]:
    """Opens a copy of the backup, migrated to this release's schema. The backup itself is left unchanged."""
    if not path.is_file():
        raise SeepageError(f"There is no file {path}.")
    with TemporaryDirectory(prefix="seepage.restoring-", dir=home) as folder:
        _duplicate(path, copy := Path(folder) / "copy")
        with migrations.migrating(_url(copy)) as connection:
            if not migrations.current_revision(connection):
                raise SeepageError(f"{path} is not a backup of Seepage.")
            migrations.upgrade(connection)
            yield connection


def _duplicate(path: Path, copy: Path) -> None:
    try:
        with (
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as original,
            closing(sqlite3.connect(copy)) as duplicate,
        ):
            original.backup(duplicate)
            (state,) = duplicate.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError as error:
        raise SeepageError(f"{path} cannot be copied: {error}.") from None
    except sqlite3.DatabaseError as error:
        state = str(error)
    if state != "ok":
        raise SeepageError(f"{path} is damaged, or is not a backup of Seepage: {state}.")


def _copy(source: Connection, target: Connection, progress: Progress) -> None:
    tables = raw_tables()
    for done, table in enumerate(tables):
        rows = source.execute(select(table.clause).execution_options(yield_per=table.batch_rows))
        for batch in rows.mappings().partitions():
            progress("Copying", done, len(tables))
            target.execute(insert(table.clause), [dict(row) for row in batch])
        if table.counts_ids and (last := _last_id(source, table.clause.name, table.primary_key[0])):
            _set_last_id(target, table.clause.name, table.primary_key[0], last)


def _last_id(connection: Connection, table: str, column: str) -> int | None:
    """Returns the highest id ever assigned, so that a deleted row's id is not reused after a restore."""
    if connection.dialect.name == "postgresql":
        last = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, :column)::regclass)"
    else:
        last = f"SELECT coalesce((SELECT seq FROM sqlite_sequence WHERE name = :table), max({column})) FROM {table}"
    found: int | None = connection.scalar(text(last), {"table": table, "column": column})
    return found


def _set_last_id(connection: Connection, table: str, column: str, last: int) -> None:
    values = {"table": table, "column": column, "last": last}
    if connection.dialect.name == "postgresql":
        connection.execute(text("SELECT setval(pg_get_serial_sequence(:table, :column), :last)"), values)
    elif connection.scalar(text("SELECT sql LIKE '%AUTOINCREMENT%' FROM sqlite_master WHERE name = :table"), values):
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), values)


def _url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))
