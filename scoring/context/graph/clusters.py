"""The subjects of a corpus, and which of them a page may belong to (CoBAn, section 3.2, step 1)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from scoring.context.corpus import TrainingCorpus
from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, lookup
from scoring.numeric.groups import top_indices

VOCABULARY = 4_000  # the commonest words
LEAST_SECTIONS = 200  # fewer are one cluster
SIMILAR = 0.2  # the cosine of a text with a cluster that it resembles
IRREGULAR = 20  # times as frequent in a text as in such a cluster

Partition = Callable[[Any], Ints]  # a sparse matrix of unit rows, to a cluster's number for each row


@dataclass(frozen=True)
class TopicClusters:
    """The matrices have a row for each word and a column for each cluster."""

    words: Hashes
    idf: Floats
    centroids: Floats
    frequencies: Floats

    @classmethod
    def fit(cls, corpus: TrainingCorpus, partition: Partition) -> tuple[Self, Ints]:
        """Also gives the cluster of each section."""
        if len(corpus) < LEAST_SECTIONS or corpus.confidential.all():
            nothing = np.zeros((0, 1), np.float32)
            return cls(corpus.vocabulary[:0], nothing[:, 0], nothing, nothing), np.zeros(len(corpus), np.int64)

        from scipy.sparse import csr_array
        from sklearn.preprocessing import normalize

        kept = np.sort(top_indices(np.bincount(corpus.words), VOCABULARY))
        cells = (corpus.section.astype(np.int32), corpus.words.astype(np.int32))
        counts = csr_array((np.ones(len(corpus.words), np.float32), cells))[:, kept]
        idf = np.log((1 + len(corpus)) / (counts > 0).sum(axis=0)).astype(np.float32)
        vectors = counts.copy()
        vectors.data = _weigh(counts.data, idf[counts.indices])
        vectors = normalize(vectors)
        labels = np.unique(partition(vectors), return_inverse=True)[1]  # numbered without gaps
        members = np.eye(labels.max() + 1, dtype=np.float32)[labels]  # sections by clusters
        frequencies = (counts.T @ members) / (corpus.sizes.astype(np.float32) @ members)
        return cls(corpus.vocabulary[kept], idf, normalize(vectors.T @ members, axis=0), frequencies), labels

    def __len__(self) -> int:
        return int(self.centroids.shape[1])

    def similarities(self) -> Floats:
        return self.centroids.T @ self.centroids

    def assign(self, stems: Hashes) -> tuple[Flags, Hashes]:
        """The clusters that a text resembles, at least one, and its words that are irregular in any (equation 3)."""
        words, counts = np.unique(stems, return_counts=True)
        rows, known = lookup(self.words, words)
        rows = rows[known]
        vector = _weigh(counts[known], self.idf[rows])
        products = vector @ self.centroids[rows]
        similar = products >= min(SIMILAR * np.linalg.norm(vector), products.max())
        usual = np.zeros(len(words))
        usual[known] = self.frequencies[rows][:, similar].min(axis=1)
        return similar, words[counts / len(stems) >= IRREGULAR * usual]


def _weigh(counts: Ints, idf: Floats) -> Floats:
    weights: Floats = (1 + np.log(counts)) * idf
    return weights
