"""The embedding model, which tells whether two passages say the same thing in other words."""

from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from scoring.numeric.arrays import Floats
from scoring.numeric.inference import open_session

MAX_PIECES = 192
TOKENIZER_FILE, MODEL_FILE = "tokenizer.json", "onnx/model_quantized.onnx"


class Encoder(Protocol):
    def encode(self, text: str) -> Floats:
        """A vector for each word piece of the text, in its context."""


class OnnxEncoder:
    """all-MiniLM-L6-v2 from a folder. It is loaded when first needed, which on innocent pages is seldom."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def encode(self, text: str) -> Floats:
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: Floats = self._session.run(None, inputs)[0][0]
        return vectors

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER_FILE))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_PIECES)
        return tokenizer.compile()

    @cached_property
    def _session(self) -> Any:
        return open_session(self.folder / MODEL_FILE)
