"""Retrieves sentences across languages, by the concepts that the multilingual lexicon gives their word pieces.

The transformer is not run. A page that is all in the documents' one language is not even split into sentences.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from scoring.inputs import Document, Page
from scoring.multilingual.model import MultilingualModel
from scoring.numeric.arrays import Floats, Ints
from scoring.numeric.groups import group_numbers, indices_by_group, top_indices
from scoring.retrieval.batch import PageBatch
from scoring.retrieval.documents import ProfileTexts
from scoring.retrieval.retriever import Candidates
from scoring.text.language import DEFAULT
from scoring.text.segmentation import Sentences, is_all_in, split_sentences

if TYPE_CHECKING:
    from scoring.retrieval.concept_matrix import ConceptMatrix

# The more pairs of sentences there are, the higher the best scores by chance. So the floor rises from so many on.
FEW_PAIRS, FLOOR_RISE = 20_000, 0.008  # for each e-fold
RUNNER_UP = 1.3  # times the floor, for all profiles but the best, or each would be verified at its own cost
_BLOCK = 128  # sentences of the page that are searched at once
_MIXED = -1  # in place of a language


@dataclass(frozen=True)
class SearchEffort:
    """Bounds the work for a page, however much is registered."""

    postings: int  # read for each of its sentences; up to three times as many in a large index
    rescored: int  # the best sentences among those, which are then scored in full and with their neighbours
    shortest: int  # words of a sentence that is searched for
    floor: float


THOROUGH = SearchEffort(postings=4000, rescored=10, shortest=0, floor=0.088)
QUICK = SearchEffort(postings=1200, rescored=3, shortest=7, floor=0.118)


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
                # An English word is its own concept. Another language's may be nearest to the wrong one.
                nearest = 1 if texts.store.languages[number] == DEFAULT else 2
                owners, own, _ = model.concepts(sentences.quotes(text.text), nearest)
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

    def retrieve(self, page: Page, batch: PageBatch, *, exhaustive: bool) -> dict[int, ConceptCandidates]:
        if not (self._model and self._languages):
            return {}
        only = min(self._languages) if len(self._languages) == 1 else _MIXED
        if only != _MIXED and is_all_in(only, page.text, page.tokens):
            return {}
        sentences = split_sentences(page.text, page.tokens)
        effort = QUICK if page.bulk else THOROUGH
        if not len(foreign := np.flatnonzero((sentences.languages != only) & (sentences.lengths >= effort.shortest))):
            return {}
        on_page, sources, scores = self._search(page.text, sentences, foreign, effort)
        crowding = math.log(max(1, len(foreign) * self._first_sentences[-1] / FEW_PAIRS))
        floor = 0 if exhaustive else effort.floor + FLOOR_RISE * crowding
        found = {}
        by_profile = indices_by_group(self._first_sentences.searchsorted(sources, side="right") - 1)
        for rank, (number, own) in enumerate(sorted(by_profile.items(), key=lambda each: each[1][0])):
            if scores[own[0]] >= floor * (RUNNER_UP if rank else 1):
                local, firsts = sources[own] - self._first_sentences[number], self._indexes[number].first_sentences
                documents = firsts.searchsorted(local, side="right") - 1
                places = page.tokens.starts.searchsorted(sentences.starts[on_page[own]])
                columns = documents, places, on_page[own], local - firsts[documents], scores[own]
                found[number] = ConceptCandidates(*columns, floor, sentences, self._model)
        return found

    def _search(self, text: str, sentences: Sentences, wanted: Ints, effort: SearchEffort) -> tuple[Ints, Ints, Floats]:
        """Pairs of a wanted sentence and an indexed one, and their scores, the best first."""
        found = []
        for block in np.split(wanted, range(_BLOCK, len(wanted), _BLOCK)):
            quotes, languages = sentences.quotes(text, block), sentences.languages[block]
            rows, sources, scores = self._matrix.search(quotes, languages, effort.postings, effort.rescored)
            found.append((block[rows], sources, scores))
        on_page, sources, scores = (np.concatenate(column) for column in zip(*found, strict=True))
        order = top_indices(scores)
        return on_page[order], sources[order], scores[order]

    @cached_property
    def _matrix(self) -> "ConceptMatrix":
        from scoring.retrieval.concept_matrix import ConceptMatrix

        assert self._model
        return ConceptMatrix(
            self._model,
            concepts=np.concatenate([index.concepts for index in self._indexes]),
            sizes=np.concatenate([index.sizes for index in self._indexes], dtype=np.int64),
            languages=np.concatenate([index.languages for index in self._indexes]),
            texts=group_numbers(np.concatenate([np.diff(index.first_sentences) for index in self._indexes])),
        )
