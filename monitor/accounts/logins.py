"""Checks a name and password, with rate limits on failed attempts."""

from datetime import timedelta
from functools import cache

from argon2.exceptions import VerifyMismatchError
from sqlalchemy import delete, func, select

from monitor import clock
from monitor.accounts import audit
from monitor.accounts.users import Account, hasher, name_digest, normalised
from monitor.errors import SeepageError
from monitor.store.database import Store
from monitor.store.tables.accounts import LoginAttempt, User

WINDOW_MINUTES = 15
# The limit for a name alone is the widest, so that one stranger's guesses do not lock its owner out.
MAX_FOR_NAME_AT_ADDRESS = 5
MAX_FOR_ADDRESS = 20
MAX_FOR_NAME = 50


class LoginThrottledError(SeepageError):
    pass


def log_in(store: Store, name: str, password: str, address: str) -> Account:
    attempt = count_attempt(store, name, address)
    with store.read() as session:
        user = session.scalar(select(User).filter_by(name_digest=attempt["name_digest"]))
    if not _verify(user.password_hash if user else None, password) or user is None:
        # An unknown name is not recorded: it is often a password typed in the wrong box.
        audit.record(store, user.name if user else "(unknown)", "failed login", address=address)
        raise SeepageError("The name or the password is wrong.")
    with store.write() as session:
        session.execute(delete(LoginAttempt).filter_by(**attempt))
    return Account.of(user)


def clear_attempts(store: Store, name: str) -> None:
    with store.write() as session:
        session.execute(delete(LoginAttempt).filter_by(name_digest=name_digest(store, name)))


def count_attempt(store: Store, name: str, address: str) -> dict[str, str]:
    """Records and returns an attempt, or raises if there are too many. Counting first stops parallel guesses."""
    attempt = {"name_digest": name_digest(store, name), "address_digest": store.digest(address)}
    tried = select(func.count(LoginAttempt.id))
    limits = [
        (tried.filter_by(**attempt), MAX_FOR_NAME_AT_ADDRESS),
        (tried.filter_by(address_digest=attempt["address_digest"]), MAX_FOR_ADDRESS),
        (tried.filter_by(name_digest=attempt["name_digest"]), MAX_FOR_NAME),
    ]
    with store.write() as session:
        session.execute(delete(LoginAttempt).where(LoginAttempt.at < clock.now() - timedelta(minutes=WINDOW_MINUTES)))
        if any(session.execute(count).scalar_one() >= limit for count, limit in limits):
            raise LoginThrottledError(f"Too many failed logins. Try again in {WINDOW_MINUTES} minutes.")
        session.add(LoginAttempt(**attempt))
    return attempt


def _verify(password_hash: str | None, password: str) -> bool:
    """Checks a password. It takes as long without a hash, so that timing does not reveal which names exist."""
    try:
        hasher.verify(password_hash or _dummy_hash(), normalised(password))
    except VerifyMismatchError:
        return False
    return password_hash is not None


@cache
def _dummy_hash() -> str:
    return hasher.hash("")
