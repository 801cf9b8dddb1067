"""The public names, brands and domains of a profile's organisation."""

import re
from collections.abc import Iterable

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from monitor.errors import NotFoundError, SeepageError
from monitor.profiles.catalogue import folded_digest, profile_row, tidy
from monitor.profiles.queries.proposals import forbidden_in, sync_term_queries
from monitor.store.database import Store
from monitor.store.tables.profiles import OrganisationName

MAX_LENGTH = 100
MAX_NAMES = 100  # for a profile

_WEB_ADDRESS = re.compile(r"(?:https?://(?:www\.)?|www\.)([^\s/?#]+)\S*", re.IGNORECASE)
_QUOTES = re.compile('["“”„«»]')


def organisation_names(session: Session, profile_id: int) -> list[str]:
    """Returns the profile's names in the order that they were added."""
    names = select(OrganisationName.name).filter_by(profile_id=profile_id).order_by(OrganisationName.id)
    return list(session.scalars(names))


def list_names(store: Store, profile_id: int) -> list[str]:
    with store.read() as session:
        return organisation_names(session, profile_id)


def add_names(store: Store, profile_id: int, names: Iterable[str]) -> list[str]:
    """Adds and returns the names that the profile lacks, whatever their case. Their searches wait for approval."""
    new = {folded_digest(store, name): name for name in map(checked_name, names)}
    if not new:
        return []
    with store.write() as session:
        profile_row(session, profile_id, lock=True)
        known = set(session.scalars(select(OrganisationName.digest).filter_by(profile_id=profile_id)))
        if len(known | new.keys()) > MAX_NAMES:
            raise SeepageError(f"A profile can have up to {MAX_NAMES} names of its organisation.")
        new = {digest: name for digest, name in new.items() if digest not in known}
        session.add_all(OrganisationName(profile_id=profile_id, name=name, digest=key) for key, name in new.items())
        sync_term_queries(store, session, profile_id)
    return list(new.values())


def remove_name(store: Store, profile_id: int, name: str) -> None:
    digest = folded_digest(store, checked_name(name))
    with store.write() as session:
        profile_row(session, profile_id, lock=True)
        removal = delete(OrganisationName).filter_by(profile_id=profile_id, digest=digest)
        if not session.scalar(removal.returning(OrganisationName.id)):
            raise NotFoundError(f"“{name}” is not among the organisation's names.")
        sync_term_queries(store, session, profile_id)


def unsendable_names(store: Store, profile_id: int) -> list[str]:
    """Returns the names that are not searched for, because they hold a struck, never-send or tripwire's word."""
    with store.read() as session:
        return list(filter(forbidden_in(session, profile_id), organisation_names(session, profile_id)))


def checked_name(written: str) -> str:
    """Returns the name without quotation marks, or the domain of a web address."""
    name = tidy(_QUOTES.sub(" ", written))
    if address := _WEB_ADDRESS.fullmatch(name):
        name = address[1].lower()
    if not (any(map(str.isalnum, name)) and name.isprintable() and len(name) <= MAX_LENGTH):
        raise SeepageError(f"An organisation's name needs a letter or digit, and can have {MAX_LENGTH} characters.")
    return name
