"""Sightings: where a page has a row's identifier, which of the row's other cells stand near it?

The same is asked of decoys, other rows of the table put in the sighted row's place. What they find is what chance does.
"""

from dataclasses import dataclass, fields

import numpy as np

from scoring.numeric.arrays import Flags, Floats, Ints, lookup, ranges
from scoring.records.cells import MAX_WORDS, Kind
from scoring.records.index import Checks, Field, IndexedTable, is_indexed
from scoring.records.values import Stretch
from scoring.retrieval.inverted_index import VALUE_MASK
from scoring.text.public import PublicTextIndex

OTHER_LINE = 0.5  # what a cell is worth off its identifier's line, where it may be the next record's
STRONG_CHANCE = 1e-3  # an identifier so unlikely needs few decoys
DECOYS_EACH, FEW_DECOYS_EACH, FEW_DECOYS = 8, 60, 2000
_AT_ONCE = 1 << 19  # cells


@dataclass(frozen=True)
class Sightings:
    """Parallel arrays. Places count the words of the page."""

    fields: Ints  # whose value was sighted
    rows: Ints
    places: Ints
    evidence: Floats  # of the other cells, in nats
    doubtful: Flags  # the identifier says nothing alone: it is public, round, or one of a sequence
    starts: Ints  # of the record
    ends: Ints
    found: np.typing.NDArray[
        np.uint8
    ]  # a bit for each field whose cell is near, and again for each that is on the line

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | Flags | Ints) -> "Sightings":
        return Sightings(*(getattr(self, field.name)[which] for field in fields(self)))

    @classmethod
    def joined(cls, parts: list["Sightings"]) -> "Sightings":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass(frozen=True)
class _Cells:
    """What a page has of some rows. Each array has a row for each field, and a column for each sighting."""

    found: Flags
    in_line: Flags
    starts: Ints
    ends: Ints

    def shown(self) -> Flags:
        return np.stack([self.found, self.found & self.in_line])


class PageValues:
    """A stretch's values, sorted by check and then by place."""

    def __init__(self, stretch: Stretch, roundings: set[int]) -> None:
        values = stretch.values(roundings)
        placed = (values.keys << np.uint64(32)).view(np.int64) | values.starts
        order = placed.argsort()
        self.stretch, self._placed, self._ends = stretch, placed[order], values.ends[order]
        self._sieve = np.zeros(1 << (16 * len(placed)).bit_length(), np.bool_)
        self._sieve[values.keys.astype(np.uint32) % len(self._sieve)] = True

    def nearest(self, checks: Checks, places: Ints, reach: int) -> _Cells:
        """The value with each check that is nearest to the place in its column; one on the same line comes first."""
        cells = _Cells(*np.zeros((2, *checks.shape), np.bool_), *np.zeros((2, *checks.shape), np.int64))
        which = (self._sieve[checks & np.uint32(len(self._sieve) - 1)] & (checks != 0)).nonzero()
        places, lines = places[which[1]], self.stretch.lines
        wanted = checks[which].astype(np.int64) << 32 | places
        after = self._placed.searchsorted(wanted)
        either = np.stack([after - 1, after]).clip(0, len(self._placed) - 1)
        starts = self._placed[either] & VALUE_MASK
        steps = abs(starts - places)
        is_near = (self._placed[either] >> 32 == wanted >> 32) & (steps <= reach)
        in_line = is_near & (lines[starts - self.stretch.first] == lines[places - self.stretch.first])
        best = (steps - (reach + 1) * (is_near.astype(np.int64) + in_line)).argmin(axis=0), np.arange(len(places))
        cells.found[which], cells.in_line[which] = is_near[best], in_line[best]
        cells.starts[which], cells.ends[which] = starts[best], self._ends[either[best]]
        return cells


class TableComparison:
    """One table against one page, a stretch at a time."""

    def __init__(self, table: IndexedTable, public: PublicTextIndex, when: float) -> None:
        self.table, self._public = table, public.hashes[public.since <= when]
        self._weights = np.array([field.weight for field in table.fields])
        self._chances = np.array([field.chance for field in table.fields])
        self._related = np.array([[not {*a.columns}.isdisjoint(b.columns) for a in table.fields] for b in table.fields])
        self._rng = np.random.default_rng(0)
        self._parts: list[Sightings] = []
        self.tested = np.zeros(len(table.fields), np.int64)  # sightings by each field, less those that others explain
        self.misses = np.zeros(len(table.fields))  # the page's values of each field's kind that are not in it
        self.decoy_evidence: dict[int, list[Floats]] = {}
        self.decoy_finds, self.decoys = np.zeros((2, len(table.fields))), 0

    def add(self, values: PageValues, anchors: Ints, rows: Ints, places: Ints) -> None:
        """Compares the rows whose identifiers, in the `anchors` fields, were retrieved at these places."""
        step = _AT_ONCE // len(self.table.fields)
        parts = (slice(at, at + step) for at in range(0, len(rows), step))
        sightings = Sightings.joined([self._sight(values, anchors[part], rows[part], places[part]) for part in parts])
        if not len(sightings):
            return
        explained_by = sightings.rows[self._owners(sightings, values.stretch)]
        is_best = explained_by == sightings.rows
        is_strong = (self._chances[sightings.fields] < STRONG_CHANCE) & ~sightings.doubtful
        # Within a record that a strong identifier has settled, the weak ones are not worth their decoys.
        is_tested = (is_strong & is_best) | ~np.isin(explained_by, sightings.rows[is_strong])
        for anchor in np.unique(sightings.fields).tolist():
            own = sightings.fields == anchor
            self.misses[anchor] += _misses(self.table.fields[anchor], values.stretch, sightings.places[own])
            if len(tested := sightings[own & is_tested]):
                self.tested[anchor] += len(tested)
                self._try_decoys(values, anchor, tested)
        self._parts.append(sightings[is_best & is_tested])

    def sightings(self) -> Sightings | None:
        """For each record on the page, the sightings of the row that explains it best."""
        return Sightings.joined(self._parts) if self._parts else None

    def _sight(self, values: PageValues, anchors: Ints, rows: Ints, places: Ints) -> Sightings:
        table, each = self.table, np.arange(len(rows))
        checks = np.stack([field.checks[rows] for field in table.fields])
        cells = values.nearest(checks, places, table.reach)
        is_real = cells.found[anchors, each] & (abs(cells.starts[anchors, each] - places) < MAX_WORDS)
        # A login that spells out the name is no second witness.
        cells.found[:] &= (checks != checks[anchors, each]) | (np.arange(len(checks))[:, None] == anchors)
        evidence = self._evidence(cells, anchors, cells.starts[anchors, each], cells.ends[anchors, each])
        is_public = lookup(self._public, checks.astype(np.uint64).ravel())[1].reshape(checks.shape)
        is_telling = (cells.found & ~is_public)[[field.particular for field in table.fields]].any(axis=0)
        self.tested += np.bincount(anchors[is_real & ~is_telling], minlength=len(self.tested))  # chance had those too
        # Off the line, a town or a status is as likely to be the next record's.
        spanned = cells.found & np.array([[field.first_slot is not None] for field in table.fields])
        spanned &= cells.in_line | (cells.in_line.sum(axis=0) < 2)
        starts = np.where(spanned, cells.starts, VALUE_MASK).min(axis=0)
        ends = np.where(spanned, cells.ends, 0).max(axis=0)
        doubtful = is_public[anchors, each] | self._is_patterned(values, anchors, cells.starts[anchors, each])
        found = np.packbits(cells.shown(), axis=1).transpose(2, 0, 1)
        return Sightings(anchors, rows, cells.starts[anchors, each], evidence, doubtful, starts, ends, found)[
            is_real & is_telling
        ]

    def _evidence(self, cells: _Cells, anchors: Ints, starts: Ints, ends: Ints) -> Floats:
        """The weight of the cells beside the identifier. A word of the page serves one field, so others are unset."""
        found, is_anchor = cells.found, np.arange(len(cells.found))[:, None] == anchors
        found &= is_anchor | (cells.starts >= ends) | (cells.ends <= starts)
        present = np.flatnonzero(found.any(axis=1))
        present = present[np.argsort(-self._weights[present], kind="stable")]
        for rank, field in enumerate(present[1:].tolist(), 1):
            before = present[:rank]
            overlap = (cells.starts[before] < cells.ends[field]) & (cells.ends[before] > cells.starts[field])
            found[field] &= ~(overlap & found[before]).any(axis=0)
        worths = (found & ~self._related[:, anchors]) * np.where(cells.in_line, 1, OTHER_LINE)
        evidence: Floats = (self._weights @ worths).round(6)
        return evidence

    def _is_patterned(self, values: PageValues, anchors: Ints, places: Ints) -> Flags:
        """Whether each identifier is a number that is round, or that the page counts up to."""
        stretch, numbers = values.stretch, values.stretch.numbers
        is_number = np.array([field.kind is Kind.NUMBER for field in self.table.fields])[anchors]
        if not is_number.any():
            return is_number
        found = stretch.placed(numbers.values.view(np.uint64), numbers.starts, numbers.ends)
        is_word = (found.ends - found.starts == 1) & is_indexed(numbers.values)
        single, ordered = numbers.values[is_word], np.sort(numbers.values[is_word])
        counted = lookup(ordered, single - 1)[1] | lookup(ordered, single + 1)[1]
        patterned = np.sort(found.starts[is_word][(counted | (single % 1000 == 0)) & (single < 10**9)])
        return np.where(is_number, lookup(patterned, places)[1], False)

    def _owners(self, sightings: Sightings, stretch: Stretch) -> Ints:
        """For each sighting, the best of those whose records cover its identifier."""
        sureness = -self._chances[sightings.fields]
        has_company = (self._weights[sightings.fields] + sightings.evidence).round(3)
        order = np.lexsort((-sightings.rows, sureness, has_company))
        lengths = (sightings.ends - sightings.starts)[order]
        ranks = np.zeros(len(stretch.tokens), np.int64)
        np.maximum.at(
            ranks, ranges(sightings.starts[order] - stretch.first, lengths), np.arange(len(order)).repeat(lengths)
        )
        return order[ranks[sightings.places - stretch.first]]

    def _try_decoys(self, values: PageValues, anchor: int, tested: Sightings) -> None:
        table, count = self.table, min(FEW_DECOYS, FEW_DECOYS_EACH * len(tested))
        if table.fields[anchor].chance >= STRONG_CHANCE and tested.evidence.any():
            count = max(count, DECOYS_EACH * len(tested))
        count, step = min(count, len(tested) * (len(table) - 1)), _AT_ONCE // len(table.fields)
        for start in range(0, count, step):
            which = np.arange(start, min(count, start + step)) % len(tested)
            rows, places = (
                (tested.rows[which] + self._rng.integers(1, len(table), len(which))) % len(table),
                tested.places[which],
            )
            cells = values.nearest(np.stack([field.checks[rows] for field in table.fields]), places, table.reach)
            evidence = self._evidence(cells, np.full(len(which), anchor), places, places + 1)
            self.decoy_evidence.setdefault(anchor, []).append(evidence.astype(np.float32))
            self.decoy_finds += cells.shown().sum(axis=2)
            self.decoys += len(which)


def _misses(field: Field, stretch: Stretch, places: Ints) -> float:
    """How many of a stretch's values could have been in the field, and are not."""
    if field.kind is Kind.EMAIL:
        tried: float = len(stretch.addresses)
    elif field.kind is Kind.WORDS:
        tried = np.ptp(places) / field.words
    else:
        numbers = stretch.numbers
        tried = len(np.unique(numbers.starts[(numbers.values >= field.low) & (numbers.values <= field.high)]))
    return max(0, tried - len(np.unique(places)))
