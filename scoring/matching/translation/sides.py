"""The two sides of a translation: the sentences of a page, and those of a document."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.matching.span import TextSpan
from scoring.matching.translation.similarity import Stretch
from scoring.matching.verifier import MatchContext
from scoring.multilingual.model import MultilingualModel
from scoring.numeric.arrays import Flags
from scoring.text.segmentation import Sentences, split_sentences
from scoring.text.tokens import Tokens

MAX_CLAIMED = 0.2  # of the words of a sentence that can still be paired; a quotation would pass for its own translation


@dataclass(frozen=True)
class Side:
    """A text's sentences, by their numbers. Each is encoded when it is first needed."""

    text: str
    tokens: Tokens
    sentences: Sentences
    model: MultilingualModel
    claimed: Flags | None = None  # the words that other matches explain

    @classmethod
    def of_document(cls, context: MatchContext, document: int, model: MultilingualModel) -> "Side":
        return cls(*context.documents.text(document), context.documents.derived(_split, document), model)

    def __getitem__(self, numbers: range) -> Stretch:
        texts: Sequence[str] = self.sentences.quotes(self.text, slice(numbers.start, numbers.stop))
        return Stretch(" ; ".join(texts), list(map(self.model.encode, texts)))

    def is_free(self, numbers: range) -> bool:
        """Whether there are such sentences, and they can be paired."""
        if numbers.start < 0 or numbers.stop > len(self.sentences):
            return False
        return self.claimed is None or all(
            np.count_nonzero(words := self.claimed[self.words(range(number, number + 1))]) < MAX_CLAIMED * len(words)
            for number in numbers
        )

    def offsets(self, numbers: range) -> tuple[int, int]:
        """In characters."""
        return int(self.sentences.starts[numbers.start]), int(self.sentences.ends[numbers.stop - 1])

    def words(self, numbers: range) -> slice:
        return slice(*self.tokens.starts.searchsorted(self.offsets(numbers)).tolist())


def _split(document: TextSpan) -> Sentences:
    return split_sentences(document.text, document.tokens)
