"""One passage of a page traced to one document, and how a document's passages make a match."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from scoring.matching.span import TextSpan
from scoring.results import Match, MatchKind, Passage
from scoring.retrieval.documents import DocumentStore

JOINING_GAP = 80  # characters


@dataclass(frozen=True)
class PassageMatch:
    document: int  # its number in the store
    passage: Passage
    words: slice  # of the page
    verbatim: int  # how many of them stand in the document's order
    confidence: float
    kind: MatchKind = MatchKind.WORDING

    @classmethod
    def between(
        cls,
        page: TextSpan,
        words: slice,
        source: TextSpan,
        source_words: slice,
        *,
        document: int,
        verbatim: int,
        confidence: float,
        kind: MatchKind = MatchKind.WORDING,
    ) -> "PassageMatch":
        """The slices count words within their spans."""
        passage = Passage(*page.offsets(words), *source.offsets(source_words))
        on_page = slice(page.first + words.start, page.first + words.stop)
        return cls(document, passage, on_page, verbatim, confidence, kind)


def combine(found: Sequence[PassageMatch], store: DocumentStore) -> Match:
    """They are all from one document."""
    in_order = sorted(found, key=lambda one: one.passage.page_start)
    joined = _join([one.passage for one in in_order])
    document, words = found[0].document, Counter[MatchKind]()
    for one in found:
        words[one.kind] += one.words.stop - one.words.start
    kind = words.most_common(1)[0][0]
    return Match(
        document_id=store.ids[document],
        document=store.names[document],
        confidence=max(one.confidence for one in found),
        verbatim=min(1.0, sum(one.verbatim for one in found) / words.total()),
        exposure=_covered(joined) / int(store.lengths[document]),
        # A translation can be checked only sentence by sentence.
        passages=tuple([one.passage for one in in_order] if kind == MatchKind.TRANSLATION else joined),
        kind=kind,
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
