"""Brings a database up to this release's schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from sqlalchemy import URL, Connection, func, inspect, select, text

from monitor.errors import SeepageError
from monitor.store.engines import connect

_MIGRATION_LOCK = 0x5EE9A6E


def latest_revision() -> str:
    """Returns the newest revision. It reads the file names, which spares a current home the import of Alembic."""
    names = (file.name for file in files("seepage_migrations").joinpath("versions").iterdir())
    return max(name.partition("_")[0] for name in names if name[0].isdigit())


def current_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision and revision > latest_revision():
        raise SeepageError("This database was made by a newer release of Seepage. Upgrade Seepage to open it.")
    return revision


def migrate(url: URL) -> None:
    with migrating(url) as connection:
        upgrade(connection)


@contextmanager
def migrating(url: URL) -> Iterator[Connection]:
    """Opens a transaction in which no other process can change the schema."""
    # With foreign keys on, SQLite's way of altering a table would delete the rows that refer to it.
    engine = connect(url, foreign_keys=False)
    try:
        with engine.execution_options(writes=True).begin() as connection:
            if connection.dialect.name == "postgresql":
                connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            yield connection
    finally:
        engine.dispose()


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "seepage_migrations:.")
    command.upgrade(config, "head")
