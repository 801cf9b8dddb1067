"""A linear classifier slid along the page: Seepage's own, for a few confidential sentences inside other text.

Each distinct word and pair of neighbours in a window adds its weight. The weights come from logistic regression over
short windows of the documents and the public text. It ranks and never convicts: innocent text has many sentences that
would be at home in a confidential document.
"""

from dataclasses import dataclass

import numpy as np

from scoring.context.classifiers.ngrams import LONGEST, NgramFeatures, naive_bayes_scales
from scoring.context.corpus import TrainingCorpus, cut, phrases
from scoring.context.explanations import top_terms_reason
from scoring.inputs import Page
from scoring.numeric.arrays import Floats, Hashes, lookup
from scoring.numeric.groups import top_indices
from scoring.numeric.windows import SlidingWindow
from scoring.results import DetectorResult, Highlights

WINDOW = 30  # content words, about fifty in all
TRAINING_WINDOW = 15
MOST_FEATURES = 200_000


@dataclass(frozen=True)
class SlidingClassifier:
    features: Hashes
    weights: Floats

    @classmethod
    def fit(cls, corpus: TrainingCorpus, features: NgramFeatures) -> "SlidingClassifier":
        from sklearn.linear_model import LogisticRegression

        window, section = cut(corpus.sizes, TRAINING_WINDOW)
        rows, confidential = features.counts(window), corpus.confidential[section]
        scale = naive_bayes_scales(rows, confidential)
        rows.data = scale[rows.indices]
        model = LogisticRegression(
            C=0.1, solver="liblinear", dual=True, tol=0.1, class_weight="balanced", intercept_scaling=5, random_state=0
        )
        weights = model.fit(rows, confidential).coef_[0] * scale
        kept = np.sort(top_indices(np.abs(weights), MOST_FEATURES))
        return cls(features.hashes[kept], weights[kept].astype(np.float32))

    def score(self, page: Page) -> DetectorResult:
        """The score of the best whole window. A page shorter than a window is one."""
        content = page.content
        hashes, starts, lengths = phrases(content.stems, np.zeros(len(content), np.int64), LONGEST)
        distinct, kinds = np.unique(hashes, return_inverse=True)
        places, known = lookup(self.features, distinct)
        weights, order = self.weights[places] * known, kinds.argsort(kind="stable")
        sweep = SlidingWindow.over(starts[order], kinds[order], WINDOW)
        whole = (sweep.ends >= min(WINDOW, len(content)) - 1) & (sweep.ends < len(content))
        scores = sweep.present(weights)[whole]
        last = int(sweep.ends[whole][scores.argmax()])
        first = max(0, last - WINDOW + 1)
        inside = (starts >= first) & (starts <= last)
        reason = top_terms_reason(page, starts[inside], lengths[inside], weights[kinds[inside]])
        window = int(content.starts[first]), int(content.ends[last])
        return DetectorResult(float(scores.max()), (reason,), Highlights(window))
