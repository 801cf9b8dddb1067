"""Builds the `index` of a profile's tables, a block of rows at a time."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import TypeVar

import numpy as np

from scoring.inputs import Document
from scoring.numeric.arrays import Flags, Hashes, Ints, distinct, lookup
from scoring.numeric.groups import best_of_each, concatenate_hashes
from scoring.records import cells, headings
from scoring.records.cells import Kind
from scoring.records.columns import MIN_DIGITS, ColumnSample, by_column, describe_columns, name_parts, sample_columns
from scoring.records.index import CODE_CHANCE, Checks, Field, IndexedTable, RecordIndex, is_indexed, word_anchors
from scoring.records.tables import RowBlock, find_rows
from scoring.records.values import stretches
from scoring.retrieval.documents import ProfileTexts
from scoring.retrieval.inverted_index import KEY_MASK
from scoring.text.language import WordRarities, stem_rarities
from scoring.text.public import PublicTextIndex, public_since
from scoring.text.tokens import Tokens, tokenize

MAX_ROWS_PER_KEY = 16
MIN_ANCHOR_RARITY = 5.5  # of a cell's only word; a commoner one is on too many pages
MIN_DIGITS_ALONE = 5  # a shorter number never identifies a record without another of its cells
MIN_LISTED_NAMES = 25  # fewer short lines are a title page or a block of signatures
CROWDED_ROWS, CROWDED_CHANCE = 2000, 0.05
ADDRESSES_IN_USE = 1e10
COMMON_DOMAIN = 0.02  # of a column's addresses
REACH, REACH_A_WORD = 10, 3  # with room for the field names of JSON or XML

T = TypeVar("T")
_BY_STRENGTH = list(Kind)
_SLOT_BITS = np.uint64(32)


def build_index(texts: ProfileTexts) -> RecordIndex:
    entries, tables = _Entries(), []
    for number, (document, language) in enumerate(zip(texts.documents, texts.store.languages, strict=False)):
        if not document.appendix and not texts.tables[number].has_any:
            continue
        blocks = (block for block in find_rows(document.parts()) if block.rows)
        for _, own in groupby(blocks, lambda block: block.table):
            if table := _index_table(own, document, number, stem_rarities(language), entries):
                tables.append(table)
    public = _public_values(tables, [*texts.profile.public, *texts.profile.exclusions] if tables else [])
    return RecordIndex(
        tables, entries.slots, _sorted(entries.exact), _sorted(entries.words), _sorted(entries.crowded_words), public
    )


def can_be_found(block: RowBlock, rarities: WordRarities) -> bool:
    """Whether a table that opens with these rows has records, as against rows of flags or categories."""
    return _TableReader(block, {}, rarities).has_records


@dataclass
class _Entries:
    slots: int = 0
    exact: list[Hashes] = field(default_factory=list)
    words: list[Hashes] = field(default_factory=list)
    crowded_words: list[Hashes] = field(default_factory=list)


class _FieldReader:
    """Hashes a field's cells, and then works out how much a match with one of them says."""

    def __init__(
        self,
        columns: tuple[int, ...],
        sample: ColumnSample,
        rarities: WordRarities,
        identifying: bool,
        rounding: int = 0,
    ) -> None:
        self.columns, self.sample, self.identifying, self.rounding = columns, sample, identifying, rounding
        self._rarities = rarities
        self._rare = sample.kind is Kind.WORDS and sample.holds_rare_words(rarities)
        self.particular = self._is_particular()
        self._checks: list[Checks] = []
        self._anchors: list[Hashes] = []
        self._numbers: list[Ints] = []

    def _is_particular(self) -> bool:
        sample = self.sample
        if sample.kind is not Kind.WORDS:
            return sample.distinct > 0.05 and (sample.kind is Kind.EMAIL or sample.digits >= MIN_DIGITS)
        return self.identifying and (self._rare or headings.heading_says(sample.heading, headings.NAME))

    def read(self, column: Sequence[str], untaken: Flags) -> Flags:
        """Returns the cells that are of its kind. Text is what no other kind has taken."""
        if self.sample.kind is Kind.EMAIL:
            keys = anchors = cells.email_keys(list(map(cells.email_in, column)))
        elif self.sample.kind is Kind.WORDS:
            tokens, owners = cells.words_in([cell if free else "" for cell, free in zip(column, untaken, strict=True)])
            keys = anchors = cells.word_keys(tokens, owners, len(column))
            if self.identifying:
                anchors = _rarest_words(tokens, owners, len(column), self._rarities)
        else:
            numbers = np.where(untaken, cells.numbers_in(column, self.sample.kind), cells.NO_NUMBER)
            keys = cells.rounded_keys(numbers, self.rounding) if self.rounding else cells.number_keys(numbers)
            anchors = np.where(is_indexed(numbers), keys, np.uint64(0))
            if not self.rounding:
                self._numbers.append(numbers[numbers >= 0] if self.identifying or not self._numbers else numbers[:0])
        self._checks.append(keys.astype(np.uint32))
        if self.identifying:
            self._anchors.append(anchors)
        found: Flags = keys != 0
        return found

    def finish(self, entries: _Entries) -> Field:
        checks = np.concatenate(_drained(self._checks))
        numbers = distinct(concatenate_hashes(one.view(np.uint64) for one in _drained(self._numbers))).view(np.int64)
        counts = np.unique(checks[checks != 0], return_counts=True)[1]
        rows, density = max(1, int(counts.sum())), _density(numbers)
        chance = self._chance(density, int(counts[counts > 1].sum()), rows)
        crowded = rows > CROWDED_ROWS and chance > CROWDED_CHANCE
        # Where two columns count up side by side, they do so in strangers' tables too.
        is_counter = len(numbers) > 2 and density == 1 and len(counts) > 0.9 * rows
        return Field(
            columns=self.columns,
            kind=self.sample.kind,
            rounding=self.rounding,
            checks=checks,
            first_slot=self._enter(entries, crowded) if self.identifying else None,
            particular=self.particular,
            weight=0.0 if is_counter else -math.log(max(1, float(np.square(counts, dtype=np.float64).sum())) / rows**2),
            chance=chance,
            low=int(numbers.min(initial=cells.POWERS[-1])),
            high=int(numbers.max(initial=0)),
            digits=self.sample.digits if len(numbers) else 0,
            words=len(tokenize(" ; ".join(self.sample.cells))) / len(self.sample.cells),
            crowded=crowded,
        )

    def _enter(self, entries: _Entries, crowded: bool) -> int:
        anchors, first_slot = np.concatenate(_drained(self._anchors)), entries.slots
        rows = anchors.nonzero()[0]
        own = (rows + first_slot).view(np.uint64)
        own |= anchors[rows] & KEY_MASK
        own.sort()
        surplus = np.zeros(len(own), np.bool_)
        surplus[MAX_ROWS_PER_KEY:] = (own[MAX_ROWS_PER_KEY:] ^ own[:-MAX_ROWS_PER_KEY]) >> _SLOT_BITS == 0
        words = entries.crowded_words if crowded else entries.words
        (words if self.sample.kind is Kind.WORDS else entries.exact).append(own[~surplus])
        entries.slots += len(anchors)
        return first_slot

    def _chance(self, density: float, repeated: int, rows: int) -> float:
        """For text it is the Good-Turing estimate: strangers share our values about as often as our own rows do."""
        match self.sample.kind:
            case Kind.EMAIL:
                return rows / ADDRESSES_IN_USE
            case Kind.PHONE | Kind.NUMBER if self.sample.digits >= MIN_DIGITS_ALONE:
                return density
            case Kind.WORDS if self.sample.holds_codes and self._rare:
                return max(CODE_CHANCE, repeated / rows)
            case Kind.WORDS if self._rare and self.sample.words > 1:
                return min(1.0, (repeated + 0.5) / rows)
        return 1.0


class _TableReader:
    def __init__(self, first: RowBlock, chosen: dict[str, bool], rarities: WordRarities) -> None:
        self.samples = samples = sample_columns(first.table.headings, first.rows)
        self.columns = describe_columns(first.table.headings, samples, first.rows, chosen)
        self.readers: list[_FieldReader] = []
        joined = name_parts(samples, first.rows) or ()
        if joined and all(self.columns[at].identifying for at in joined):
            names = list(filter(None, _joined(by_column(first.rows[:1000]), joined, min(1000, len(first.rows)))))
            self.readers.append(_FieldReader(joined, ColumnSample("name", Kind.WORDS, names), rarities, True))
        for at, (column, own) in enumerate(zip(self.columns, samples, strict=False)):
            for sample in own:
                is_alone = at not in joined or (sample.identifies() and sample.holds_rare_words(rarities))
                identifying = column.identifying and (is_alone or not self.columns[sum(joined) - at].identifying)
                self.readers.append(_FieldReader((at,), sample, rarities, identifying))
                if sample.kind is Kind.AMOUNT:
                    self.readers.append(_FieldReader((at,), sample, rarities, False, sample.rounding))
        self.readers.sort(key=lambda one: (_BY_STRENGTH.index(one.sample.kind), one.rounding))
        for reader in self.readers:  # a person's word that a column identifies is taken for that too
            reader.particular |= reader.identifying and self.columns[reader.columns[0]].chosen
        particular = {one.sample.kind for one in self.readers if one.particular}
        if not first.table.layout.separator and len(first.rows) < MIN_LISTED_NAMES:
            particular.discard(Kind.WORDS)
        self.has_records = bool(particular) and any(one.identifying for one in self.readers)

    def read(self, rows: Sequence[Sequence[str]]) -> None:
        columns = by_column(rows)
        untaken = {reader.columns: np.ones(len(rows), np.bool_) for reader in self.readers}
        for reader in self.readers:
            free = untaken[reader.columns]
            free &= ~reader.read(_joined(columns, reader.columns, len(rows)), free | bool(reader.rounding))


def _index_table(
    blocks: Iterator[RowBlock], document: Document, number: int, rarities: WordRarities, entries: _Entries
) -> IndexedTable | None:
    first = next(blocks)
    reader, starts, ends = _TableReader(first, dict(document.identifying), rarities), [], []
    if not reader.has_records and not (first.table.headings and first.table.layout.separator):
        return None
    for block in chain([first], blocks):
        reader.read(block.rows)
        starts.append(np.array(block.starts, np.uint32))
        ends.append(np.array(block.ends, np.uint32))
    # A table without records is listed all the same, so that a person can say which columns identify them.
    fields = [one.finish(entries) for one in reader.readers] if reader.has_records else []
    words = len(tokenize("".join(first.lines[:100]))) / len(first.lines[:100])
    return IndexedTable(
        document=number,
        layout=first.table.layout,
        columns=reader.columns,
        fields=fields,
        starts=np.concatenate(starts),
        ends=np.concatenate(ends),
        length=int(ends[-1][-1]) - first.table.start,
        reach=round(REACH + REACH_A_WORD * words),
        common_domains=_common_domains(chain.from_iterable(reader.samples)),
    )


def _joined(columns: Sequence[Sequence[str]], which: tuple[int, ...], rows: int) -> Sequence[str]:
    if max(which) >= len(columns):
        return [""] * rows
    return (
        columns[which[0]] if len(which) == 1 else list(map(" ".join, zip(*(columns[at] for at in which), strict=True)))
    )


def _rarest_words(tokens: Tokens, owners: Ints, count: int, rarities: WordRarities) -> Hashes:
    """For each cell, the key of its rarest two neighbouring words, or of its only word if that is rare."""
    keys, places = word_anchors(tokens)
    owners, rarity = owners[places], rarities.of(tokens.stems[places])
    pairs = np.where(owners[1:] == owners[:-1], MIN_ANCHOR_RARITY**2 + rarity[1:] + rarity[:-1], 0)
    owners, worths = np.concatenate([owners, owners[:-1]]), np.concatenate([rarity, pairs])
    best = best_of_each(owners, worths)
    anchors = np.zeros(count, np.uint64)
    anchors[owners[best]] = keys[best] * (worths[best] >= MIN_ANCHOR_RARITY)
    return anchors


def _density(numbers: Ints) -> float:
    """The share of the possible numbers that are taken, where these sorted ones lie close."""
    if len(gaps := np.diff(numbers)) < 2:
        return 1.0
    step, close = int(np.gcd.reduce(gaps)), float(np.quantile(gaps, 0.25, method="lower"))
    # Gaps between random numbers are exponential, with this quartile. Where it is the step, they are counted instead.
    estimate = -math.log(0.75) * step / close if close > step else float(np.mean(gaps == step))
    return 1.0 if estimate > 0.8 else estimate


def _common_domains(samples: Iterable[ColumnSample]) -> list[str]:
    addresses = [cells.email_in(cell) or "" for one in samples if one.kind is Kind.EMAIL for cell in one.cells]
    counts = Counter(address.partition("@")[2] for address in addresses)
    return [domain for domain, count in counts.items() if count >= COMMON_DOMAIN * len(addresses) and count > 1]


def _public_values(tables: Sequence[IndexedTable], public: Sequence[Document]) -> PublicTextIndex:
    fields = [one for table in tables for one in table.fields if one.particular]
    roundings = {one.rounding for one in fields} - {0}
    each = [
        distinct(
            concatenate_hashes(one.values(roundings).keys & ~KEY_MASK for one in stretches(text.text, text.tokens))
        )
        for text in (public if fields else ())
    ]
    since = np.array([public_since(text) for text in public[: len(each)]]).repeat(list(map(len, each)))
    index = PublicTextIndex.earliest(concatenate_hashes(each), since)
    ours = np.zeros(len(index.hashes), np.bool_)
    for one in fields if each else ():
        places, known = lookup(index.hashes, np.sort(one.checks).astype(np.uint64))
        ours[places[known]] = True
    return PublicTextIndex(index.hashes[ours], index.since[ours])


def _sorted(parts: list[Hashes]) -> Hashes:
    entries, filled = np.empty(sum(map(len, parts)), np.uint64), 0
    while parts:  # each is let go as it is copied
        part = parts.pop()
        entries[filled : (filled := filled + len(part))] = part
    entries.sort()
    return entries


def _drained(parts: list[T]) -> list[T]:
    taken = parts.copy()
    parts.clear()
    return taken
