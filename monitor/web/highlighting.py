"""Highlights passages: the words that both sides share or, for a page alone, what a detector saw."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from monitor.findings.excerpts import Excerpt, Quote
from scoring.matching.particulars import shared_figures
from scoring.numeric.arrays import Flags
from scoring.results import Assessment, MatchKind
from scoring.text.tokens import Tokens, tokenize

FIRST_PASSAGES = 8
FIRST_CHARACTERS = 1500  # of each
AROUND_PAIRS = 70  # characters of context; more would push the two sides out of line
AROUND_ONE = 150
WRAPPED_WORDS = 9  # a line with so many is taken for prose that was wrapped to a width

Span = tuple[int, int]


@dataclass(frozen=True)
class HighlightedText:
    before: str
    pieces: list[tuple[str, bool]]  # the passage in stretches, each with whether it is marked
    after: str


@dataclass(frozen=True)
class HighlightedExcerpt:
    excerpt: Excerpt
    page: HighlightedText
    document: HighlightedText | None
    cut: bool  # short, for its length


def highlight_passages(
    excerpts: Sequence[Excerpt], assessment: Assessment, *, whole: bool = False
) -> list[HighlightedExcerpt]:
    """Highlights the excerpts: all of them in full with `whole`, otherwise the start of the first few."""
    seen = [span for result in assessment.detectors.values() for span in result.details.spans]
    count, longest = (None, None) if whole else (FIRST_PASSAGES, FIRST_CHARACTERS)
    return [_highlight(excerpt, seen, longest) for excerpt in excerpts[:count]]


def shared_spans(text: str, other: str) -> list[Span]:
    tokens = tokenize(text)
    edges = np.flatnonzero(np.diff(_shared(tokens, tokenize(other)), prepend=False, append=False))
    return list(zip(tokens.starts[edges[::2]].tolist(), tokens.ends[edges[1::2] - 1].tolist(), strict=True))


def pieces(text: str, spans: Iterable[Span]) -> list[tuple[str, bool]]:
    """Splits text into (piece, is highlighted). The spans may overlap, and may lie partly outside the text."""
    found, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            found += [(text[done : max(done, start)], False), (text[max(done, start) : end], True)]
            done = end
    return [piece for piece in (*found, (text[done:], False)) if piece[0]]


def unwrapped(text: str) -> str:
    """Joins hard-wrapped lines of prose, keeping all offsets. Paragraphs, table rows and code keep their breaks."""
    lines = []
    for line, following in pairwise([*text.splitlines(keepends=True), ""]):
        prose = len(line.split()) >= WRAPPED_WORDS or (following[:1].islower() and following.count(" ") > 2)
        wrapped = prose and line.strip() and following[:1].isalnum() and "\t" not in line
        lines.append(line.rstrip().ljust(len(line)) if wrapped else line)
    return "".join(lines)


def _highlight(excerpt: Excerpt, seen: list[Span], longest: int | None) -> HighlightedExcerpt:
    page, document = excerpt.page, excerpt.document
    cut = any(quote.text[:longest] != quote.text for quote in (page, document) if quote)
    if document is None:
        telling = [(page.start, page.end)] if excerpt.tripwire or excerpt.document_name else seen
        spans = [(start - page.start, end - page.start) for start, end in telling]
        return HighlightedExcerpt(excerpt, _highlighted_text(page, spans, longest, AROUND_ONE), None, cut)

    def side(quote: Quote, other: Quote) -> HighlightedText:
        if excerpt.kind == MatchKind.TRANSLATION:  # its neighbours have pairs of their own, and no word need be shared
            return HighlightedText(
                "", pieces(unwrapped(quote.text[:longest]), ()), "…" * bool(quote.text[:longest] != quote.text)
            )
        # More of the other is compared than is shown, since the two are cut at different words.
        spans = shared_spans(quote.text[:longest], other.text[: longest and 2 * longest])
        if excerpt.kind is MatchKind.FACTS:
            spans += shared_figures(quote.text, other.text)
        return _highlighted_text(quote, spans, longest, AROUND_PAIRS)

    return HighlightedExcerpt(excerpt, side(page, document), side(document, page), cut)


def _highlighted_text(quote: Quote, spans: list[Span], longest: int | None, around: int) -> HighlightedText:
    """Highlights a quote, and trims its context to whole words of the same paragraph."""
    shown = quote.text[:longest]
    flowed = unwrapped(quote.before + shown + quote.after)
    start, end = len(quote.before), len(quote.before) + len(shown)
    before, after = flowed[:start].rpartition("\n")[2], flowed[end:].partition("\n")[0]
    if len(before) > around:
        before = "…" + before[-around:].split(" ", 1)[-1]
    if len(after) > around:
        after = after[:around].rsplit(" ", 1)[0] + "…"
    return HighlightedText(before, pieces(flowed[start:end], spans), after if shown == quote.text else "…")


def _shared(tokens: Tokens, other: Tokens) -> Flags:
    """Flags the tokens that `other` has too. A stop word counts only as part of a shared pair of words."""
    shared = np.isin(tokens.stems, other.stems) & ~tokens.stop
    pairs = np.isin(tokens.stems[:-1] * 3 + tokens.stems[1:], other.stems[:-1] * 3 + other.stems[1:])
    shared[:-1] |= pairs
    shared[1:] |= pairs
    return shared
