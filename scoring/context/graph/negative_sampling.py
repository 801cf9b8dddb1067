"""The public sections that a cluster's confidential ones are compared with, in widening tiers.

The first tier is the cluster's own public sections. The next take in those of ever less similar clusters, and the last
takes in all. CoBAn calls them iterations.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scoring.context.corpus import TrainingCorpus
from scoring.numeric.arrays import Flags, Floats, Ints

TIER_SIMILARITIES = (0.5, 0.25)  # to the cluster, for each tier between the first and the last
TIERS = len(TIER_SIMILARITIES) + 2

Weighting = Callable[[Ints], Floats]  # public sections within each tier, to each tier's weight


@dataclass(frozen=True)
class NegativeSamples:
    own: Flags  # the cluster's confidential sections
    first: Ints  # for each public section, the first tier that holds it
    weights: Floats

    @classmethod
    def around(
        cls, cluster: int, corpus: TrainingCorpus, labels: Ints, similarities: Floats, weighting: Weighting
    ) -> "NegativeSamples":
        """`labels` gives each section's cluster, and `similarities` each cluster's to this one."""
        of_clusters = 1 + np.digitize(similarities, TIER_SIMILARITIES, right=True)
        of_clusters[cluster] = 0
        first = of_clusters[labels]
        public_sections = np.bincount(first[~corpus.confidential], minlength=TIERS).cumsum()
        return cls(corpus.confidential & (labels == cluster), first, weighting(public_sections))

    def count(self, things: Ints, sections: Ints, kinds: int) -> Ints:
        """Of things seen in these public sections: a row for each kind of thing, with its count within each tier."""
        cells = np.bincount(things * TIERS + self.first[sections], minlength=kinds * TIERS)
        return cells.reshape(kinds, TIERS).cumsum(axis=1)

    def public_words(self, corpus: TrainingCorpus) -> Ints:
        """Within each tier."""
        return np.bincount(self.first, corpus.sizes * ~corpus.confidential, TIERS).cumsum().astype(np.int64)
