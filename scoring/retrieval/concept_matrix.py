"""A sparse matrix of sentences by concepts, and the search in it for the sources of a page's sentences.

Two sentences score a cosine of their concepts, weighted by inverse document frequency. A translation keeps the order of
its source, so a pair's score is that of the best run of three pairs that it is in.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from scoring.multilingual.model import MultilingualModel, concept_weights
from scoring.numeric.arrays import Flags, Floats, Ints, ranges
from scoring.numeric.sequences import running_sums
from scoring.text.language import DEFAULT
from scoring.text.segmentation import language_names

RUN = 3
PRIOR_SENTENCES = 1000  # keeps a few short documents from outweighing the language
PAGE_SMOOTHING, SOURCE_SMOOTHING = 150, 30  # added to a sentence's weight, so that a short one cannot score high
ROOMY, MAX_CROWDING = 40_000, 3  # sentences, above which more postings are read; and at most how many times more
NEARNESS_POWER = 10  # a concept that is only fairly near its piece is seldom the source's
NOT_ENGLISH = 0.88  # such a sentence has two concepts for each piece, and so scores higher by chance
OWN_SHARE = 0.01  # of a pair's own score is added, so that the best of a run comes first

_OFFSETS = np.arange(1 - RUN, RUN)


class _Query(NamedTuple):
    """The concepts of a page's sentences, ordered by sentence."""

    rows: Ints
    concepts: Ints
    weights: Floats
    nearness: Floats

    def where(self, wanted: Flags) -> "_Query":
        return _Query(self.rows[wanted], self.concepts[wanted], self.weights[wanted], self.nearness[wanted])


class ConceptMatrix:
    def __init__(
        self,
        model: MultilingualModel,
        concepts: NDArray[np.uint16],
        sizes: Ints,
        languages: NDArray[np.uint8],
        texts: Ints,
    ) -> None:
        """The sentences' concepts stand end to end. The other arrays have an entry for each sentence."""
        self._model, self._concepts, self._sizes = model, concepts, sizes
        self._languages, self._texts, self._starts = languages, texts, running_sums(sizes)
        prior, ones = model.lexicon.frequencies, np.ones(len(concepts), np.float32)
        matrix = csr_array((ones, concepts, self._starts.astype(np.int32)), shape=(len(sizes), len(prior)))
        counts = matrix.sum(axis=0) + PRIOR_SENTENCES * prior + 1
        self._weights = concept_weights(counts / (len(sizes) + PRIOR_SENTENCES))
        self._scales = (matrix @ self._weights + SOURCE_SMOOTHING) ** -0.5
        self._scales[languages != language_names().index(DEFAULT)] *= NOT_ENGLISH
        matrix.data = self._scales.repeat(sizes)
        self._inverted = matrix.T.tocsr()
        # Most pages are in the main language, and need read only the few sentences that are not.
        self._main = np.bincount(languages).argmax()
        matrix.data *= (languages != self._main).repeat(sizes)
        matrix.eliminate_zeros()
        self._inverted_without_main = matrix.T.tocsr()

    def search(
        self, sentences: Sequence[str], languages: NDArray[np.uint8], postings: int, rescored: int
    ) -> tuple[Ints, Ints, Floats]:
        """Pairs of one of these sentences and one of the matrix that is in another language, with their scores."""
        query = self._query(sentences)
        postings = int(postings * np.clip(len(self._sizes) / ROOMY, 1, MAX_CROWDING))
        in_main = (languages == self._main)[query.rows]
        pairs = [
            *_best_pairs(query.where(in_main), self._inverted_without_main, postings, rescored),
            *_best_pairs(query.where(~in_main), self._inverted, postings, rescored),
        ]
        rows = np.array([row for row, _ in pairs], np.int64).repeat([len(best) for _, best in pairs])
        sources = np.concatenate([np.zeros(0, np.int64), *(best for _, best in pairs)])
        differ = languages[rows] != self._languages[sources]
        return rows[differ], sources[differ], self._run_scores(query, len(sentences), rows[differ], sources[differ])

    def _query(self, sentences: Sequence[str]) -> _Query:
        rows, concepts, nearness = self._model.concepts(sentences)
        weights = nearness * self._weights[concepts]
        weights *= ((np.bincount(rows, weights) + PAGE_SMOOTHING) ** -0.5)[rows]
        return _Query(rows, concepts, weights, nearness)

    def _run_scores(self, query: _Query, sentences: int, on_page: Ints, sources: Ints) -> Floats:
        dense = np.zeros((sentences, len(self._weights)), np.float32)
        dense[query.rows, query.concepts] = query.weights
        rows, columns = on_page[:, None] + _OFFSETS, sources[:, None] + _OFFSETS
        inside = (rows >= 0) & (rows < sentences) & (columns >= 0) & (columns < len(self._texts))
        inside &= self._texts.take(columns, mode="clip") == self._texts[sources, None]
        rows, columns = rows[inside], columns[inside]
        sizes = self._sizes[columns]
        cells = (rows * dense.shape[1]).repeat(sizes) + self._concepts.take(ranges(self._starts[columns], sizes))
        scores = np.zeros(inside.shape)
        scores[inside] = np.diff(running_sums(dense.take(cells))[running_sums(sizes)]) * self._scales[columns]
        best: Floats = np.max([scores[:, first : first + RUN].sum(axis=1) for first in range(RUN)], axis=0)
        return best + OWN_SHARE * scores[:, RUN - 1]


def _best_pairs(query: _Query, inverted: csr_array, postings: int, most: int) -> Iterator[tuple[int, Ints]]:
    """Each row with its best sentences, by those of its concepts that promise most for the postings that they cost."""
    lengths = inverted.indptr[query.concepts + 1] - inverted.indptr[query.concepts]
    query, lengths = query.where(lengths > 0), lengths[lengths > 0]
    if not len(query.rows):
        return
    costs = (lengths / query.nearness**NEARNESS_POWER).astype(np.float32)
    order = (query.rows << 32 | costs.view(np.int32)).argsort()  # a positive float sorts as its bits do
    read = running_sums(lengths[order])
    firsts = query.rows.searchsorted(np.arange(query.rows[-1] + 1))
    kept = order[read[1:] - read[firsts][query.rows] <= postings]
    starts = query.rows[kept].searchsorted(np.arange(query.rows[-1] + 2))
    indices = query.concepts[kept].astype(np.int32), starts.astype(np.int32)  # wider ones would widen the matrix's
    product = csr_array((query.weights[kept], *indices), shape=(len(starts) - 1, inverted.shape[0])) @ inverted
    for row, (start, end) in enumerate(pairwise(product.indptr.tolist())):
        if count := min(most, end - start):
            yield row, product.indices[start:end][product.data[start:end].argpartition(-count)[-count:]]
