import pytest
from argon2 import PasswordHasher, profiles

from monitor.accounts import users
from monitor.web import context
from tests.monitor.web.client import Client


@pytest.fixture(autouse=True)
def cheap_hashes_and_finished_jobs(monkeypatch):
    """Hashing is made cheap, and background work is waited for."""
    cheap = PasswordHasher.from_parameters(profiles.CHEAPEST)
    monkeypatch.setattr(PasswordHasher, "hash", lambda _, password, real=PasswordHasher.hash: real(cheap, password))
    monkeypatch.setattr(context, "JOB_WAIT_SECONDS", 120)


@pytest.fixture
def analyst(scanned_store):
    """An administrator, signed in to the sample home."""
    return Client(scanned_store).signed_in(users.add(scanned_store, "analyst", admin=True))


@pytest.fixture
def newcomer(store):
    """An administrator, signed in to an empty home."""
    return Client(store).signed_in(users.add(store, "newcomer", admin=True))
