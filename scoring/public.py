"""Which words of a text repeat the owner's public text, and so are no evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from scoring.arrays import Flags, Floats, Hashes, lookup, runs, spread
from scoring.groups import best_of_each, end_to_end
from scoring.page import Page
from scoring.profile import Document
from scoring.sequences import marked_stretches
from scoring.text.tokens import Tokens

RUN = 8


def public_since(document: Document) -> float:
    return document.released.timestamp() if document.released else -np.inf


def moment(when: datetime | None) -> float:
    """As a timestamp. None means now."""
    return (when or datetime.now(UTC)).timestamp()


@dataclass(frozen=True)
class PublicRuns:
    """Every run of eight words in the public text, with the time since when it has been public."""

    hashes: Hashes  # sorted, each once
    since: Floats

    @classmethod
    def build(cls, texts: Sequence[Document]) -> "PublicRuns":
        each = [runs(text.tokens.stems, RUN) for text in texts]
        since = np.array([public_since(text) for text in texts]).repeat([len(hashes) for hashes in each])
        return cls._earliest(end_to_end(each), since)

    def __or__(self, other: "PublicRuns") -> "PublicRuns":
        return self._earliest(np.append(self.hashes, other.hashes), np.append(self.since, other.since))

    def cover(self, tokens: Tokens, when: float) -> Flags:
        """True at each word of a run that was public by then."""
        places, known = lookup(self.hashes, runs(tokens.stems, RUN))
        starts = np.flatnonzero(known)
        starts = starts[self.since[places[starts]] <= when]
        return spread(starts, starts + RUN, len(tokens))

    def blanked_from(self, page: Page) -> Page:
        """The page with spaces in place of whatever was public when it was first seen. Offsets stay as they were."""
        if not len(self.hashes):
            return page
        tokens, pieces, done = page.tokens, [], 0
        for first, stop in marked_stretches(self.cover(tokens, moment(page.first_seen))):
            start, end = max(done, int(tokens.starts[first])), int(tokens.ends[stop - 1])
            pieces += [page.text[done:start], " " * (end - start)]
            done = end
        return replace(page, text="".join(pieces) + page.text[done:]) if pieces else page

    @classmethod
    def _earliest(cls, hashes: Hashes, since: Floats) -> "PublicRuns":
        kept = best_of_each(hashes, -since)
        return cls(hashes[kept], since[kept])
