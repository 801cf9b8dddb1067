"""Features of how alike two passages are in meaning: sentence by sentence, and word piece by word piece."""

import numpy as np

from scoring.matching.rewording.candidate import RewordingCandidate
from scoring.matching.rewording.encoder import Encoder
from scoring.matching.span import TextSpan
from scoring.numeric.arrays import Floats
from scoring.numeric.sequences import max_subarray_sum

PAGE_SENTENCES, SOURCE_SENTENCES = 8, 10  # at most
ALIKE_SENTENCES, ALIKE_PIECES = 0.5, 0.42  # cosines
CHAIN_SIMILARITY, CHAIN_GAP = 0.3, 0.08  # what each pair of pieces on a chain costs, and each piece that it skips


def semantic_features(found: RewordingCandidate, encoder: Encoder) -> dict[str, float]:
    page, core = _encode(found.page, found.words, PAGE_SENTENCES, encoder)
    source, source_core = _encode(found.source, found.source_words, SOURCE_SENTENCES, encoder)
    whole = _unit(np.vstack(page[core]).mean(axis=0)) @ _unit(np.vstack(source[source_core]).mean(axis=0))
    return {"cosine": float(whole)} | _by_sentence(page, source, core) | _by_piece(page, source, core)


def _encode(side: TextSpan, words: slice, most: int, encoder: Encoder) -> tuple[list[Floats], slice]:
    """The passage's sentences and one on either side, since a rewording reaches further than its shared words do.

    The slice selects the passage's own.
    """
    own, bounds = side.sentences(words), side.sentence_bounds
    first = max(0, own.start - 1)
    numbers = range(first, min(own.stop + 1, first + most, len(bounds) - 1))
    vectors = [encoder.encode(side.quote(slice(bounds[number], bounds[number + 1]))) for number in numbers]
    return vectors, slice(own.start - first, own.stop - first)


def _by_sentence(page: list[Floats], source: list[Floats], core: slice) -> dict[str, float]:
    rows, columns = (_unit(np.array([sentence.mean(axis=0) for sentence in side])) for side in (page, source))
    similarity = rows @ columns.T
    closest = similarity.max(axis=1)
    row, column = np.unravel_index(similarity.argmax(), similarity.shape)
    without_the_closest = np.delete(np.delete(similarity, row, axis=0), column, axis=1)
    return {
        "closest_sentence": closest.max(),
        "next_closest_sentence": without_the_closest.max(initial=0),
        "sentences_explained": closest[core].mean(),
        "alike_sentences": (closest - ALIKE_SENTENCES).clip(0).sum(),
        "same_subject": similarity.mean(),
    }


def _by_piece(page: list[Floats], source: list[Floats], core: slice) -> dict[str, float]:
    columns = _unit(np.vstack(source))
    similarity = [_unit(sentence) @ columns.T for sentence in page]
    inner = np.vstack([rows[1:-1] for rows in similarity])  # less the marks that open and close each sentence
    return {
        "pieces_explained": np.vstack(similarity[core]).max(axis=1).mean(),
        "alike_pieces": max_subarray_sum(inner.max(axis=1) - ALIKE_PIECES),
        "source_alike_pieces": max_subarray_sum(inner.max(axis=0, initial=0) - ALIKE_PIECES),
        "chain": _chain(inner),
    }


def _chain(similarity: Floats) -> float:
    """The score of the best local alignment, by Smith and Waterman's algorithm.

    `reached` is the row of best sums so far. Skipping along a row is a running maximum, once each column's cost of
    skipping to it has been added, and then taken off again.
    """
    best, reached = 0.0, np.zeros(similarity.shape[1] + 1)
    skipped = CHAIN_GAP * np.arange(similarity.shape[1])
    for row in similarity - CHAIN_SIMILARITY:
        step = np.maximum(reached[:-1] + row, reached[1:] - CHAIN_GAP).clip(0)
        reached[1:] = np.maximum.accumulate(step + skipped) - skipped
        best = max(best, step.max())
    return best


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return unit
