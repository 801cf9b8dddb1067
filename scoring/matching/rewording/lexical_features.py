"""Features of how alike two passages are in their words. After a change, refit the classifier."""

from collections.abc import Sequence

import numpy as np

from scoring.matching.rewording.candidate import MARGIN, RewordingCandidate
from scoring.matching.rewording.likelihood import continuing, likelihood_ratios, ordered_likelihood_ratios
from scoring.matching.span import TextSpan
from scoring.numeric.sequences import max_subarray_sum
from scoring.text.language import root_rarities

LENIENCE = 0.45  # the share of its cost that a new word keeps, as in a loose retelling
RARE, VERY_RARE, RAREST = 10.5, 11.5, 13  # nats of surprise
NEARBY = 8  # content words on either side of the source's passage
PRIOR_SHARED, PRIOR_WORDS = 1, 10  # steady a share that is taken over few words
ORDER_MARGIN = 30  # words on either side in which a stretch in the same order may go on
SHORT_RUN = 3
DIAGONAL_WIDTH = 3


def lexical_features(found: RewordingCandidate, rivals: Sequence[TextSpan]) -> dict[str, float]:
    return _likelihood(found) | _vocabulary(found) | _order(found) | _kind_of_text(found) | _lead(found, rivals)


def _likelihood(found: RewordingCandidate) -> dict[str, float]:
    total, stretch, source_stretch = found.forward.total, found.stretch, found.source_stretch
    # A word that continues a shared phrase ("prime minister") is less of a coincidence than it seems.
    in_phrase = continuing(found.same)
    in_phrase[1:] &= np.diff(found.page.content) == 1
    return {
        "gain": total[stretch].sum(),
        "lenient_gain": max_subarray_sum(np.maximum(total, total * LENIENCE)),
        "unordered_gain": found.forward.unordered[stretch].sum(),
        "gain_outside_phrases": (total * ~in_phrase)[stretch].sum(),
        "source_gain": found.backward.total[source_stretch].sum(),
        "length": stretch.stop - stretch.start,
        "source_length": source_stretch.stop - source_stretch.start,
    }


def _vocabulary(found: RewordingCandidate) -> dict[str, float]:
    page, source, stretch = found.page, found.source, found.stretch
    shared, surprise = found.forward.shared[stretch], page.surprise[stretch]
    counted = shared & found.forward.fresh[stretch]
    outside = np.delete(found.forward.shared, stretch)
    in_language = root_rarities(page.language).of(page.roots[stretch]) * np.log(10)
    nearby = slice(max(0, found.source_stretch.start - NEARBY), found.source_stretch.stop + NEARBY)
    sentences = page.content_among(page.in_full_sentences(found.words))
    source_sentences = source.content_among(source.in_full_sentences(found.source_words))
    return {
        "sentences_shared": found.forward.shared[sentences].mean(),
        "source_sentences_shared": found.same[sentences, source_sentences].any(axis=0).mean(),
        "shared_words": counted.sum(),
        "shared_share": shared.mean(),
        "shared_nearby": found.same[stretch, nearby].any(axis=1).mean(),
        "rare_shared": (counted & (surprise > RARE)).sum(),
        "rare_missing": (~shared & (surprise > VERY_RARE)).sum(),
        "shared_around": (outside.sum() + PRIOR_SHARED) / (len(outside) + PRIOR_WORDS),
        # How much commoner the shared words are in the profile than in the language.
        "jargon": (np.minimum(in_language, RAREST) - surprise)[shared].mean(),
    }


def _order(found: RewordingCandidate) -> dict[str, float]:
    page, source = found.stems
    same = page[:, None] == source
    # Swapping words for synonyms leaves the rest, stop words too, on one diagonal of the matrix.
    rows, columns = np.nonzero(same[found.widened(MARGIN)])
    on_diagonals = np.bincount(columns - rows + len(page), minlength=DIAGONAL_WIDTH)
    by_chance = DIAGONAL_WIDTH * len(rows) / len(source)
    return {
        "ordered_gain": max_subarray_sum(ordered_likelihood_ratios(same, found.page)[found.widened(ORDER_MARGIN)]),
        "longest_run": found.runs.lengths.max(initial=1),
        "runs": len(found.runs.lengths),
        "words_in_runs": found.words_in_runs(SHORT_RUN),
        "diagonal": np.convolve(on_diagonals, np.ones(DIAGONAL_WIDTH)).max() - by_chance,
    }


def _kind_of_text(found: RewordingCandidate) -> dict[str, float]:
    page = found.page
    shared = page.content[found.stretch][found.forward.shared[found.stretch]]
    initials = [page.text[start] for start in page.tokens.starts[shared].tolist()]
    private = min(page.private[found.words].mean(), found.source.private[found.source_words].mean())
    return {
        "stock": page.boilerplate_density[found.words].mean(),
        "public": 1 - private,
        "figures": sum(map(str.isdigit, initials)) / len(initials),
        "capitals": sum(map(str.isupper, initials)) / len(initials),
    }


def _lead(found: RewordingCandidate, rivals: Sequence[TextSpan]) -> dict[str, float]:
    """Wording that other documents or public text explain as well belongs to the field, not to this document."""
    page, own = found.page, found.forward.total[found.stretch]
    theirs = [likelihood_ratios(page.roots[:, None] == rival.roots, page).total[found.stretch] for rival in rivals]
    best, best_for_each_word = (
        max(map(max_subarray_sum, theirs), default=0),
        np.max([np.zeros(len(own)), *theirs], axis=0),
    )
    return {
        "lead": own.sum() - best,
        "rival_share": best / own.sum(),
        "unrivalled_gain": (own - best_for_each_word).clip(0).sum(),
    }
