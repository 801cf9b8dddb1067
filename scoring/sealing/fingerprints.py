"""A document as one short hash for each run of ten words.

The runs do not overlap, so knowing one gives no start on the next. A hash keeps 2.4 bits a word, less than prose
carries, so a great many sentences share it: it can confirm a guess, but cannot be turned back into words.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring.arrays import MIXER, Hashes, runs
from scoring.profile import Document

RUN = 10  # words
PAIR = 2 * RUN
BITS = 24


@dataclass(frozen=True)
class SealedDocument:
    id: int
    name: str
    length: int  # in characters
    fingerprints: NDArray[np.uint32]

    @classmethod
    def of(cls, document: Document) -> "SealedDocument":
        fingerprints = fingerprints_at_each_word(document.tokens.stems)[::RUN].astype(np.uint32)
        return cls(document.id, document.name, len(document.text), fingerprints)

    def offset(self, run: int) -> int:
        """About where a run starts. The true offsets would tell how long each run's words are."""
        return self.length * run // len(self.fingerprints)


def fingerprints_at_each_word(stems: Hashes) -> Hashes:
    return (runs(stems, RUN) * MIXER) >> np.uint64(64 - BITS)


def paired(fingerprints: Hashes, apart: int) -> Hashes:
    """One fingerprint is often met by chance, so it takes two in a row to match."""
    return (fingerprints[:-apart] << np.uint64(BITS)) | fingerprints[apart:]
