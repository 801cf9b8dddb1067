"""Two texts side by side, with no profile."""

from dataclasses import dataclass

import numpy as np

from scoring.alignment.aligning import align
from scoring.alignment.stretches import COPY_RUN
from scoring.arrays import Flags, Ints, lookup, runs, spread
from scoring.evidence import Passage
from scoring.page import Page
from scoring.passages.copies import shared_runs
from scoring.passages.excerpt import Excerpt
from scoring.passages.index import PassageIndex
from scoring.passages.leaks import gather
from scoring.passages.shelf import Shelf
from scoring.profile import Document, Profile
from scoring.tables import rows_of
from scoring.text.language import detect
from scoring.text.tokens import Tokens

SHORT_DOCUMENT = 40  # words


@dataclass(frozen=True)
class Comparison:
    """Without passages, the texts have nothing in common."""

    passages: tuple[Passage, ...] = ()
    verbatim: float = 0.0  # the share of the passages' words that stand in the document's own order
    exposure: float = 0.0  # the share of the document's words that they cover


def compare(page_text: str, document_text: str) -> Comparison:
    page, document = Page(page_text), Document(0, "", document_text)
    aligned = _aligned(page.tokens, document.tokens, page_text, document_text)
    if not len(rows_of(document_text, document.tokens)[0]):
        return aligned
    rows = _shared_rows(page, document)
    # Alignment can take shuffled rows for a summary, so the less of it is in order, the less it counts.
    characters = sum(passage.page_end - passage.page_start for passage in aligned.passages)
    return rows if rows.exposure * len(document_text) > characters * (0.75 + 0.25 * aligned.verbatim) else aligned


def _shared_rows(page: Page, table: Document) -> Comparison:
    """Rows in another order are too short to align, so they are looked for as a check does."""
    index = PassageIndex.build(Profile(0, "", documents=[table]))
    whole = Excerpt(page.text, page.tokens, 0, index, index.languages[0], 0)
    if not (leaks := list(Shelf(index).table(0).leaks(whole, np.ones(len(page.tokens), np.bool_), 0))):
        return Comparison()
    match = gather(leaks, index, len(table.text))
    return Comparison(match.passages, float(match.verbatim), match.exposure)


def _aligned(page: Tokens, document: Tokens, page_text: str, document_text: str) -> Comparison:
    if not (passages := align(page, document, detect(document), page_text, document_text)):
        return _whole_copy(page, document)
    offsets = np.array([(p.page_start, p.page_end, p.document_start, p.document_end) for p in passages])
    on_page, in_document = _within(page, offsets[:, :2]), _within(document, offsets[:, 2:])
    # A copy stays one when the page adds words of its own among the document's, or leaves some out.
    verbatim = max(_in_order(page, document)[on_page].mean(), _in_order(document, page)[in_document].mean())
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


def _within(tokens: Tokens, offsets: Ints) -> Flags:
    return spread(tokens.starts.searchsorted(offsets[:, 0]), tokens.starts.searchsorted(offsets[:, 1]), len(tokens))
