"""Fitted profiles: read from their cache, which is supplemented or fitted again when it is stale."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from io import BytesIO
from typing import overload

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from monitor.models.loading import Models, load_models, load_multilingual
from monitor.profiles.catalogue import has_seal, profile_row
from monitor.profiles.large_tables import split_earlier_documents
from monitor.profiles.loading import load_profile, load_supplement, load_without_texts
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from monitor.store.tables.profiles import CachedFit, CachedSupplement, Document, DocumentKind, FitPart, Profile
from scoring import inputs as described
from scoring.fitting import VERSION, FittedProfile, StaleFitError, fit
from scoring.matching.matcher import IndexedDocuments
from scoring.multilingual.model import MultilingualModel
from scoring.numeric.packing import PackingError, pack_in_parts, unpack
from scoring.scorer import Scorer

LARGE_PROFILE = 500_000  # characters; a smaller one is fitted again in a second or two
SUPPLEMENT_SHARE = 0.1  # of its text, at most

_PART_BYTES = 1024 * 1024  # a value is copied several times on its way, and neither database takes one of 1 GiB


@dataclass(frozen=True)
class LoadedScorer:
    scorer: Scorer
    revisions: dict[int, int]  # of the profiles that it scores, by id
    fitted: dict[int, FittedProfile]
    models: Models


def active_revisions(store: Store) -> dict[int, int]:
    """Returns each active profile's revision. A `LoadedScorer` with other revisions is out of date."""
    with store.read() as session:
        active = select(Profile.id, Profile.revision).filter_by(paused=False).order_by(Profile.id)
        return {profile.id: profile.revision for profile in session.execute(active)}


def load_scorer(
    store: Store, profile_ids: Collection[int] | None = None, progress: Progress = no_progress
) -> LoadedScorer:
    """Returns one scorer for these profiles, or for all that are not paused."""
    revisions, fitted, models = {}, {}, load_models(store.settings)
    for profile_id in active_revisions(store) if profile_ids is None else profile_ids:
        revisions[profile_id], fitted[profile_id] = _load(store, profile_id, models.multilingual, progress)
    return LoadedScorer(Scorer(list(fitted.values()), models.encoder, models.multilingual), revisions, fitted, models)


def load_fitted(store: Store, profile_id: int, progress: Progress = no_progress) -> FittedProfile:
    return _load(store, profile_id, load_multilingual(store.settings), progress)[1]


def is_fitted(store: Store, profile_id: int) -> bool:
    """Whether the profile's cached fit is up to date."""
    with store.read() as session:
        return _stamps(session, profile_id, load_multilingual(store.settings)).is_current


def renew_fit(store: Store, profile_id: int, progress: Progress = no_progress) -> None:
    """Brings the cached fit up to date, without reading it if it is so already or a supplement will do."""
    multilingual = load_multilingual(store.settings)
    with store.read() as session:
        stamps = _stamps(session, profile_id, multilingual)
    if not (stamps.is_current or _supplement(store, profile_id, stamps, multilingual, progress)):
        _refit(store, profile_id, multilingual, progress)


@dataclass(frozen=True)
class _Stamps:
    """The revisions of a profile and of those of its caches that can still be used."""

    profile: int
    fit: int | None
    supplement: int | None

    @property
    def is_current(self) -> bool:
        return self.fit is not None and self.profile in (self.fit, self.supplement)


def _versions() -> tuple[str, str]:
    """Those of a fit without the multilingual model, and with it."""
    return VERSION, f"{VERSION}+multilingual"


def _stamps(session: Session, profile_id: int, multilingual: MultilingualModel | None) -> _Stamps:
    """A fit that was made with the multilingual model also serves without it, but not the other way round."""
    profile, versions = profile_row(session, profile_id), _versions()[bool(multilingual) :]
    fit, supplement = (
        session.scalar(
            select(func.max(table.revision))
            .filter_by(profile_id=profile_id)
            .where(table.revision >= profile.base_revision, table.version.in_(versions))
        )
        for table in (CachedFit, CachedSupplement)
    )
    return _Stamps(profile.revision, fit, supplement)


def _load(
    store: Store, profile_id: int, multilingual: MultilingualModel | None, progress: Progress
) -> tuple[int, FittedProfile]:
    with store.read() as session:
        stamps = _stamps(session, profile_id, multilingual)
    supplement = None
    if stamps.fit != stamps.profile:
        supplement = _read(store, CachedSupplement, profile_id, stamps.profile) if stamps.is_current else None
        supplement = supplement or _supplement(store, profile_id, stamps, multilingual, progress)
    if (supplement or stamps.fit == stamps.profile) and (fitted := _read(store, CachedFit, profile_id, stamps.fit)):
        return stamps.profile, fitted.supplemented(supplement) if supplement else fitted
    return _refit(store, profile_id, multilingual, progress)


@overload
def _read(store: Store, table: type[CachedFit], profile_id: int, revision: int | None) -> FittedProfile | None: ...
@overload
def _read(store: Store, table: type[CachedSupplement], profile_id: int, revision: int) -> IndexedDocuments | None: ...
def _read(store: Store, table: type[FitPart], profile_id: int, revision: int | None) -> object:
    """Returns what is cached for this revision, or for any. None if there is nothing that this version can read."""
    parts = select(table.data).filter_by(profile_id=profile_id).where(table.version.in_(_versions()))
    parts, packed = parts.filter_by(revision=revision) if revision else parts, BytesIO()
    with store.read() as session:
        for data in session.scalars(parts.order_by(table.part).execution_options(yield_per=1)):
            packed.write(data)
    try:
        if table is CachedFit:
            return FittedProfile.from_bytes(packed.getvalue())
        return unpack(IndexedDocuments, packed.getvalue())
    except (StaleFitError, PackingError):
        return None


def _write(
    store: Store, table: type[FitPart], profile_id: int, revision: int, value: object, multilingual: bool
) -> None:
    stamp = {"profile_id": profile_id, "revision": revision, "version": _versions()[multilingual]}
    with store.write() as session:
        if profile_row(session, profile_id, lock=True).revision == revision:
            session.execute(delete(table).filter_by(profile_id=profile_id))
            session.execute(delete(CachedSupplement).filter_by(profile_id=profile_id))
            for part, data in enumerate(pack_in_parts(value, _PART_BYTES)):
                session.execute(insert(table), [stamp | {"part": part, "data": data}])


def _supplement(
    store: Store, profile_id: int, stamps: _Stamps, multilingual: MultilingualModel | None, progress: Progress
) -> IndexedDocuments | None:
    """Indexes the documents that were written since the fit, if they are a small part of a large profile."""
    if stamps.fit is None:
        return None
    sizes = select(func.sum(Document.length), func.sum(Document.length).filter(Document.revision > stamps.fit))
    with store.read() as session:
        total, later = session.execute(sizes.filter_by(profile_id=profile_id, kind=DocumentKind.CONFIDENTIAL)).one()
        if not later or total < LARGE_PROFILE or later > SUPPLEMENT_SHARE * int(total) or has_seal(session, profile_id):
            return None
        profile = load_supplement(session, profile_id, stamps.fit)
    progress("Indexing the new documents", 0, None)
    supplement = IndexedDocuments.build(profile, multilingual)
    _write(store, CachedSupplement, profile_id, stamps.profile, supplement, bool(multilingual))
    return supplement


def _refit(
    store: Store, profile_id: int, multilingual: MultilingualModel | None, progress: Progress
) -> tuple[int, FittedProfile]:
    revision, fitted = _fit(store, profile_id, multilingual, progress)
    progress("Storing the fit", 0, None)
    _write(store, CachedFit, profile_id, revision, fitted, bool(multilingual))
    return revision, fitted


def _fit(
    store: Store, profile_id: int, multilingual: MultilingualModel | None, progress: Progress
) -> tuple[int, FittedProfile]:
    """Renews the proposed terms and fits the profile. Returns the profile's revision and its fit."""
    from monitor.profiles.seals import stored_seal
    from monitor.profiles.terms import keep_proposals, wants_proposals
    from scoring.terms.extraction import propose_terms

    progress("Proposing terms", 0, None)
    split_earlier_documents(store, profile_id)
    with store.read() as session:
        revision = profile_row(session, profile_id).revision  # read first, so that it is never newer than the rest
        profile, wanted = load_profile(session, profile_id), wants_proposals(session, profile_id)
    proposals = propose_terms(profile.documents, profile.public) if wanted else []
    with store.write() as session:
        if profile_row(session, profile_id, lock=True).revision == revision:
            keep_proposals(store, session, profile_id, proposals)
            profile = replace(profile, terms=load_without_texts(session, profile_id).terms)
    with store.read() as session:
        sealed = stored_seal(session, profile_id)
    if sealed:
        return revision, sealed.seal.fit(profile, sealed.ids)
    earlier = _earlier_fit(store, profile, multilingual)
    return revision, fit(profile, lambda step: progress(step, 0, None), earlier, multilingual)


def _earlier_fit(
    store: Store, profile: described.Profile, multilingual: MultilingualModel | None
) -> FittedProfile | None:
    earlier = _read(store, CachedFit, profile.id, None)
    return earlier if earlier and earlier.has_texts_of(profile, multilingual) else None
