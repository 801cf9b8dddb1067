"""Finds the stretches of a page that have a sealed document's fingerprints. One index serves all profiles."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from scoring.arrays import Flags, Ints, ranges, spread
from scoring.evidence import Match
from scoring.fitting import Fitted
from scoring.page import Page
from scoring.passages.copies import Copy
from scoring.passages.excerpt import Excerpt
from scoring.passages.leaks import Leak
from scoring.public import moment
from scoring.sealing.fingerprints import RUN, SealedDocument, fingerprints_at_each_word, paired
from scoring.text.language import DEFAULT

MARGIN = 100  # words on either side, by which stock text is recognised
# A contract's own words come in short pieces between public ones. An unbroken stretch this long is no standard clause.
LONG_STRETCH, ITS_PRIVATE_WORDS, ITS_CONFIDENCE = 130, 40, 0.9
MAX_REPEATS = 256  # of one pair of fingerprints, which bounds the work for a page


class SealedMatcher:
    def __init__(self, profiles: Sequence[Fitted]) -> None:
        self._profiles = profiles
        self._documents = [(number, one) for number, profile in enumerate(profiles) for one in profile.sealed or ()]
        each = [paired(document.fingerprints.astype(np.uint64), 1) for _, document in self._documents]
        pairs = np.concatenate([np.zeros(0, np.uint64), *each])
        self._firsts = np.cumsum([0, *map(len, each)])
        self._order = pairs.argsort(kind="stable")
        self._pairs = pairs[self._order]

    def match(self, page: Page) -> Iterator[tuple[int, Match]]:
        """With the place of its profile."""
        if not len(self._pairs):
            return
        words, pairs = self._hits(page)
        owners = self._firsts.searchsorted(pairs, side="right") - 1
        documents, counts = np.unique(owners, return_counts=True)
        tracers: dict[int, _Tracer] = {}
        # Of versions that share as much with the page, the shortest is the closest.
        for owner in documents[np.lexsort((np.diff(self._firsts)[documents], -counts))].tolist():
            (number, document), own = self._documents[owner], owners == owner
            if number not in tracers:
                tracers[number] = _Tracer(page, self._profiles[number], words)
            if match := tracers[number].trace(document, words[own], pairs[own] - self._firsts[owner]):
                yield number, match

    def _hits(self, page: Page) -> tuple[Ints, Ints]:
        """The words at which a known pair starts, in order, and that pair's number."""
        wanted = paired(fingerprints_at_each_word(page.tokens.stems), RUN)
        starts = self._pairs.searchsorted(wanted)
        words = np.flatnonzero(self._pairs.take(starts, mode="clip") == wanted)
        counts = np.minimum(self._pairs.searchsorted(wanted[words], side="right") - starts[words], MAX_REPEATS)
        return words.repeat(counts), self._order[ranges(starts[words], counts)]


class _Tracer:
    """Shares a page's words out among one profile's documents."""

    def __init__(self, page: Page, profile: Fitted, words: Ints) -> None:
        first, end = max(0, int(words[0]) - MARGIN), words[-1] + 2 * RUN + MARGIN
        excerpt = Excerpt(page.text, page.tokens[first:end], first, profile.passages, DEFAULT, moment(page.first_seen))
        # Where the fingerprints match, the page's words are the document's, so the page can stand in for it.
        self._excerpt, self._copy = excerpt, Copy(excerpt, excerpt, 0)
        self._claimed: Flags = np.zeros(len(page.tokens), np.bool_)

    def trace(self, document: SealedDocument, words: Ints, runs: Ints) -> Match | None:
        matched = spread(words, words + 2 * RUN, len(self._claimed)) & ~self._claimed
        leaks = self._copy.leaks(~matched) or list(self._long_stretches(matched))
        if not leaks:
            return None
        passages, exposed = [], np.zeros(len(document.fingerprints), np.bool_)
        for leak in sorted(leaks, key=lambda leak: leak.words.start):
            self._claimed[leak.words] = True
            inside = _runs_in(leak, words, runs)
            exposed[inside] = exposed[inside + 1] = True
            start, end = document.offset(int(inside.min())), document.offset(int(inside.max()) + 2)
            passages.append(replace(leak.passage, document_start=start, document_end=end))
        return Match(document.id, document.name, leaks[0].confidence, 1.0, float(exposed.mean()), tuple(passages))

    def _long_stretches(self, matched: Flags) -> Iterator[Leak]:
        page = self._excerpt
        edges = np.flatnonzero(np.diff(matched, prepend=False, append=False)) - page.first
        for start, end in edges.reshape(-1, 2).tolist():
            words, private = slice(start, end), page.tokens.stems[start:end][page.private[start:end]]
            if end - start >= LONG_STRETCH and len(np.unique(private)) >= ITS_PRIVATE_WORDS:
                yield Leak.between(
                    page, words, page, words, document=0, verbatim=end - start, confidence=ITS_CONFIDENCE
                )


def _runs_in(leak: Leak, words: Ints, runs: Ints) -> Ints:
    return runs[words.searchsorted(leak.words.start - 2 * RUN, side="right") : words.searchsorted(leak.words.stop)]
