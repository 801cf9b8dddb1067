"""Verifies retellings that keep a document's figures, dates and names, and little of its wording.

The evidence is a log-likelihood ratio, in nats. A retelling takes most of its figures from the document, and each from
a place with the same words around it. An innocent page has a given value by chance, the less often the longer it is.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from scoring.decision import thresholds
from scoring.matching.particulars import FigureArrays
from scoring.matching.passages import PassageMatch
from scoring.matching.span import TextSpan
from scoring.matching.verifier import MatchContext
from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, group_starts, lookup
from scoring.numeric.groups import best_of_each, first_of_each, join, top_indices
from scoring.numeric.sequences import max_subarray, max_subarray_sum
from scoring.results import MatchKind
from scoring.retrieval.figures import PART, WINDOW, FigureCandidates, public_figures
from scoring.text.boilerplate import boilerplate_probability
from scoring.text.figures import DATE, PLAIN, YEAR

CANDIDATES, WORDS_PER_CANDIDATE = 4, 2000  # a longer page gets more
SPAN_REACH = 500  # words on either side of the best window
PROSE_STOP_SHARE = 0.25
MAX_FIGURES = 150  # of the page's span; more are a table

# The words around a figure: each counts by its surprise, less with its distance and in another sentence.
REACH, DECAY, OTHER_SENTENCE = 14, 12, 0.3
MAX_SURPRISE, SURPRISE_WEIGHT = 8, 0.4
# A retelling.
FIGURES_TAKEN, WORDS_TAKEN = 0.7, 0.4  # the shares of them that come from the document
UNSEEN_FIGURES = 3  # added to the document's, so that one among few is not sure to be chosen
REPLACED = 0.2  # what a different figure costs for each unit of likeness between the words around the two
# The surprise of a value by chance.
FIRST_DIGIT, NEXT_DIGIT, MULTIPLE_OF_FIVE = 3, 2.1, -0.7
SMALL, SMALL_NUMBER = 12, -1.2  # counts and ratios crowd together there
A_DATE, A_MONTHS_END, A_YEAR = 4.5, 2, 1.5
# Figures and words come in clusters, so none counts for more than this, and words count for half.
MAX_FIGURE, MAX_WORD, WORD_WEIGHT = 9, 3, 0.5
WORD_COST = 0.01
PROMISING = 5.5  # the least that a candidate may promise; of a thousand true ones, none promised under 6
SHOWN = 1.5  # the least evidence of a figure that counts as agreeing
# More documents and a longer page have more chances to agree. These have the fewest.
FEW_DOCUMENTS, SHORT_PAGE = 10, 300
CONFIDENCE_SCALE, MAX_CONFIDENCE = 2, 0.98


@dataclass(frozen=True)
class FactSheet:
    """A span's figures, and the content words around them in three parallel arrays that are sorted by root."""

    span: TextSpan
    figures: FigureArrays
    roots: Hashes
    owners: Ints  # the figure that each word is near
    weights: Floats

    @classmethod
    def of(cls, span: TextSpan) -> "FactSheet":
        figures, tokens = FigureArrays.of(span.text, span.tokens), span.tokens
        near = (figures.places[:, None] + np.arange(-REACH, REACH + 1)).clip(0, len(tokens) - 1)
        owners, columns = np.nonzero(span.is_word[near])
        words, places = near[owners, columns], figures.places[owners]
        apart = _sentence_of(span, words) != _sentence_of(span, places)
        surprise = np.minimum(span.surprise[span.content.searchsorted(words)], MAX_SURPRISE)
        weights = np.exp(-abs(words - places) / DECAY) * np.where(apart, OTHER_SENTENCE, 1)
        weights *= np.sqrt(SURPRISE_WEIGHT * surprise)
        order = np.lexsort((-weights, owners, tokens.roots[words]))
        kept = order[group_starts(tokens.roots[words][order]) | group_starts(owners[order])]
        return cls(span, figures, tokens.roots[words][kept], owners[kept], weights[kept])

    def figure_evidence(self, source: "FactSheet") -> tuple[Floats, Ints]:
        """For each figure, its evidence and the source's figure that it most likely is. A repeat counts for nothing."""
        mine, theirs = self.figures, source.figures
        if not (len(mine) and len(theirs)):
            return np.zeros(len(mine)), np.zeros(len(mine), np.int64)
        here, there = join(source.roots, self.roots)
        cells, weights = (
            self.owners[here] * len(theirs) + source.owners[there],
            self.weights[here] * source.weights[there],
        )
        likeness = np.bincount(cells, weights, len(mine) * len(theirs)).reshape(len(mine), -1)
        attention, comparable = np.exp(likeness), mine.comparable(theirs)
        odds = mine.agreement(theirs) * attention * np.exp(self._surprise(theirs))
        ratios = odds.sum(axis=1) / ((attention * comparable).sum(axis=1) + UNSEEN_FIGURES)
        evidence = np.minimum(np.log(1 - FIGURES_TAKEN + FIGURES_TAKEN * ratios), MAX_FIGURE)
        evidence -= REPLACED * (ratios == 0) * (likeness * (comparable == 1)).max(axis=1)
        once = np.zeros(len(mine))
        best = best_of_each(np.unique(mine.values, return_inverse=True)[1], evidence)
        once[best] = evidence[best]
        return once, odds.argmax(axis=1)

    def _surprise(self, theirs: FigureArrays) -> Floats:
        """A matrix, since a rounded figure has only the digits of the coarser one."""
        mine = self.figures
        by_digits = FIRST_DIGIT + NEXT_DIGIT * (np.minimum(mine.digits[:, None], theirs.digits) - 1)
        surprise: Floats = by_digits + MULTIPLE_OF_FIVE * (np.round(mine.values / mine.steps) % 5 == 0)[:, None]
        surprise[mine.is_unit(PLAIN) & (mine.values <= SMALL)] += SMALL_NUMBER
        dates = mine.is_unit(DATE)
        surprise[dates] = np.where(np.isin(mine.values[dates] % 100, (1, 30, 31)), A_MONTHS_END, A_DATE)[:, None]
        surprise[mine.is_unit(YEAR)] = A_YEAR
        return surprise


def word_evidence(page: TextSpan, source: TextSpan) -> Floats:
    """For each token of the page, by how often the source uses its word. Names weigh most, being rare."""
    roots, counts = source.vocabulary
    places, known = lookup(roots, page.roots)
    odds = counts[places] * known / len(source.roots) * np.exp(page.surprise)
    first, evidence = first_of_each(page.roots), np.zeros(len(page.tokens))
    evidence[page.content[first]] = np.minimum(np.log(1 - WORDS_TAKEN + WORDS_TAKEN * odds[first]), MAX_WORD)
    return WORD_WEIGHT * evidence * page.is_word


def verify_facts(context: MatchContext, hits: FigureCandidates) -> Iterator[PassageMatch]:
    """A passage for each sentence with an agreeing figure, beside the document's sentence that has it."""
    unclaimed = np.flatnonzero(~context.claimed[hits.places])
    best = unclaimed[best_of_each(hits.documents[unclaimed], hits.scores[unclaimed])]
    most = CANDIDATES + len(context.page.tokens) // WORDS_PER_CANDIDATE
    for hit in best[top_indices(hits.scores[best], most)].tolist():
        document, place = int(hits.documents[hit]), hits.places[hit]
        near = hits.places[(hits.documents == document) & (abs(hits.places - place) <= SPAN_REACH)]
        span = context.page_span(document, np.append(near, near.min() - WINDOW))
        part = context.documents.derived(_parts, document)(int(hits.first_words[hit]))
        # Reading the figures is most of the work, so their weight in the index first stands in for their evidence.
        promise = hits.scores[hit] + max_subarray_sum(word_evidence(span, part.span) - WORD_COST) - _chances(context)
        if hits.floor and promise < PROMISING:
            continue
        page = FactSheet.of(span)
        if len(page.figures) > MAX_FIGURES:
            page = FactSheet.of(context.page_span(document, np.array([place - WINDOW, place]), margin=REACH))
        usable = context.unclaimed(page.span) & page.span.private & ~page.span.in_address
        for start in public_figures(page.span.text, page.span.tokens, hits.index, context.when).tolist():
            usable[max(0, start - 1) : start + 1] = False  # a currency or a month may stand before the digits
        yield from _passages(context, document, page, part.sheet, usable)


def _chances(context: MatchContext) -> float:
    """In nats, how many there are to agree by accident."""
    return math.log(max(len(context.store.ids), FEW_DOCUMENTS) * max(len(context.page.tokens) / SHORT_PAGE, 1))


def _passages(
    context: MatchContext, document: int, page: FactSheet, source: FactSheet, usable: Flags
) -> Iterator[PassageMatch]:
    span, figures = page.span, page.figures
    evidence, partners = page.figure_evidence(source)
    # Amid boilerplate, a bare number is that of a clause or a statute.
    standard = figures.is_unit(PLAIN) & (boilerplate_probability(span.boilerplate_density[figures.places]) > 0)
    evidence *= usable[figures.places] & ~standard
    if context.store.has_rows[document]:  # ids and dates agree between any two tables, so only amounts in prose count
        is_amount = ~(figures.is_unit(PLAIN) | figures.is_unit(DATE) | figures.is_unit(YEAR))
        evidence *= is_amount * (span.tokens.stop.mean() > PROSE_STOP_SHARE)
    if not (evidence >= SHOWN).any():
        return
    sentences, count = _sentence_of(span, figures.places), len(span.sentence_bounds) - 1
    by_figures = np.bincount(sentences, evidence, count).astype(np.float64)
    by_words = np.add.reduceat(word_evidence(span, source.span) * usable - WORD_COST, span.sentence_bounds[:-1])
    best = max_subarray(by_figures + by_words)
    agreeing = (evidence >= SHOWN) & (sentences >= best.start) & (sentences < best.stop) & ~figures.is_unit(YEAR)
    if agreeing.sum() < thresholds.AGREEING_FIGURES or figures.digits[agreeing].max() == 1:
        return
    total = by_figures[best].sum() + min(by_words[best].sum(), by_figures[best].sum()) - _chances(context)
    confidence = min(1 / (1 + math.exp((thresholds.FACTS_EVIDENCE - total) / CONFIDENCE_SCALE)), MAX_CONFIDENCE)
    pairs = zip(sentences[agreeing], _sentence_of(source.span, source.figures.places[partners[agreeing]]), strict=True)
    for mine, theirs in dict.fromkeys(pairs):
        yield PassageMatch.between(
            span,
            slice(*span.sentence_bounds[mine : mine + 2]),
            source.span,
            slice(*source.span.sentence_bounds[theirs : theirs + 2]),
            document=document,
            verbatim=0,
            confidence=confidence,
            kind=MatchKind.FACTS,
        )


@dataclass(frozen=True)
class _DocumentPart:
    span: TextSpan

    @cached_property
    def sheet(self) -> FactSheet:
        return FactSheet.of(self.span)


def _parts(document: TextSpan) -> Callable[[int], _DocumentPart]:
    """By their first word."""
    return cache(
        lambda first: _DocumentPart(replace(document, tokens=document.tokens[first : first + PART], first=first))
    )


def _sentence_of(span: TextSpan, words: Ints) -> Ints:
    return np.searchsorted(span.sentence_bounds, words, side="right") - 1
