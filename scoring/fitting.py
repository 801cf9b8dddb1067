"""A profile turned into the arrays that scoring needs. It is a cache: rebuilt when stale, never migrated."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from scoring.context.models import ContextDetectors
from scoring.inputs import Profile
from scoring.matching.matcher import IndexedDocuments
from scoring.multilingual.model import VERSION as MODEL_VERSION
from scoring.multilingual.model import MultilingualModel
from scoring.numeric import packing
from scoring.terms.extraction import prevailing_rarities
from scoring.terms.hyperbolic import HyperbolicMeasure, measure_for
from scoring.terms.tripwires import FittedTripwire, fit_tripwires
from scoring.terms.vectors import TermSpace
from scoring.text import tokens

_METHOD = 2  # raise it when fitting gives other values in the same fields


class StaleFitError(ValueError):
    """The bytes were fitted by another version, or are damaged: fit the profile again."""


@dataclass(frozen=True)
class FittedProfile:
    """All that scoring needs of one profile."""

    version: str
    id: int
    name: str
    terms: TermSpace
    measure: HyperbolicMeasure
    tripwires: list[FittedTripwire]
    documents: IndexedDocuments
    indexed: str  # a digest of all that `documents` was built from
    context: ContextDetectors
    learnt: str  # a digest of what `context` was learnt from besides
    sealed: bool = False
    supplement: IndexedDocuments | None = None  # documents that were added or changed after the rest was fitted

    def supplemented(self, supplement: IndexedDocuments) -> "FittedProfile":
        """The new documents are too few to tell what is rare in the profile, so they take that from the others."""
        store, later = self.documents.store, set(supplement.store.ids)
        superseded = tuple(number for number, document_id in enumerate(store.ids) if document_id in later)
        return replace(
            self,
            documents=replace(self.documents, superseded=superseded),
            supplement=replace(supplement, store=replace(supplement.store, background=store.background)),
        )

    def has_texts_of(self, profile: Profile, multilingual: MultilingualModel | None = None) -> bool:
        """Whether its indexes still serve the profile."""
        return not self.sealed and self.indexed == _digest(profile, multilingual)

    @classmethod
    def from_bytes(cls, data: bytes) -> "FittedProfile":
        """From what `packing` made of it. Its arrays are views of `data`."""
        try:
            fitted = packing.unpack(cls, data)
        except packing.PackingError as error:
            raise StaleFitError("The fitted profile cannot be read by this version.") from error
        if fitted.version != VERSION:
            raise StaleFitError(f"The profile was fitted by version {fitted.version}, not {VERSION}.")
        return fitted


VERSION = f"{_METHOD}.{tokens.VERSION}.{MODEL_VERSION}.{packing.layout_version(FittedProfile)}"


def fit(
    profile: Profile,
    progress: Callable[[str], None] | None = None,
    earlier: FittedProfile | None = None,
    multilingual: MultilingualModel | None = None,
) -> FittedProfile:
    """`progress` is told each step as it begins.

    An `earlier` fit, which must have this profile's texts, lends its indexes and, if they still serve, its graphs.
    Those take nearly all the time, so a change to the terms, the tripwires or the alarm line then takes little.
    """
    announce = progress or (lambda step: None)
    announce("Indexing passages")
    documents = earlier.documents if earlier else IndexedDocuments.build(profile, multilingual)
    terms = TermSpace.fit(profile.terms, prevailing_rarities([*profile.documents, *profile.public]))
    measure = measure_for(terms, profile.radius, profile.threshold)
    announce("Learning the context graphs")
    learnt = _graphs_digest(profile)
    context = earlier.context if earlier and earlier.learnt == learnt else ContextDetectors.fit(profile)
    indexed, tripwires = (
        earlier.indexed if earlier else _digest(profile, multilingual),
        fit_tripwires(profile.tripwires),
    )
    return FittedProfile(
        VERSION, profile.id, profile.name, terms, measure, tripwires, documents, indexed, context, learnt
    )


def _graphs_digest(profile: Profile) -> str:
    sources = sorted(profile.graph_edits.items()), [page.text for page in profile.background]
    return hashlib.sha256(ascii(sources).encode()).hexdigest()


def _digest(profile: Profile, multilingual: MultilingualModel | None) -> str:
    digest = hashlib.sha256(bytes([multilingual is not None]))
    for kind, texts in enumerate([profile.documents, profile.public, profile.exclusions]):
        for text in texts:
            heading = repr((kind, text.id, text.name, text.released, len(text.text), text.identifying))
            digest.update((heading + text.text).encode(errors="surrogatepass"))
            for part in text.appendix:
                digest.update(part.compressed)
    return digest.hexdigest()
