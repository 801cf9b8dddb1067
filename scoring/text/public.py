"""Which words of a text repeat the owner's public text, and so are no evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from scoring.inputs import Document, Page
from scoring.numeric.arrays import Flags, Floats, Hashes, interval_mask, lookup, ngram_hashes
from scoring.numeric.groups import best_of_each, concatenate_hashes
from scoring.numeric.sequences import true_ranges
from scoring.text.tokens import Tokens

RUN = 8


def public_since(document: Document) -> float:
    return document.released.timestamp() if document.released else -np.inf


def timestamp(when: datetime | None) -> float:
    """As a timestamp. None means now."""
    return (when or datetime.now(UTC)).timestamp()


@dataclass(frozen=True)
class PublicTextIndex:
    """Hashes of public text, by default of its runs of eight words, with the time since when each is public."""

    hashes: Hashes  # sorted, each once
    since: Floats

    @classmethod
    def build(cls, texts: Sequence[Document]) -> "PublicTextIndex":
        each = [ngram_hashes(text.tokens.stems, RUN) for text in texts]
        since = np.array([public_since(text) for text in texts]).repeat([len(hashes) for hashes in each])
        return cls.earliest(concatenate_hashes(each), since)

    def __or__(self, other: "PublicTextIndex") -> "PublicTextIndex":
        return self.earliest(np.append(self.hashes, other.hashes), np.append(self.since, other.since))

    def holds(self, hashes: Hashes, when: float) -> Flags:
        places, known = lookup(self.hashes, hashes)
        known[known] = self.since[places[known]] <= when
        return known

    def cover(self, tokens: Tokens, when: float) -> Flags:
        """True at each word of a run that was public by then."""
        starts = np.flatnonzero(self.holds(ngram_hashes(tokens.stems, RUN), when))
        return interval_mask(starts, starts + RUN, len(tokens))

    def blanked_from(self, page: Page) -> Page:
        """The page with spaces in place of whatever was public when it was first seen. Offsets stay as they were."""
        if not len(self.hashes):
            return page
        tokens, pieces, done = page.tokens, [], 0
        for first, stop in true_ranges(self.cover(tokens, timestamp(page.first_seen))):
            start, end = max(done, int(tokens.starts[first])), int(tokens.ends[stop - 1])
            pieces += [page.text[done:start], " " * (end - start)]
            done = end
        return replace(page, text="".join(pieces) + page.text[done:]) if pieces else page

    @classmethod
    def earliest(cls, hashes: Hashes, since: Floats) -> "PublicTextIndex":
        kept = best_of_each(hashes, -since)
        return cls(hashes[kept], since[kept])
