"""One passage of a page traced to one document, before the passages are gathered into matches."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.evidence import Match, Passage
from scoring.passages.excerpt import Excerpt
from scoring.passages.index import PassageIndex

JOINING_GAP = 80  # characters


@dataclass(frozen=True)
class Leak:
    document: int  # its number in the index
    passage: Passage
    words: slice  # of the page
    verbatim: int  # how many of them stand in the document's order
    confidence: float

    @classmethod
    def between(
        cls,
        page: Excerpt,
        words: slice,
        source: Excerpt,
        source_words: slice,
        *,
        document: int,
        verbatim: int,
        confidence: float,
    ) -> "Leak":
        """The slices count words within their excerpts."""
        passage = Passage(*page.offsets(words), *source.offsets(source_words))
        return cls(document, passage, slice(page.first + words.start, page.first + words.stop), verbatim, confidence)


def gather(leaks: Sequence[Leak], index: PassageIndex, length: int) -> Match:
    """The leaks of one document, which has `length` characters."""
    passages = _join(sorted((leak.passage for leak in leaks), key=lambda passage: passage.page_start))
    words = sum(leak.words.stop - leak.words.start for leak in leaks)
    return Match(
        document_id=index.ids[leaks[0].document],
        document=index.names[leaks[0].document],
        confidence=max(leak.confidence for leak in leaks),
        verbatim=min(1.0, sum(leak.verbatim for leak in leaks) / words),
        exposure=_covered(passages) / length,
        passages=tuple(passages),
    )


def _join(passages: Sequence[Passage]) -> list[Passage]:
    """Makes one of passages that follow closely on each other in both texts. They come in the page's order."""
    joined = [passages[0]]
    for passage in passages[1:]:
        last = joined[-1]
        if (
            passage.page_start - last.page_end <= JOINING_GAP
            and last.document_start <= passage.document_start <= last.document_end + JOINING_GAP
        ):
            page_end, document_end = max(last.page_end, passage.page_end), max(last.document_end, passage.document_end)
            joined[-1] = Passage(last.page_start, page_end, last.document_start, document_end)
        else:
            joined.append(passage)
    return joined


def _covered(passages: Sequence[Passage]) -> int:
    """Characters of the document, each counted once."""
    covered = reached = 0
    for passage in sorted(passages, key=lambda passage: passage.document_start):
        covered += max(0, passage.document_end - max(passage.document_start, reached))
        reached = max(reached, passage.document_end)
    return covered
