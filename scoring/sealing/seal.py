"""A sealed profile: made where the documents are, and fitted where they are not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from scoring import packing, verdict
from scoring.detectors.graphs import Graphs
from scoring.detectors.vectors import TermSpace
from scoring.fitting import Fitted
from scoring.profile import Profile
from scoring.proposed_terms import prevailing_rarities
from scoring.public import PublicRuns
from scoring.queries.proposals import Proposal
from scoring.sealing.fingerprints import SealedDocument
from scoring.sealing.masking import masked_graphs
from scoring.tripwires import Wire, fit_wires


@dataclass(frozen=True)
class Seal:
    name: str
    documents: list[SealedDocument]
    queries: list[Proposal]
    terms: TermSpace  # without their names
    wires: list[Wire]
    public: PublicRuns
    # Packed apart, so that a release with other graphs can still use all the rest.
    graphs_version: str
    packed_graphs: NDArray[np.uint8]

    @classmethod
    def of(cls, profile: Profile, queries: Sequence[Proposal]) -> "Seal":
        terms = TermSpace.fit(profile.terms, prevailing_rarities([*profile.documents, *profile.public]))
        return cls(
            name=profile.name,
            documents=[SealedDocument.of(document) for document in profile.documents],
            queries=list(queries),
            terms=replace(terms, names=[""] * len(terms)),
            wires=fit_wires(profile.tripwires),
            public=PublicRuns.build(profile.public),
            graphs_version=packing.layout_version(Graphs),
            packed_graphs=np.frombuffer(packing.pack(masked_graphs(profile)), np.uint8),
        )

    def graphs(self) -> Graphs | None:
        """None if they were made by a release whose graphs differ."""
        if self.graphs_version != packing.layout_version(Graphs):
            return None
        return packing.unpack(Graphs, self.packed_graphs.tobytes())

    def complete(self, fitted: Fitted, profile: Profile, ids: Mapping[int, int]) -> Fitted:
        """Adds itself to the fit of what the server holds. `ids` renumbers its documents; the others are left out."""
        return replace(
            fitted,
            terms=self.terms,
            measure=verdict.measure_for(self.terms, profile.radius, profile.threshold),
            wires=self.wires + fitted.wires,
            passages=replace(fitted.passages, public=self.public | fitted.passages.public),
            graphs=self.graphs() or fitted.graphs,
            sealed=[replace(document, id=ids[document.id]) for document in self.documents if document.id in ids],
        )
