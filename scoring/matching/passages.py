"""One passage of a page traced to one document, and how a document's passages make a match."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.decision.thresholds import ALARM
from scoring.matching.span import TextSpan
from scoring.results import ExposedRecords, Match, MatchKind, Passage
from scoring.retrieval.documents import DocumentStore

EXPLAINED_SHARE = 0.8
JOINING_GAP = 80  # characters


@dataclass(frozen=True)
class PassageMatch:
    document: int  # its number in the store
    passage: Passage
    words: slice  # of the page
    verbatim: int  # how many of them stand in the document's order
    confidence: float
    kind: MatchKind = MatchKind.WORDING
    records: ExposedRecords | None = None  # of a whole table, with the first of its rows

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
    covered, records = _covered(joined) / max(1, int(store.lengths[document])), _all_records(found)
    # Only some records are passages, and a table that is copied word for word has passages of wording too.
    kind = MatchKind.RECORDS if records and 2 * records.exposure >= covered else words.most_common(1)[0][0]
    return Match(
        document_id=store.ids[document],
        document=store.names[document],
        confidence=max(one.confidence for one in found),
        verbatim=min(1.0, sum(one.verbatim for one in found) / words.total()),
        exposure=max(covered, records.exposure if records else 0),
        # Translations and facts can be checked only sentence by sentence.
        passages=tuple(
            [one.passage for one in in_order] if kind in (MatchKind.TRANSLATION, MatchKind.FACTS) else joined
        ),
        kind=kind,
        records=records,
    )


def without_explained(matches: Sequence[Match]) -> list[Match]:
    """Of matches that were sought apart, those whose passages a closer match does not mostly cover."""

    def length(match: Match) -> int:
        return sum(one.page_end - one.page_start for one in match.passages)

    kept: list[Match] = []
    explained = np.zeros(max((one.page_end for match in matches for one in match.passages), default=0), np.bool_)
    for match in sorted(matches, key=lambda one: (one.confidence < ALARM, -one.verbatim * length(one), -one.exposure)):
        spans = [explained[one.page_start : one.page_end] for one in match.passages]
        if sum(map(np.count_nonzero, spans)) <= EXPLAINED_SHARE * length(match):
            kept.append(match)
            for span in spans:
                span[:] = True
    return sorted(kept, key=lambda match: -match.confidence)


def _all_records(found: Sequence[PassageMatch]) -> ExposedRecords | None:
    if not (tables := [one.records for one in found if one.records]):
        return None
    return ExposedRecords(
        count=sum(table.count for table in tables),
        total=sum(table.total for table in tables),
        columns=tuple(dict.fromkeys(column for table in tables for column in table.columns)),
        exposure=sum(table.exposure for table in tables),
        rows=tuple(sorted(row for table in tables for row in table.rows)),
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
