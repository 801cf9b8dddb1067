"""A sealed profile: made where the documents are, and fitted where they are not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from scoring.context.models import ContextDetectors
from scoring.fitting import FittedProfile, fit
from scoring.inputs import Profile, SealedDocument
from scoring.numeric import packing
from scoring.queries.proposals import ProposedQuery
from scoring.retrieval.fingerprints import seal_document
from scoring.sealing.masking import masked_graphs
from scoring.terms.extraction import prevailing_rarities
from scoring.terms.hyperbolic import measure_for
from scoring.terms.tripwires import FittedTripwire, fit_tripwires
from scoring.terms.vectors import TermSpace
from scoring.text.public import PublicTextIndex


@dataclass(frozen=True)
class SealedProfile:
    name: str
    documents: list[SealedDocument]
    queries: list[ProposedQuery]
    terms: TermSpace  # without their names
    tripwires: list[FittedTripwire]
    public: PublicTextIndex
    # Packed apart, so that a release with other graphs can still use all the rest.
    graphs_version: str
    packed_graphs: NDArray[np.uint8]

    @classmethod
    def of(cls, profile: Profile, queries: Sequence[ProposedQuery]) -> "SealedProfile":
        terms = TermSpace.fit(profile.terms, prevailing_rarities([*profile.documents, *profile.public]))
        return cls(
            name=profile.name,
            documents=[seal_document(document) for document in profile.documents],
            queries=list(queries),
            terms=replace(terms, names=[""] * len(terms)),
            tripwires=fit_tripwires(profile.tripwires),
            public=PublicTextIndex.build(profile.public),
            graphs_version=packing.layout_version(ContextDetectors),
            packed_graphs=np.frombuffer(packing.pack(masked_graphs(profile)), np.uint8),
        )

    def graphs(self) -> ContextDetectors | None:
        """None if they were made by a release whose graphs differ."""
        if self.graphs_version != packing.layout_version(ContextDetectors):
            return None
        return packing.unpack(ContextDetectors, self.packed_graphs.tobytes())

    def fit(self, profile: Profile, ids: Mapping[int, int]) -> FittedProfile:
        """Together with what the server holds of the profile. `ids` renumbers the documents; others are left out."""
        documents = [replace(document, id=ids[document.id]) for document in self.documents if document.id in ids]
        fitted = fit(replace(profile, sealed_documents=documents))
        store = replace(fitted.documents.store, public=self.public | fitted.documents.store.public)
        return replace(
            fitted,
            terms=self.terms,
            measure=measure_for(self.terms, profile.radius, profile.threshold),
            tripwires=self.tripwires + fitted.tripwires,
            documents=replace(fitted.documents, store=store),
            context=self.graphs() or fitted.context,
            sealed=True,
        )
