"""Retrieves the rows of tables by the identifying values that a page has: addresses, numbers and names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.inputs import Page
from scoring.numeric.arrays import Hashes, Ints, group_starts, ranges
from scoring.numeric.groups import concatenate_hashes, first_of_each, indices_by_group
from scoring.records import indexing
from scoring.records.cells import Kind, number_keys
from scoring.records.index import Field, RecordIndex, is_indexed, word_anchors
from scoring.records.values import Numbers, Stretch, stretches
from scoring.retrieval.documents import ProfileTexts
from scoring.retrieval.inverted_index import KEY_MASK, VALUE_MASK, InvertedIndex
from scoring.retrieval.retriever import Candidates
from scoring.thresholds import MIN_RECORDS

# Any page has a few of a large table's ids or names. Such a hit counts for less, unless the same row has another.
CROWDED_ROWS, CROWDED_CHANCE, CROWDED_WORTH = 2000, 0.05, 1 / 3
MIN_DIGITS, MIN_DATE_DIGITS = 4 * MIN_RECORDS, 6 * MIN_RECORDS  # on a page that is searched for them


@dataclass(frozen=True)
class RecordCandidates(Candidates):
    """A hit for each identifying value that the page may share with a row."""

    tables: Ints  # places in the index
    fields: Ints
    rows: Ints
    index: RecordIndex


class RecordRetriever:
    @staticmethod
    def build_index(texts: ProfileTexts) -> RecordIndex:
        return indexing.build_index(texts)

    def __init__(self, indexes: Sequence[RecordIndex]) -> None:
        self._indexes = indexes
        # Slots are numbered through all profiles, from the largest: its entries then need no copying.
        by_size = sorted(range(len(indexes)), key=lambda number: -indexes[number].slots)
        offsets = dict(zip(by_size, np.cumsum([0, *(indexes[one].slots for one in by_size)]).tolist(), strict=False))
        fields = sorted(
            (offsets[number] + field.first_slot, number, place, table.document, at, _worth(field))
            for number, index in enumerate(indexes)
            for place, table in enumerate(index.tables)
            for at, field in enumerate(table.fields)
            if field.first_slot is not None
        )
        columns = np.array([row[:-1] for row in fields], np.int64).reshape(-1, 5).T.copy()
        self._first_slots, self._profiles, self._tables, self._documents, self._fields = columns
        self._owners = self._profiles << 32 | self._tables
        self._worths = np.array([row[-1] for row in fields])
        self._kinds = {
            one.kind
            for index in indexes
            for table in index.tables
            for one in table.fields
            if one.first_slot is not None
        }
        rest = _merged([indexes[number].entries + np.uint64(offsets[number]) for number in by_size[1:]])
        self._exact = [entries for entries in (*(indexes[one].entries for one in by_size[:1]), rest) if len(entries)]
        words = _merged([indexes[number].word_entries + np.uint64(offsets[number]) for number in by_size])
        self._words = InvertedIndex(words) if len(words) else None

    def retrieve(self, page: Page, *, exhaustive: bool) -> dict[int, RecordCandidates]:
        if not self._kinds:
            return {}
        hits = [hit for stretch in stretches(*page.plain) for hit in self._hits(stretch)]
        if sum(len(places) for _, places in hits) < MIN_RECORDS:
            return {}
        entries, places = map(np.concatenate, zip(*hits, strict=True))
        slots = entries.view(np.int64) & VALUE_MASK
        fields = self._first_slots.searchsorted(slots, side="right") - 1
        rows = slots - self._first_slots[fields]
        if not len(kept := self._of_likely_tables(entries, fields, rows)):
            return {}
        fields, rows, places = fields[kept], rows[kept], places[kept]
        return {
            number: RecordCandidates(
                self._documents[fields[own]],
                places[own],
                self._tables[fields[own]],
                self._fields[fields[own]],
                rows[own],
                self._indexes[number],
            )
            for number, own in indices_by_group(self._profiles[fields]).items()
        }

    def _hits(self, stretch: Stretch) -> Iterator[tuple[Hashes, Ints]]:
        """Entries, and the places of the words that have their keys."""
        found = []
        if Kind.EMAIL in self._kinds and stretch.addresses:
            found += self._look_up(stretch.emails.keys, stretch.emails.starts)
        if self._kinds - {Kind.EMAIL, Kind.WORDS} and len(stretch.digit_places) >= MIN_DIGITS:
            found += self._look_up_numbers(stretch, stretch.numbers)
            if Kind.DATE in self._kinds and len(stretch.digit_places) >= max(MIN_DATE_DIGITS, len(stretch.tokens) / 10):
                found += self._look_up_numbers(stretch, stretch.dates)
        if self._words:
            keys, places = word_anchors(stretch.tokens)
            if len(likely := self._words.likely(keys)):
                starts = places[likely % len(places)] + stretch.first
                found.append(self._words.lookup(keys[likely] & KEY_MASK | starts.view(np.uint64)))
        for entries, places in found:
            yield (entries, places) if stretch.is_whole else (entries[own := stretch.owns(places)], places[own])

    def _look_up_numbers(self, stretch: Stretch, numbers: Numbers) -> list[tuple[Hashes, Ints]]:
        if not len(telling := is_indexed(numbers.values).nonzero()[0]):
            return []
        return self._look_up(number_keys(numbers.values[telling]), stretch.places(numbers.starts[telling]))

    def _look_up(self, keys: Hashes, places: Ints) -> list[tuple[Hashes, Ints]]:
        """By binary search: a page has few such keys, and a directory for millions would be slow to build."""
        wanted = keys & KEY_MASK | places.view(np.uint64)
        wanted.sort()
        bounds, found = np.stack([wanted & KEY_MASK, wanted | ~KEY_MASK], axis=1), []
        for entries in self._exact:
            starts, ends = entries.searchsorted(bounds).T
            if (counts := ends - starts).any():
                found.append((entries[ranges(starts, counts)], (wanted.view(np.int64) & VALUE_MASK).repeat(counts)))
        return found

    def _of_likely_tables(self, entries: Hashes, fields: Ints, rows: Ints) -> Ints:
        """The hits in those tables of which the page may hold enough records."""
        _, tables = np.unique(self._owners[fields], return_inverse=True)
        once = first_of_each(entries)
        records = np.sort(tables[once] << 32 | rows[once])
        values = first_of_each(entries[once] & KEY_MASK | fields[once].view(np.uint64))
        worths = np.bincount(tables[once[values]], self._worths[fields[once[values]]])
        worths += np.bincount(records[~group_starts(records)] >> 32, minlength=len(worths))
        return (worths >= MIN_RECORDS)[tables].nonzero()[0]


def _worth(field: Field) -> float:
    return CROWDED_WORTH if len(field.checks) > CROWDED_ROWS and field.chance > CROWDED_CHANCE else 1


def _merged(parts: Sequence[Hashes]) -> Hashes:
    parts = [part for part in parts if len(part)]
    return parts[0] if len(parts) == 1 else np.sort(concatenate_hashes(parts), kind="stable")
