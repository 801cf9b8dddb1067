"""What a cluster's confidential sections are compared with: widening rings of public ones.

The first ring is the cluster's own public sections. The next take in those of ever less similar clusters, and the last
takes in all. CoBAn calls them iterations.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Flags, Floats, Ints
from scoring.detectors.learning.corpus import Corpus

RING_SIMILARITIES = (0.5, 0.25)  # to the cluster, for each ring between the first and the last
RINGS = len(RING_SIMILARITIES) + 2

Weighting = Callable[[Ints], Floats]  # public sections within each ring, to each ring's weight


@dataclass(frozen=True)
class Rings:
    own: Flags  # the cluster's confidential sections
    first: Ints  # for each public section, the first ring that holds it
    weights: Floats

    @classmethod
    def around(cls, cluster: int, corpus: Corpus, labels: Ints, similarities: Floats, weighting: Weighting) -> "Rings":
        """`labels` gives each section's cluster, and `similarities` each cluster's to this one."""
        of_clusters = 1 + np.digitize(similarities, RING_SIMILARITIES, right=True)
        of_clusters[cluster] = 0
        first = of_clusters[labels]
        public_sections = np.bincount(first[~corpus.confidential], minlength=RINGS).cumsum()
        return cls(corpus.confidential & (labels == cluster), first, weighting(public_sections))

    def count(self, things: Ints, sections: Ints, kinds: int) -> Ints:
        """Of things seen in these public sections: a row for each kind of thing, with its count within each ring."""
        cells = np.bincount(things * RINGS + self.first[sections], minlength=kinds * RINGS)
        return cells.reshape(kinds, RINGS).cumsum(axis=1)

    def public_words(self, corpus: Corpus) -> Ints:
        """Within each ring."""
        return np.bincount(self.first, corpus.sizes * ~corpus.confidential, RINGS).cumsum().astype(np.int64)
