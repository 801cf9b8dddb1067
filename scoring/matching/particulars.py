"""The names and figures of a span, and how those of two spans compare."""

from dataclasses import dataclass
from difflib import get_close_matches
from itertools import compress

import numpy as np

from scoring.matching.span import TextSpan
from scoring.numeric.arrays import Flags, Floats, Ints
from scoring.results import Offsets
from scoring.text.figures import DATE, MONEY, PERCENTAGE, PLAIN, YEAR, Figure, find_figures
from scoring.text.names import names_in
from scoring.text.tokens import Tokens, tokenize

ROUNDED, WITHOUT_UNIT = 0.3, 0.3  # how much less often a retelling has a figure so than as it stands
MISREAD = 0.7  # the similarity of two spellings of one name
MAX_NAMES = 200  # that are compared by their spelling

_UNITS = (PLAIN, PERCENTAGE, DATE, YEAR, MONEY)  # and after these, the currencies


@dataclass(frozen=True)
class FigureArrays:
    """Parallel arrays, with an entry for each figure of a span."""

    places: Ints  # of its first word
    values: Floats
    other_values: Floats
    steps: Floats
    digits: Ints
    units: Ints
    telling: Flags

    @classmethod
    def of(cls, text: str, tokens: Tokens) -> "FigureArrays":
        figures = find_figures(text, tokens)
        rows = [
            (one.start, one.value, one.other_value, one.step, one.digits, _unit(one), one.is_telling) for one in figures
        ]
        starts, values, others, steps, digits, units, telling = np.array(rows, np.float64).reshape(-1, 7).T
        places = tokens.ends.searchsorted(starts, side="right").clip(max=len(tokens) - 1)
        return cls(places, values, others, steps, digits.astype(np.int64), units.astype(np.int64), telling > 0)

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, which: Flags | Ints) -> "FigureArrays":
        return FigureArrays(*(column[which] for column in vars(self).values()))

    def is_unit(self, unit: str) -> Flags:
        same: Flags = self.units == _UNITS.index(unit)
        return same

    def comparable(self, other: "FigureArrays") -> Floats:
        """A matrix, of how far each figure's unit lets it stand for each of the other's."""
        mine, theirs, money = self.units[:, None], other.units, _UNITS.index(MONEY)
        lower, higher = np.minimum(mine, theirs), np.maximum(mine, theirs)
        without_unit = (lower == _UNITS.index(PLAIN)) & (higher != _UNITS.index(DATE))
        return np.where((lower == higher) | (lower == money), 1.0, WITHOUT_UNIT * without_unit)

    def agreement(self, other: "FigureArrays") -> Floats:
        """The same matrix for their values: 1 where they are equal, less where one is the other rounded, or else 0."""
        mine, theirs = self.values[:, None], other.values
        near = np.abs(mine - theirs)
        apart = np.fmin(near, np.fmin(np.abs(self.other_values[:, None] - theirs), np.abs(mine - other.other_values)))
        equal = apart <= 1e-9 * mine
        steps, digits = self.steps[:, None], self.digits[:, None]
        coarser_digits = np.where(steps > other.steps, digits, other.digits)
        rounded = (near <= 0.501 * np.maximum(steps, other.steps)) & (coarser_digits > 1)
        return self.comparable(other) * np.where(equal, 1.0, ROUNDED * rounded)


@dataclass(frozen=True)
class Particulars:
    span: TextSpan
    names: Flags  # for each word
    figures: FigureArrays

    @classmethod
    def of(cls, span: TextSpan, figures: FigureArrays | None = None) -> "Particulars":
        names = names_in(span.text, span.tokens, span.language)
        return cls(span, names, FigureArrays.of(span.text, span.tokens) if figures is None else figures)

    def spell_names(self, among: Flags) -> set[str]:
        places = np.flatnonzero(self.names & among)[:MAX_NAMES].tolist()
        return {self.span.quote(slice(at, at + 1)).lower() for at in places}


@dataclass(frozen=True)
class Agreement:
    """Counts of distinct particulars in two passages. One is replaced where each text has its own in its stead."""

    same_names: int
    replaced_names: int
    same_figures: int
    replaced_figures: int

    @classmethod
    def between(cls, page: Particulars, on_page: Flags, source: Particulars, in_source: Flags) -> "Agreement":
        """Of the marked words. A particular is the same if the other text has it anywhere."""
        mine, theirs = page.span.tokens.stems, source.span.tokens.stems
        kept = np.isin(theirs, mine)
        foreign, missing = page.spell_names(on_page & ~np.isin(mine, theirs)), source.spell_names(in_source & ~kept)
        misread = sum(bool(get_close_matches(name, missing, 1, MISREAD)) for name in foreign)
        my_figures, their_figures = page.figures[page.figures.telling], source.figures[source.figures.telling]
        my_own, their_own = my_figures[on_page[my_figures.places]], their_figures[in_source[their_figures.places]]
        found = their_own.agreement(page.figures).any(axis=1)
        foreign_figures = np.unique(my_own.values[~my_own.agreement(source.figures).any(axis=1)])
        return cls(
            same_names=len(source.spell_names(in_source & kept)) + misread,
            replaced_names=max(0, min(len(foreign), len(missing)) - misread),
            same_figures=len(np.unique(their_own.values[found])),
            replaced_figures=min(len(foreign_figures), len(np.unique(their_own.values[~found]))),
        )


def shared_figures(text: str, other: str) -> list[Offsets]:
    """Where a text has a figure that the other has too, however each writes it."""
    tokens = tokenize(text)
    agreeing = FigureArrays.of(text, tokens).agreement(FigureArrays.of(other, tokenize(other))).any(axis=1)
    return [(one.start, one.end) for one in compress(find_figures(text, tokens), np.ravel(agreeing))]


def _unit(figure: Figure) -> int:
    return _UNITS.index(figure.unit) if figure.unit in _UNITS else ord(figure.unit)
