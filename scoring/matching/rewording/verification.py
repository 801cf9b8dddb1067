"""Verifies rewordings: the best-scored segments are compared with the page, and the classifier judges each."""

import math
from collections.abc import Iterator

import numpy as np

from scoring.decision.thresholds import ALARM
from scoring.matching.passages import PassageMatch
from scoring.matching.rewording.candidate import RewordingCandidate
from scoring.matching.rewording.classifier import load_classifier
from scoring.matching.rewording.encoder import Encoder
from scoring.matching.rewording.lexical_features import lexical_features, particular_features, without_particulars
from scoring.matching.rewording.semantic_features import semantic_features
from scoring.matching.span import TextSpan
from scoring.matching.verifier import MatchContext
from scoring.numeric.arrays import Ints
from scoring.numeric.groups import best_of_each, top_indices
from scoring.retrieval.words import WINDOW, WordCandidates

FLOOR_SHARE, MAX_FLOOR = 0.7, 13  # a candidate's least log-likelihood ratio, from the floor of its retrieval
MARGIN = 100  # words of the page on either side of the retrieved window
NEARBY, CROWD = 150, 5  # the words around a hit, and the other documents, that tell how alike the field's texts are
SMALL_PROFILE = 10_000  # content words. A smaller one is not judged more leniently: its pages are about its subject
LAST_WORDS = 6  # a window that ends in so many claimed words is explained already
MAX_RIVALS = 3
RIVALS_LAG = 10  # a hit marks the end of its window, so rivals are sought around a word so far before it
PATIENCE = 3  # unlikely candidates before the rest, which are weaker, are let go
WORDS_PER_PATIENCE = 4000  # a longer page gets more
BLANKS_PER_PATIENCE = 4  # a segment that gives no candidate at all is that much cheaper to rule out
HOPELESS = 2e-4  # names and figures were never seen to make a doubtful candidate of one under 5e-4
# Outside these chances by wording alone, the embedding model would not change the outcome.
DOUBTFUL = (0.03, 0.998)
MAX_CONFIDENCE = 0.99  # no more than the shortest copy


def verify_rewordings(context: MatchContext, hits: WordCandidates) -> Iterator[PassageMatch]:
    patience = _patience(context)
    for candidate, features in rewording_candidates(context, hits):
        chance = _chance(candidate, features, context.encoder)
        yield candidate.passage(min(chance, MAX_CONFIDENCE))
        if chance < ALARM and not (patience := patience - 1):
            return


def _chance(candidate: RewordingCandidate, features: dict[str, float], encoder: Encoder | None) -> float:
    """A cascade: each costlier group of features is taken only where it could change the outcome."""
    by_wording = load_classifier("wording")
    if (chance := by_wording.chance(features | without_particulars(features))) < HOPELESS:
        return chance
    features = features | particular_features(candidate)
    if DOUBTFUL[0] < (chance := by_wording.chance(features)) < DOUBTFUL[1] and encoder:
        return load_classifier("meaning").chance(features | semantic_features(candidate, encoder))
    return chance


def rewording_candidates(
    context: MatchContext, hits: WordCandidates
) -> Iterator[tuple[RewordingCandidate, dict[str, float]]]:
    """One for each segment that scored above the floor, the highest first, with its lexical features."""
    patience, along_the_page = BLANKS_PER_PATIENCE * _patience(context), hits.places.argsort()
    places, floor = hits.places[along_the_page], min(FLOOR_SHARE * hits.floor, MAX_FLOOR)
    for hit in _best_of_each_segment(hits, np.flatnonzero(hits.scores >= hits.floor)):
        document, place = int(hits.documents[hit]), int(hits.places[hit])
        if document >= len(context.store.ids) or context.claimed[max(0, place + 1 - LAST_WORDS) : place + 1].all():
            continue
        page, source = (
            context.page_span(document, np.array([place - WINDOW, place]), MARGIN),
            _segment(context, hits, hit),
        )
        free = context.unclaimed(page)
        if context.store.has_rows[document]:
            free &= ~page.is_number  # any two tables count through the same ids
        if candidate := RewordingCandidate.find(document, page, source, free, floor):
            first, end = places.searchsorted([place - RIVALS_LAG - WINDOW + 1, place - RIVALS_LAG + WINDOW])
            rivals = _rivals(context, hits, document, np.sort(along_the_page[first:end]))
            yield candidate, lexical_features(candidate, rivals) | _retrieval(context, hits, hit)
        elif not (patience := patience - 1):
            return


def _patience(context: MatchContext) -> int:
    return PATIENCE + len(context.page.tokens) // WORDS_PER_PATIENCE


def _retrieval(context: MatchContext, hits: WordCandidates, hit: int) -> dict[str, float]:
    """The more text there is on either side, and the more of it is alike, the more agrees by accident."""
    others = np.flatnonzero((hits.documents != hits.documents[hit]) & (abs(hits.places - hits.places[hit]) < NEARBY))
    best = hits.scores[others[best_of_each(hits.documents[others], hits.scores[others])]]
    scores = np.sort(np.append(best, np.zeros(CROWD)))
    return {
        "page_size": math.log(len(context.page.tokens)),
        "profile_size": math.log(max(context.store.background.words, SMALL_PROFILE)),
        "retrieval": hits.scores[hit],
        "runner_up": scores[-1],
        "crowd": scores[-CROWD:].mean(),
    }


def _rivals(context: MatchContext, hits: WordCandidates, document: int, near: Ints) -> list[TextSpan]:
    """The best segments among these hits, of other documents and of text that was public by then."""
    others = hits.documents[near]
    known = (others < len(context.store.ids)) | (context.store.public_since[others] <= context.when)
    best = _best_of_each_segment(hits, near[known & (others != document)])
    return [_segment(context, hits, hit) for hit in best[:MAX_RIVALS]]


def _segment(context: MatchContext, hits: WordCandidates, hit: int) -> TextSpan:
    return context.document_span(int(hits.documents[hit]), hits.document_words(hit, hit))


def _best_of_each_segment(hits: WordCandidates, among: Ints) -> list[int]:
    """The highest first."""
    best = among[best_of_each(hits.segments[among], hits.scores[among])]
    return list(best[top_indices(hits.scores[best])].tolist())
