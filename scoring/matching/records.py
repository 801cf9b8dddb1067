"""Verifies records: rows of a table that a page holds, in any order, layout and spelling, among strangers' too."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from scoring.decision import thresholds
from scoring.matching.passages import PassageMatch
from scoring.matching.verifier import MatchContext, Verifier
from scoring.numeric.arrays import Flags, interval_mask
from scoring.numeric.groups import indices_by_group
from scoring.records.cells import Kind, addresses_in
from scoring.records.index import IndexedTable
from scoring.records.sightings import PageValues, Sightings, TableComparison
from scoring.records.significance import exposed_columns, proven_records
from scoring.records.values import stretches
from scoring.results import ExposedRecords, MatchKind, Passage
from scoring.retrieval.records import RecordCandidates
from scoring.retrieval.retriever import Candidates

Found = TypeVar("Found", bound=Candidates)

MAX_TABLES = 50
SHOWN_RECORDS = 50  # as passages; the rest are only counted
DOUBT = 0.02  # at the fewest records; it falls as they grow


@dataclass(frozen=True)
class _TableMatch:
    comparison: TableComparison
    records: Sightings

    def rank(self) -> tuple[int, int]:
        """The table that explains the most cells comes first and, of versions that explain as many, the smallest."""
        return -len(self.records) * len(exposed_columns(self.comparison, self.records)), self.comparison.table.length


def verify_records(context: MatchContext, hits: RecordCandidates) -> Iterator[PassageMatch]:
    comparisons = _compare(context, hits)
    # A table that was copied word for word has its records counted all the same.
    copied, claimed_before = set(context.matched), context.claimed.copy()
    claimed = np.zeros(len(claimed_before), np.bool_)

    def match(comparison: TableComparison) -> _TableMatch | None:
        taken = claimed if comparison.table.document in copied else claimed | claimed_before
        if not (sightings := comparison.sightings()) or not len(free := sightings[~taken[sightings.places]]):
            return None
        return _TableMatch(comparison, records) if len(records := proven_records(comparison, free)) else None

    matches = sorted(filter(None, map(match, comparisons)), key=_TableMatch.rank)
    matches.sort(key=lambda one: one.comparison.table.document not in copied)
    for first in matches:
        if (found := match(first.comparison)) and not _is_own_page(context, found):
            yield from _passages(context, found)
            claimed |= interval_mask(found.records.starts, found.records.ends, len(claimed))
            context.claimed |= _surroundings(found, len(claimed))


def outside_records(verifier: Verifier[Found]) -> Verifier[Found]:
    """The verifier, less its passages from bare records. Any list of people shares some words with any other."""

    def verify(context: MatchContext, candidates: Found) -> Iterator[PassageMatch]:
        documents, starts, ends = context.store.bare_records.T
        for found in verifier(context, candidates):
            start, end = found.passage.document_start, found.passage.document_end
            inside = (np.minimum(ends, end) - np.maximum(starts, start)).clip(0)[documents == found.document]
            if 2 * inside.sum() <= end - start:
                yield found

    return verify


def _compare(context: MatchContext, hits: RecordCandidates) -> list[TableComparison]:
    by_table = sorted(indices_by_group(hits.tables).items(), key=lambda each: -len(each[1]))[:MAX_TABLES]
    comparisons = {at: TableComparison(hits.index.tables[at], hits.index.public, context.when) for at, _ in by_table}
    roundings = {field.rounding for one in comparisons.values() for field in one.table.fields} - {0}
    order = hits.places.argsort(kind="stable")
    places = hits.places[order]
    for stretch in stretches(*context.page.plain, int(places[0]), int(places[-1]) + 1):
        if not len(in_stretch := order[slice(*places.searchsorted([stretch.own.start, stretch.own.stop]))]):
            continue
        values = PageValues(stretch, roundings)
        for at, which in indices_by_group(hits.tables[in_stretch]).items():
            if at in comparisons:
                own = in_stretch[which]
                comparisons[at].add(values, hits.fields[own], hits.rows[own], hits.places[own])
    return list(comparisons.values())


def _is_own_page(context: MatchContext, found: _TableMatch) -> bool:
    """Whether the records are a few people of one customer, with no more than that customer's contact page shows."""
    table, records = found.comparison.table, found.records
    if len(records) > thresholds.MAX_COLLEAGUES:
        return False
    shown = {table.columns[at].kinds[0] for at in exposed_columns(found.comparison, records)}
    if Kind.EMAIL not in shown or not shown <= {Kind.EMAIL, Kind.PHONE, Kind.WORDS}:
        return False
    text, tokens = context.page.plain
    spans = zip(tokens.starts[records.starts].tolist(), tokens.ends[records.ends - 1].tolist(), strict=True)
    addresses = (address for start, end in spans for address, *_ in addresses_in(text[start:end]))
    domains = {address.partition("@")[2] for address in addresses}
    return len(domains) == 1 and domains.isdisjoint(table.common_domains)


def _passages(context: MatchContext, found: _TableMatch) -> Iterator[PassageMatch]:
    """The first one carries the count of all."""
    table, records = found.comparison.table, found.records
    exposed: ExposedRecords | None = ExposedRecords(
        count=len(records),
        total=len(table),
        columns=tuple(table.columns[at].heading for at in exposed_columns(found.comparison, records)),
        exposure=len(records) / len(table) * table.length / int(context.store.lengths[table.document]),
        rows=tuple(np.sort(table.starts[records.rows]).tolist()),
    )
    confidence = 1 - DOUBT * thresholds.MIN_RECORDS / len(records)
    shown = records[:SHOWN_RECORDS]
    for row, start, end in zip(shown.rows.tolist(), shown.starts.tolist(), shown.ends.tolist(), strict=True):
        on_page = _whole_line(context, table, start, end)
        passage = Passage(*on_page, int(table.starts[row]), int(table.ends[row]))
        yield PassageMatch(
            table.document, passage, slice(start, end), end - start, confidence, MatchKind.RECORDS, records=exposed
        )
        exposed = None


def _whole_line(context: MatchContext, table: IndexedTable, start: int, end: int) -> tuple[int, int]:
    """The offsets of a record's line, or only of its cells where the line holds many records."""
    text, tokens = context.page.text, context.page.tokens
    first, last = int(tokens.starts[start]), int(tokens.ends[end - 1])
    earliest = int(tokens.starts[start - table.reach // 2]) if start > table.reach // 2 else 0
    latest = int(tokens.ends[end + table.reach // 2]) if end + table.reach // 2 < len(tokens) else len(text)
    opens, closes = text.rfind("\n", earliest, first), text.find("\n", last, latest)
    if (opens < 0 and earliest) or (closes < 0 and latest < len(text)):
        return first, last
    return opens + 1, opens + 1 + len(text[opens + 1 : closes if closes >= 0 else None].rstrip())


def _surroundings(found: _TableMatch, words: int) -> Flags:
    """The records with their other cells, which must not be taken for a rewording of some similar table."""
    margin = found.comparison.table.reach // 3
    return interval_mask(found.records.starts - margin, found.records.ends + margin, words)
