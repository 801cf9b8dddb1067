"""What each column of a table holds, and whether its values identify a record. It is judged on the first rows."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest
from statistics import median

import numpy as np

from scoring.records import cells, headings
from scoring.records.cells import Kind
from scoring.records.headings import heading_says
from scoring.records.numerals import plain
from scoring.text.language import WordRarities

SAMPLED_ROWS = 1000
MIN_KIND_SHARE = 0.05  # of a column's cells; where rows are ragged, a column holds several kinds
MIN_CELLS, MIN_FILLED = 10, 0.6  # one or the other; the odd figures in an address or a signature are no column
MIN_DISTINCT = 0.5  # the share of an identifying column's values that differ
MIN_DISTINCT_IF_LONG = 0.05  # a customer's name, address or account may stand in many of the rows
MIN_DIGITS, LONG_DIGITS = 4, 7
MAX_NAME_WORDS = 8
MAX_HEADING = 100  # characters
RARE_WORD = 6.0  # see `WordRarities`

_DAY_NUMBERS = range(10_000, 60_000)  # 1927 to 2064
_AMOUNT = re.compile(
    r"[-+(]?[^\d\s]{0,3} ?(?:\d+[.,]\d+|\d{1,3}(?:[,.'’ ]\d{3})+[.,]\d\d?|\d{1,3}(?:,\d{3})+|\d+ ?%)\D{0,4}|[$€£¥].*"
)
_FRACTION = re.compile(r"[.,](?:\d\d?|\d{4,})\D*$|^\D*0[.,]")
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d_])\S{8,}")


@dataclass(frozen=True)
class Column:
    heading: str  # "column 3" where the table has none
    kinds: tuple[Kind, ...]  # the commonest first
    identifying: bool
    chosen: bool = False  # by a person


@dataclass(frozen=True)
class ColumnSample:
    """The cells of one kind in a column's first rows."""

    heading: str
    kind: Kind
    cells: list[str]

    @property
    def distinct(self) -> float:
        return len(set(self.cells)) / len(self.cells)

    @property
    def digits(self) -> int:
        return int(np.median(cells.digit_counts(cells.numbers_in(self.cells, self.kind))))

    @property
    def words(self) -> float:
        return median(len(cell.split()) for cell in self.cells)

    @property
    def rounding(self) -> int:
        """The significant digits of an amount that are likely to be there whether it is shown or raw."""
        has_fractions = 2 * sum(bool(_FRACTION.search(cell)) for cell in self.cells) > len(self.cells)
        return min(max(self.digits - 2 * has_fractions, 2), 4)

    @property
    def holds_codes(self) -> bool:
        """Such as keys, hashes and passwords."""
        return 2 * sum(bool(_CODE.fullmatch(cell)) for cell in self.cells) > len(self.cells)

    @property
    def holds_days(self) -> bool:
        """Whether its numbers are dates, as a spreadsheet stores them."""
        if heading_says(self.heading, headings.DATE):
            return True
        is_event = heading_says(self.heading, headings.EVENT) and not heading_says(self.heading, headings.IDENTIFIER)
        return is_event and all(one in _DAY_NUMBERS for one in cells.numbers_in(self.cells, self.kind).tolist())

    def holds_rare_words(self, rarities: WordRarities) -> bool:
        tokens, owners = cells.words_in(self.cells)
        rarest = np.zeros(len(self.cells))
        np.maximum.at(rarest, owners, rarities.of(tokens.stems))
        return bool(np.median(rarest) >= RARE_WORD) and self.words <= MAX_NAME_WORDS

    def identifies(self) -> bool:
        match self.kind:
            case Kind.EMAIL | Kind.PHONE:
                return self.distinct >= MIN_DISTINCT_IF_LONG
            case Kind.NUMBER:
                least = MIN_DISTINCT_IF_LONG if self.digits >= LONG_DIGITS else MIN_DISTINCT
                long = sum(len(cell) >= MIN_DIGITS for cell in self.cells)
                return not self.holds_days and self.distinct >= least and long > MIN_KIND_SHARE * len(self.cells)
            case Kind.WORDS:
                is_name = self.words > 1 and heading_says(self.heading, headings.NAME)
                least = MIN_DISTINCT_IF_LONG if is_name else MIN_DISTINCT
                return self.distinct >= least and self.words <= MAX_NAME_WORDS
        return False


def by_column(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    return [[cell.strip() for cell in column] for column in zip_longest(*rows, fillvalue="")]


def sample_columns(names: Sequence[str], rows: Sequence[Sequence[str]]) -> list[list[ColumnSample]]:
    """For each column, a sample of each kind that it holds. An empty column has none."""
    columns = by_column(rows[:: -(-len(rows) // SAMPLED_ROWS)])
    return [_samples(name, column) for name, column in zip(column_names(names, len(columns)), columns, strict=False)]


def are_misplaced(samples: Sequence[Sequence[ColumnSample]]) -> bool:
    """Whether the headings stand over the wrong columns, as the keys of nested JSON do."""
    firsts = [own[0] for own in samples if own]
    named = [one for one in firsts if heading_says(one.heading, headings.EMAIL)]
    return bool(named) and Kind.EMAIL in {one.kind for one in firsts} - {one.kind for one in named}


def column_names(given: Sequence[str], count: int) -> list[str]:
    """At least `count` of them, and no two alike."""
    names: dict[str, str] = {}
    for at, heading in enumerate([*given, *[""] * (count - len(given))], 1):
        name = " ".join(heading.split())[:MAX_HEADING] or f"column {at}"
        name = f"{name} (column {at})" if name.casefold() in names else name
        names[name.casefold()] = name
    return list(names.values())


def describe_columns(
    names: Sequence[str],
    samples: Sequence[Sequence[ColumnSample]],
    rows: Sequence[Sequence[str]],
    chosen: Mapping[str, bool],
) -> list[Column]:
    """`chosen` holds a person's decisions, by heading in lower case."""
    identifying = {at for at, own in enumerate(samples) if any(sample.identifies() for sample in own)}
    identifying |= set(name_parts(samples, rows) or ())
    if not identifying:  # a ledger or a time series is known by its figures
        figures = {at: own[0] for at, own in enumerate(samples) if own and own[0].kind in (Kind.AMOUNT, Kind.DATE)}
        telling = [at for at, one in figures.items() if one.distinct >= MIN_DISTINCT and one.digits >= MIN_DIGITS]
        identifying = set(telling[:3])
    found = [
        Column(name, tuple(sample.kind for sample in own), at in identifying)
        for at, (name, own) in enumerate(zip(column_names(names, len(samples)), samples, strict=False))
    ]
    return [
        replace(one, identifying=chosen[one.heading.casefold()], chosen=True)
        if one.heading.casefold() in chosen
        else one
        for one in found
    ]


def name_parts(samples: Sequence[Sequence[ColumnSample]], rows: Sequence[Sequence[str]]) -> tuple[int, int] | None:
    """Two neighbouring columns of single words that tell rows apart together, as a first and a last name do."""
    single = {
        at: own[0]
        for at, own in enumerate(samples)
        if own and own[0].kind is Kind.WORDS and own[0].words == 1 and not own[0].holds_codes
    }
    sampled = rows[:SAMPLED_ROWS]
    pairs = [
        (first, second)
        for first, second in pairwise(single)
        if second == first + 1
        and min(len(set(single[at].cells)) for at in (first, second)) ** 2 >= len(sampled) / 4
        and len({tuple(row[first : second + 1]) for row in sampled}) >= MIN_DISTINCT * len(sampled)
    ]
    named = [pair for pair in pairs if all(heading_says(single[at].heading, headings.NAME) for at in pair)]
    return next(iter(named or pairs), None)


def _samples(heading: str, column: Sequence[str]) -> list[ColumnSample]:
    kinds = {cell: cells.kind_of(cell) for cell in set(column)}
    counts = Counter(kind for cell in column if (kind := kinds[cell]))
    by_kind = {
        kind: [plain(cell) if kind is Kind.NUMBER else cell for cell in column if kinds[cell] is kind]
        for kind, count in counts.most_common()
        if count >= max(MIN_KIND_SHARE * counts.total(), min(MIN_CELLS, MIN_FILLED * len(column)))
    }
    return [
        ColumnSample(heading, _kind_of_numbers(heading, own) if kind is Kind.NUMBER else kind, own)
        for kind, own in by_kind.items()
    ]


def _kind_of_numbers(heading: str, numbers: Sequence[str]) -> Kind:
    dialled = sum(len(one) > 10 and one.startswith("+") for one in numbers)
    if heading_says(heading, headings.PHONE) or 5 * dialled > len(numbers):
        return Kind.PHONE
    if heading_says(heading, headings.AMOUNT):
        return Kind.AMOUNT
    amounts = sum(bool(_AMOUNT.fullmatch(one)) for one in numbers)
    return Kind.AMOUNT if 3 * amounts > len(numbers) and not heading_says(heading, headings.IDENTIFIER) else Kind.NUMBER
