"""Dates in any spelling, as the day numbers that spreadsheets store, so that a raw cell equals a shown one."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

from scoring.text.number_words import MONTHS

_DAY_ZERO = date(1899, 12, 30).toordinal()
_MONTHS = {name[:letters]: number for name, number in MONTHS.items() for letters in (3, 4)} | MONTHS | {"mrz": 3}
_MONTH, _DAY, _YEAR = r"[^\W\d_]{3,10}", r"[0-3]?\d", r"(?:19|20)?\d\d"
_SUFFIX = r"(?:st|nd|rd|th|er)?"
DATE = re.compile(
    rf"""(?<!\w)(?:
        (?P<year1>(?:19|20)\d\d)[-/.年]\ ?(?P<month1>[01]?\d|{_MONTH})[-/.月]\ ?(?P<day1>{_DAY})
      | (?P<day2>{_DAY})(?P<stroke>[-/.])\ ?(?P<month2>{_DAY})(?P=stroke)\ ?(?P<year2>{_YEAR})
      | (?P<day3>{_DAY}){_SUFFIX}[-/. ]{{0,2}}(?:of\ |de\ )?(?P<month3>{_MONTH})[-/., ]{{0,2}}
        (?:de\ )?(?P<year3>{_YEAR})
      | (?P<month4>{_MONTH})\.?[- ](?P<day4>{_DAY}){_SUFFIX},?[- ](?P<year4>{_YEAR})
      | (?P<year5>(?:19|20)\d\d)(?P<month5>[01]\d)(?P<day5>[0-3]\d)
    )(?!\d)""",
    re.VERBOSE,
)
_AROUND_DATE = re.compile(r"(?:[^\W\d_]{2,10}[.,]* )?['\"]?", re.IGNORECASE)  # a weekday
_TIME = re.compile(r"日?(?:[T, ]+\d\d?:\d\d[\w:. +-]{0,20})?['\"]?")


@lru_cache(1 << 16)
def readings(spelling: str) -> tuple[date, ...]:
    """Each date that a match of `DATE` may mean: 03/04/05 leaves open both the month and the century."""
    if not (found := DATE.fullmatch(spelling)):
        return ()
    form = str(found.lastgroup)[-1]
    year, month, day = found[f"year{form}"], found[f"month{form}"], int(found[f"day{form}"])
    number = int(month) if month.isdigit() else _MONTHS.get(month.lower(), 0)
    years = [int(year)] if len(year) == 4 else [2000 + int(year), 1900 + int(year)][:: 1 if int(year) < 40 else -1]
    dates = []
    for full_year in years:
        # The table's own 03/04 may have been read the wrong way round, so a page's date stands for both.
        for pair in dict.fromkeys([(number, day), (day, number)] if form == "2" or number <= 12 else []):
            with suppress(ValueError):
                dates.append(date(full_year, *pair))
    return tuple(dates)


def date_in(cell: str) -> date | None:
    """The date that is all of a cell, but for a weekday or a time. Eight digits in a row are taken for a number."""
    if (found := DATE.search(cell, 0, 50)) and not found["year5"]:
        is_whole = _AROUND_DATE.fullmatch(cell, 0, found.start()) and _TIME.fullmatch(cell, found.end())
        return next(iter(readings(found[0])), None) if is_whole else None
    return None


def day_number(day: date) -> int:
    return max(0, day.toordinal() - _DAY_ZERO)
