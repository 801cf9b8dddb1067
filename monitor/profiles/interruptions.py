"""Marks a profile while files are added to it, so that one which a restart left empty or incomplete is known."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from sqlalchemy import select, update

from monitor import clock
from monitor.errors import SeepageError
from monitor.profiles.catalogue import delete_profile, list_profiles
from monitor.store.database import Store
from monitor.store.locks import process_lock
from monitor.store.tables import profiles as tables
from monitor.store.tables.profiles import Profile

CUT_SHORT = "Adding files to “{}” was cut short, so some of them are not watched."
REMEDY = "Add the same files again. Those that it has are passed over."

PATIENCE = 60  # seconds for which adding or syncing files waits for another such job

_FIRST_LOCK = 0x5EE9 << 32  # a profile's id is added to it


@contextmanager
def registering(store: Store, profile_id: int) -> Iterator[None]:
    """Marks the profile until the block ends, or is refused. The lock tells work in progress from work that died."""
    with files_lock(store, profile_id, PATIENCE):
        with store.read() as session:
            before = session.scalar(select(Profile.registering_since).filter_by(id=profile_id))
        _mark(store, profile_id, clock.now())
        try:
            yield
        except SeepageError:
            _mark(store, profile_id, before)
            raise
        _mark(store, profile_id, None)


def was_cut_short(store: Store, profile: Profile) -> bool:
    if profile.registering_since is None:
        return False
    with files_lock(store, profile.id) as free, store.read() as session:
        return free and session.scalar(select(Profile.registering_since).filter_by(id=profile.id)) is not None


def discard_abandoned(store: Store) -> None:
    """Deletes each profile whose registration died before anything was stored in it."""
    contents = (tables.Document, tables.Term, tables.Tripwire, tables.SealedFile)
    for profile in list_profiles(store):
        if was_cut_short(store, profile):
            with store.read() as session:
                filled = any(
                    session.scalar(select(one.profile_id).filter_by(profile_id=profile.id).limit(1)) for one in contents
                )
            if not filled:
                delete_profile(store, profile.id)


@contextmanager
def files_lock(store: Store, profile_id: int, seconds: float = 0) -> Iterator[bool]:
    """Tries for so long to take the lock for adding files to a profile, and yields whether it did."""
    end = time.monotonic() + seconds
    while True:
        with process_lock(store, _FIRST_LOCK + profile_id, f"profile-{profile_id}.lock") as free:
            if free or time.monotonic() >= end:
                yield free
                return
        time.sleep(0.25)


def _mark(store: Store, profile_id: int, since: datetime | None) -> None:
    with store.write() as session:
        session.execute(update(Profile).filter_by(id=profile_id).values(registering_since=since))
