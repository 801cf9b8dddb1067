"""Making, finding, changing and deleting profiles."""

import unicodedata
from datetime import timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from monitor import clock
from monitor.errors import NotFoundError, SeepageError
from monitor.store.database import Store
from monitor.store.tables.accounts import ProfileMember
from monitor.store.tables.profiles import Document, Profile, QueryMode, SealedFile, Severity
from monitor.store.tables.queries import ProposalState, Query, RuleApproval

FULL_FIT_AFTER = timedelta(days=7)
MAX_NAME = 100


def tidy(words: str) -> str:
    return " ".join(unicodedata.normalize("NFC", words).split())


def folded_digest(store: Store, words: str) -> str:
    """Returns the digest of a name, term or word, ignoring its spacing and letter case."""
    return store.digest(tidy(words).casefold())


def create_profile(store: Store, name: str, *, only_for: int | None = None) -> Profile:
    """Creates an empty profile, restricted from the start to the user `only_for` if one is given."""
    profile = Profile(name=checked_name(name), name_digest=folded_digest(store, name), restricted=only_for is not None)
    try:
        with store.write() as session:
            session.add(profile)
            session.flush()
            if only_for is not None:
                session.add(ProfileMember(profile_id=profile.id, user_id=only_for))
    except IntegrityError:
        raise _name_taken(name) from None
    return profile


def find_profile(store: Store, name: str) -> Profile:
    with store.read() as session:
        if profile := session.scalar(select(Profile).filter_by(name_digest=folded_digest(store, name))):
            return profile
    raise NotFoundError(f"There is no profile named {name!r}. `seepage profile list` shows them all.")


def get_profile(store: Store, profile_id: int) -> Profile:
    with store.read() as session:
        return profile_row(session, profile_id)


def list_profiles(store: Store) -> list[Profile]:
    with store.read() as session:
        return sorted(session.scalars(select(Profile)), key=lambda profile: profile.name.casefold())


def has_seal(session: Session, profile_id: int) -> bool:
    return session.scalar(select(SealedFile.profile_id).filter_by(profile_id=profile_id)) is not None


def profile_row(session: Session, profile_id: int, *, lock: bool = False) -> Profile:
    """Returns the profile's row. With `lock`, other changes to it wait for the end of this transaction."""
    if profile := session.get(Profile, profile_id, with_for_update={"key_share": True} if lock else None):
        return profile
    raise NotFoundError("There is no such profile.")


def bump_revision(session: Session, profile_id: int, *, adding: bool = False) -> Profile:
    """Locks the profile and raises its revision, so that it is refitted and pages are scored again.

    A change that is only `adding` or replacing confidential documents needs less of both.
    """
    profile = profile_row(session, profile_id, lock=True)
    profile.revision += 1
    if adding:
        profile.supplemented_since = profile.supplemented_since or clock.now()
    else:
        profile.base_revision, profile.supplemented_since = profile.revision, None
    return profile


def outdate_supplemented(session: Session) -> None:
    """Makes a full fit due for each profile that has only had documents added, for a week."""
    overdue = select(Profile.id).where(Profile.supplemented_since < clock.now() - FULL_FIT_AFTER)
    for profile_id in session.scalars(overdue.order_by(Profile.id)).all():
        bump_revision(session, profile_id)


def outdate_queries(session: Session, profile_id: int) -> None:
    session.execute(update(Document).filter_by(profile_id=profile_id).values(queries_stale=True))


def change_profile(
    store: Store,
    profile_id: int,
    *,
    name: str | None = None,
    paused: bool | None = None,
    severity: Severity | None = None,
    follow_up: bool | None = None,
    query_mode: QueryMode | None = None,
    full_coverage: bool | None = None,
) -> Profile:
    """Changes the settings that are given. None leaves a setting as it is."""
    try:
        with store.write() as session:
            profile = profile_row(session, profile_id, lock=True)
            if query_mode not in (None, profile.query_mode):
                # At once, so that a thorough query cannot go out after the owner has chosen discretion.
                session.execute(delete(Query).filter_by(profile_id=profile_id, typed=False, removed=False))
                session.execute(delete(RuleApproval).filter_by(profile_id=profile_id))
                session.execute(update(ProposalState).filter_by(profile_id=profile_id).values(withdrew_legacy=False))
            if query_mode not in (None, profile.query_mode) or full_coverage not in (None, profile.full_coverage):
                outdate_queries(session, profile_id)
            if name not in (None, profile.name):
                bump_revision(session, profile_id)
                profile.name, profile.name_digest = checked_name(name), folded_digest(store, name)
            given = {
                "paused": paused,
                "severity": severity,
                "follow_up": follow_up,
                "query_mode": query_mode,
                "full_coverage": full_coverage,
            }
            for column, value in given.items():
                if value is not None:
                    setattr(profile, column, value)
    except IntegrityError:
        raise _name_taken(name or "") from None
    return profile


def delete_profile(store: Store, profile_id: int) -> None:
    """Deletes a profile and all that was derived from it: fit, queries, findings, evidence and ledger entries."""
    from monitor.scans.retention import forget_pages_of

    with store.write() as session:
        profile_row(session, profile_id, lock=True)
        forget_pages_of(session, profile_id)
        session.execute(delete(Profile).filter_by(id=profile_id))
    store.truncate_wal()


def checked_name(name: str) -> str:
    if not 0 < len(tidy(name)) <= MAX_NAME:
        raise SeepageError(f"A profile needs a name of 1 to {MAX_NAME} characters.")
    return tidy(name)


def _name_taken(name: str) -> SeepageError:
    return SeepageError(f"There already is a profile named {name!r}.")
