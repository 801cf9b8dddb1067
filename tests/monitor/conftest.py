import pytest

from monitor.settings import load_settings
from monitor.store.database import Store
from tests.support.command import seepage  # noqa: F401
from tests.support.databases import copy_empty_database


@pytest.fixture
def database():
    """A folder's tests run on both databases if its conftest imports `tests.support.databases.database` instead."""
    return "sqlite"


@pytest.fixture
def store(database, tmp_path_factory):
    copy_empty_database(settings := load_settings(), tmp_path_factory)
    store = Store(settings)
    yield store
    store.close()
