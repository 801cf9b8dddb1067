"""The key of a cell: one hash for all spellings of its value. `values` gives a page's text the same keys."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum

import numpy as np

from scoring.numeric.arrays import MIXER, Flags, Hashes, Ints
from scoring.records.dates import date_in, day_number
from scoring.records.numerals import plain
from scoring.text.tokens import Tokens, tokenize

MAX_DIGITS = 18  # of a longer number, the last ones
MAX_GAP = 3  # characters between two groups of one number's digits
BORDERS = '\t\n\r;:|"'  # which end a number, as a comma does unless a digit follows it
MAX_WORDS = 6  # of a longer cell, the first ones
MAX_LETTERS = 6  # in a number, as in an IBAN or "CUST-00123"
NO_NUMBER = -1
POWERS = 10 ** np.arange(MAX_DIGITS + 1)

_DOMAIN = re.compile(r"@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}")
_LOCAL_PART_REVERSED = re.compile(
    r"[\w.%+-]*(?:'(?=[OoDd])[\w.%+-]*)?[^\W_]"
)  # O'Neill's apostrophe is no quotation mark
_DIGIT_RUN = re.compile(rf"[0-9]+(?:(?:,|[^0-9,{BORDERS}][^0-9]{{0,{MAX_GAP - 1}}})[0-9]+)*")
_DIGITS = re.compile(r"[0-9]+")
_LETTER = re.compile(r"[^\W\d_]")
_EXTENSION = re.compile(r"(?<=\d{4}),? ?(?:x|ext\.?) ?\d{1,5}$", re.IGNORECASE)
_BETWEEN_CELLS = " ; "  # which no disguise spans

# The length of a country's calling code, by its first two digits.
_CODE_LENGTHS = np.full(100, 3)
_CODE_LENGTHS[[20, 27, *range(30, 35), 36, 39, 40, 41, *range(43, 50), *range(51, 59), *range(60, 67)]] = 2
_CODE_LENGTHS[[81, 82, 84, 86, *range(90, 96), 98]] = 2
_CODE_LENGTHS[[*range(10, 20), *range(70, 80)]] = 1


class Kind(StrEnum):
    EMAIL = "email address"
    PHONE = "telephone number"
    DATE = "date"
    NUMBER = "number"
    AMOUNT = "amount"
    WORDS = "text"


def kind_of(cell: str) -> Kind | None:
    """As far as one cell shows it: only a whole column tells telephone numbers and amounts from other numbers."""
    if not cell:
        return None
    if email_in(cell):
        return Kind.EMAIL
    if date_in(cell):
        return Kind.DATE
    return Kind.WORDS if _number_in(_EXTENSION.sub("", cell)) == NO_NUMBER else Kind.NUMBER


def addresses_in(text: str) -> Iterator[tuple[str, int, int]]:
    """Each email address in lower case, with its offsets. The search starts from the @, which is quick to find."""
    for domain in _DOMAIN.finditer(text) if "@" in text else ():
        at, end = domain.span()
        if local := _LOCAL_PART_REVERSED.match(text[max(0, at - 64) : at][::-1]):
            yield text[at - local.end() : end].lower(), at - local.end(), end


def email_in(cell: str) -> str | None:
    return next(addresses_in(cell), [None])[0] if len(cell) < 300 else None


def email_keys(addresses: Sequence[str | None]) -> Hashes:
    """0 stands for None, as it does for an empty cell of any kind."""
    hashed = (
        hashlib.blake2b(one.encode(errors="replace"), digest_size=8).digest() if one else bytes(8) for one in addresses
    )
    return np.frombuffer(b"".join(hashed), "<u8").astype(np.uint64)


def numbers_in(cells: Sequence[str], kind: Kind) -> Ints:
    """Each cell's digits as one number, whatever stands between them. A date is its day number."""
    read: Callable[[str], int] = {Kind.DATE: _day_in, Kind.PHONE: _phone_in}.get(kind, _number_in)
    once = {cell: read(cell) for cell in set(cells)}
    numbers = np.fromiter(map(once.__getitem__, cells), np.int64, len(cells))
    if kind is Kind.PHONE:
        dialled = np.array([cell.lstrip("('\"")[:2] for cell in cells], "U2")
        abroad = np.char.startswith(dialled, "+") | (dialled == "00")
        abroad |= (numbers >= POWERS[10]) & ~np.char.startswith(dialled, "0")
        numbers = np.where(abroad & may_have_country_code(numbers), without_country_code(numbers), numbers)
    return numbers


def number_keys(numbers: Ints) -> Hashes:
    keys: Hashes = (numbers - NO_NUMBER).view(np.uint64) * MIXER
    return keys


def rounded_keys(numbers: Ints, digits: int, half: float = 0.5) -> Hashes:
    """Of the first so many significant digits, wherever the decimal mark stands: 0.308 rounds as 31% does."""
    surplus = digit_counts(numbers) - digits
    unit = POWERS[abs(surplus)]
    rounded = np.where(surplus > 0, (numbers + (unit * half).astype(np.int64)) // unit, numbers * unit)
    return np.where(numbers > 0, ~number_keys(rounded), np.uint64(0))


def digit_counts(numbers: Ints) -> Ints:
    return POWERS.searchsorted(numbers, side="right")


def may_have_country_code(numbers: Ints) -> Flags:
    return (numbers >= 10**9) & (numbers < 10**15)


def without_country_code(numbers: Ints) -> Ints:
    digits = digit_counts(numbers).clip(3)
    national: Ints = numbers % POWERS[digits - _CODE_LENGTHS[numbers // POWERS[digits - 2] % 100]]
    return national


def words_in(cells: Sequence[str]) -> tuple[Tokens, Ints]:
    """The first `MAX_WORDS` words of all the cells, and the cell of each."""
    openings = [cell[: 50 * MAX_WORDS] for cell in cells]
    tokens = tokenize(_BETWEEN_CELLS.join(openings))
    owners = np.cumsum([len(cell) + len(_BETWEEN_CELLS) for cell in openings]).searchsorted(tokens.starts, "right")
    first = np.arange(len(owners)) - owners.searchsorted(owners) < MAX_WORDS
    return tokens[first], owners[first]


def word_keys(tokens: Tokens, owners: Ints, cells: int) -> Hashes:
    """A sum, so that "Smith, John" is "John Smith"."""
    keys = np.zeros(cells, np.uint64)
    np.add.at(keys, owners, tokens.stems)
    return keys


def _number_in(cell: str) -> int:
    if cell.isascii() and cell.isdigit():
        return int(cell[-MAX_DIGITS:])
    cell = plain(cell)
    if len(cell) <= MAX_DIGITS and cell.isascii() and (digits := cell.replace(".", "", 1)).isdigit():
        return int(digits)  # the commonest amounts, without the patterns' cost
    if len(cell) > 50 or not (runs := _DIGIT_RUN.findall(cell)):
        return NO_NUMBER
    digits, letters = "".join(_DIGITS.findall(runs[-1])), len(_LETTER.findall(cell))
    if len(runs) > 1 and 2 * len(digits) <= sum(map(str.isdigit, cell)):
        return NO_NUMBER
    if letters and (letters > min(MAX_LETTERS, len(digits)) or len(_LETTER.findall(runs[-1])) > 1):
        return NO_NUMBER
    return int(digits[-MAX_DIGITS:])


def _phone_in(cell: str) -> int:
    return _number_in(_EXTENSION.sub("", cell))


def _day_in(cell: str) -> int:
    return day_number(day) if (day := date_in(cell)) else NO_NUMBER
