"""Retrieves sentences across languages, by the concepts that the multilingual lexicon gives their word pieces.

A pair of sentences scores a cosine of their concepts, weighted by inverse document frequency. A translation keeps the
order of its source, so a candidate's score is that of three pairs in a row. The transformer is not run.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.inputs import Document, Page
from scoring.multilingual.model import MultilingualModel, concept_weights
from scoring.numeric.arrays import Floats, Ints, group_starts, ranges
from scoring.numeric.groups import group_numbers, indices_by_group, top_indices
from scoring.numeric.sequences import running_sums
from scoring.retrieval.documents import ProfileTexts
from scoring.retrieval.retriever import Candidates
from scoring.text.segmentation import Sentences, is_all_in, split_sentences

PRIOR_SENTENCES = 1000  # keeps a few short documents from outweighing the language
PAGE_SMOOTHING, SOURCE_SMOOTHING = 15, 10  # added to a sentence's weight, so that a short one cannot score high
FLOOR = 0.15
RUN = 3  # sentences

_BLOCK = 128  # sentences of the page that are searched at once
_CONCEPT_BITS = 16
_OFFSETS = np.arange(1 - RUN, RUN)


@dataclass(frozen=True)
class SearchEffort:
    """Bounds the work for a sentence of the page, however much is registered."""

    postings: int  # read, from its rarest concept on
    rescored: int  # the best sentences among them, which are then scored in full and with their neighbours


THOROUGH, QUICK = SearchEffort(4000, 12), SearchEffort(1500, 4)


@dataclass(frozen=True)
class ConceptIndex:
    """One profile's sentences. It is empty if there was no model to build it with."""

    first_sentences: Ints  # for each text, and one more for the end
    confidential: int  # how many of the sentences are; the public ones follow them
    languages: NDArray[np.uint8]  # this and the next: for each sentence
    sizes: NDArray[np.uint16]  # its number of concepts
    concepts: NDArray[np.uint16]  # of all sentences, end to end


@dataclass(frozen=True)
class ConceptCandidates(Candidates):
    """Pairs of sentences in different languages, the best first."""

    page_sentences: Ints
    source_sentences: Ints  # numbered within their document
    scores: Floats
    floor: float  # the least score that deserves a closer look
    sentences: Sentences  # of the page
    model: MultilingualModel


class ConceptRetriever:
    @staticmethod
    def build_index(texts: ProfileTexts) -> ConceptIndex:
        languages, sizes, concepts = [np.zeros(0, np.uint8)], [np.zeros(0, np.uint16)], [np.zeros(0, np.uint16)]
        if model := texts.multilingual:
            for number, text in enumerate(texts.all):
                prose = Document(text.id, text.name, "") if texts.store.has_rows[number] else text
                sentences = split_sentences(prose.text, prose.tokens)
                owners, own, _ = _concepts(model, sentences.quotes(text.text), nearest=1)
                languages.append(sentences.languages)
                sizes.append(np.bincount(owners, minlength=len(sentences)).astype(np.uint16))
                concepts.append(own.astype(np.uint16))
        firsts = np.cumsum(list(map(len, languages)))
        confidential = int(firsts[len(texts.documents)]) if model else 0
        return ConceptIndex(
            firsts, confidential, np.concatenate(languages), np.concatenate(sizes), np.concatenate(concepts)
        )

    def __init__(self, indexes: Sequence[ConceptIndex], model: MultilingualModel | None = None) -> None:
        self._indexes, self._model = indexes, model
        own = (index.languages[: index.confidential] for index in indexes if model)
        self._languages = {language for each in own for language in np.flatnonzero(np.bincount(each)).tolist()}
        self._first_sentences = np.cumsum([0, *(len(index.sizes) for index in indexes)])  # of each profile

    def retrieve(self, page: Page, *, exhaustive: bool) -> dict[int, ConceptCandidates]:
        if not (self._model and self._languages):
            return {}
        only = min(self._languages) if len(self._languages) == 1 else -1
        if only >= 0 and is_all_in(only, page.text, page.tokens):
            return {}
        sentences = split_sentences(page.text, page.tokens)
        if not len(foreign := np.flatnonzero(sentences.languages != only)):
            return {}
        effort = QUICK if page.bulk and not exhaustive else THOROUGH
        blocks = np.split(foreign, range(_BLOCK, len(foreign), _BLOCK))
        found = [self._matrix.search(page.text, sentences, block, effort) for block in blocks]
        on_page, sources, scores = (np.concatenate(column) for column in zip(*found, strict=True))
        floor = 0 if exhaustive else FLOOR
        kept = top_indices(scores, int(np.count_nonzero(scores >= floor)))
        on_page, sources, scores = on_page[kept], sources[kept], scores[kept]
        candidates = {}
        for number, own in indices_by_group(self._first_sentences.searchsorted(sources, side="right") - 1).items():
            local, firsts = sources[own] - self._first_sentences[number], self._indexes[number].first_sentences
            documents = firsts.searchsorted(local, side="right") - 1
            places = page.tokens.starts.searchsorted(sentences.starts[on_page[own]])
            candidates[number] = ConceptCandidates(
                documents, places, on_page[own], local - firsts[documents], scores[own], floor, sentences, self._model
            )
        return candidates

    @cached_property
    def _matrix(self) -> "_SentenceMatrix":
        assert self._model
        return _SentenceMatrix(self._indexes, self._model)


class _SentenceMatrix:
    """The sentences of all profiles by their concepts, and the same inverted."""

    def __init__(self, indexes: Sequence[ConceptIndex], model: MultilingualModel) -> None:
        from scipy.sparse import csr_array

        self._model, prior = model, model.lexicon.frequencies
        self._languages = np.concatenate([index.languages for index in indexes])
        self._concepts = np.concatenate([index.concepts for index in indexes])
        self._sizes = np.concatenate([index.sizes for index in indexes]).astype(np.int64)
        self._starts = running_sums(self._sizes).astype(np.int32)
        self._texts = group_numbers(np.concatenate([np.diff(index.first_sentences) for index in indexes]))
        ones = np.ones(len(self._concepts), np.float32)
        matrix = csr_array((ones, self._concepts, self._starts.copy()), shape=(len(self._sizes), len(prior)))
        frequencies = (matrix.sum(axis=0) + PRIOR_SENTENCES * prior + 1) / (len(self._sizes) + PRIOR_SENTENCES)
        self._weights = concept_weights(frequencies)
        self._scales = (matrix @ self._weights + SOURCE_SMOOTHING) ** -0.5
        matrix.data = self._scales.repeat(self._sizes)
        # Most pages are in the main language, and need read only the few sentences that are not.
        self._main = int(np.bincount(self._languages).argmax())
        self._inverted = matrix.T.tocsr()
        matrix.data *= (self._languages != self._main).repeat(self._sizes)
        matrix.eliminate_zeros()
        self._inverted_without_main = matrix.T.tocsr()

    def search(self, text: str, sentences: Sentences, block: Ints, effort: SearchEffort) -> tuple[Ints, Ints, Floats]:
        """For these sentences of the page: pairs of one of them and one of the matrix, with their scores."""
        rows, concepts, nearness = _concepts(self._model, sentences.quotes(text, block))
        weights = nearness * self._weights[concepts]
        scales = (np.bincount(rows, weights, len(block)) + PAGE_SMOOTHING) ** -0.5
        weights, languages = (weights * scales[rows]).astype(np.float32), sentences.languages[block]
        in_main, pairs = (languages == self._main)[rows], [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
        for own, inverted in [(in_main, self._inverted_without_main), (~in_main, self._inverted)]:
            if own.any():
                pairs += _best_pairs(rows[own], concepts[own], weights[own], inverted, effort)
        on_page, sources = (np.concatenate(column) for column in zip(*pairs, strict=True))
        differ = languages[on_page] != self._languages[sources]
        queries = np.zeros((len(block), len(self._weights)), np.float32)
        queries[rows, concepts] = weights
        return block[on_page[differ]], sources[differ], self._run_scores(queries, on_page[differ], sources[differ])

    def _run_scores(self, queries: Floats, on_page: Ints, sources: Ints) -> Floats:
        """For each pair, the best sum of a run of pairs that it is in."""
        rows, columns = on_page[:, None] + _OFFSETS, sources[:, None] + _OFFSETS
        inside = (rows >= 0) & (rows < len(queries)) & (columns >= 0) & (columns < len(self._texts))
        inside &= self._texts.take(columns, mode="clip") == self._texts[sources, None]
        rows, columns = rows[inside], columns[inside]
        sizes = self._sizes[columns]
        cells = (rows * queries.shape[1]).repeat(sizes) + self._concepts.take(ranges(self._starts[columns], sizes))
        sums = running_sums(queries.take(cells))[running_sums(sizes)]
        scores = np.zeros(inside.shape)
        scores[inside] = np.diff(sums) * self._scales[columns]
        best: Floats = np.max([scores[:, first : first + RUN].sum(axis=1) for first in range(RUN)], axis=0)
        return best + 0.01 * scores[:, RUN - 1]


def _best_pairs(
    rows: Ints, concepts: Ints, weights: Floats, inverted: Any, effort: SearchEffort
) -> Iterator[tuple[Ints, Ints]]:
    from scipy.sparse import csr_array

    lengths = inverted.indptr[concepts + 1] - inverted.indptr[concepts]
    order = np.lexsort((lengths, rows))
    read = running_sums(lengths[order])
    kept = order[read[1:] - read[rows.searchsorted(rows)] <= effort.postings]
    starts = rows[kept].searchsorted(np.arange(rows[-1] + 2)).astype(np.int32)
    shape = len(starts) - 1, inverted.shape[0]
    product = csr_array((weights[kept], concepts[kept].astype(np.int32), starts), shape=shape) @ inverted
    for row, (start, end) in enumerate(pairwise(product.indptr.tolist())):
        if most := min(effort.rescored, end - start):
            best = product.indices[start + product.data[start:end].argpartition(-most)[-most:]]
            yield np.full(most, row), best


def _concepts(
    model: MultilingualModel, sentences: Sequence[str], nearest: int | None = None
) -> tuple[Ints, Ints, Floats]:
    """Each distinct concept of each sentence: the sentence's number, the concept, and how near a piece is to it."""
    each, lexicon = model.pieces(sentences), model.lexicon
    pieces = np.concatenate([np.zeros(0, np.int32), *each])
    concepts, weights = lexicon.concepts[pieces, :nearest], lexicon.weights[pieces, :nearest]
    # A positive float sorts as its bits do, so one sort leaves the nearest piece of each concept last.
    keys = group_numbers(list(map(len, each)))[:, None] << _CONCEPT_BITS | concepts
    packed = np.sort((keys << 16 | weights.view(np.uint16))[concepts > 0])[::-1]
    packed = packed[group_starts(packed >> 16)][::-1]
    return packed >> 32, packed >> 16 & 0xFFFF, packed.astype(np.uint16).view(np.float16).astype(np.float32)
