import pytest

from monitor.settings import load_settings
from tests.support.command import seepage  # noqa: F401
from tests.support.databases import copy_empty_database, open_store


@pytest.fixture
def database():
    """A folder's tests run on both databases if its conftest imports `tests.support.databases.database` instead."""
    return "sqlite"


@pytest.fixture
def store(database, tmp_path_factory):
    copy_empty_database(settings := load_settings(), tmp_path_factory)
    store = open_store(settings, "empty")
    yield store
    store.close()
