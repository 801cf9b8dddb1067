"""Words and pairs of neighbours as the features of a linear model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scoring.context.corpus import TrainingCorpus
from scoring.numeric.arrays import Flags, Floats, Hashes, Ints

LONGEST = 2
LEAST_DOCUMENTS = 10  # on each side
TOO_FEW = f"It needs {LEAST_DOCUMENTS} documents and as many public texts to learn from."


@dataclass(frozen=True)
class NgramFeatures:
    hashes: Hashes  # sorted
    ids: Ints  # this and the next: one entry for each occurrence
    starts: Ints

    @classmethod
    def of(cls, corpus: TrainingCorpus, struck: Hashes) -> "NgramFeatures | None":
        """None with too few documents to learn from."""
        sides = (corpus.document[corpus.confidential], corpus.document[~corpus.confidential])
        if min(len(np.unique(side)) for side in sides) < LEAST_DOCUMENTS:
            return None
        terms = corpus.terms
        used = (terms.lengths <= LONGEST) & ~np.isin(terms.hashes, struck)[terms.ids]
        distinct, ids = np.unique(terms.ids[used], return_inverse=True)
        return cls(terms.hashes[distinct], ids, terms.starts[used]) if len(distinct) else None

    def counts(self, row: Ints) -> Any:
        """A sparse matrix of counts, given the row of each word of the corpus."""
        from scipy.sparse import csr_array

        cells = (row[self.starts].astype(np.int32), self.ids.astype(np.int32))
        return csr_array((np.ones(len(self.ids)), cells), shape=(row[-1] + 1, len(self.hashes)))


def naive_bayes_scales(rows: Any, confidential: Flags) -> Floats:
    """A scale for each feature: the root of its absolute log ratio between the sides, after naive Bayes."""
    # The number of rows that hold each feature, and one more.
    ours, theirs = (
        np.bincount(rows[side].indices, minlength=rows.shape[1]) + 1 for side in (confidential, ~confidential)
    )
    ratios = ours / ours.sum() / (theirs / theirs.sum())
    scale: Floats = np.sqrt(np.abs(np.log(ratios)))
    return scale
