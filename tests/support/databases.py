"""A fixture that runs a test on SQLite and, if it is marked `both_databases`, again on PostgreSQL.

SEEPAGE_TEST_DATABASE_URL names the server.
"""

import os
import secrets
import shutil
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

import pytest
from sqlalchemy import URL, create_engine, make_url

from monitor.store.database import Store, key_path, prepare_home
from monitor.store.engines import connect
from monitor.store.keys import create_key_file
from monitor.store.migrations import migrate

only_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)
only_postgresql = pytest.mark.parametrize("database", ["postgresql"], indirect=True)
_compiled = {}


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, monkeypatch):
    if request.param == "sqlite":
        yield request.param
        return
    with fresh_postgresql() as url:
        monkeypatch.setenv("SEEPAGE_DATABASE_URL", url)
        yield request.param


@contextmanager
def fresh_postgresql():
    if not (server := os.environ.get("SEEPAGE_TEST_DATABASE_URL")):
        pytest.skip("needs PostgreSQL: set SEEPAGE_TEST_DATABASE_URL")
    url, name = make_url(server).set(drivername="postgresql"), f"seepage_test_{secrets.token_hex(6)}"
    engine = create_engine(url, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield url.set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


def open_store(settings, kind):
    """Opens a store that shares its compiled SQL with earlier ones of its kind, of which one may be open at a time.

    Compiling anew would take a fifth of a test's time. Statements are cached by dialect, so that is shared too.
    """

    def connect_warm(url):
        engine = connect(url)
        statements, engine.dialect = _compiled.setdefault((kind, engine.name), ({}, engine.dialect))
        engine.update_execution_options(compiled_cache=statements)
        return engine

    with patch("monitor.store.database.connect", connect_warm):
        return Store(settings)


def copy_empty_database(settings, tmp_path_factory):
    """Gives a new home on SQLite its schema and key, which is quicker than running the migrations again."""
    url = prepare_home(settings)
    if url.get_backend_name() == "sqlite" and not key_path(settings).exists():
        shutil.copyfile(_migrated(tmp_path_factory.getbasetemp() / "empty.db"), url.database)
        create_key_file(key_path(settings))


@cache
def _migrated(path):
    migrate(URL.create("sqlite", database=str(path)))
    return path
