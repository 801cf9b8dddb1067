"""Two texts side by side, with no profile."""

from dataclasses import dataclass

import numpy as np

from scoring.alignment.aligning import align
from scoring.alignment.stretches import COPY_RUN
from scoring.arrays import Flags, lookup, runs, spread
from scoring.evidence import Passage
from scoring.page import Page
from scoring.passages.excerpt import Excerpt
from scoring.passages.index import PassageIndex
from scoring.passages.leaks import gather
from scoring.passages.shelf import Shelf
from scoring.profile import Document, Profile
from scoring.sequences import shared_runs
from scoring.tables import has_rows
from scoring.text.tokens import Tokens

SHORT_DOCUMENT = 40  # words
DISORDER_DISCOUNT = 0.25


@dataclass(frozen=True)
class Comparison:
    """Without passages, the texts have nothing in common."""

    passages: tuple[Passage, ...] = ()
    verbatim: float = 0.0  # the share of the passages' words that stand in the document's own order
    exposure: float = 0.0  # the share of the document's words that they cover


def compare(page_text: str, document_text: str) -> Comparison:
    page, document = Page(page_text), Document(0, "", document_text)
    aligned = _aligned(page, document) or _whole_copy(page.tokens, document.tokens)
    if not has_rows(document.text, document.tokens):
        return aligned
    rows = _shared_rows(page, document)
    # Alignment can take shuffled rows for a summary, so the less of it is in order, the less it counts.
    characters = sum(passage.page_end - passage.page_start for passage in aligned.passages)
    counted = characters * (1 - DISORDER_DISCOUNT * (1 - aligned.verbatim))
    return rows if rows.exposure * len(document.text) > counted else aligned


def _shared_rows(page: Page, table: Document) -> Comparison:
    """Rows in another order are too short to align, so they are looked for as a check does."""
    index = PassageIndex.build(Profile(0, "", documents=[table]))
    whole = Excerpt(page.text, page.tokens, 0, index, index.languages[0], when=0)
    if not (leaks := list(Shelf(index).table(0).leaks(whole, np.ones(len(page.tokens), np.bool_), document=0))):
        return Comparison()
    match = gather(leaks, index, len(table.text))
    return Comparison(match.passages, match.verbatim, match.exposure)


def _aligned(page: Page, document: Document) -> Comparison | None:
    if not (passages := align(page, document)):
        return None
    mine, theirs = page.tokens, document.tokens
    on_page = _within(mine, [(passage.page_start, passage.page_end) for passage in passages])
    in_document = _within(theirs, [(passage.document_start, passage.document_end) for passage in passages])
    # A copy stays one when the page adds words of its own among the document's, or leaves some out.
    verbatim = max(_in_order(mine, theirs)[on_page].mean(), _in_order(theirs, mine)[in_document].mean())
    return Comparison(tuple(passages), float(verbatim), float(in_document.mean()))


def _whole_copy(page: Tokens, document: Tokens) -> Comparison:
    """A document that is too short to make a passage is still copied where the page holds all of it."""
    if not 0 < len(document) <= SHORT_DOCUMENT:
        return Comparison()
    if not len(starts := shared_runs(page.stems, document.stems, len(document)).page_starts):
        return Comparison()
    copy = page[starts[0] : starts[0] + len(document)]
    offsets = (copy.starts[0], copy.ends[-1], document.starts[0], document.ends[-1])
    return Comparison((Passage(*map(int, offsets)),), 1.0, 1.0)


def _in_order(side: Tokens, other: Tokens) -> Flags:
    starts = np.flatnonzero(lookup(np.sort(runs(other.stems, COPY_RUN)), runs(side.stems, COPY_RUN))[1])
    return spread(starts, starts + COPY_RUN, len(side))


def _within(tokens: Tokens, spans: list[tuple[int, int]]) -> Flags:
    starts, ends = tokens.starts.searchsorted(spans).T
    return spread(starts, ends, len(tokens))
