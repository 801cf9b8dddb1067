"""Whether a classifier may convict, and how often innocent text scores as high as a page does."""

import numpy as np

from scoring.context.corpus import TrainingCorpus
from scoring.decision.thresholds import MIN_FIELD_SHARE, MIN_PUBLIC_TEXTS, MIN_TOLD_APART
from scoring.numeric.arrays import Floats
from scoring.numeric.groups import top_indices

CLEAR_MARGIN = 0.02  # a confidential document is told apart if it outscores all but this share of the public ones
FIELD_WORDS = 100


def p_value(held_out: Floats, score: float, sections: int) -> float:
    """The chance that the best of so many innocent sections scores as high, from public scores in rising order.

    One is added to both counts, because a finite sample never proves a chance of 0.
    """
    as_high = len(held_out) - int(held_out.searchsorted(score))
    for_one_section = (as_high + 1) / (len(held_out) + 1)
    return float(1 - (1 - for_one_section) ** sections)


def clear_line(public: Floats) -> float:
    """The score above which a text is told apart from public ones that score so."""
    return float(np.quantile(public, 1 - CLEAR_MARGIN))


def objection(corpus: TrainingCorpus, confidential: Floats, public: Floats) -> str | None:
    """Why a classifier that gave held-out documents these scores must not convict, if it must not."""
    if len(public) < MIN_PUBLIC_TEXTS:
        return f"that takes {MIN_PUBLIC_TEXTS} public texts"
    if np.mean(confidential > clear_line(public)) < MIN_TOLD_APART:
        return "the documents are too like the public text"
    if field_share(corpus) < MIN_FIELD_SHARE:
        return "the public text is not from the documents' field"
    return None


def field_share(corpus: TrainingCorpus) -> float:
    """Of the words that most set the documents apart from ordinary language, the share that public text favours too.

    Where that is low, a model learns the field instead of the secret, and would convict every page on the subject.
    """
    secret = corpus.confidential[corpus.section]
    ours, theirs = (
        np.bincount(corpus.words[side], minlength=len(corpus.general)) / side.sum() for side in (secret, ~secret)
    )
    divergence = ours * np.log(ours / corpus.general + 1e-9)  # each word's part in Kullback and Leibler's
    telling = top_indices(divergence, FIELD_WORDS)
    return float(np.mean(theirs[telling] > corpus.general[telling]))
