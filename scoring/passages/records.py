"""Rows of a table or list on a page, in any order of rows and columns and in any format.

Each row is filed under its rarest words, its anchors. Wherever the page has an anchor, that is a sighting of the row,
and it is worth as much as the row's words that stand near it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Flags, Floats, Hashes, Ints, firsts, ranges
from scoring.groups import best_of_each, first_of_each, join, owners, ranks
from scoring.passages.background import PRIOR_WORDS
from scoring.passages.excerpt import Excerpt
from scoring.passages.leaks import Leak
from scoring.tables import MIN_ROWS, rows_of

ANCHORS = 2  # more than one, in case a column was dropped
MAX_ROWS_PER_ANCHOR = 24
OWN_USES = 2  # of a word in one row, which may repeat its name in a mail address
MIN_ROW_WORDS = 2
MIN_ROW_SHARE = 0.5  # of its worth
# Worths, in nats of surprise above the ordinary.
ORDINARY = 6.5  # a column's recurring values have no more
MIN_ROW_WORTH, MAX_ROW_WORTH = 6, 16
LEAK_WORTH = 80  # of all the rows together
DOUBT = 0.02  # at that worth; it falls as the worth grows
_SIGHTINGS_AT_ONCE = 50_000  # bounds the memory for a large table


@dataclass(frozen=True)
class Table:
    """The telling words of a document's rows, row by row and the rarest first."""

    source: Excerpt
    starts: Ints  # of each row among the document's words
    ends: Ints
    first_words: Ints  # of each row among `stems`, and one more for the end
    stems: Hashes
    worths: Floats
    anchors: Hashes  # sorted
    anchor_rows: Ints

    @classmethod
    def of(cls, source: Excerpt) -> "Table":
        starts, ends = rows_of(source.text, source.tokens)
        places, rows = ranges(starts, ends - starts), owners(ends - starts)
        stems, worths = source.tokens.stems[places], _worths(source)[places]
        order = np.lexsort((stems, -worths, rows))
        once_in_its_row = firsts(stems[order]) | firsts(rows[order])
        telling = order[once_in_its_row & (worths[order] > 0)]
        stems, worths, rows = stems[telling], worths[telling], rows[telling]
        anchors = np.flatnonzero(ranks(rows) < ANCHORS)
        anchors = anchors[stems[anchors].argsort()]
        first_words = rows.searchsorted(np.arange(len(starts) + 1))
        return cls(source, starts, ends, first_words, stems, worths, stems[anchors], rows[anchors])

    def leaks(self, page: Excerpt, free: Flags, document: int) -> Iterator[Leak]:
        """One for each row among the page's free words; none unless there are enough to rule out chance."""
        places = np.flatnonzero(free & page.private)
        sighted, anchors = join(self.anchors, page.tokens.stems[places], MAX_ROWS_PER_ANCHOR)
        rows, spots = self.anchor_rows[anchors], places[sighted]
        if len(rows) < MIN_ROWS:
            return
        on_page = np.sort(_filed(page.tokens.stems[places], places))
        parts = (slice(start, start + _SIGHTINGS_AT_ONCE) for start in range(0, len(rows), _SIGHTINGS_AT_ONCE))
        verified = [self._verify(rows[part], spots[part], on_page) for part in parts]
        worths, starts, ends = map(np.concatenate, zip(*verified, strict=True))
        best = best_of_each(rows, worths)
        best = best[worths[best] > 0]
        best = best[first_of_each(starts[best])]  # one record on the page stands for one row
        if len(best) < MIN_ROWS or (worth := float(worths[best].sum())) < LEAK_WORTH:
            return
        for row, start, end in zip(rows[best].tolist(), starts[best].tolist(), ends[best].tolist(), strict=True):
            yield Leak.between(
                page,
                slice(start, end),
                self.source,
                slice(self.starts[row], self.ends[row]),
                document=document,
                verbatim=end - start,
                confidence=1 - DOUBT * LEAK_WORTH / worth,
            )

    def _verify(self, rows: Ints, spots: Ints, on_page: Ints) -> tuple[Floats, Ints, Ints]:
        """What each sighting is worth, and the start and end of the row's words that stand near it."""
        # From here on there is an entry for each telling word of each sighted row. `heads` are the rows' first ones.
        counts = np.diff(self.first_words)[rows]
        words, heads, spots = ranges(self.first_words[rows], counts), counts.cumsum() - counts, spots.repeat(counts)
        reach = 2 * (self.ends - self.starts)[rows] + 4  # with room for the field names of JSON or XML
        steps = _to_nearest(on_page, _filed(self.stems[words], spots))
        found = abs(steps) <= reach.repeat(counts)
        worths, in_full = np.add.reduceat(self.worths[words] * found, heads), np.add.reduceat(self.worths[words], heads)
        enough = worths >= (MIN_ROW_SHARE * in_full).clip(MIN_ROW_WORTH, MAX_ROW_WORTH)
        enough &= np.add.reduceat(found, heads, dtype=np.int64) >= MIN_ROW_WORDS
        places = spots + steps * found
        starts, ends = np.minimum.reduceat(places, heads), np.maximum.reduceat(places, heads) + 1
        return np.minimum(worths, MAX_ROW_WORTH) * enough, starts, ends


def _worths(table: Excerpt) -> Floats:
    """For each word: it must be rare both in general and in the other rows. A stop word is worth nothing."""
    _, which, uses = np.unique(table.roots, return_inverse=True, return_counts=True)
    in_other_rows = np.maximum(uses[which] - OWN_USES, 1e-6) / (len(table.roots) + PRIOR_WORDS)
    worths = np.zeros(len(table.tokens))
    worths[table.content] = np.minimum(table.surprise, -np.log(in_other_rows)) - ORDINARY
    return worths


def _filed(stems: Hashes, places: Ints) -> Ints:
    """A word above its place, in one number. Two uses of a word differ by their distance, and others by far more."""
    return (stems >> np.uint64(33)).view(np.int64) << 32 | places


def _to_nearest(ordered: Ints, wanted: Ints) -> Ints:
    """The step from each wanted number to the nearest in a sorted array."""
    order, after = wanted.argsort(), np.empty_like(wanted)  # in order, the searches of a large table stay in the cache
    after[order] = np.minimum(ordered.searchsorted(wanted[order]), len(ordered) - 1)
    ahead, behind = ordered[after] - wanted, ordered[np.maximum(after - 1, 0)] - wanted
    return np.where(abs(ahead) < abs(behind), ahead, behind)
