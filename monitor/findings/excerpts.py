"""The quoted passages that a finding rests on, and comparisons between sets of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from crawler.formats import ExtractedText
from scoring.results import Assessment, MatchKind, Passage, Verdict
from scoring.thresholds import MAX_P_VALUE

CONTEXT = 160  # characters shown on either side of a passage
OPENING = 600  # characters shown of a suspected page on which no detector points to a place
REPEATS = 3  # places shown of one tripwire
SHINGLE = 4  # texts are compared by their shingles of this many words
MIN_NEW_SHINGLES = 12  # fewer are an edited word or a passage's shifted edge, not news
# Scripts without spaces are compared character by character.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")


@dataclass(frozen=True)
class Quote:
    """A stretch of a page or a document, with a little of what surrounds it."""

    start: int
    end: int
    text: str
    before: str
    after: str
    where: str | None  # the page, sheet, slide or archive member
    whole: int  # the length of the text that it is from

    @property
    def position(self) -> float:
        """How far into the whole it starts, from 0 to 1."""
        return self.start / max(1, self.whole)


@dataclass(frozen=True)
class Excerpt:
    """A passage of the page, beside the document's that it matches, if there is one."""

    page: Quote
    document: Quote | None = None
    document_id: int | None = None
    document_name: str | None = None
    tripwire: bool = False
    exclusion_id: int | None = None  # set once it is declared public
    kind: MatchKind = MatchKind.WORDING  # what it shares with the document


def quote(reading: ExtractedText, start: int, end: int) -> Quote:
    text = reading.text
    before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
    return Quote(start, end, text[start:end], before, after, reading.where(start), len(text))


def excerpts_of(assessment: Assessment, page: ExtractedText, documents: Mapping[int, ExtractedText]) -> list[Excerpt]:
    matched = [
        Excerpt(
            quote(page, passage.page_start, passage.page_end),
            _document_quote(documents[match.document_id], passage),
            match.document_id,
            match.document,
            kind=match.kind,
        )
        for match in assessment.matches
        if match.verdict is not Verdict.CLEAR
        for passage in match.passages
    ]
    excerpts = matched + _tripped(assessment, page)
    return excerpts or [Excerpt(quote(page, *window)) for window in _suspected_windows(assessment, page)]


def shows_more(now: Iterable[Excerpt], before: Iterable[Excerpt]) -> bool:
    """Whether the page now shows a tripwire, or about a sentence, that it did not show before."""
    now, before = list(now), list(before)
    fresh = _shingles(excerpt.page.text for excerpt in now) - _shingles(_in_context(before))
    return len(fresh) >= MIN_NEW_SHINGLES or not _tripwires(now) <= _tripwires(before)


def still_shown(excerpts: Iterable[Excerpt], text: str) -> bool:
    """Whether a page's text still holds most of any one of these excerpts."""
    on_page = _shingles([text])
    quoted = (_shingles([excerpt.page.text]) for excerpt in excerpts)
    return any(2 * len(shingles & on_page) > len(shingles) for shingles in quoted)


def _document_quote(document: ExtractedText, passage: Passage) -> Quote | None:
    """Quotes the document's side of a passage. Returns None for a sealed document, whose text is not stored."""
    return quote(document, passage.document_start, passage.document_end) if document.text else None


def _tripped(assessment: Assessment, page: ExtractedText) -> list[Excerpt]:
    by_phrase = defaultdict(list)
    for start, end in assessment.tripwires:
        by_phrase[page.text[start:end].casefold()].append((start, end))
    shown = sorted(span for spans in by_phrase.values() for span in spans[:REPEATS])
    return [Excerpt(quote(page, start, end), tripwire=True) for start, end in shown]


def _suspected_windows(assessment: Assessment, page: ExtractedText) -> list[tuple[int, int]]:
    """Where the context graphs convict the page, and where its terms stand closest."""
    results = assessment.detectors
    windows = [
        one.details.window for one in results.values() if one.details.window and (one.p_value or 1) <= MAX_P_VALUE
    ]
    if "cosine" in results and (spans := results["cosine"].details.spans):
        windows.append((min(start for start, _ in spans), max(end for _, end in spans)))
    return windows or [(0, min(OPENING, len(page.text)))]


def _in_context(excerpts: list[Excerpt]) -> Iterator[str]:
    """Yields each excerpt with its surroundings, as a reviewer saw it."""
    return (excerpt.page.before + excerpt.page.text + excerpt.page.after for excerpt in excerpts)


def _tripwires(excerpts: list[Excerpt]) -> set[tuple[str, ...]]:
    return {tuple(_WORD.findall(excerpt.page.text.casefold())) for excerpt in excerpts if excerpt.tripwire}


def _shingles(texts: Iterable[str]) -> set[int]:
    shingles: set[int] = set()
    for text in texts:
        words = _WORD.findall(text.casefold())
        shingles.update(map(hash, zip(*(words[skip:] for skip in range(SHINGLE)), strict=False)))
    return shingles
