from contextlib import closing

import pytest

from tests.monitor.scans.conftest import database, fetchers, harness  # noqa: F401
from tests.support.mail import MailServer
from tests.support.scene import copy_sample_home


@pytest.fixture
def mail():
    with MailServer() as server:
        yield server


@pytest.fixture
def scanned_store(tmp_path_factory, tmp_path):
    with closing(copy_sample_home(tmp_path_factory, tmp_path / "home")) as store:
        yield store
