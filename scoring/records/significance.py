"""Which sightings are records of ours, and which columns they expose, with chance ruled out.

Each sighting gets the number of others as good that chance would put on the page: the strangers' values that are in
its column anyway, times the share of decoys that have as much beside them. The line is then drawn by the local false
discovery rate.
"""

import math

import numpy as np

from scoring.decision import thresholds
from scoring.numeric.arrays import Floats, Ints
from scoring.numeric.groups import best_of_each, indices_by_group
from scoring.records.cells import Kind
from scoring.records.index import CODE_CHANCE
from scoring.records.sightings import Sightings, TableComparison

UNSEEN_MISSES = 3  # the rule of three: where none was seen, there may still be so many
UNSEEN_STRANGERS = 10  # so that a lone sighting by a weak identifier needs more than a town beside it
COLUMN_DEVIATIONS = 4  # by which an exposed column is found more often than its decoys
NEARLY_ALL = 0.95  # a column that is found so often is exposed, even if it has few values


def proven_records(comparison: TableComparison, sightings: Sightings) -> Sightings:
    """One for each row, in the page's order; none unless they are enough for a leak."""
    proven = np.zeros(len(sightings), np.bool_)
    for anchor, own in indices_by_group(sightings.fields).items():
        own = own[best_of_each(sightings.rows[own], sightings.evidence[own])]
        proven[own[_beyond_chance(_expected_by_chance(comparison, anchor, sightings[own]))]] = True
    records = sightings[proven]
    records = records[best_of_each(records.rows, records.evidence)]
    records = records[records.places.argsort()]
    return records if _are_enough(comparison, records, strangers=len(sightings) - int(proven.sum())) else records[:0]


def exposed_columns(comparison: TableComparison, records: Sightings) -> list[int]:
    """Those that stand near the records, or on their lines, more often than they do for decoys."""
    fields, chance = comparison.table.fields, (comparison.decoy_finds + 0.5) / (comparison.decoys + 1)
    counts = np.unpackbits(records.found, axis=2, count=len(fields)).sum(axis=0)
    usual = len(records) * chance + COLUMN_DEVIATIONS * np.sqrt(len(records) * chance * (1 - chance))
    exposed = ((counts > usual + 1) | (counts >= NEARLY_ALL * len(records))).any(axis=0)
    exposed[records.fields] = True
    return sorted({at for field, shown in zip(fields, exposed, strict=True) if shown for at in field.columns})


def _expected_by_chance(comparison: TableComparison, anchor: int, sightings: Sightings) -> Floats:
    chance, at_most = comparison.table.fields[anchor].chance, comparison.tested[anchor] + UNSEEN_STRANGERS
    odds = chance / (1 - chance) if chance < 1 else math.inf
    strangers = np.where(sightings.doubtful, at_most, min(at_most, odds * (comparison.misses[anchor] + UNSEEN_MISSES)))
    decoys = np.sort(np.concatenate([np.zeros(0, np.float32), *comparison.decoy_evidence.get(anchor, ())]))
    as_good = len(decoys) - decoys.searchsorted(sightings.evidence.astype(np.float32))
    expected: Floats = strangers * (as_good + 1) / (len(decoys) + 1)
    return expected


def _beyond_chance(expected: Floats) -> Ints:
    """The best sightings, for as long as taking more adds far more of them than chance does."""
    order = expected.argsort(kind="stable")
    gains = np.arange(1, len(order) + 1) - expected[order] / thresholds.FALSE_RECORD_SHARE
    return order[: np.append(0, gains).argmax()]


def _are_enough(comparison: TableComparison, records: Sightings, strangers: int) -> bool:
    fields = comparison.table.fields
    found = np.unpackbits(records.found[:, 0], axis=1, count=len(fields)).view(np.bool_)
    is_exact = [field.kind is not Kind.WORDS or field.chance <= CODE_CHANCE for field in fields]
    worth = np.where(found[:, is_exact].any(axis=1), 1, thresholds.MIN_RECORDS / thresholds.MIN_TEXT_RECORDS).sum()
    return bool(worth >= thresholds.MIN_RECORDS * max(1, 1 + math.log10((1 + strangers) / thresholds.FEW_STRANGERS)))
