"""Retrieves the rows of tables by the identifying values that a page has: addresses, numbers and names.

Any page has a few of a large table's ids and names. Such crowded fields are looked up only where a page lists numbers,
and their hits count only where they come thick, or where two are of one row.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.decision.thresholds import MIN_RECORDS
from scoring.inputs import Page
from scoring.numeric.arrays import Hashes, Ints, distinct, group_starts, interval_mask
from scoring.numeric.groups import concatenate_hashes, first_of_each, indices_by_group
from scoring.records import indexing
from scoring.records.cells import POWERS, Kind, digit_counts, number_keys
from scoring.records.columns import MIN_DIGITS
from scoring.records.index import RecordIndex, is_indexed, word_anchors
from scoring.records.values import Numbers, Stretch, stretches
from scoring.retrieval.batch import PageBatch
from scoring.retrieval.documents import ProfileTexts
from scoring.retrieval.inverted_index import KEY_MASK, VALUE_MASK, CoarseIndex, InvertedIndex
from scoring.retrieval.retriever import Candidates

CROWD, CROWD_WORDS = 15, 150  # so many hits of one crowded field, within so many words
LIST_CHARACTERS = 1000  # within which a list has `MIN_RECORDS` numbers, or a crowd of them
DATE_DIGITS = 8
RUN_ON_DIGITS = 40  # so long a run is a list of numbers with only spaces between them
NAME_REACH = 8  # words from a number, within which a crowded name is looked up
LONG_DIGITS = 7  # a shorter number is looked up only in a list

_Hits = tuple[Hashes, Ints]  # entries, and the places of the words that have their keys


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
        offsets = np.cumsum([0, *(indexes[number].slots for number in by_size)]).tolist()
        shifted = [(indexes[number], offset) for number, offset in zip(by_size, offsets, strict=False)]
        rows = [
            (offset + field.first_slot, number, place, table.document, at, field.crowded)
            for number, (index, offset) in zip(by_size, shifted, strict=True)
            for place, table in enumerate(index.tables)
            for at, field in enumerate(table.fields)
            if field.first_slot is not None
        ]
        columns = np.array(sorted(rows), np.int64).reshape(-1, 6).T.copy()
        self._first_slots, self._profiles, self._tables, self._documents, self._fields, self._crowded = columns
        self._table_numbers = group_starts(self._profiles << 32 | self._tables).cumsum() - 1
        exact = [(index.entries, offset) for index, offset in shifted]
        self._exact = [CoarseIndex(entries) for entries in (_merged(exact[:1]), _merged(exact[1:])) if len(entries)]
        self._words = _inverted(_merged((index.word_entries, offset) for index, offset in shifted))
        crowded_words = _merged((index.crowded_word_entries, offset) for index, offset in shifted)
        self._crowded_words = CoarseIndex(crowded_words) if len(crowded_words) else None

        fields = [indexes[row[1]].tables[row[2]].fields[row[4]] for row in rows]
        self._kinds = {field.kind for field in fields}
        self._has_length = np.zeros(len(POWERS) + 1, np.bool_)  # by the number of digits
        self._has_numbers, self._long_digits = False, len(POWERS)
        for field in (field for field in fields if field.high):
            shortest, longest = digit_counts(np.array([max(field.low, 1000), field.high])).tolist()
            self._has_length[shortest : longest + 1] = self._has_numbers = True
            if longest >= LONG_DIGITS and not field.crowded:
                self._long_digits = min(self._long_digits, max(LONG_DIGITS, field.digits - 1))
        # A run of digits may hold the next cell too, so any longer one counts. But eight are mostly a date.
        self._is_listed = self._has_length.cumsum() > 0
        self._is_listed[DATE_DIGITS] = self._has_length[DATE_DIGITS] or Kind.DATE in self._kinds

    def retrieve(self, page: Page, batch: PageBatch, *, exhaustive: bool) -> dict[int, RecordCandidates]:
        if not self._kinds:
            return {}
        hits = [hit for stretch in stretches(*page.plain) for hit in self._hits(stretch)]
        if _count(hits) < MIN_RECORDS:
            return {}
        entries, places = map(np.concatenate, zip(*hits, strict=True))
        slots = entries.view(np.int64) & VALUE_MASK
        fields = self._first_slots.searchsorted(slots, side="right") - 1
        rows = slots - self._first_slots[fields]
        if not len(kept := self._of_likely_tables(entries, fields, rows, places)):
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

    def _hits(self, stretch: Stretch) -> Iterator[_Hits]:
        found: list[_Hits] = []
        least = MIN_RECORDS if stretch.is_whole else 1
        if Kind.EMAIL in self._kinds and "@" in stretch.text and stretch.text.count("@") >= least:
            found += self._look_up(stretch.emails.keys, stretch.emails.starts)
        if self._words:
            found += _look_up_words(self._words, stretch, least)
        if self._has_numbers or self._crowded_words:
            found += self._hits_by_digits(stretch, least, is_likely=_count(found) >= least - 2)
        for entries, places in found:
            yield (entries, places) if stretch.is_whole else (entries[own := stretch.owns(places)], places[own])

    def _hits_by_digits(self, stretch: Stretch, least: int, is_likely: bool) -> list[_Hits]:
        offsets, digits = stretch.digit_runs()
        is_list = _come_thick(offsets[self._is_listed.take(digits, mode="clip")], MIN_RECORDS, LIST_CHARACTERS)
        is_list = is_list or digits.max(initial=0) >= RUN_ON_DIGITS
        found = []
        if is_likely or is_list or np.count_nonzero(digits >= self._long_digits) >= least:
            found += self._look_up_numbers(stretch, stretch.numbers)
        if is_list and Kind.DATE in self._kinds:
            found += self._look_up_numbers(stretch, stretch.dates)
        offsets = offsets[digits >= MIN_DIGITS]
        has_ids = is_list and _count(found) >= least
        if self._crowded_words and (has_ids or _come_thick(offsets, CROWD, LIST_CHARACTERS)):
            numbers = stretch.places(offsets) - stretch.first
            near = interval_mask(numbers - NAME_REACH, numbers + NAME_REACH, len(stretch.tokens)).nonzero()[0]
            keys, content = word_anchors(stretch.tokens[near])
            places = np.concatenate([near[content], near[content[:-1]]]) + stretch.first
            found.append(self._crowded_words.lookup(keys & KEY_MASK | places.view(np.uint64)))
        return found

    def _look_up_numbers(self, stretch: Stretch, numbers: Numbers) -> list[_Hits]:
        telling = (self._has_length[digit_counts(numbers.values)] & is_indexed(numbers.values)).nonzero()[0]
        return self._look_up(number_keys(numbers.values[telling]), stretch.places(numbers.starts[telling]))

    def _look_up(self, keys: Hashes, places: Ints) -> list[_Hits]:
        wanted = keys & KEY_MASK | places.view(np.uint64)
        return [hits for index in self._exact if len((hits := index.lookup(wanted))[0])]

    def _of_likely_tables(self, entries: Hashes, fields: Ints, rows: Ints, places: Ints) -> Ints:
        """The hits in those tables of which the page may hold enough records."""
        tables = self._table_numbers[fields]
        values = first_of_each(entries & KEY_MASK | fields.view(np.uint64))
        crowded = self._crowded[fields[values]] == 1
        counts = np.bincount(tables[values[~crowded]], minlength=len(self._fields))
        cells = np.sort((tables << 32 | rows)[first_of_each(entries)])
        counts += np.bincount(cells[~group_starts(cells)] >> 32, minlength=len(counts))
        spots = distinct((fields << 32 | places)[values[crowded]].view(np.uint64)).view(np.int64)
        is_kept = (counts >= MIN_RECORDS)[tables]
        thick = spots[: 1 - CROWD][spots[CROWD - 1 :] - spots[: 1 - CROWD] <= CROWD_WORDS]
        for table, own in indices_by_group(self._table_numbers[thick >> 32]).items() if len(thick) else ():
            first, last = (thick[own] & VALUE_MASK).min(), (thick[own] & VALUE_MASK).max() + CROWD_WORDS
            is_kept |= (tables == table) & (places >= first - CROWD_WORDS) & (places <= last + CROWD_WORDS)
        return np.flatnonzero(is_kept)


def _look_up_words(index: InvertedIndex, stretch: Stretch, least: int) -> list[_Hits]:
    keys, content = word_anchors(stretch.tokens)
    if len(likely := index.likely(keys)) < least:
        return []
    places = content[likely % len(content)] + stretch.first
    return [index.lookup(keys[likely] & KEY_MASK | places.view(np.uint64))]


def _count(hits: Iterable[_Hits]) -> int:
    return sum(len(places) for _, places in hits)


def _come_thick(offsets: Ints, count: int, width: int) -> bool:
    return len(offsets) >= count and bool((offsets[count - 1 :] - offsets[: 1 - count] <= width).any())


def _merged(parts: Iterable[tuple[Hashes, int]]) -> Hashes:
    """Of sorted entries, each with what to add to its slots."""
    each = [entries + np.uint64(offset) if offset else entries for entries, offset in parts if len(entries)]
    return each[0] if len(each) == 1 else np.sort(concatenate_hashes(each), kind="stable")


def _inverted(entries: Hashes) -> InvertedIndex | None:
    return InvertedIndex(entries) if len(entries) else None
