"""A fixture that runs a test on SQLite and, if it is marked `both_databases`, again on PostgreSQL.

SEEPAGE_TEST_DATABASE_URL names the server.
"""

import atexit
import os
import secrets
import shutil
from contextlib import ExitStack, contextmanager
from functools import cache
from unittest.mock import patch

import pytest
from sqlalchemy import URL, NullPool, create_engine, make_url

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
    name = f"seepage_test_{secrets.token_hex(6)}"
    _administer(f"CREATE DATABASE {name}")
    try:
        yield _server().set(database=name).render_as_string(hide_password=False)
    finally:
        _administer(f"DROP DATABASE {name} WITH (FORCE)")


def _server():
    if not (server := os.environ.get("SEEPAGE_TEST_DATABASE_URL")):
        pytest.skip("needs PostgreSQL: set SEEPAGE_TEST_DATABASE_URL")
    return make_url(server).set(drivername="postgresql")


def _administer(*statements):
    with create_engine(_server(), isolation_level="AUTOCOMMIT", poolclass=NullPool).connect() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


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
    """Gives a new home its schema and key, which is quicker than running the migrations again."""
    url = prepare_home(settings)
    if key_path(settings).exists():
        return
    if url.get_backend_name() == "sqlite":
        shutil.copyfile(_migrated(tmp_path_factory.getbasetemp() / "empty.db"), url.database)
    else:
        _administer(f"DROP DATABASE {url.database}", f"CREATE DATABASE {url.database} TEMPLATE {_template()}")
    create_key_file(key_path(settings))


@cache
def _template():
    url = make_url((kept := ExitStack()).enter_context(fresh_postgresql()))
    atexit.register(kept.close)
    migrate(url)
    return url.database


@cache
def _migrated(path):
    migrate(URL.create("sqlite", database=str(path)))
    return path
