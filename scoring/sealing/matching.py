"""Finds the stretches of a page that have a sealed document's fingerprints. One index serves all profiles.

Where the fingerprints match, the page's words are the document's. So the page stands in for the text that the server
lacks, in telling what is public or stock.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Ints, lookup, ranges
from scoring.evidence import Match, Passage
from scoring.fitting import Fitted
from scoring.groups import end_to_end, join, members, ranks
from scoring.page import Page
from scoring.passages import copies
from scoring.passages.excerpt import Excerpt
from scoring.public import moment
from scoring.sealing.fingerprints import PAIR, RUN, SealedDocument, fingerprints_at_each_word, paired
from scoring.text.language import DEFAULT

MARGIN = 100  # words on either side, by which stock text is recognised
MAX_REPEATS = 256  # of one pair of fingerprints, on the page and in the index, which bounds the work


@dataclass(frozen=True)
class _Sightings:
    """The pairs of one document's fingerprints that a page has, in the page's order."""

    document: SealedDocument
    words: Ints  # where each starts in the page's excerpt
    runs: Ints  # and at which run of the document


class SealedMatcher:
    def __init__(self, profiles: Sequence[Fitted]) -> None:
        self._profiles = profiles
        self._documents = [(number, one) for number, profile in enumerate(profiles) for one in profile.sealed or ()]
        each = [paired(document.fingerprints.astype(np.uint64), apart=1) for _, document in self._documents]
        pairs = end_to_end(each)
        self._first_pairs = np.cumsum([0, *map(len, each)])  # of each document
        self._order = pairs.argsort(kind="stable")
        self._pairs = pairs[self._order]

    def match(self, page: Page) -> Iterator[tuple[int, Match]]:
        """With the place of its profile."""
        if not len(self._pairs):
            return
        words, pairs = self._hits(page)
        if not len(words):
            return
        span = slice(max(0, int(words[0]) - MARGIN), int(words[-1]) + PAIR + MARGIN)
        hits_of = members(self._first_pairs.searchsorted(pairs, side="right") - 1)
        tracers: dict[int, _Tracer] = {}
        # Of versions that share as much with the page, the shortest is the closest.
        for owner in sorted(hits_of, key=lambda one: (-len(hits_of[one]), len(self._documents[one][1].fingerprints))):
            (number, document), own = self._documents[owner], hits_of[owner]
            if number not in tracers:
                tracers[number] = _Tracer(page, span, self._profiles[number])
            sightings = _Sightings(document, words[own] - span.start, pairs[own] - self._first_pairs[owner])
            if match := tracers[number].trace(sightings):
                yield number, match

    def _hits(self, page: Page) -> tuple[Ints, Ints]:
        """The words at which a known pair starts, in order, and that pair's number."""
        wanted = paired(fingerprints_at_each_word(page.tokens.stems), apart=RUN)
        known = np.flatnonzero(lookup(self._pairs, wanted)[1])
        by_pair = known[wanted[known].argsort(kind="stable")]
        known = np.sort(by_pair[ranks(wanted[by_pair]) < MAX_REPEATS])
        which, found = join(self._pairs, wanted[known], MAX_REPEATS)
        return known[which], self._order[found]


class _Tracer:
    """Shares a span of a page's words out among one profile's documents."""

    def __init__(self, page: Page, span: slice, profile: Fitted) -> None:
        when = moment(page.first_seen)
        self._page = Excerpt(page.text, page.tokens[span], span.start, profile.passages, DEFAULT, when)
        self._claimed = np.zeros(len(self._page.tokens), np.bool_)

    def trace(self, sightings: _Sightings) -> Match | None:
        document, words = sightings.document, sightings.words
        starts = np.unique(words)
        stretches, confidence = self._copied(np.unique(ranges(starts, np.full(len(starts), PAIR))))
        if not stretches:
            return None
        passages, exposed = [], np.zeros(len(document.fingerprints), np.bool_)
        for stretch in stretches:
            self._claimed[stretch] = True
            runs = sightings.runs[slice(*words.searchsorted([stretch.start - PAIR + 1, stretch.stop]))]
            exposed[runs] = exposed[runs + 1] = True
            start, end = document.offset(int(runs.min())), document.offset(int(runs.max()) + 2)
            passages.append(Passage(*self._page.offsets(stretch), start, end))
        return Match(document.id, document.name, confidence, 1.0, float(exposed.mean()), tuple(passages))

    def _copied(self, matched: Ints) -> tuple[list[slice], float]:
        """Those stretches of the matched words that make a copy, if any do, and the confidence in it."""
        page, free = self._page, matched[~self._claimed[matched]]
        pieces = _stretches(free[page.private[free]], copies.SHOWN_WORDS)
        if (worth := max((copies.worth(page, piece) for piece in pieces), default=0)) >= copies.COPY_WORDS:
            return pieces, copies.confidence(worth)
        long = _stretches(free, copies.LONG_RUN)
        return [words for words in long if copies.has_words_of_its_own(page, words)], copies.ITS_CONFIDENCE


def _stretches(places: Ints, shortest: int) -> list[slice]:
    """Of consecutive numbers among these, which are sorted."""
    unbroken = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    return [slice(int(each[0]), int(each[-1]) + 1) for each in unbroken if len(each) >= shortest]
