"""A profile turned into the arrays that scoring needs. It is a cache: rebuilt when stale, never migrated."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from scoring import packing, verdict
from scoring.detectors.graphs import Graphs
from scoring.detectors.hyperbolic import Measure
from scoring.detectors.vectors import TermSpace
from scoring.passages.index import PassageIndex
from scoring.profile import Profile
from scoring.proposed_terms import prevailing_rarities
from scoring.sealing.fingerprints import SealedDocument
from scoring.text import tokens
from scoring.tripwires import Wire, fit_wires

_METHOD = 1  # raise it when fitting gives other values in the same fields


class StaleFitError(ValueError):
    """The bytes were fitted by another version, or are damaged: fit the profile again."""


@dataclass(frozen=True)
class Fitted:
    version: str
    id: int
    name: str
    terms: TermSpace
    measure: Measure
    wires: list[Wire]
    passages: PassageIndex
    indexed: str  # a digest of all that `passages` was built from
    graphs: Graphs
    sealed: list[SealedDocument] | None = None  # None unless the profile is sealed

    def passages_for(self, profile: Profile) -> PassageIndex | None:
        """The passage index, if it still serves the profile. It takes far the longest to build."""
        return self.passages if self.sealed is None and self.indexed == _digest(profile) else None

    @classmethod
    def from_bytes(cls, data: bytes) -> "Fitted":
        """From what `packing` made of it. Its arrays are views of `data`."""
        try:
            fitted = packing.unpack(cls, data)
        except packing.PackingError as error:
            raise StaleFitError("The fitted profile cannot be read by this version.") from error
        if fitted.version != VERSION:
            raise StaleFitError(f"The profile was fitted by version {fitted.version}, not {VERSION}.")
        return fitted


VERSION = f"{_METHOD}.{tokens.VERSION}.{packing.layout_version(Fitted)}"


def fit(
    profile: Profile, progress: Callable[[str], None] | None = None, passages: PassageIndex | None = None
) -> Fitted:
    """`progress` is told each step as it begins. `passages` may come from an earlier fit's `passages_for`."""
    announce = progress or (lambda step: None)
    announce("Indexing passages")
    passages = passages or PassageIndex.build(profile)
    terms = TermSpace.fit(profile.terms, prevailing_rarities([*profile.documents, *profile.public]))
    measure = verdict.measure_for(terms, profile.radius, profile.threshold)
    announce("Learning the context graphs")
    graphs, wires = Graphs.fit(profile), fit_wires(profile.tripwires)
    return Fitted(VERSION, profile.id, profile.name, terms, measure, wires, passages, _digest(profile), graphs)


def _digest(profile: Profile) -> str:
    digest = hashlib.sha256()
    for kind, texts in enumerate([profile.documents, profile.public, profile.exclusions]):
        for text in texts:
            heading = repr((kind, text.id, text.name, text.released, len(text.text)))
            digest.update((heading + text.text).encode(errors="surrogatepass"))
    return digest.hexdigest()
