"""The index of a profile's tables. It holds no text: four bytes for each cell, and eight more for an identifying one.

An entry has the high half of a cell's key above the cell's slot. The low half, its check, is kept by row, so that once
an entry has named a row, the rest of that row can be looked for on the page.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring.numeric.arrays import Flags, Hashes, Ints, lookup
from scoring.records.cells import Kind
from scoring.records.columns import Column
from scoring.records.layouts import Layout
from scoring.text.public import PublicTextIndex
from scoring.text.tokens import Tokens

Checks = NDArray[np.uint32]

CODE_CHANCE = 1e-6  # that a stranger has one of our keys or hashes
YEARS = (1900, 2100)


@dataclass(frozen=True)
class Field:
    """One way to read one column: its cells of one kind, its amounts rounded, or it and the next as a full name."""

    columns: tuple[int, ...]
    kind: Kind
    rounding: int  # significant digits; 0 for the value as it is written
    checks: Checks  # for each row; 0 where it has no such cell
    first_slot: int | None  # None unless it identifies records
    particular: bool  # its values belong to their rows, unlike a status or a town
    weight: float  # what finding a row's value beside the row's identifier is worth, in nats
    chance: float  # that a stranger's value of this kind is in the column
    low: int  # this and the next: the range of its numbers
    high: int
    digits: int  # this and the next: in a typical cell
    words: float
    crowded: bool  # innocent pages have some of its values


@dataclass(frozen=True)
class IndexedTable:
    document: int  # its number in the store
    layout: Layout
    columns: list[Column]
    fields: list[Field]  # the most telling first
    starts: NDArray[np.uint32]  # of each row, in characters of the document
    ends: NDArray[np.uint32]
    length: int  # in characters, with its headings
    reach: int  # the words within which a page has the cells of one record
    common_domains: list[str]  # of its email addresses

    def __len__(self) -> int:
        return len(self.starts)

    def rows_at(self, offsets: Sequence[int]) -> Iterator[tuple[int, int]]:
        """The start and end of each of its rows that starts at one of these offsets."""
        rows, is_own = lookup(self.starts, np.array(offsets, np.uint32))
        return zip(self.starts[rows[is_own]].tolist(), self.ends[rows[is_own]].tolist(), strict=True)


@dataclass(frozen=True)
class RecordIndex:
    tables: list[IndexedTable]
    slots: int  # one for each row of each identifying field
    entries: Hashes  # sorted; for email addresses, numbers and dates
    word_entries: Hashes  # sorted; for text, under its rarest word or two
    crowded_word_entries: Hashes  # the same for crowded fields
    public: PublicTextIndex  # the checks of the values that public text has too


def is_indexed(numbers: Ints) -> Flags:
    """Small numbers and years are on every page."""
    return (numbers > YEARS[1]) | ((numbers >= 1000) & (numbers < YEARS[0]))


def word_anchors(tokens: Tokens) -> tuple[Hashes, Ints]:
    """The keys under which text is indexed: each content word, and then each with the next. Also the words' places."""
    places = (~tokens.stop).nonzero()[0]
    stems = tokens.stems[places]
    return np.concatenate([stems, stems[1:] + stems[:-1]]), places
