"""Rows of a table or list on a page, in any order of rows and columns and in any format."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Flags, Floats, Hashes, Ints, firsts, ranges
from scoring.passages.background import PRIOR_WORDS
from scoring.passages.excerpt import Excerpt
from scoring.passages.leaks import Leak
from scoring.tables import MIN_ROWS, rows_of

ORDINARY = 6.5  # nats of surprise that tell nothing: a column's recurring values have no more
ANCHORS = 2  # a row is looked for by its rarest words, more than one in case a column was dropped
MAX_ROWS_PER_ANCHOR = 24
MIN_ROW_WORTH, MIN_ROW_SHARE, MAX_ROW_WORTH = 6, 0.5, 16
LEAK_WORTH = 80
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
        worth = np.zeros(len(source.tokens))
        _, which, uses = np.unique(source.roots, return_inverse=True, return_counts=True)
        in_table = np.log((len(which) + PRIOR_WORDS) / np.maximum(uses[which] - 2, 1e-6))  # a row may repeat its name
        worth[source.content] = np.minimum(source.surprise, in_table) - ORDINARY
        places, rows = ranges(starts, ends - starts), np.arange(len(starts)).repeat(ends - starts)
        order = np.lexsort((source.tokens.stems[places], -worth[places], rows))
        places, rows = places[order], rows[order]
        telling = (worth[places] > 0) & (firsts(source.tokens.stems[places]) | firsts(rows))
        places, rows = places[telling], rows[telling]
        stems, first_words = source.tokens.stems[places], rows.searchsorted(np.arange(len(starts) + 1))
        anchors = np.flatnonzero(np.arange(len(rows)) - first_words[rows] < ANCHORS)
        anchors = anchors[stems[anchors].argsort()]
        return cls(source, starts, ends, first_words, stems, worth[places], stems[anchors], rows[anchors])

    def leaks(self, page: Excerpt, free: Flags, document: int) -> Iterator[Leak]:
        """One for each row among the page's free words; none unless there are enough to rule out chance."""
        places = np.flatnonzero(free & page.private)
        rows, spots = self._sightings(page.tokens.stems, places)
        if len(rows) < MIN_ROWS:
            return
        filed = np.sort(_filed(page.tokens.stems[places], places))
        parts = (slice(start, start + _SIGHTINGS_AT_ONCE) for start in range(0, len(rows), _SIGHTINGS_AT_ONCE))
        verified = [self._verify(rows[part], spots[part], filed) for part in parts]
        worths, first, last = map(np.concatenate, zip(*verified, strict=True))
        best = np.lexsort((-worths, rows))
        best = best[firsts(rows[best]) & (worths[best] > 0)]
        best = best[np.unique(first[best], return_index=True)[1]]  # one record on the page stands for one row
        if len(best) < MIN_ROWS or (worth := float(worths[best].sum())) < LEAK_WORTH:
            return
        for row, start, end in zip(rows[best].tolist(), first[best].tolist(), (last[best] + 1).tolist(), strict=True):
            yield Leak.between(
                page,
                slice(start, end),
                self.source,
                slice(self.starts[row], self.ends[row]),
                document=document,
                verbatim=end - start,
                confidence=1 - 0.02 * LEAK_WORTH / worth,
            )

    def _sightings(self, stems: Hashes, places: Ints) -> tuple[Ints, Ints]:
        starts = self.anchors.searchsorted(stems[places])
        counts = np.minimum(self.anchors.searchsorted(stems[places], side="right") - starts, MAX_ROWS_PER_ANCHOR)
        return self.anchor_rows[ranges(starts, counts)], places.repeat(counts)

    def _verify(self, rows: Ints, spots: Ints, filed: Ints) -> tuple[Floats, Ints, Ints]:
        """What each sighting is worth, given the row's words that stand near it, and the first and last of those."""
        counts = np.diff(self.first_words)[rows]
        words, heads = ranges(self.first_words[rows], counts), counts.cumsum() - counts
        # Twice the row's length leaves room for the field names of JSON or XML.
        spot, reach = spots.repeat(counts), (2 * (self.ends - self.starts)[rows] + 4).repeat(counts)
        wanted = _filed(self.stems[words], spot)
        after = np.minimum(filed.searchsorted(wanted), len(filed) - 1)
        ahead, behind = filed[after] - wanted, filed[np.maximum(after - 1, 0)] - wanted
        offsets = np.where(abs(ahead) < abs(behind), ahead, behind)
        found = abs(offsets) <= reach
        worths = np.add.reduceat(self.worths[words] * found, heads)
        enough = (worths >= MIN_ROW_WORTH) & (np.add.reduceat(found, heads, dtype=np.int64) >= 2)
        enough &= worths >= np.minimum(MIN_ROW_SHARE * np.add.reduceat(self.worths[words], heads), MAX_ROW_WORTH)
        at = spot + offsets * found
        return (
            np.minimum(worths, MAX_ROW_WORTH) * enough,
            np.minimum.reduceat(at, heads),
            np.maximum.reduceat(at, heads),
        )


def _filed(stems: Hashes, places: Ints) -> Ints:
    """Sorted, these put each word's uses side by side."""
    return (stems >> np.uint64(33)).view(np.int64) << 32 | places
