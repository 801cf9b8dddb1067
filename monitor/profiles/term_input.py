"""Parses and validates terms as a person types them."""

import re
from dataclasses import dataclass

from monitor.errors import SeepageError
from monitor.profiles.catalogue import tidy

MAX_WORDS = 3
MAX_LENGTH = 100
MAX_WEIGHT = 1e6

NUMBER = re.compile(r"\+?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)? ?%?", re.IGNORECASE)
_LIST_MARK = re.compile(r";|(?<!\d),|,(?!\d)")  # but not the comma in 1,250


@dataclass(frozen=True)
class TermInput:
    """A term to add or change. A field that is None leaves that part of an existing term as it is."""

    words: str
    weight: float | None = None
    aliases: tuple[str, ...] | None = None
    never_send: bool | None = None

    def __post_init__(self) -> None:
        for phrase in (self.words, *(self.aliases or ())):
            if not any(map(str.isalnum, phrase)):
                raise SeepageError(f"The term {phrase!r} has no word in it.")
            if re.search(r"[\x00-\x1f]", phrase):
                raise SeepageError(f"The term {phrase!r} holds a control character.")
            if len(phrase.split()) > MAX_WORDS or len(phrase) > MAX_LENGTH:
                raise SeepageError(f"The term {phrase[:MAX_LENGTH]!r} is longer than three words. Make it a tripwire.")
        if self.weight is not None and not 0 < self.weight <= MAX_WEIGHT:
            raise SeepageError(f"The weight of {self.words!r} must be above 0, and at most {MAX_WEIGHT:,.0f}.")


def parse_term(written: str) -> TermInput:
    """Parses `WORDS`, `WORDS=WEIGHT`, or with aliases `WORDS|ALIAS|ALIAS=WEIGHT`."""
    phrases, _, weight = written.partition("=")
    words, bar, aliases = map(tidy, phrases.partition("|"))
    if _LIST_MARK.search(words):
        raise SeepageError(
            f"{words[:MAX_LENGTH]!r} could be one term, several, or a term and its aliases. "
            "Give each term by itself, with | before an alias. Punctuation within a term can be left out."
        )
    if bar and not aliases:
        raise SeepageError(f"An alias must follow the | after {words[:MAX_LENGTH]!r}.")
    return TermInput(words, parse_weight(weight), parse_aliases(aliases) or None)


def parse_aliases(written: str) -> tuple[str, ...]:
    """Splits a list of aliases at bars, commas and semicolons."""
    return tuple(filter(None, map(tidy, _LIST_MARK.sub("|", written).split("|"))))


def format_weight(weight: float) -> str:
    """Returns a weight with all the digits that were typed."""
    return f"{weight:.15g}"


def parse_weight(written: str, *, decimal_commas: bool = False) -> float | None:
    if not (written := tidy(written)):
        return None
    if not NUMBER.fullmatch(written):
        raise SeepageError(f"The weight {written!r} is not a positive number.")
    decimal, thousands = (",", ".") if decimal_commas else (".", ",")
    if re.fullmatch(rf"[1-9]\d{{0,2}}[{thousands}]\d{{3}}", written):
        either = f"{written.replace(thousands, decimal)} or {written.replace(thousands, '')}"
        raise SeepageError(f"The weight {written} could be {either}. Write it as one of those.")
    return float(written.rstrip("% ").replace(",", ".")) / (100 if written.endswith("%") else 1)
