"""How much a whole section of a page reads like the documents rather than the public text. Users know it as `likeness`.

It is a linear support vector machine over words and pairs, and the one learnt detector whose scores are calibrated:
it is quick enough to be fitted again with each fifth of the documents left out, and at a low rate of false alarms it
recognises more unseen documents than any that goes by a page's best few sentences.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scoring.context.classifiers import calibration
from scoring.context.classifiers.ngrams import LONGEST, NgramFeatures, naive_bayes_scales
from scoring.context.classifiers.prefilter_rule import NEVER_MET, fit_prefilter_rule
from scoring.context.corpus import SECTION_WORDS, TrainingCorpus, cut, phrases
from scoring.context.explanations import top_terms_reason
from scoring.decision.thresholds import MIN_LIKENESS
from scoring.inputs import Page
from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, group_starts, lookup
from scoring.numeric.groups import group_numbers
from scoring.results import DetectorResult, Highlights
from scoring.retrieval.prefilter import PrefilterRule

FOLDS = 5
UNKNOWN_SCALE = 0.5  # a feature that was seen in one section at most has no weight, but still dilutes the others
PADDING = 20.0  # added to a vector's squared length, so that a few words alone cannot look like a document


@dataclass(frozen=True)
class SectionSvm:
    features: Hashes  # sorted
    scales: Floats  # of each feature's damped count, before the vector is made a unit one
    weights: Floats
    bias: float
    held_out: Floats  # each public document's best score under a model that did not see it, in rising order
    least: float  # to convict
    objection: str | None  # why it must not convict
    watch: PrefilterRule  # met by the pages that it might convict

    @classmethod
    def fit(cls, corpus: TrainingCorpus, features: NgramFeatures, *, has_public: bool) -> "SectionSvm":
        rows = features.counts(corpus.section)
        rows.data = 1 + np.log(rows.data)
        known, scales, weights, bias = _train(rows, corpus.confidential)
        scores = _cross_validate(rows, corpus)
        openings = np.flatnonzero(group_starts(corpus.document))
        best, is_secret = np.maximum.reduceat(scores, openings), corpus.confidential[openings]  # of each document
        secret, public = best[is_secret], np.sort(best[~is_secret])
        objection = calibration.objection(corpus, secret, public) if has_public else "that takes public text"
        convictable = corpus.confidential & (scores > calibration.clear_line(public))
        return cls(
            features=features.hashes[known],
            scales=scales[known].astype(np.float32),
            weights=weights[known].astype(np.float32),
            bias=bias,
            held_out=public,
            # A page with no known word scores the bias, which can be above every public document.
            least=bias + MIN_LIKENESS * (float(np.median(secret)) - bias),
            objection=objection,
            watch=NEVER_MET
            if objection
            else fit_prefilter_rule(corpus, features.hashes, scales * weights, convictable),
        )

    def score(self, page: Page) -> DetectorResult:
        """The score of the best section."""
        section, _ = cut(np.array([len(page.content)]), SECTION_WORDS)
        starts, lengths, parts = self._parts(page.content.stems, section)
        scores = np.bincount(section[starts], parts) + self.bias
        best, score = scores.argmax(), float(scores.max())
        inside, words = section[starts] == best, page.content[section == best]
        details, p_value = Highlights((int(words.starts[0]), int(words.ends[-1]))), None
        if self.objection:
            calibrated = f"It cannot convict: {self.objection}."
        elif score < self.least:
            calibrated = "No section is much like the documents."
        else:
            p_value = calibration.p_value(self.held_out, score, len(scores))
            calibrated = f"About 1 in {1 / p_value:,.0f} public pages of this length would score as high."
        return DetectorResult(
            score,
            (top_terms_reason(page, starts[inside], lengths[inside], parts[inside]), calibrated),
            details,
            p_value=p_value,
        )

    def _parts(self, stems: Hashes, section: Ints) -> tuple[Ints, Ints, Floats]:
        """For each distinct n-gram of each section: where it first starts, its length, and its part in the score."""
        hashes, starts, lengths = phrases(stems, section, LONGEST)
        distinct, kinds = np.unique(hashes, return_inverse=True)
        places, known = lookup(self.features, distinct)
        scales, weights = np.where(known, self.scales[places], UNKNOWN_SCALE), self.weights[places] * known
        _, first, counts = np.unique(section[starts] * len(distinct) + kinds, return_index=True, return_counts=True)
        vectors = _unit((1 + np.log(counts)) * scales[kinds[first]], section[starts[first]])
        return starts[first], lengths[first], vectors * weights[kinds[first]]


def _train(rows: Any, confidential: Flags) -> tuple[Flags, Floats, Floats, float]:
    """Which features are known, their scales and weights, and the bias."""
    from sklearn.svm import LinearSVC

    known = np.bincount(rows.indices, minlength=rows.shape[1]) > 1
    scales = np.where(known, naive_bayes_scales(rows, confidential), UNKNOWN_SCALE)
    vectors = _vectors(rows, scales)
    vectors.data *= known[vectors.indices]
    model = LinearSVC(class_weight="balanced", dual=True, tol=0.01, random_state=0).fit(vectors, confidential)
    return known, scales, model.coef_[0], float(model.intercept_[0])


def _cross_validate(rows: Any, corpus: TrainingCorpus) -> Floats:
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
    vectors.data = _unit(rows.data * scales[rows.indices], group_numbers(np.diff(rows.indptr)))
    return vectors


def _unit(values: Floats, row: Ints) -> Floats:
    scaled: Floats = values / np.sqrt(np.bincount(row, values**2) + PADDING)[row]
    return scaled
