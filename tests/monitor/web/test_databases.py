from contextlib import closing

import pytest

from monitor.accounts import users
from monitor.settings import load_settings
from monitor.store.database import Store
from tests.monitor.web.client import Client, notice
from tests.monitor.web.test_guards import PAGES
from tests.support.databases import database  # noqa: F401

pytestmark = pytest.mark.both_databases


def test_accounts_and_every_page_work_on_either_database(database):  # noqa: F811
    with closing(Store(load_settings())) as store:
        client = Client(store).signed_in(users.add(store, "analyst", "four plain words here", admin=True))
        assert "registered" in notice(client.submit("/profiles/new", name="Cells", terms="anode", restricted="on"))
        client.submit("/reports")
        for path in PAGES:
            assert client.get(path).status_code < 500, path
        guesses = [client.post("/login", data={"name": "analyst", "password": "guess"}) for _ in range(6)]
        assert [guess.status_code for guess in guesses] == [400] * 5 + [429]
        client.submit("/profiles/1/delete", understood="on")
        assert "No profiles yet" in client.read("/profiles")
