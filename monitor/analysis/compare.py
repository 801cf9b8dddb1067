"""Compares pages with documents, pair by pair, without a profile or a home."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from crawler.formats import ExtractedText
from monitor.errors import SeepageError
from monitor.models.loading import Models, load_models
from monitor.processes.child import Failure
from monitor.processes.pool import ProcessPool
from monitor.processes.reading import RawContent, read_content
from monitor.settings import Settings
from scoring.comparison import compare
from scoring.results import MatchKind, Passage, Verdict

_QUOTE = 300  # characters

Pair = tuple[str, str]  # the paths of a page and a document


@dataclass(frozen=True)
class ComparisonResult:
    page: str
    document: str
    verdict: Verdict
    why: str | None = None  # for a pair that could not be read
    verbatim: float = 0.0
    exposure: float = 0.0
    passages: tuple[Passage, ...] = ()
    quotes: tuple[tuple[str, str], ...] = ()  # how each passage begins, on the page and in the document
    kind: MatchKind | None = None

    def record(self) -> dict[str, Any]:
        """Returns the result in the form that `compare --json` prints."""
        record = vars(self) | {"passages": list(map(vars, self.passages))}
        return {key: value for key, value in record.items() if key != "quotes"}


def read_pairs(path: Path) -> list[Pair]:
    """Reads a file with a page's path, a tab and a document's path on each line."""
    listing = read_content(RawContent(str(path)))
    if isinstance(listing, Failure):
        raise SeepageError(f"{path} cannot be read: {listing.reason}")
    try:
        rows = list(csv.reader(listing.text.splitlines(), csv.excel_tab))
    except csv.Error as error:
        raise SeepageError(f"{path} is no list of pairs: {error}.") from None
    pairs = []
    for number, row in enumerate(rows, 1):
        match [cell.strip() for cell in row if cell.strip()]:
            case [page, document] if (page.lower(), document.lower()) == ("page", "document"):
                pass  # headings
            case [page, document]:
                pairs.append((page, document))
            case [_, *_]:
                raise SeepageError(f"{path}, line {number}: write a page, a tab and a document.")
    if not pairs:
        raise SeepageError(f"{path} holds no pairs.")
    return pairs


def compare_pairs(settings: Settings, pairs: Iterable[Pair]) -> Iterator[ComparisonResult]:
    with ProcessPool[Pair, ComparisonResult](partial(_compare, load_models(settings))) as pool:
        for pair, result in pool.map(pairs):
            yield ComparisonResult(*pair, Verdict.UNREADABLE, result.reason) if isinstance(result, Failure) else result


def _compare(models: Models, pair: Pair) -> ComparisonResult | Failure:
    readings: list[ExtractedText] = []
    for path in pair:
        if isinstance(reading := read_content(RawContent(path)), Failure):
            return Failure(f"{path}: {reading.reason}")
        readings.append(reading)
    page, document = (reading.text for reading in readings)
    found = compare(page, document, models.encoder, models.multilingual)
    if not found.passages:
        # Nothing in common is no answer if part of either text was not read.
        gap = next((gap for reading in readings for gap in (reading.wall, *reading.skipped) if gap), None)
        return Failure(gap) if gap else ComparisonResult(*pair, Verdict.CLEAR)
    quotes = tuple(
        (page[each.page_start : each.page_end][:_QUOTE], document[each.document_start : each.document_end][:_QUOTE])
        for each in found.passages
    )
    return ComparisonResult(
        *pair, found.verdict, None, found.verbatim, found.exposure, found.passages, quotes, found.kind
    )
