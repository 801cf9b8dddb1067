"""The steps of an alignment, in order."""

from scoring.alignment.seeds import clusters
from scoring.alignment.selection import continues, convincing, joined, summarises, without_overlaps
from scoring.alignment.sides import Side
from scoring.alignment.stretches import as_copy, bounded, outline
from scoring.evidence import Passage
from scoring.text.tokens import Tokens


def align(page: Tokens, document: Tokens, language: str, page_text: str, document_text: str) -> list[Passage]:
    """In the page's order. The texts are those that the tokens came from, and tell where sentences end."""
    sides = Side.both((page, document), (page_text, document_text), language)
    pieces = (as_copy(*sides, piece) for cluster in clusters(*sides) if (piece := outline(*sides, *cluster)))
    continued = joined(without_overlaps(pieces, len(page)), continues)
    stretches = list(joined((each if each.exact else as_copy(*sides, each) for each in continued), summarises))
    found = (bounded(*sides, stretch) for stretch in convincing(stretches, len(page), len(document)))
    return [Passage(*_offsets(page, mine), *_offsets(document, theirs)) for mine, theirs in found]


def _offsets(tokens: Tokens, words: range) -> tuple[int, int]:
    return int(tokens.starts[words.start]), int(tokens.ends[words.stop - 1])
