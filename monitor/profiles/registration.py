"""Registering a profile in one go, and the slow work that follows any change."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import select

from monitor.errors import SeepageError
from monitor.profiles import catalogue
from monitor.profiles.fits import renew_fit
from monitor.profiles.folders import add_paths
from monitor.profiles.ingest import IngestResult, add_uploads
from monitor.profiles.organisation import add_names
from monitor.profiles.queries.proposals import propose_queries
from monitor.profiles.term_input import TermInput
from monitor.profiles.terms import add_tripwires, set_terms
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from monitor.store.tables import profiles as tables
from monitor.store.tables.profiles import DocumentKind, QueryMode
from scoring.inputs import Tripwire

IngestResults = list[tuple[DocumentKind, IngestResult]]

_FILES_NAMED = 10


@dataclass(frozen=True)
class ProfileAdditions:
    terms: Sequence[TermInput] = ()
    tripwires: Sequence[Tripwire] = ()
    organisation: Sequence[str] = ()  # its public names
    documents: Sequence[Path] = ()
    public: Sequence[Path] = ()
    excludes: Sequence[str] = ()  # patterns of files to skip in those folders
    uploaded_documents: Sequence[tuple[str, bytes]] = ()
    uploaded_public: Sequence[tuple[str, bytes]] = ()
    released_at: datetime | None = None  # of the public text


def register_new(
    store: Store,
    name: str,
    additions: ProfileAdditions,
    progress: Progress = no_progress,
    *,
    mode: QueryMode | None = None,
    full_coverage: bool | None = None,
    only_for: int | None = None,
) -> tuple[int, IngestResults]:
    """Creates and fills a profile, and returns its id. An empty one is deleted, since it would look watched."""
    if not (additions.terms or additions.tripwires or additions.documents or additions.uploaded_documents):
        raise SeepageError("A new profile needs something to watch: a document, a term or a tripwire.")
    profile_id = catalogue.create_profile(store, name, only_for=only_for).id
    try:
        catalogue.change_profile(store, profile_id, query_mode=mode, full_coverage=full_coverage)
        results = register(store, profile_id, additions, progress)
    finally:
        if empty := _is_empty(store, profile_id):
            catalogue.delete_profile(store, profile_id)
    if empty:
        faults = [f" {file}: {why}." for _, result in results for file, why in (*result.unreadable, *result.skipped)]
        raise SeepageError(f"No document could be read, so no profile was made.{''.join(faults[:_FILES_NAMED])}")
    return profile_id, results


def register(
    store: Store, profile_id: int, additions: ProfileAdditions, progress: Progress = no_progress
) -> IngestResults:
    """Adds to a profile, fits it, and proposes queries, which wait for approval unless the rule covers them."""
    add_names(store, profile_id, additions.organisation)
    set_terms(store, profile_id, additions.terms)
    add_tripwires(store, profile_id, additions.tripwires)
    results = []
    for kind, paths, uploads, released_at in [
        (DocumentKind.CONFIDENTIAL, additions.documents, additions.uploaded_documents, None),
        (DocumentKind.PUBLIC, additions.public, additions.uploaded_public, additions.released_at),
    ]:
        if paths:
            result = add_paths(
                store, profile_id, paths, kind, excludes=additions.excludes, released_at=released_at, progress=progress
            )
            results.append((kind, result))
        if uploads:
            result = add_uploads(store, profile_id, uploads, kind, released_at=released_at, progress=progress)
            results.append((kind, result))
    refresh(store, profile_id, progress)
    return results


def refresh(store: Store, profile_id: int, progress: Progress = no_progress) -> None:
    """Renews the queries, the proposed terms and the fit, as far as they are out of date."""
    propose_queries(store, profile_id, progress)
    renew_fit(store, profile_id, progress)


def _is_empty(store: Store, profile_id: int) -> bool:
    """Whether a profile has no confidential document, term, tripwire or sealed file."""
    contents = (
        select(tables.Document.id).filter_by(profile_id=profile_id, kind=DocumentKind.CONFIDENTIAL),
        select(tables.Term.id).filter_by(profile_id=profile_id, removed=False),
        select(tables.Tripwire.id).filter_by(profile_id=profile_id),
        select(tables.SealedFile.profile_id).filter_by(profile_id=profile_id),
    )
    with store.read() as session:
        return not any(session.scalar(rows.limit(1)) for rows in contents)
