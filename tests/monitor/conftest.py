import threading
from types import SimpleNamespace

import pytest

from monitor.settings import load_settings
from scoring.inputs import Document, Profile
from scoring.queries.proposals import QueryMode, propose
from tests.support.command import seepage  # noqa: F401
from tests.support.databases import copy_empty_database, open_store
from tests.support.scene import MEMO


@pytest.fixture
def database():
    """A folder's tests can run on PostgreSQL if its conftest imports `tests.support.databases.database` instead."""
    return "sqlite"


@pytest.fixture
def store(database, tmp_path_factory):
    copy_empty_database(settings := load_settings(), tmp_path_factory)
    store = open_store(settings, "empty")
    yield store
    store.close()


@pytest.fixture(scope="session", autouse=True)
def word_lists():
    """Loaded once here, and not again in each forked child."""
    propose(Profile(1, "warm", documents=[Document(1, "memo", MEMO)]), QueryMode.DISCREET)


@pytest.fixture(autouse=True)
def forked_children(monkeypatch):
    """The main thread forks its children, as a command does. The test runner's own thread would prevent that."""

    def active_count():
        return 1 if threading.current_thread() is threading.main_thread() else threading.active_count()

    monkeypatch.setattr("monitor.processes.forkserver.threading", SimpleNamespace(active_count=active_count))
