"""Builds the `index` of a profile's tables, a block of rows at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

import numpy as np

from scoring.inputs import Document
from scoring.numeric.arrays import Hashes, distinct, lookup
from scoring.numeric.groups import concatenate_hashes
from scoring.records import cells
from scoring.records.cells import Kind
from scoring.records.columns import (
    ColumnSample,
    are_misplaced,
    by_column,
    describe_columns,
    name_parts,
    sample_columns,
)
from scoring.records.fields import Entries, FieldReader
from scoring.records.index import IndexedTable, RecordIndex
from scoring.records.tables import RowBlock, find_rows
from scoring.records.values import stretches
from scoring.retrieval.documents import ProfileTexts
from scoring.retrieval.inverted_index import KEY_MASK
from scoring.text.language import WordRarities, stem_rarities
from scoring.text.public import PublicTextIndex, public_since
from scoring.text.tokens import tokenize

MIN_LISTED_NAMES = 25  # fewer short lines are a title page or a block of signatures
COMMON_DOMAIN = 0.02  # of a column's addresses
REACH, REACH_A_WORD = 10, 3  # with room for the field names of JSON or XML

_BY_STRENGTH = list(Kind)


def build_index(texts: ProfileTexts) -> RecordIndex:
    entries, tables = Entries(), []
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


class _TableReader:
    def __init__(self, first: RowBlock, chosen: dict[str, bool], rarities: WordRarities) -> None:
        names = first.table.headings
        if are_misplaced(samples := sample_columns(names, first.rows)):
            samples = sample_columns(names := [], first.rows)
        self.samples = samples
        self.columns = describe_columns(names, samples, first.rows, chosen)
        self.readers: list[FieldReader] = []
        joined = name_parts(samples, first.rows) or ()
        if joined and all(self.columns[at].identifying for at in joined):
            full = list(filter(None, _joined(by_column(first.rows[:1000]), joined, min(1000, len(first.rows)))))
            self.readers.append(FieldReader(joined, ColumnSample("name", Kind.WORDS, full), rarities, True))
        for at, (column, own) in enumerate(zip(self.columns, samples, strict=False)):
            for sample in own:
                is_alone = at not in joined or (sample.identifies() and sample.holds_rare_words(rarities))
                identifying = column.identifying and (is_alone or not self.columns[sum(joined) - at].identifying)
                self.readers.append(FieldReader((at,), sample, rarities, identifying))
                if sample.kind is Kind.AMOUNT:
                    self.readers.append(FieldReader((at,), sample, rarities, False, sample.rounding))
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
    blocks: Iterator[RowBlock], document: Document, number: int, rarities: WordRarities, entries: Entries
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


def _sorted(written: bytearray) -> Hashes:
    entries = np.frombuffer(written, np.uint64)
    entries.sort()
    return entries
