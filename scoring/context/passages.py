"""The parts of a page that the graphs score: overlapping passages, and of a long page only the most promising."""

from dataclasses import dataclass

import numpy as np

from scoring.context.corpus import PASSAGE_WORDS, spell
from scoring.inputs import Page
from scoring.numeric.arrays import Floats, Hashes, Ints
from scoring.numeric.groups import top_indices
from scoring.numeric.sequences import running_sums
from scoring.results import Offsets
from scoring.text.tokens import Tokens

MOST_PASSAGES = 16


@dataclass(frozen=True)
class CandidatePassages:
    text: str
    tokens: Tokens  # the passages' content words, end to end
    passage: Ints  # of each word

    @classmethod
    def of(cls, page: Page, promise: Floats) -> "CandidatePassages":
        """`promise` is a quick estimate of each content word's score. The page must have such a word."""
        width = min(PASSAGE_WORDS, len(page.content))
        last = len(page.content) - width
        starts = np.append(np.arange(0, last, PASSAGE_WORDS // 2), last)
        sums = running_sums(promise)
        starts = np.sort(starts[top_indices(sums[starts + width] - sums[starts], MOST_PASSAGES)])
        positions = (starts[:, None] + np.arange(width)).ravel()
        return cls(page.text, page.content[positions], np.arange(len(starts)).repeat(width))

    def __len__(self) -> int:
        return int(self.passage[-1]) + 1

    @property
    def stems(self) -> Hashes:
        return self.tokens.stems

    def window(self, passage: int) -> Offsets:
        """Where a passage starts and ends, in characters."""
        tokens = self.tokens[self.passage == passage]
        return int(tokens.starts[0]), int(tokens.ends[-1])

    def spell(self, start: int, length: int = 1) -> str:
        return spell(self.text, self.tokens, start, length)
