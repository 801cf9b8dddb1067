"""Whatever on a page could be a cell's value, under the key that the cell would have.

A page does not say where a value ends: in "10023 020 7946 0958" any run of groups may be one number. So all are tried.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from scoring.numeric.arrays import Flags, Hashes, Ints, interval_mask, ranges
from scoring.numeric.sequences import running_sums
from scoring.records import cells, dates
from scoring.records.cells import MAX_DIGITS, MAX_GAP, MAX_WORDS, POWERS
from scoring.records.numerals import EXPONENTIAL
from scoring.text.tokens import Tokens

MAX_GROUPS = 8  # of digits in one number
STRETCH, MARGIN = 40_000, 150  # words; a long page is taken a stretch at a time, which bounds the memory

_LINE_BREAK = re.compile(r"[\n\r]")
_ENDS_RUN = np.array([chr(code) not in "0123456789 -./()?" for code in range(256)])  # "?" is any sign beyond ASCII
_LONGEST_STEP = np.full(256, MAX_GAP + 1)  # to a number's next digit, by the character that follows its last
_LONGEST_STEP[list(cells.BORDERS.encode())], _LONGEST_STEP[ord(",")] = 0, 2
_NO_PLACES = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Values:
    """Parallel arrays. Places count the words of the whole page."""

    keys: Hashes
    starts: Ints
    ends: Ints

    def __getitem__(self, which: Flags | Ints) -> "Values":
        return Values(self.keys[which], self.starts[which], self.ends[which])

    @classmethod
    def joined(cls, parts: Sequence["Values"]) -> "Values":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass(frozen=True)
class Numbers:
    """Parallel arrays, with offsets in characters of a stretch."""

    values: Ints
    starts: Ints
    ends: Ints


_NO_NUMBERS = Numbers(_NO_PLACES, _NO_PLACES, _NO_PLACES)


class Stretch:
    """Some words of a page, with a margin on either side for the rest of any record that starts among them."""

    def __init__(self, text: str, tokens: Tokens, own: slice) -> None:
        self.own, self.first = own, max(0, own.start - MARGIN)
        self.is_whole = own == slice(0, len(tokens))
        self.tokens = tokens if self.is_whole else tokens[self.first : own.stop + MARGIN]
        self._offset = int(self.tokens.starts[0])
        self.text = text[self._offset : self.tokens.ends[-1]]

    def owns(self, places: Ints) -> Flags:
        is_own: Flags = (places >= self.own.start) & (places < self.own.stop)
        return is_own

    @cached_property
    def addresses(self) -> list[tuple[str, int, int]]:
        return list(cells.addresses_in(self.text))

    @cached_property
    def emails(self) -> Values:
        offsets = np.array([address[1:] for address in self.addresses], np.int64).reshape(-1, 2)
        return self.placed(cells.email_keys([address[0] for address in self.addresses]), offsets[:, 0], offsets[:, 1])

    @cached_property
    def _codes(self) -> np.typing.NDArray[np.uint8]:
        return np.frombuffer(self.text.encode("ascii", "replace"), np.uint8)

    @cached_property
    def digit_places(self) -> Ints:
        return (self._codes - np.uint8(ord("0")) < 10).nonzero()[0]

    def digit_runs(self) -> tuple[Ints, Ints]:
        """Where each number starts that is spaced as people space them, and how many digits it has. It is quick."""
        if not len(places := self.digit_places):
            return places, places
        inner = places[:-1]
        is_last = (places[1:] - inner > MAX_GAP + 1) | _ENDS_RUN.take(self._codes.take(inner + 1))
        bounds = np.concatenate([[-1], is_last.nonzero()[0], [len(inner)]]) + 1
        if "," in self.text:  # "241,091" is one number
            lengths, signs = bounds[1:] - bounds[:-1], self._codes.take(places.take(bounds[1:-1]) - 1)
            is_grouped = (signs == ord(",")) & (lengths[:-1] <= 3) & (lengths[1:] >= 3)
            bounds = np.delete(bounds, is_grouped.nonzero()[0] + 1)
        return places[bounds[:-1]], bounds[1:] - bounds[:-1]

    @cached_property
    def numbers(self) -> Numbers:
        """Every run of groups of digits, the long ones once more without a calling code, and numbers with exponents."""
        if not len(places := self.digit_places):
            return _NO_NUMBERS
        gaps = places[1:] - places[:-1]
        breaks = (gaps > 1).nonzero()[0]
        firsts, lasts = np.concatenate([[0], breaks + 1]), np.concatenate([breaks, [len(places) - 1]])
        joined = gaps[breaks] <= _LONGEST_STEP.take(self._codes[places[breaks] + 1])
        run_ends = np.concatenate([(~joined).nonzero()[0], [len(breaks)]])
        groups = np.arange(len(firsts))
        counts = np.minimum(run_ends[run_ends.searchsorted(groups)] - groups + 1, MAX_GROUPS)
        first, last = firsts.repeat(counts), lasts[ranges(groups, counts)]
        ending_here = np.convolve(self._codes[places] - np.int64(ord("0")), POWERS[:MAX_DIGITS])
        values = ending_here[last] % POWERS[np.minimum(last - first + 1, MAX_DIGITS)]
        if len(long := cells.may_have_country_code(values).nonzero()[0]):
            values = np.concatenate([values, cells.without_country_code(values[long])])
            first, last = np.concatenate([first, first[long]]), np.concatenate([last, last[long]])
        starts, ends = places[first], places[last] + 1
        if ("E+" in self.text or "e+" in self.text) and (raised := list(EXPONENTIAL.finditer(self.text))):
            values = np.concatenate([values, cells.numbers_in([one[0] for one in raised], cells.Kind.NUMBER)])
            starts = np.concatenate([starts, [one.start() for one in raised]])
            ends = np.concatenate([ends, [one.end() for one in raised]])
        return Numbers(values, starts, ends)

    @cached_property
    def dates(self) -> Numbers:
        """Each as its day number and as eight digits, the two ways in which a cell may hold it as a number."""
        rows = [
            (number, *found.span())
            for found in dates.DATE.finditer(self.text)
            for day in dates.readings(found[0])
            for number in (dates.day_number(day), day.year * 10_000 + day.month * 100 + day.day)
        ]
        return Numbers(*np.array(rows, np.int64).reshape(-1, 3).T.copy())

    @cached_property
    def lines(self) -> Ints:
        """The line of each of its words."""
        breaks = np.array([found.start() for found in _LINE_BREAK.finditer(self.text)], np.int64)
        return breaks.searchsorted(self.tokens.starts - self._offset)

    def values(self, roundings: Collection[int]) -> Values:
        """All of them, with numbers also rounded to these many digits. The parts of an email address are none."""
        numbers, stems = self.numbers, running_sums(self.tokens.stems.view(np.int64)).view(np.uint64)
        exact = self.placed(cells.number_keys(numbers.values), numbers.starts, numbers.ends)
        parts = [exact, self.placed(cells.number_keys(self.dates.values), self.dates.starts, self.dates.ends)]
        for digits in roundings:  # near a half, either side may have been rounded once already
            down, up = (cells.rounded_keys(numbers.values, digits, half) for half in (0.44, 0.56))
            parts += [Values(down, exact.starts, exact.ends), Values(up, exact.starts, exact.ends)[up != down]]
        for length in range(1, min(MAX_WORDS, len(self.tokens)) + 1):
            starts = np.arange(len(stems) - length) + self.first
            parts.append(Values(stems[length:] - stems[:-length], starts, starts + length))
        found, emails = Values.joined(parts), self.emails
        inside = interval_mask(emails.starts - self.first, emails.ends - self.first, len(self.tokens))
        return Values.joined([emails, found[~inside[found.starts - self.first] & ~inside[found.ends - self.first - 1]]])

    def placed(self, keys: Hashes, starts: Ints, ends: Ints) -> Values:
        """From offsets in characters."""
        return Values(keys, self.places(starts), self.tokens.starts.searchsorted(ends + self._offset) + self.first)

    def places(self, offsets: Ints) -> Ints:
        """The words that hold these characters."""
        return self.tokens.ends.searchsorted(offsets + self._offset, side="right") + self.first


def stretches(text: str, tokens: Tokens, start: int = 0, stop: int | None = None) -> Iterator[Stretch]:
    """Of the whole text, or of its words from `start` to `stop`."""
    stop = len(tokens) if stop is None else stop
    return (Stretch(text, tokens, slice(at, min(at + STRETCH, stop))) for at in range(start, stop, STRETCH))
