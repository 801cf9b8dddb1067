"""CoBAn (Katz, Elovici and Shapira, "CoBAn: A context based model for data leakage prevention", 2014).

Documents are clustered by k-means. Each cluster has a graph of key terms and the context in which they are
confidential, and a page earns the scores of the key terms that it holds in such a context. The work is in `graph`,
which CBDLP shares. The departures were chosen by measurement:

- Long documents are cut into sections, and a term counts once in each, so that one text's repeated name is no key term.
- Equation 1 is smoothed, as it must be for a term that public text lacks. Ordinary language is the last resort.
- With next to no public text, a term that recurs scores less instead of more, or the field's jargon would decide.
- A key term scores above 1 in the mean of the tiers, not their sum. A phrase must occur in two sections. The number
  of nodes and of each node's edges is capped, and context terms are single words.
- Table 1's least score is read as the context terms' total, in percent, and five eighths of its demands are made.
- A page scores as its best passage of 50 content words does, so length earns nothing. The shared-context bonus holds
  within that passage.
- Only single words can be irregular. A profile that is small or has no public text is one cluster.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from scoring.context.corpus import TrainingCorpus
from scoring.context.graph.clusters import TopicClusters
from scoring.context.graph.model import ContextGraphModel
from scoring.context.graph.training import train_graph
from scoring.numeric.arrays import Floats, Ints

CLUSTERS = 4
REACH = 10  # the paper's context span of 20


def fit(corpus: TrainingCorpus, edits: Mapping[int, float]) -> ContextGraphModel:
    clusters, labels = TopicClusters.fit(corpus, _k_means)
    return ContextGraphModel(
        clusters, train_graph(corpus, clusters, labels, reach=REACH, weighting=tier_weights, edits=edits)
    )


def tier_weights(public_sections: Ints) -> Floats:
    """The 1 / iteration of equations 1 and 2."""
    return 1 / np.arange(1, len(public_sections) + 1)


def _k_means(vectors: Any) -> Ints:
    from sklearn.cluster import KMeans

    labels: Ints = KMeans(CLUSTERS, n_init=1, max_iter=30, random_state=0).fit_predict(vectors)
    return labels
