"""Derives a dictionary from the model: for each word piece, the English words that lie nearest to it.

The transformer's output for a lone piece is alike across languages, but running all 250,000 takes over a minute. So a
linear map from input to output is fitted on a sample of them, by ridge regression. It retrieves no worse.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from wordfreq import top_n_list

from scoring.multilingual.model import OPENING, Lexicon, MultilingualModel
from scoring.numeric.arrays import Floats, Ints, unit_vectors
from scoring.text.tokens import tokenize

SAMPLE_STEP = 10  # every tenth piece goes through the transformer
RIDGE = 0.01
DIMENSIONS = 256
ENGLISH_WORDS = 40_000
NEAREST, MIN_COSINE = 3, 0.2  # concepts of one piece
SENTENCE_PIECES = 30  # in an ordinary sentence

_WORD_START = "▁"
_BATCH = 256


def build_lexicon(model: MultilingualModel) -> Lexicon:
    numbers = np.arange(model.vocabulary.vocab_size())
    spellings = model.vocabulary.id_to_piece(numbers.tolist())
    space = _SharedSpace(model, numbers[::SAMPLE_STEP])
    pivots, meanings = _pivots(spellings)
    targets = space.vectors(pivots).T.copy()
    found = [_nearest(space.vectors(batch) @ targets) for batch in _batches(numbers)]
    nearest, cosines = (np.concatenate(column) for column in zip(*found, strict=True))
    is_word = np.array([any(map(str.isalnum, spelling)) and spelling[0] != "<" for spelling in spellings])
    concepts = meanings[nearest] * (is_word[:, None] & (cosines > MIN_COSINE))
    chances = np.exp(model.vocabulary.get_score(numbers.tolist()))
    frequencies = 1 - np.exp(-SENTENCE_PIECES * np.bincount(concepts[:, 0], chances, meanings.max() + 1))
    return Lexicon(concepts.astype(np.uint16), np.sqrt(cosines.clip(0, 1)).astype(np.float16), frequencies)


class _SharedSpace:
    """Maps a piece's input embedding to an estimate of the transformer's output for it, whitened."""

    def __init__(self, model: MultilingualModel, sample: Ints) -> None:
        self._model, self._centre = model, model.embeddings(sample).mean(axis=0)
        alone = np.stack([np.full_like(sample, OPENING), sample], axis=1)
        inputs = self._inputs(sample)
        outputs = np.concatenate([model.forward(batch).mean(axis=1) for batch in _batches(alone)])
        outputs = unit_vectors((outputs - outputs.mean(axis=0)) @ _whitening(outputs, 0.5))
        mapping = np.linalg.solve(inputs.T @ inputs + RIDGE * np.eye(inputs.shape[1]), inputs.T @ outputs)
        self._mapping = (mapping @ _whitening(inputs @ mapping, 0.1)[:, -DIMENSIONS:]).astype(np.float32)

    def vectors(self, pieces: Ints) -> Floats:
        return unit_vectors(self._inputs(pieces) @ self._mapping)

    def _inputs(self, pieces: Ints) -> Floats:
        return unit_vectors(self._model.embeddings(pieces) - self._centre)


def _whitening(vectors: Floats, power: float) -> Floats:
    """Onto the principal components, the strongest last. A power of 0.5 gives them all about the same variance."""
    variances, components = np.linalg.eigh(np.cov(vectors.T))
    matrix: Floats = components / (variances + 0.05 * variances.mean()) ** power
    return matrix


def _pivots(spellings: Sequence[str]) -> tuple[Ints, Ints]:
    """The pieces that are English words or numbers, and the concept of each, from 1. Those of one stem share theirs."""
    numbers = {spelling[1:]: number for number, spelling in enumerate(spellings) if spelling[0] == _WORD_START}
    listed = (word for word in top_n_list("en", ENGLISH_WORDS) if word.isalpha() and len(word) > 2)
    words = [form for word in listed if (form := word if word in numbers else word.title()) in numbers]
    words += [word for word in numbers if word.isascii() and word.isdigit()]
    concepts: dict[int, int] = {}
    meanings = [concepts.setdefault(int(tokenize(word).stems[0]), len(concepts) + 1) for word in words]
    return np.array([numbers[word] for word in words]), np.array(meanings)


def _nearest(cosines: Floats) -> tuple[Ints, Floats]:
    """The highest columns of each row, and their values. For so few, this is quicker than partitioning."""
    rows, columns, values = np.arange(len(cosines)), [], []
    for _ in range(NEAREST):
        columns.append(best := cosines.argmax(axis=1))
        values.append(cosines[rows, best])
        cosines[rows, best] = -1
    return np.stack(columns, axis=1), np.stack(values, axis=1)


def _batches(rows: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    return np.split(rows, range(_BATCH, len(rows), _BATCH))
