"""Fitted profiles: read from their cache, or fitted again when it is stale."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from io import BytesIO

from sqlalchemy import Select, delete, insert, select

from monitor.model import Models, load_models, load_multilingual
from monitor.profiles.catalogue import profile_row
from monitor.profiles.large_tables import split_earlier_documents
from monitor.profiles.loading import load_profile, load_without_texts
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from monitor.store.tables.profiles import CachedFit, Profile
from scoring import inputs as described
from scoring.fitting import VERSION, FittedProfile, StaleFitError, fit
from scoring.matching.matcher import IndexedDocuments
from scoring.multilingual.model import MultilingualModel
from scoring.numeric.packing import pack_in_parts
from scoring.scorer import Scorer

_PART_BYTES = 8 * 1024 * 1024  # a value is copied several times on its way, and neither database takes one of 1 GiB
_MULTILINGUAL_VERSION = f"{VERSION}+multilingual"  # of a fit in which translations can be found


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
    fresh = _fresh(profile_id, load_multilingual(store.settings))
    with store.read() as session:
        return session.scalar(fresh.with_only_columns(CachedFit.revision).limit(1)) is not None


def _load(
    store: Store, profile_id: int, multilingual: MultilingualModel | None, progress: Progress
) -> tuple[int, FittedProfile]:
    return _read(store, _fresh(profile_id, multilingual)) or _refit(store, profile_id, multilingual, progress)


def _stored(profile_id: int) -> Select[int, bytes]:
    stored = select(CachedFit.revision, CachedFit.data).filter_by(profile_id=profile_id)
    return stored.where(CachedFit.version.in_([VERSION, _MULTILINGUAL_VERSION]))


def _fresh(profile_id: int, multilingual: MultilingualModel | None) -> Select[int, bytes]:
    """A fit that was made with the multilingual model also serves without it, but not the other way round."""
    fresh = _stored(profile_id).join(Profile).where(CachedFit.revision == Profile.revision)
    return fresh.where(CachedFit.version == _MULTILINGUAL_VERSION) if multilingual else fresh


def _read(store: Store, parts: Select[int, bytes]) -> tuple[int, FittedProfile] | None:
    revision, packed = None, BytesIO()
    with store.read() as session:
        for part in session.execute(parts.order_by(CachedFit.part).execution_options(yield_per=1)):
            revision = part.revision
            packed.write(part.data)
    try:
        return None if revision is None else (revision, FittedProfile.from_bytes(packed.getvalue()))
    except StaleFitError:
        return None


def _refit(
    store: Store, profile_id: int, multilingual: MultilingualModel | None, progress: Progress
) -> tuple[int, FittedProfile]:
    revision, fitted = _fit(store, profile_id, multilingual, progress)
    progress("Storing the fit", 0, None)
    stamp = {
        "profile_id": profile_id,
        "revision": revision,
        "version": _MULTILINGUAL_VERSION if multilingual else VERSION,
    }
    with store.write() as session:
        if profile_row(session, profile_id, lock=True).revision == revision:
            session.execute(delete(CachedFit).filter_by(profile_id=profile_id))
            for part, data in enumerate(pack_in_parts(fitted, _PART_BYTES)):
                session.execute(insert(CachedFit), [stamp | {"part": part, "data": data}])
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
    documents = _earlier_documents(store, profile, multilingual)
    return revision, fit(profile, lambda step: progress(step, 0, None), documents, multilingual)


def _earlier_documents(
    store: Store, profile: described.Profile, multilingual: MultilingualModel | None
) -> IndexedDocuments | None:
    earlier = _read(store, _stored(profile.id))
    return earlier[1].documents_for(profile, multilingual) if earlier else None
