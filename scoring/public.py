"""Which words of a text repeat the owner's public text, and so are no evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from scoring.arrays import Flags, Floats, Hashes, firsts, lookup, runs, spread
from scoring.profile import Document
from scoring.text.tokens import Tokens

RUN = 8


def public_since(document: Document) -> float:
    return document.released.timestamp() if document.released else -np.inf


def moment(when: datetime | None) -> float:
    return (when or datetime.now().astimezone()).timestamp()


@dataclass(frozen=True)
class PublicRuns:
    """Every run of eight words in the public text, with the time since when it has been public."""

    hashes: Hashes
    since: Floats

    @classmethod
    def build(cls, texts: Sequence[Document]) -> "PublicRuns":
        each = [runs(text.tokens.stems, RUN) for text in texts]
        hashes = np.concatenate([np.zeros(0, np.uint64), *each])
        since = (
            np.repeat([public_since(text) for text in texts], [len(part) for part in each]) if texts else np.zeros(0)
        )
        order = np.lexsort((since, hashes))
        order = order[firsts(hashes[order])]
        return cls(hashes[order], since[order])

    def cover(self, tokens: Tokens, when: float) -> Flags:
        places, known = lookup(self.hashes, runs(tokens.stems, RUN))
        starts = np.flatnonzero(known)
        starts = starts[self.since[places[starts]] <= when]
        return spread(starts, starts + RUN, len(tokens))
