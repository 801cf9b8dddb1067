"""Verifies rows of a table or list on a page, in any order of rows and columns and in any format.

Each row is indexed under its rarest words, its anchors. Wherever the page has an anchor, that is a sighting of the row,
and it is worth as much as the row's words that stand near it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scoring.matching.passages import PassageMatch
from scoring.matching.span import TextSpan
from scoring.matching.verifier import MatchContext
from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, group_starts, ranges
from scoring.numeric.groups import best_of_each, first_of_each, group_numbers, join, ranks_in_group, top_indices
from scoring.results import MatchKind
from scoring.retrieval.background import PRIOR_WORDS
from scoring.retrieval.words import MIN_ROW_HITS, WordCandidates
from scoring.text.tables import rows_of
from scoring.thresholds import MATCHED_ROWS, MAX_ROW_EVIDENCE, MIN_ROW_EVIDENCE, ROW_SHARE, ROW_WORDS, ROWS_EVIDENCE

ANCHORS = 2  # more than one, in case a column was dropped
MAX_ROWS_PER_ANCHOR = 24
OWN_USES = 2  # of a word in one row, which may repeat its name in a mail address
MAX_TABLES = 20
ORDINARY = 6.5  # nats of surprise; a column's recurring values have no more
DOUBT = 0.02  # at the least evidence; it falls as that grows
_SIGHTINGS_AT_ONCE = 50_000  # bounds the memory for a large table


def verify_rows(context: MatchContext, hits: WordCandidates) -> Iterator[PassageMatch]:
    tables, counts = np.unique(hits.documents[context.store.has_rows[hits.documents]], return_counts=True)
    most_hit = top_indices(counts, MAX_TABLES)
    for document in tables[most_hit[counts[most_hit] >= MIN_ROW_HITS]].tolist():
        page = context.page_span(document, hits.places[hits.documents == document])
        yield from context.documents.derived(RowIndex.of, document).passages(page, context.unclaimed(page), document)


@dataclass(frozen=True)
class RowIndex:
    """The telling words of a document's rows, row by row and the rarest first."""

    source: TextSpan
    starts: Ints  # of each row among the document's words
    ends: Ints
    first_words: Ints  # of each row among `stems`, and one more for the end
    stems: Hashes
    worths: Floats
    anchors: Hashes  # sorted
    anchor_rows: Ints

    @classmethod
    def of(cls, source: TextSpan) -> "RowIndex":
        starts, ends = rows_of(source.text, source.tokens)
        places, rows = ranges(starts, ends - starts), group_numbers(ends - starts)
        stems, worths = source.tokens.stems[places], _worths(source)[places]
        order = np.lexsort((stems, -worths, rows))
        once_in_its_row = group_starts(stems[order]) | group_starts(rows[order])
        telling = order[once_in_its_row & (worths[order] > 0)]
        stems, worths, rows = stems[telling], worths[telling], rows[telling]
        anchors = np.flatnonzero(ranks_in_group(rows) < ANCHORS)
        anchors = anchors[stems[anchors].argsort()]
        first_words = rows.searchsorted(np.arange(len(starts) + 1))
        return cls(source, starts, ends, first_words, stems, worths, stems[anchors], rows[anchors])

    def passages(self, page: TextSpan, free: Flags, document: int) -> Iterator[PassageMatch]:
        """One for each row among the page's free words; none unless there are enough to rule out chance."""
        places = np.flatnonzero(free & page.private)
        sighted, anchors = join(self.anchors, page.tokens.stems[places], MAX_ROWS_PER_ANCHOR)
        rows, spots = self.anchor_rows[anchors], places[sighted]
        if len(rows) < MATCHED_ROWS:
            return
        on_page = np.sort(_placed(page.tokens.stems[places], places))
        parts = (slice(start, start + _SIGHTINGS_AT_ONCE) for start in range(0, len(rows), _SIGHTINGS_AT_ONCE))
        verified = [self._verify(rows[part], spots[part], on_page) for part in parts]
        worths, starts, ends = map(np.concatenate, zip(*verified, strict=True))
        best = best_of_each(rows, worths)
        best = best[worths[best] > 0]
        best = best[first_of_each(starts[best])]  # one record on the page stands for one row
        if len(best) < MATCHED_ROWS or (worth := float(worths[best].sum())) < ROWS_EVIDENCE:
            return
        for row, start, end in zip(rows[best].tolist(), starts[best].tolist(), ends[best].tolist(), strict=True):
            yield PassageMatch.between(
                page,
                slice(start, end),
                self.source,
                slice(self.starts[row], self.ends[row]),
                document=document,
                verbatim=end - start,
                confidence=1 - DOUBT * ROWS_EVIDENCE / worth,
                kind=MatchKind.RECORDS,
            )

    def _verify(self, rows: Ints, spots: Ints, on_page: Ints) -> tuple[Floats, Ints, Ints]:
        """What each sighting is worth, and the start and end of the row's words that stand near it."""
        # From here on there is an entry for each telling word of each sighted row. `heads` are the rows' first ones.
        counts = np.diff(self.first_words)[rows]
        words, heads, spots = ranges(self.first_words[rows], counts), counts.cumsum() - counts, spots.repeat(counts)
        reach = 2 * (self.ends - self.starts)[rows] + 4  # with room for the field names of JSON or XML
        steps = _to_nearest(on_page, _placed(self.stems[words], spots))
        found = abs(steps) <= reach.repeat(counts)
        worths, in_full = np.add.reduceat(self.worths[words] * found, heads), np.add.reduceat(self.worths[words], heads)
        enough = worths >= (ROW_SHARE * in_full).clip(MIN_ROW_EVIDENCE, MAX_ROW_EVIDENCE)
        enough &= np.add.reduceat(found, heads, dtype=np.int64) >= ROW_WORDS
        places = spots + steps * found
        starts, ends = np.minimum.reduceat(places, heads), np.maximum.reduceat(places, heads) + 1
        return np.minimum(worths, MAX_ROW_EVIDENCE) * enough, starts, ends


def _worths(table: TextSpan) -> Floats:
    """For each word: it must be rare both in general and in the other rows. A stop word is worth nothing."""
    _, which, uses = np.unique(table.roots, return_inverse=True, return_counts=True)
    in_other_rows = np.maximum(uses[which] - OWN_USES, 1e-6) / (len(table.roots) + PRIOR_WORDS)
    worths = np.zeros(len(table.tokens))
    worths[table.content] = np.minimum(table.surprise, -np.log(in_other_rows)) - ORDINARY
    return worths


def _placed(stems: Hashes, places: Ints) -> Ints:
    """A word above its place, in one number. Two uses of a word differ by their distance, and others by far more."""
    return (stems >> np.uint64(33)).view(np.int64) << 32 | places


def _to_nearest(ordered: Ints, wanted: Ints) -> Ints:
    """The step from each wanted number to the nearest in a sorted array."""
    order, after = wanted.argsort(), np.empty_like(wanted)  # in order, the searches of a large table stay in the cache
    after[order] = np.minimum(ordered.searchsorted(wanted[order]), len(ordered) - 1)
    ahead, behind = ordered[after] - wanted, ordered[np.maximum(after - 1, 0)] - wanted
    return np.where(abs(ahead) < abs(behind), ahead, behind)
