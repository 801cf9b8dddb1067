import pytest
from fastapi.testclient import TestClient

from monitor.accounts import credentials, users
from monitor.web.app import create_app
from tests.monitor.scans.conftest import fetchers, harness  # noqa: F401


def token_of(store, name, **role):
    return credentials.issue(store, credentials.CredentialKind.TOKEN, users.add(store, name, **role).id)


def client(store, name="analyst"):
    """For the API as the dashboard serves it."""
    headers = {"Authorization": f"Bearer {token_of(store, name)}"}
    return TestClient(create_app(store), base_url="http://127.0.0.1/api", headers=headers)


@pytest.fixture
def api(scanned_store):
    return client(scanned_store)
