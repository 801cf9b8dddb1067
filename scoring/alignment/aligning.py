"""The steps of an alignment, in order."""

from scoring.alignment.seeds import clusters
from scoring.alignment.selection import continues, convincing, joined, summarises, without_overlaps
from scoring.alignment.spans import as_copy, bounded, outline
from scoring.alignment.texts import AlignedText
from scoring.inputs import Document, Page
from scoring.results import Passage
from scoring.text.tokens import Tokens


def align(page: Page, document: Document) -> list[Passage]:
    """In the page's order."""
    sides = AlignedText.both(page, document)
    outlines = (outline(*sides, *cluster) for cluster in clusters(*sides))
    pieces = without_overlaps((as_copy(*sides, each) for each in outlines if each), len(page.tokens))
    # Pieces that were too short or too ragged to be copies may make one together.
    passages = (each if each.exact else as_copy(*sides, each) for each in joined(pieces, continues))
    spans = convincing(list(joined(passages, summarises)), len(page.tokens), len(document.tokens))
    found = (bounded(*sides, span) for span in spans)
    return [Passage(*_offsets(page.tokens, mine), *_offsets(document.tokens, theirs)) for mine, theirs in found]


def _offsets(tokens: Tokens, words: range) -> tuple[int, int]:
    return int(tokens.starts[words.start]), int(tokens.ends[words.stop - 1])
