"""How much a whole section of a page reads like the documents rather than the public text. Seepage's own.

It is a linear support vector machine over words and pairs, and the one learnt detector whose scores are calibrated:
it is quick enough to be fitted again with each fifth of the documents left out, and at a low rate of false alarms it
recognises more unseen documents than any that goes by a page's best few sentences.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scoring.arrays import Flags, Floats, Hashes, Ints, firsts, lookup
from scoring.detectors.learning import calibration
from scoring.detectors.learning.corpus import SECTION_WORDS, Corpus, cut, phrases
from scoring.detectors.learning.explaining import favoured
from scoring.detectors.learning.ngrams import LONGEST, Ngrams, one_sidedness
from scoring.detectors.learning.watchlist import NO_KEY_TERMS, KeyTerms
from scoring.evidence import Opinion
from scoring.page import Page

FOLDS = 5
LEAST_LIKENESS = 0.4  # to convict: this much of the way from an empty page to a typical document
UNKNOWN_SCALE = 0.5  # a feature that was seen in one section at most has no weight, but still dilutes the others
PADDING = 20.0  # added to a vector's squared length, so that a few words alone cannot look like a document


@dataclass(frozen=True)
class Likeness:
    features: Hashes
    scales: Floats
    weights: Floats
    bias: float
    held_out: Floats  # each public document's best score under a model that did not see it, in rising order
    least: float  # to convict
    objection: str | None  # why it must not convict
    key_terms: KeyTerms

    @classmethod
    def fit(cls, corpus: Corpus, features: Ngrams, *, has_public: bool) -> "Likeness":
        rows = features.counts(corpus.section)
        rows.data = 1 + np.log(rows.data)
        known, scales, weights, bias = _train(rows, corpus.confidential)
        scores = _cross_validate(rows, corpus)
        openings = np.flatnonzero(firsts(corpus.document))
        best, secret = np.maximum.reduceat(scores, openings), corpus.confidential[openings]
        public = np.sort(best[~secret])
        objection = calibration.objection(corpus, best[secret], public) if has_public else "that takes public text"
        # A page with no known word scores the bias, which can be above every public document.
        least = bias + LEAST_LIKENESS * (float(np.median(best[secret])) - bias)
        convictable = corpus.confidential & (scores > calibration.clear_line(public))
        keys = NO_KEY_TERMS if objection else KeyTerms.of(corpus, features.hashes, scales * weights, convictable)
        return cls(
            features.hashes[known],
            scales[known].astype(np.float32),
            weights[known].astype(np.float32),
            bias,
            public,
            least,
            objection,
            keys,
        )

    def study(self, page: Page) -> Opinion:
        content = page.content
        section, _ = cut(np.array([len(content)]), SECTION_WORDS)
        hashes, starts, lengths = phrases(content.stems, section, LONGEST)
        distinct, kinds = np.unique(hashes, return_inverse=True)
        places, known = lookup(self.features, distinct)
        _, first, counts = np.unique(section[starts] * len(distinct) + kinds, return_index=True, return_counts=True)
        kinds, starts, lengths = kinds[first], starts[first], lengths[first]
        values = (1 + np.log(counts)) * np.where(known, self.scales[places], UNKNOWN_SCALE)[kinds]
        shares = _unit(values, section[starts]) * (self.weights[places] * known)[kinds]
        scores = np.bincount(section[starts], shares) + self.bias
        inside, words = section[starts] == scores.argmax(), content[section == scores.argmax()]
        details: dict[str, Any] = {"window": [int(words.starts[0]), int(words.ends[-1])]}
        if self.objection:
            standing = f"It cannot convict: {self.objection}."
        elif scores.max() < self.least:
            standing = "No section is much like the documents."
        else:
            details["tail"] = calibration.tail(self.held_out, scores.max(), len(scores))
            standing = f"About 1 in {1 / details['tail']:,.0f} public pages of this length would score as high."
        reason = favoured(page, starts[inside], lengths[inside], shares[inside])
        return Opinion(float(scores.max()), (reason, standing), details)


def _train(rows: Any, confidential: Flags) -> tuple[Flags, Floats, Floats, float]:
    """Which features are known, their scales and weights, and the bias."""
    from sklearn.svm import LinearSVC

    known = np.bincount(rows.indices, minlength=rows.shape[1]) > 1
    scales = np.where(known, one_sidedness(rows, confidential), UNKNOWN_SCALE)
    vectors = _vectors(rows, scales)
    vectors.data *= known[vectors.indices]
    model = LinearSVC(class_weight="balanced", dual=True, tol=0.01, random_state=0).fit(vectors, confidential)
    return known, scales, model.coef_[0], float(model.intercept_[0])


def _cross_validate(rows: Any, corpus: Corpus) -> Floats:
    """Each section's score under a model that saw no part of its document."""
    folds, scores = np.zeros(len(corpus), np.int64), np.zeros(len(corpus))
    for side in (corpus.confidential, ~corpus.confidential):
        # Texts are in alphabetical order, so versions of one document tend to be left out together.
        rank = np.unique(corpus.document[side], return_inverse=True)[1]
        folds[side] = rank * FOLDS // (rank[-1] + 1)
    for fold in range(FOLDS):
        _, scales, weights, bias = _train(rows[folds != fold], corpus.confidential[folds != fold])
        scores[folds == fold] = _vectors(rows[folds == fold], scales) @ weights + bias
    return scores


def _vectors(rows: Any, scales: Floats) -> Any:
    vectors = rows.copy()
    vectors.data = _unit(rows.data * scales[rows.indices], np.arange(rows.shape[0]).repeat(np.diff(rows.indptr)))
    return vectors


def _unit(values: Floats, row: Ints) -> Floats:
    scaled: Floats = values / np.sqrt(np.bincount(row, values**2) + PADDING)[row]
    return scaled
