"""The steps of an alignment, in order."""

from scoring.alignment.seeds import clusters
from scoring.alignment.selection import continues, convincing, joined, summarises, without_overlaps
from scoring.alignment.sides import Side
from scoring.alignment.stretches import as_copy, bounded, outline
from scoring.evidence import Passage
from scoring.page import Page
from scoring.profile import Document
from scoring.text.tokens import Tokens


def align(page: Page, document: Document) -> list[Passage]:
    """In the page's order."""
    sides = Side.both(page, document)
    outlines = (outline(*sides, *cluster) for cluster in clusters(*sides))
    pieces = without_overlaps((as_copy(*sides, each) for each in outlines if each), len(page.tokens))
    # Pieces that were too short or too ragged to be copies may make one together.
    passages = (each if each.exact else as_copy(*sides, each) for each in joined(pieces, continues))
    stretches = convincing(list(joined(passages, summarises)), len(page.tokens), len(document.tokens))
    found = (bounded(*sides, stretch) for stretch in stretches)
    return [Passage(*_offsets(page.tokens, mine), *_offsets(document.tokens, theirs)) for mine, theirs in found]


def _offsets(tokens: Tokens, words: range) -> tuple[int, int]:
    return int(tokens.starts[words.start]), int(tokens.ends[words.stop - 1])
