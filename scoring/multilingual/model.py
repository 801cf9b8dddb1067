"""paraphrase-multilingual-MiniLM-L12-v2, from the folder that `conversion` made."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from scoring.numeric import packing
from scoring.numeric.arrays import Floats, Ints, unit_vectors
from scoring.numeric.groups import group_numbers
from scoring.numeric.inference import open_session

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor

VERSION = 1  # raise it when the files change: they are then made again, and so are the indexes built with them
VOCABULARY_FILE, EMBEDDINGS_FILE = "sentencepiece.bpe.model", "embeddings.npy"
GRAPH_FILE, LEXICON_FILE = "transformer.onnx", "lexicon.bin"
FILES = (VOCABULARY_FILE, EMBEDDINGS_FILE, GRAPH_FILE, LEXICON_FILE)

OPENING, CLOSING = 1, 2  # the pieces around a sentence
MAX_PIECES = 126  # the model was trained on no longer sentences
CACHED_SENTENCES = 2000  # some 20 kB each
COMMON = 1.5  # nats of inverse frequency, below which a concept tells nothing

Pieces = NDArray[np.int32]


@dataclass(frozen=True)
class Lexicon:
    """The concepts nearest to each word piece of any language. A concept is an English stem or a number."""

    concepts: NDArray[np.uint16]  # a row for each piece, the nearest first; 0 where there is none
    weights: NDArray[np.float16]  # how near they are, from 0 to 1
    frequencies: Floats  # for each concept, the share of ordinary sentences that have it


@dataclass(frozen=True)
class EncodedSentence:
    """Unit vectors for a sentence's meaning, and for what each of its telling pieces adds to that."""

    meaning: Floats
    pieces: Floats  # each less the sentence's mean, which is mostly its subject
    weights: Floats  # of those pieces
    length: int  # in pieces, telling or not


def concept_weights(frequencies: Floats) -> Floats:
    """Inverse document frequencies, from the shares of sentences that have each concept."""
    weights: Floats = (-np.log(frequencies) - COMMON).clip(0).astype(np.float32)
    return weights


class MultilingualModel:
    """Each part is loaded when it is first needed, which pages in the documents' own language never do."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.encode = lru_cache(CACHED_SENTENCES)(self._encode)

    def __reduce__(self) -> tuple[type["MultilingualModel"], tuple[Path]]:
        return MultilingualModel, (self.folder,)

    def pieces(self, sentences: Sequence[str]) -> list[Pieces]:
        """One by one, since a batch would start a thread."""
        return [self.vocabulary.encode(one.encode(errors="replace"), return_type="numpy") for one in sentences]

    def concepts(self, sentences: Sequence[str], nearest: int | None = None) -> tuple[Ints, Ints, Floats]:
        """Each distinct concept of each sentence: the sentence's number, the concept, and how near a piece is to it."""
        each, lexicon = self.pieces(sentences), self.lexicon
        pieces = np.concatenate([np.zeros(0, np.int32), *each])
        concepts = lexicon.concepts.take(pieces, axis=0)[:, :nearest]
        weights = lexicon.weights.take(pieces, axis=0)[:, :nearest]
        # A positive float sorts as its bits do, so one sort leaves the nearest piece of each concept last.
        keys = group_numbers(list(map(len, each)))[:, None] << 16 | concepts
        packed = np.sort((keys << 16 | weights.view(np.uint16))[concepts > 0])
        packed = packed[np.diff(packed >> 16, append=-1) != 0]
        return packed >> 32, packed >> 16 & 0xFFFF, packed.astype(np.uint16).view(np.float16).astype(np.float32)

    def forward(self, pieces: NDArray[np.integer]) -> Floats:
        """The transformer's output: a vector for each piece of each row."""
        vectors: Floats = self._session.run(None, {"embeddings": self.embeddings(pieces)})[0]
        return vectors

    def embeddings(self, pieces: NDArray[np.integer] | slice) -> Floats:
        """The transformer's input for these pieces."""
        rows = self._embeddings[pieces]
        vectors: Floats = rows["values"] * rows["scale"]
        return vectors

    def _encode(self, sentence: str) -> EncodedSentence:
        pieces = self.pieces([sentence])[0][:MAX_PIECES]
        [vectors] = self.forward(np.array([[OPENING, *pieces, CLOSING]]))
        mean, weights = vectors.mean(axis=0), self._piece_weights[pieces]
        telling = unit_vectors(vectors[1:-1][weights > 0] - mean).astype(np.float16)
        return EncodedSentence(unit_vectors(mean), telling, weights[weights > 0], len(pieces))

    @cached_property
    def _piece_weights(self) -> Floats:
        by_concept = concept_weights(self.lexicon.frequencies + 1e-3)
        by_concept[0] = 0
        return by_concept[self.lexicon.concepts[:, 0]]

    @cached_property
    def lexicon(self) -> Lexicon:
        return packing.unpack(Lexicon, (self.folder / LEXICON_FILE).read_bytes())

    @cached_property
    def vocabulary(self) -> "SentencePieceProcessor":
        from sentencepiece import SentencePieceProcessor

        return SentencePieceProcessor(model_file=str(self.folder / VOCABULARY_FILE))

    @cached_property
    def _embeddings(self) -> NDArray[Any]:
        """Mapped, so that all processes share the few rows that are used."""
        return np.asarray(np.load(self.folder / EMBEDDINGS_FILE, mmap_mode="r"))

    @cached_property
    def _session(self) -> Any:
        return open_session(self.folder / GRAPH_FILE)
