"""Sealed profiles on the server. Each document has a row without text, for its queries and findings to refer to."""

from collections import defaultdict
from dataclasses import dataclass, replace

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from monitor.errors import SeepageError
from monitor.profiles.catalogue import bump_revision, create_profile, delete_profile, has_seal, profile_row, tidy
from monitor.profiles.interruptions import registering
from monitor.profiles.queries.editing import check_wording
from monitor.profiles.queries.proposals import columns_of, insert_queries, proposal_state, sync_term_queries
from monitor.store.database import Store
from monitor.store.tables.profiles import SEALED, Document, DocumentKind, SealedFile
from monitor.store.tables.queries import Query
from scoring.queries.proposals import ProposedQuery
from scoring.queries.wordlist import is_neutral
from scoring.sealing.file import SealError, load
from scoring.sealing.seal import SealedProfile
from scoring.text.language import detect
from scoring.text.tokens import tokenize

MAX_BYTES = 256 * 1024 * 1024
MAX_NAME = 1000  # of a document


@dataclass(frozen=True)
class StoredSeal:
    seal: SealedProfile
    ids: dict[int, int]  # of the documents that have not been removed, by their numbers in the file


@dataclass(frozen=True)
class SealedCounts:
    """How many terms and tripwires a sealed file holds. They cannot be listed."""

    terms: int
    tripwires: int


def import_seal(store: Store, data: bytes, name: str | None = None, *, only_for: int | None = None) -> int:
    """Creates a profile from a sealed file, by default under the name in it. Its queries wait for approval."""
    seal = _checked(data)
    profile_id = create_profile(store, name or seal.name, only_for=only_for).id
    try:
        with registering(store, profile_id), store.write() as session:
            _save(store, session, profile_id, seal, data)
    except BaseException:
        delete_profile(store, profile_id)  # an empty profile would look watched
        raise
    return profile_id


def replace_seal(store: Store, profile_id: int, data: bytes) -> None:
    """Replaces a profile's sealed file. Findings stay, as do the approvals of queries that are in both files."""
    seal = _checked(data)
    with store.write() as session:
        if not has_seal(session, profile_id):
            raise SeepageError("That profile is not a sealed one. Import the file under another name.")
        _save(store, session, profile_id, seal, data)


def sealed_counts(store: Store, profile_id: int) -> SealedCounts | None:
    """Returns the counts of a sealed profile, or None if the profile is not sealed."""
    with store.read() as session:
        file = session.get(SealedFile, profile_id)
        return SealedCounts(file.terms, file.tripwires) if file else None


def stored_seal(session: Session, profile_id: int) -> StoredSeal | None:
    if not (file := session.get(SealedFile, profile_id)):
        return None
    present = set(session.scalars(select(Document.id).filter_by(profile_id=profile_id, format=SEALED)))
    try:
        return StoredSeal(load(file.data), {number: id_ for number, id_ in file.document_ids if id_ in present})
    except SealError as error:
        raise SeepageError(f"{profile_row(session, profile_id).name}: {error} Until then, pause it.") from None


def _checked(data: bytes) -> SealedProfile:
    if len(data) > MAX_BYTES:
        raise SeepageError(f"A sealed profile can have {MAX_BYTES >> 20} MiB. Seal the documents as several.")
    try:
        seal = load(data)
    except SealError as error:
        raise SeepageError(str(error)) from None
    for query in seal.queries:
        check_wording(query.text)
    if not all(0 < len(tidy(document.name)) <= MAX_NAME for document in seal.documents):
        raise SeepageError(f"Each sealed document needs a name of 1 to {MAX_NAME:,} characters.")
    return seal


def _save(store: Store, session: Session, profile_id: int, seal: SealedProfile, data: bytes) -> None:
    bump_revision(session, profile_id)
    ids = _save_documents(store, session, profile_id, seal)
    _save_queries(store, session, profile_id, seal, ids)
    session.execute(delete(SealedFile).filter_by(profile_id=profile_id))
    counts = {"terms": len(seal.terms), "tripwires": len(seal.tripwires)}
    session.add(SealedFile(profile_id=profile_id, data=data, document_ids=list(ids.items()), **counts))
    sync_term_queries(store, session, profile_id)


def _save_documents(store: Store, session: Session, profile_id: int, seal: SealedProfile) -> dict[int, int]:
    """Stores a row for each document, and returns their ids by number in the file. Unchanged ones keep their ids."""
    stored = session.scalars(select(Document).filter_by(profile_id=profile_id, format=SEALED)).all()
    known = {row.digest: row for row in stored}
    rows: dict[int, Document] = {}
    for document in seal.documents:
        digest = store.digest(document.fingerprints.tobytes())
        unchanged = known.pop(digest, None)
        row = rows[document.id] = unchanged or Document(
            profile_id=profile_id,
            kind=DocumentKind.CONFIDENTIAL,
            digest=digest,
            format=SEALED,
            text="",
            queries_stale=False,
        )
        row.name, row.length = document.name, document.length
    session.add_all(rows.values())
    for row in set(stored) - set(rows.values()):
        session.delete(row)
    session.flush()
    return {number: row.id for number, row in rows.items()}


def _save_queries(store: Store, session: Session, profile_id: int, seal: SealedProfile, ids: dict[int, int]) -> None:
    """Stores the file's queries as typed ones, since the server cannot propose them again."""
    wanted = {(ids.get(query.document_id or 0), store.digest(query.text)): query for query in seal.queries}
    for stored in session.scalars(select(Query).filter_by(profile_id=profile_id, typed=True)).all():
        if not wanted.pop((stored.document_id, stored.digest), None):
            session.delete(stored)
    legacy, languages = _legacy(seal), _languages(seal)
    proposal_state(session, profile_id).withdrew_legacy = not legacy.isdisjoint(wanted.values())
    new = [
        columns_of(replace(query, document_id=document_id), None)
        | {"language": languages.get(query.document_id), "typed": True}
        for (document_id, _), query in wanted.items()
        if query not in legacy
    ]
    insert_queries(store, session, profile_id, new)


def _legacy(seal: SealedProfile) -> set[ProposedQuery]:
    """Returns the default queries of a file from release 1.0.0, which tell their documents' subjects.

    Only a thorough file has keyword queries, and its owner chose to disclose that much.
    """
    of_documents = [query for query in seal.queries if query.document_id is not None]
    is_thorough = not all(query.needs_quotes for query in of_documents)
    return set() if is_thorough else {query for query in of_documents if not is_neutral(query.text)}


def _languages(seal: SealedProfile) -> dict[int | None, str]:
    """Returns each document's language, as far as its queries show it."""
    texts = defaultdict(list)
    for query in seal.queries:
        texts[query.document_id].append(query.text)
    return {number: detect(tokenize(" ".join(own))) for number, own in texts.items() if number is not None}
