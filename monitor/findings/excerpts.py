"""The quoted passages that a finding rests on, and comparisons between sets of them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count

from crawler.formats import ExtractedText
from monitor.profiles.stored_text import StoredText
from scoring.decision.thresholds import MAX_P_VALUE
from scoring.results import Assessment, MatchKind, Passage, Verdict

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
    exclusion_id: int | None = None  # set when it is viewed, if it has been declared public
    kind: MatchKind = MatchKind.WORDING  # what it shares with the document
    number: int = 0  # within its finding, from 1. A scan that changes its words gives it another
    records: int = 0  # of its document that the page holds. Only the first of them are excerpts

    @property
    def is_phrase(self) -> bool:
        """Whether it is news however short it is."""
        return self.tripwire or self.kind == MatchKind.FILE_NAME

    @property
    def texts(self) -> tuple[str, ...]:
        """The document's side, if there is one, and the page's. A row holds more than the page may show of it."""
        document = None if self.kind == MatchKind.RECORDS else self.document
        return tuple(quote.text for quote in (document, self.page) if quote)


def quote(reading: ExtractedText, start: int, end: int) -> Quote:
    text = reading.text
    before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
    return Quote(start, end, text[start:end], before, after, reading.where(start), len(text))


def excerpts_of(assessment: Assessment, page: ExtractedText, documents: Callable[[int], StoredText]) -> list[Excerpt]:
    matched = [
        Excerpt(
            quote(page, passage.page_start, passage.page_end),
            None if match.kind == MatchKind.FILE_NAME else _document_quote(documents(match.document_id), passage),
            match.document_id,
            match.document,
            kind=match.kind,
            records=match.records.count if match.records else 0,
        )
        for match in assessment.matches
        if match.verdict is not Verdict.CLEAR
        for passage in match.passages
    ]
    excerpts = matched + _tripped(assessment, page)
    return excerpts or [Excerpt(quote(page, *window)) for window in _suspected_windows(assessment, page)]


def numbered(excerpts: Iterable[Excerpt], before: Iterable[Excerpt], last_number: int) -> list[Excerpt]:
    """Returns the excerpts with the numbers that the same words had before, or else with those after `last_number`."""
    known, fresh = defaultdict(list), count(last_number + 1)
    for excerpt in before:
        known[_wording(excerpt)].append(excerpt.number)
    return [replace(one, number=same.pop(0) if (same := known[_wording(one)]) else next(fresh)) for one in excerpts]


def with_exclusions(excerpts: Iterable[Excerpt], exclusions: Mapping[int, str]) -> list[Excerpt]:
    """Returns the excerpts, each with the id of the public passage that holds nearly all of it, if one does."""
    public = {exclusion_id: _shingles([text]) for exclusion_id, text in exclusions.items()}

    def holders(text: str) -> Iterator[int]:
        own = _shingles([text]) if public else set()
        spare = min(MIN_NEW_SHINGLES, len(own) / 4)
        return (key for key, held in public.items() if text in exclusions[key] or len(own - held) < spare)

    return [
        replace(one, exclusion_id=None if one.tripwire else next((k for t in one.texts for k in holders(t)), None))
        for one in excerpts
    ]


def fingerprint(excerpts: Iterable[Excerpt]) -> str:
    """Returns the excerpts' words, whatever their layout. A short one, such as a tripwire, brings its surroundings."""

    def words(page: Quote) -> str:
        paragraph = page.before.rpartition("\n")[2] + page.text + page.after.partition("\n")[0]
        widening = (_words(text) for text in (page.text, paragraph, page.before + page.text + page.after))
        return " ".join(next((found for found in widening if len(found) >= MIN_NEW_SHINGLES), ()))

    each = {words(excerpt.page) for excerpt in excerpts}
    return "" if "" in each else "\n".join(sorted(each))


def shows_more(now: Iterable[Excerpt], before: Iterable[Excerpt]) -> bool:
    """Whether the page now shows more records, or a tripwire, a file's name or about a sentence that it did not."""
    now, before = list(now), list(before)
    fresh = _shingles(excerpt.page.text for excerpt in now) - _shingles(_in_context(before))
    has_phrase = not _phrases(now) <= _phrases(before)
    return len(fresh) >= MIN_NEW_SHINGLES or has_phrase or record_count(now) > record_count(before) > 0


def record_count(excerpts: Iterable[Excerpt]) -> int:
    return sum({excerpt.document_id: excerpt.records for excerpt in excerpts}.values())


def beyond(excerpts: Iterable[Excerpt], others: Iterable[Excerpt], public: Iterable[str] = ()) -> list[Excerpt]:
    """Returns the excerpts that hold a tripwire, or about a sentence, that the others and the public texts lack."""
    others = list(others)
    known, tripped = _shingles([*(one.page.text for one in others), *public]), _phrases(others)

    def is_beyond(excerpt: Excerpt) -> bool:
        if excerpt.is_phrase:
            return not _phrases([excerpt]) <= tripped
        own = _shingles([excerpt.page.text])
        return len(own - known) >= min(MIN_NEW_SHINGLES, len(own)) > 0

    return list(filter(is_beyond, excerpts))


def missing_from(text: str, excerpts: Iterable[Excerpt]) -> bool:
    """Whether a page's text lacks a tripwire, or about a sentence, of these excerpts."""
    excerpts, spelt = list(excerpts), f" {' '.join(_words(text))} "
    lacking = _shingles(excerpt.page.text for excerpt in excerpts) - _shingles([text])
    return len(lacking) >= MIN_NEW_SHINGLES or any(f" {' '.join(one)} " not in spelt for one in _phrases(excerpts))


def still_shown(excerpts: Iterable[Excerpt], text: str) -> bool:
    """Whether a page's text still holds most of any one of these excerpts."""
    on_page = _shingles([text])
    quoted = (_shingles([excerpt.page.text]) for excerpt in excerpts)
    return any(2 * len(shingles & on_page) > len(shingles) for shingles in quoted)


def _document_quote(document: StoredText, passage: Passage) -> Quote | None:
    """Quotes the document's side of a passage. Returns None for a sealed document, whose text is not stored."""
    if not document.length:
        return None
    start, end = passage.document_start, passage.document_end
    before, after = document.span(max(0, start - CONTEXT), start), document.span(end, end + CONTEXT)
    return Quote(start, end, document.span(start, end), before, after, document.where(start), document.length)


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
    in_context = results["coban"].details.window if "coban" in results else None
    return windows or [in_context or (0, min(OPENING, len(page.text)))]


def _in_context(excerpts: list[Excerpt]) -> Iterator[str]:
    """Yields each excerpt with its surroundings, as a reviewer saw it."""
    return (excerpt.page.before + excerpt.page.text + excerpt.page.after for excerpt in excerpts)


def _phrases(excerpts: list[Excerpt]) -> set[tuple[str, ...]]:
    return {tuple(_words(excerpt.page.text)) for excerpt in excerpts if excerpt.is_phrase}


def _wording(excerpt: Excerpt) -> tuple[str, ...]:
    return tuple(" ".join(_words(text)) for text in excerpt.texts)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _shingles(texts: Iterable[str]) -> set[int]:
    shingles: set[int] = set()
    for text in texts:
        words = _words(text)
        shingles.update(map(hash, zip(*(words[skip:] for skip in range(SHINGLE)), strict=False)))
    return shingles
