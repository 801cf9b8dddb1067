"""Features of how alike two passages are in their words. After a change, refit the classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import fields

import numpy as np

from scoring.matching.facts import FactSheet, word_evidence
from scoring.matching.particulars import Agreement, Particulars
from scoring.matching.rewording.candidate import MARGIN, ORDINARY, RARE, RewordingCandidate
from scoring.matching.rewording.likelihood import continuing, likelihood_ratios
from scoring.matching.span import TextSpan
from scoring.numeric.arrays import Hashes
from scoring.numeric.sequences import max_subarray_sum
from scoring.text.language import stem_rarities

LENIENCE = 0.45  # the share of its cost that a new word keeps, as in a loose retelling
VERY_RARE = 11.5  # nats of surprise
NEARBY = 8  # content words on either side of the source's passage
PRIOR_SHARED, PRIOR_WORDS = 1, 10  # steady a share that is taken over few words
SHORT_RUN = 3
DIAGONAL_WIDTH = 3
MAX_RARITY, PRIOR_RARITY, ALIKE_DICE = 6, 20, 0.3  # for Dice's coefficient of two sentences, by their words' rarities
PRIOR_SUBJECT = 2


def lexical_features(found: RewordingCandidate, rivals: Sequence[TextSpan]) -> dict[str, float]:
    """All but the `particular_features`, which cost more than these together."""
    groups = (_likelihood, _vocabulary, _order, _sentences, _subject, _kind_of_text)
    return {name: value for group in groups for name, value in group(found).items()} | _lead(found, rivals)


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
        "shared_surprise": surprise[shared].mean(),
        "jargon": page.jargon[stretch][shared].mean(),
        "jargon_around": page.jargon.mean(),
    }


def _order(found: RewordingCandidate) -> dict[str, float]:
    page, source = found.stems
    # Swapping words for synonyms leaves the rest, stop words too, on one diagonal of the matrix.
    rows, columns = np.nonzero(found.same_stems[found.widened(MARGIN)])
    on_diagonals = np.bincount(columns - rows + len(page), minlength=DIAGONAL_WIDTH)
    by_chance = DIAGONAL_WIDTH * len(rows) / len(source)
    return {
        "ordered_gain": found.ordered_gain,
        "longest_run": found.runs.lengths.max(initial=1),
        "runs": len(found.runs.lengths),
        "words_in_runs": found.words_in_runs(SHORT_RUN),
        "diagonal": np.convolve(on_diagonals, np.ones(DIAGONAL_WIDTH)).max() - by_chance,
    }


def _sentences(found: RewordingCandidate) -> dict[str, float]:
    """Sentence against sentence, stop words included. A rewording keeps sentences whole, and mostly in their order."""
    rows, columns = np.array(found.page.sentence_bounds), np.array(found.source.sentence_bounds)
    same = (found.page.tokens.roots[:, None] == found.source.tokens.roots) & found.page.private[:, None]
    rarity = np.minimum(stem_rarities(found.page.language).of(found.page.tokens.stems), MAX_RARITY)
    source_rarity = np.minimum(stem_rarities(found.page.language).of(found.source.tokens.stems), MAX_RARITY)
    mine = np.add.reduceat(np.logical_or.reduceat(same, columns[:-1], axis=1) * rarity[:, None], rows[:-1])
    theirs = np.add.reduceat(np.logical_or.reduceat(same, rows[:-1]) * source_rarity, columns[:-1], axis=1)
    sizes = np.add.reduceat(rarity, rows[:-1])[:, None] + np.add.reduceat(source_rarity, columns[:-1])
    dice = 2 * np.minimum(mine, theirs) / (sizes + PRIOR_RARITY)
    own = found.page.sentences(found.words)
    near = dice[max(0, own.start - 1) : own.stop + 1]
    closest = np.sort(near.max(axis=1))[::-1]
    return {
        "best_dice": closest[0],
        "second_dice": closest[1:2].sum(),
        "consecutive_dice": np.minimum(near[1:, 1:], near[:-1, :-1]).max(initial=0),
        "alike_dice": (dice.max(axis=1) - ALIKE_DICE).clip(0).sum(),
    }


def _subject(found: RewordingCandidate) -> dict[str, float]:
    """The rare words that a text repeats are its subject. Two texts of one field share its jargon, and not those."""
    page, source = found.page, found.source
    passage = page.content_among(page.in_full_sentences(found.words))
    kept, missing = _repeated(source, slice(None), page.roots[passage])
    shared, foreign = _repeated(page, passage, source.roots)
    return {
        "subject_kept": kept,
        "subject_missing": missing,
        "subject_shared": shared,
        "subject_foreign": foreign,
        "kept_share": (kept + PRIOR_SUBJECT) / (kept + missing + 2 * PRIOR_SUBJECT),
        "foreign_share": (foreign + PRIOR_SUBJECT) / (shared + foreign + 2 * PRIOR_SUBJECT),
    }


def _repeated(span: TextSpan, among: slice, other: Hashes) -> tuple[float, float]:
    """The weight of the span's repeated rare words among these, that the other text has and that it lacks."""
    _, first, which, counts = np.unique(span.roots, return_index=True, return_inverse=True, return_counts=True)
    first = first[own := np.unique(which[among])]
    weights = np.log(counts[own]) * (span.surprise[first] - ORDINARY).clip(0)
    has = np.isin(span.roots[first], other)
    return weights[has].sum(), weights[~has].sum()


def particular_features(found: RewordingCandidate) -> dict[str, float]:
    """Names and figures that agree are evidence, and others in their place are evidence against."""
    page, source = FactSheet.of(found.page), FactSheet.of(found.source)
    mine, theirs = np.zeros(len(found.page.tokens), np.bool_), np.zeros(len(found.source.tokens), np.bool_)
    mine[found.page.in_full_sentences(found.words)] = theirs[found.source.in_full_sentences(found.source_words)] = True
    ours, others = Particulars.of(found.page, page.figures), Particulars.of(found.source, source.figures)
    agreement = Agreement.between(ours, mine, others, theirs)
    figures = page.figure_evidence(source)[0] * found.page.private[page.figures.places]
    words = word_evidence(found.page, found.source) * found.page.private
    is_name = ours.names[found.page.content]
    return vars(agreement) | {
        "gain_without_names": max_subarray_sum(found.forward.total * ~is_name),
        "figure_evidence": figures[mine[page.figures.places]].sum(),
        "figure_evidence_around": max_subarray_sum(figures),
        "word_evidence": words[mine].sum(),
        "word_evidence_around": max_subarray_sum(words),
    }


def without_particulars(features: Mapping[str, float]) -> dict[str, float]:
    """The `particular_features` of a candidate with these others, if they told nothing either way."""
    counts = [field.name for field in fields(Agreement)]
    evidence = ["figure_evidence", "figure_evidence_around", "word_evidence", "word_evidence_around"]
    return dict.fromkeys(counts + evidence, 0.0) | {"gain_without_names": features["gain"]}


def _kind_of_text(found: RewordingCandidate) -> dict[str, float]:
    page = found.page
    shared = page.content[found.stretch][found.forward.shared[found.stretch]]
    initials = [page.text[start] for start in page.tokens.starts[shared].tolist()]
    private = min(page.private[found.words].mean(), found.source.private[found.source_words].mean())
    return {
        "boilerplate": page.boilerplate_density[found.words].mean(),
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
        "rivals": len(rivals),
        "lead": own.sum() - best,
        "rival_share": best / own.sum(),
        "unrivalled_gain": (own - best_for_each_word).clip(0).sum(),
    }
