"""The figures and dates in a text, each read as a value and a unit, however it is written."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from scoring.numeric.arrays import Hashes, lookup
from scoring.text.number_words import CURRENCIES, MONTHS, NUMBER_WORDS, PERCENT, SCALES, SUBUNITS
from scoring.text.tokens import Tokens, tokenize

PLAIN, PERCENTAGE, MONEY, DATE, YEAR = "", "%", "¤", "date", "year"  # units; a known currency has its own sign
YEARS = range(1900, 2100)
MAX_DIGITS = 18
_LEAD, _LONGEST = 11, 80  # characters of a figure before its first digit, and from there on


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_END = r"(?![a-zà-ÿа-я])"
_MONTH = rf"(?:{_any_of(MONTHS)}){_END}\.?"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_WORD = rf"(?:{_any_of(NUMBER_WORDS)}){_END}"
_FIGURE = re.compile(
    rf"""(?=[\w$€£¥₹₽₺₩])(?<![a-zà-ÿа-я\d])(?:
      (?P<date>
          \d{{4}}\s?[-/.年]\s?(?P<month1>1[0-2]|0?[1-9])\s?[-/.月]\s?(?P<day1>{_DAY})(?!\d)日?
        | (?P<day2>{_DAY})(?P<stroke>[./-])(?P<month2>{_DAY})(?P=stroke)(?:19|20)\d\d(?!\d)
        | (?P<day3>{_DAY})(?:st|nd|rd|th|er|\.)?\s(?:day\s)?(?:of\s|de\s)?(?P<month3>{_MONTH})
        | (?P<month4>{_MONTH})\s(?P<day4>{_DAY})(?:st|nd|rd|th)?(?![.,]?\d|\s?%|[a-z])
        | (?P<month5>1[0-2]|[1-9])月(?P<day5>{_DAY})日
      )
    | (?:(?P<before>{_any_of(CURRENCIES)})\s?)?
      (?: (?P<digits>\d{{1,3}}(?:[ \u00a0\u202f'’]\d{{3}})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*)
        | (?P<words>{_WORD}(?:[ -](?:hundred(?:\sand)?|one{_END}|{_WORD})){{0,4}})
      )
      (?:[ \u00a0-]?(?P<scale>{_any_of(SCALES)}){_END})?
      (?:[ \u00a0]?(?:de\s|di\s|d['’])?(?P<after>{_any_of(CURRENCIES | SUBUNITS | PERCENT)}){_END})?
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")
_RANGE = re.compile(r"\s?(?:-|–|to|and|bis|à|a|y)\s?", re.IGNORECASE)
_IDENTIFIER = re.compile(r"0\d.*|\d{5,}|\d+\.\d{1,2}\.[\d.]+")
_LINKED_BEFORE, _LINKED_AFTER = (
    re.compile(r"(?:\d\)?[ :/]|[^\W\d]-|[+#_§]\s?)$"),
    re.compile(r"\)?[ :/]\d|-\d\d[\d-]|_|\(\w"),
)
_CELL_BORDERS = "\t,;|"
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True, slots=True)
class Figure:
    start: int  # in characters
    end: int
    value: float  # of a date, 100 × month + day
    unit: str
    digits: int  # significant ones
    step: float  # the place of the last digit that is written, which tells how far it may have been rounded
    other_value: float = math.nan  # where it can be read in two ways, such as 1.234 or 3/4/2027
    scale: float = 1

    @property
    def is_telling(self) -> bool:
        """A date, an amount or a precise quantity, as against a year, a small count or a clause's number."""
        if self.unit == PLAIN:
            return self.value >= 100 and self.digits > 1
        return self.unit != YEAR and (self.unit != PERCENTAGE or self.digits > 1)


def find_figures(text: str, tokens: Tokens) -> list[Figure]:
    """Those among these words of the text, in order."""
    figures = list(_read_all(text, tokens))
    for at in range(len(figures) - 2, -1, -1):  # "5 to 6 million pounds" gives both ends the scale and the unit
        low, high = figures[at : at + 2]
        is_bare = low.scale == 1 and low.unit in (PLAIN, high.unit) and high.unit not in (DATE, YEAR)
        if is_bare and _RANGE.fullmatch(text, low.end, high.start):
            scale = high.scale if low.value * high.scale < 10 * high.value else 1
            figures[at] = replace(low, value=low.value * scale, step=low.step * scale, unit=high.unit, scale=scale)
    return figures


def _read_all(text: str, tokens: Tokens) -> Iterator[Figure]:
    """The pattern is slow, so it is tried only around a word that may be a number."""
    if not len(tokens):
        return
    digits = (found.start() for found in _DIGITS.finditer(text, tokens.starts[0], tokens.ends[-1]))
    done = 0
    for start in sorted([*digits, *tokens.starts[lookup(_number_stems(), tokens.stems)[1]].tolist()]):
        if start >= done and (found := _FIGURE.search(text, max(done, start - _LEAD), start + _LONGEST)):
            done = found.end()
            if figure := _date(found) if found["date"] else _amount(found):
                yield figure


@cache
def _number_stems() -> Hashes:
    return np.unique(tokenize(" ".join(NUMBER_WORDS)).stems)


def _date(found: re.Match[str]) -> Figure:
    day, month = next((found[f"day{form}"], found[f"month{form}"]) for form in range(1, 6) if found[f"day{form}"])
    number = int(month) if month.isdigit() else MONTHS.get(month.lower().rstrip("."), 0)
    swapped = 100 * int(day) + number if found["stroke"] else math.nan
    return Figure(*found.span(), 100 * number + int(day), DATE, 3, 1, swapped)


def _amount(found: re.Match[str]) -> Figure | None:
    whole, fraction = _split(found["digits"]) if found["digits"] else (str(_spelt(found["words"])), "")
    significant = (whole + fraction).lstrip("0")
    if not 0 < len(significant) <= MAX_DIGITS or len(fraction) > MAX_DIGITS:
        return None
    written = (found["after"] or found["before"] or "").lower()
    unit = CURRENCIES.get(written, MONEY if written in SUBUNITS else PERCENTAGE if written in PERCENT else PLAIN)
    scale = SCALES.get((found["scale"] or "").lower(), 1) * (SUBUNITS | PERCENT).get(written, 1)
    value, digits = float(f"{whole}.{fraction}"), len(significant.rstrip("0"))
    if unit == PLAIN and scale == 1 and found["digits"] == whole and int(whole) in YEARS:
        return Figure(*found.span(), value, YEAR, 1, 1)
    if unit == PLAIN and scale == 1 and found["digits"] and _is_identifier(found):
        return None
    step = 10.0 ** (-len(fraction) if fraction else len(significant) - digits)
    # 1,234 and 1.234 each mean a thousand in some countries and one in others.
    other = value / 1000 if _GROUPED.fullmatch(found["digits"] or "") else math.nan
    if scale > 1 and "." in (found["digits"] or "") and not math.isnan(other):
        value, other, step = other, value, 0.001
    return Figure(*found.span(), value * scale, unit, digits, step * scale, other * scale, scale)


def _is_identifier(found: re.Match[str]) -> bool:
    """Whether a bare number is part of a telephone number, a time, a version or a code, and so no quantity."""
    text, (start, end) = found.string, found.span()
    before, after = text[max(0, start - 3) : start], text[end : end + 4]
    if before.endswith(tuple(_CELL_BORDERS)) and not found["digits"].startswith("0"):
        return False  # a table writes its amounts without grouping
    return bool(_IDENTIFIER.fullmatch(found["digits"]) or _LINKED_BEFORE.search(before) or _LINKED_AFTER.match(after))


def _split(digits: str) -> tuple[str, str]:
    """The digits before and after the decimal mark."""
    *groups, last = re.split(r"[^\d]", digits)
    marks = re.sub(r"\d", "", digits)
    is_grouping = len(last) == 3 and len(set(marks)) == 1 and len(groups[0]) <= 3 and groups[0] != "0"
    if not groups or is_grouping or marks[-1] not in ".,":
        return "".join(groups) + last, ""
    return "".join(groups), last


def _spelt(words: str) -> int:
    total = 0
    for word in re.split(r"[\s-]", words.lower()):
        total = total * 100 if word == "hundred" else total + NUMBER_WORDS.get(word, word == "one")
    return total
