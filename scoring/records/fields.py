"""Hashes one field of a table for the index, and works out how much a match with one of its values says."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from scoring.numeric.arrays import Flags, Hashes, Ints, distinct
from scoring.numeric.groups import best_of_each
from scoring.records import cells, headings
from scoring.records.cells import Kind
from scoring.records.columns import (
    MIN_DIGITS,
    ColumnSample,
)
from scoring.records.index import CODE_CHANCE, Field, is_indexed, word_anchors
from scoring.retrieval.inverted_index import KEY_MASK
from scoring.text.language import WordRarities
from scoring.text.tokens import Tokens, tokenize

MAX_ROWS_PER_KEY = 16
MIN_ANCHOR_RARITY = 5.5  # of a cell's only word; a commoner one is on too many pages
MIN_DIGITS_ALONE = 5  # a shorter number never identifies a record without another of its cells
CROWDED_ROWS, CROWDED_CHANCE = 2000, 0.05
ADDRESSES_IN_USE = 1e10

_SLOT_BITS = np.uint64(32)


@dataclass
class Entries:
    slots: int = 0
    exact: bytearray = field(default_factory=bytearray)
    words: bytearray = field(default_factory=bytearray)
    crowded_words: bytearray = field(default_factory=bytearray)


class FieldReader:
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
        # They grow in place. Lists of small arrays would leave as much memory again that cannot be given back.
        self._checks, self._anchors, self._numbers = bytearray(), bytearray(), bytearray()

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
            if not self.rounding and (self.identifying or not self._numbers):
                self._numbers += numbers[numbers >= 0].data
        self._checks += keys.astype(np.uint32).data
        if self.identifying:
            self._anchors += anchors.data
        found: Flags = keys != 0
        return found

    def finish(self, entries: Entries) -> Field:
        checks = np.frombuffer(self._checks, np.uint32)
        numbers = distinct(np.frombuffer(self._numbers, np.uint64)).view(np.int64)
        self._numbers.clear()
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

    def _enter(self, entries: Entries, crowded: bool) -> int:
        anchors, first_slot = np.frombuffer(self._anchors, np.uint64), entries.slots
        self._anchors = bytearray()
        rows = anchors.nonzero()[0]
        own = (rows + first_slot).view(np.uint64)
        own |= anchors[rows] & KEY_MASK
        own.sort()
        surplus = np.zeros(len(own), np.bool_)
        surplus[MAX_ROWS_PER_KEY:] = (own[MAX_ROWS_PER_KEY:] ^ own[:-MAX_ROWS_PER_KEY]) >> _SLOT_BITS == 0
        words = entries.crowded_words if crowded else entries.words
        (words if self.sample.kind is Kind.WORDS else entries.exact).extend(own[~surplus].data)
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
