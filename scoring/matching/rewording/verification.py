"""Verifies rewordings: the best-scored segments are compared with the page, and the classifier judges each."""

from collections.abc import Iterator

import numpy as np

from scoring.matching.passages import PassageMatch
from scoring.matching.rewording.candidate import RewordingCandidate
from scoring.matching.rewording.classifier import load_classifier
from scoring.matching.rewording.lexical_features import lexical_features
from scoring.matching.rewording.semantic_features import semantic_features
from scoring.matching.span import TextSpan
from scoring.matching.verifier import MatchContext
from scoring.numeric.arrays import Ints
from scoring.numeric.groups import best_of_each, top_indices
from scoring.retrieval.words import WINDOW, WordCandidates
from scoring.thresholds import ALARM

LAST_WORDS = 6  # a window that ends in so many claimed words is explained already
MAX_RIVALS = 3
RIVALS_LAG = 10  # a hit marks the end of its window, so rivals are sought around a word so far before it
PATIENCE = 3  # unlikely candidates before the rest, which are weaker, are let go
WORDS_PER_PATIENCE = 4000  # a longer page gets more
BLANKS_PER_PATIENCE = 4  # a segment that gives no candidate at all is that much cheaper to rule out
# Outside these chances by wording alone, the embedding model would not change the outcome.
DOUBTFUL = (0.03, 0.998)
MAX_CONFIDENCE = 0.99  # no more than the shortest copy


def verify_rewordings(context: MatchContext, hits: WordCandidates) -> Iterator[PassageMatch]:
    patience = _patience(context)
    for candidate, features in rewording_candidates(context, hits):
        chance = load_classifier("wording").chance(features)
        if context.encoder and DOUBTFUL[0] < chance < DOUBTFUL[1]:
            chance = load_classifier("meaning").chance(features | semantic_features(candidate, context.encoder))
        yield candidate.passage(min(chance, MAX_CONFIDENCE))
        if chance < ALARM and not (patience := patience - 1):
            return


def rewording_candidates(
    context: MatchContext, hits: WordCandidates
) -> Iterator[tuple[RewordingCandidate, dict[str, float]]]:
    """One for each segment that scored above the floor, the highest first, with its lexical features."""
    patience, along_the_page = BLANKS_PER_PATIENCE * _patience(context), hits.places.argsort()
    places = hits.places[along_the_page]
    for hit in _best_of_each_segment(hits, np.flatnonzero(hits.scores >= hits.floor)):
        document, place = int(hits.documents[hit]), int(hits.places[hit])
        if document >= len(context.store.ids) or context.claimed[max(0, place + 1 - LAST_WORDS) : place + 1].all():
            continue
        page, source = context.page_span(document, np.array([place - WINDOW, place])), _segment(context, hits, hit)
        if candidate := RewordingCandidate.find(document, page, source, context.unclaimed(page), hits.floor):
            first, end = places.searchsorted([place - RIVALS_LAG - WINDOW + 1, place - RIVALS_LAG + WINDOW])
            rivals = _rivals(context, hits, document, np.sort(along_the_page[first:end]))
            yield candidate, lexical_features(candidate, rivals)
        elif not (patience := patience - 1):
            return


def _patience(context: MatchContext) -> int:
    return PATIENCE + len(context.page.tokens) // WORDS_PER_PATIENCE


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
