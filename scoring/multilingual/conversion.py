"""Turns the publisher's weights into the files that `model` runs. It needs no PyTorch, and takes half a minute."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors import safe_open

from scoring.multilingual.graph import build_graph
from scoring.multilingual.lexicon import build_lexicon
from scoring.multilingual.model import EMBEDDINGS_FILE, GRAPH_FILE, LEXICON_FILE, MultilingualModel
from scoring.numeric import packing

_ROWS_AT_ONCE = 10_000


def convert(weights_file: Path, folder: Path) -> None:
    """The folder must hold the vocabulary already."""
    model = MultilingualModel(folder)
    with safe_open(weights_file, "numpy") as weights:
        onnx.save(build_graph(weights.get_tensor), folder / GRAPH_FILE)
        embeddings = weights.get_slice("embeddings.word_embeddings.weight")
        np.save(folder / EMBEDDINGS_FILE, _quantised(embeddings, model.vocabulary.vocab_size()))
    (folder / LEXICON_FILE).write_bytes(packing.pack(build_lexicon(model)))


def _quantised(embeddings: Any, pieces: int) -> NDArray[Any]:
    """A row of int8 values and their scale for each piece, in the vocabulary's own order."""
    table = np.empty(pieces + 1, [("values", np.int8, embeddings.get_shape()[1]), ("scale", np.float32, (1,))])
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = embeddings[start : min(start + _ROWS_AT_ONCE, len(table))]
        part = table[start : start + len(rows)]
        part["scale"] = np.abs(rows).max(axis=1, keepdims=True) / 127
        part["values"] = (rows / part["scale"]).round()
    # The model's rows begin <s>, <pad>, </s>, <unk>; the vocabulary begins <unk>, <s>, </s>.
    table[1:4] = table[[3, 0, 2]]
    return table[1:]
