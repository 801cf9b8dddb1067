"""The passage in which a page comes closest to a document, and the measures by which the classifier judges it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.arrays import Flags, Hashes, spread
from scoring.passages.copies import Runs, shared_runs
from scoring.passages.excerpt import Excerpt
from scoring.passages.leaks import Leak
from scoring.passages.rewording.gains import Gains, best_stretch, best_sum, gains, ordered_gains
from scoring.text.language import root_rarities

MIN_TELLING_WORDS = 4  # a standard clause shares none, however long it is
ORDINARY, RARE = 6.0, 10.5  # nats of surprise
MARGIN = 6  # words on either side, since a passage's stop words run on past its last content word


@dataclass(frozen=True)
class Resemblance:
    document: int
    page: Excerpt
    source: Excerpt
    same: Flags
    forward: Gains
    backward: Gains
    stretch: slice  # content words of the page
    source_stretch: slice

    @classmethod
    def find(cls, document: int, page: Excerpt, source: Excerpt, free: Flags, floor: float) -> "Resemblance | None":
        """`free` marks the words of the page's excerpt that no other passage has claimed."""
        same = page.roots[:, None] == source.roots
        if best_sum(gains(same, page).total) < floor:  # most end here, before the cost of finding what is public
            return None
        same[~(page.private & free & ~page.in_address)[page.content]] = False
        same[:, ~source.private[source.content]] = False
        forward = gains(same, page)
        stretch = best_stretch(forward.total)
        if forward.total[stretch].sum() < floor:
            return None
        telling = forward.shared & forward.fresh & (page.surprise > ORDINARY)
        if np.count_nonzero(telling[stretch]) < MIN_TELLING_WORDS:
            return None
        inside = np.zeros_like(same)
        inside[stretch] = same[stretch]
        backward = gains(inside.T, source)
        source_stretch = best_stretch(backward.total)
        if source_stretch.start == source_stretch.stop:
            return None
        return cls(document, page, source, same, forward, backward, stretch, source_stretch)

    @property
    def words(self) -> slice:
        return self.page.words(self.stretch)

    @property
    def source_words(self) -> slice:
        return self.source.words(self.source_stretch)

    def leak(self, confidence: float) -> Leak:
        """A copy is shown to the word, a rewording in full sentences."""
        words, source_words, verbatim = self.words, self.source_words, self._words_in_runs(5)
        if verbatim < words.stop - words.start:
            words, source_words = self.page.in_full_sentences(words), self.source.in_full_sentences(source_words)
        return Leak.between(
            self.page,
            words,
            self.source,
            source_words,
            document=self.document,
            verbatim=verbatim,
            confidence=confidence,
        )

    def measures(self, rivals: Sequence[Excerpt]) -> dict[str, float]:
        return self._likelihood() | self._vocabulary() | self._order() | self._kind_of_text() | self._lead(rivals)

    def _likelihood(self) -> dict[str, float]:
        # A word that continues a shared phrase ("prime minister") is less of a coincidence than it seems.
        continues = np.zeros(len(self.same), np.bool_)
        continues[1:] = (self.same[1:, 1:] & self.same[:-1, :-1]).any(axis=1) & (np.diff(self.page.content) == 1)
        return {
            "gain": self.forward.total[self.stretch].sum(),
            "lenient_gain": best_sum(np.maximum(self.forward.total, self.forward.total * 0.45)),
            "unordered_gain": self.forward.unordered[self.stretch].sum(),
            "gain_outside_phrases": (self.forward.total * ~continues)[self.stretch].sum(),
            "source_gain": self.backward.total[self.source_stretch].sum(),
            "length": self.stretch.stop - self.stretch.start,
            "source_length": self.source_stretch.stop - self.source_stretch.start,
        }

    def _vocabulary(self) -> dict[str, float]:
        shared, surprise = self.forward.shared[self.stretch], self.page.surprise[self.stretch]
        found = shared & self.forward.fresh[self.stretch]
        around = np.delete(self.forward.shared, self.stretch)
        in_language = root_rarities(self.page.language).of(self.page.roots[self.stretch]) * np.log(10)
        near = self.same[self.stretch, max(0, self.source_stretch.start - 8) : self.source_stretch.stop + 8]
        sentences = self.page.content_among(self.page.in_full_sentences(self.words))
        source_sentences = self.source.content_among(self.source.in_full_sentences(self.source_words))
        return {
            "sentences_shared": self.forward.shared[sentences].mean(),
            "source_sentences_shared": self.same[sentences, source_sentences].any(axis=0).mean(),
            "shared_words": found.sum(),
            "shared_share": shared.mean(),
            "shared_nearby": near.any(axis=1).mean(),
            "rare_shared": (found & (surprise > RARE)).sum(),
            "rare_missing": (~shared & (surprise > RARE + 1)).sum(),
            "shared_around": (around.sum() + 1) / (len(around) + 10),
            "jargon": (np.minimum(in_language, 13) - surprise)[shared].mean(),
        }

    def _order(self) -> dict[str, float]:
        same = self._stems[0][:, None] == self._stems[1]
        rows, columns = np.nonzero(same[self._around(MARGIN)])
        diagonals = np.bincount(columns - rows + len(same), minlength=3)
        return {
            "ordered_gain": best_sum(ordered_gains(same, self.page)[self._around(5 * MARGIN)]),
            "longest_run": self._runs.lengths.max(initial=1),
            "runs": len(self._runs.lengths),
            "words_in_runs": self._words_in_runs(3),
            # Swapping words for synonyms leaves the rest, stop words too, on one diagonal.
            "diagonal": np.convolve(diagonals, [1, 1, 1]).max() - 3 * len(rows) / len(self._stems[1]),
        }

    def _kind_of_text(self) -> dict[str, float]:
        starts = self.page.tokens.starts[self.page.content[self.stretch]][self.forward.shared[self.stretch]]
        initials = [self.page.text[start] for start in starts.tolist()]
        private = min(self.page.private[self.words].mean(), self.source.private[self.source_words].mean())
        return {
            "stock": self.page.stock_density[self.words].mean(),
            "public": 1 - private,
            "figures": sum(map(str.isdigit, initials)) / len(initials),
            "capitals": sum(map(str.isupper, initials)) / len(initials),
        }

    def _lead(self, rivals: Sequence[Excerpt]) -> dict[str, float]:
        """Wording that other documents or public text explain as well belongs to the field, not to this document."""
        own = self.forward.total[self.stretch]
        theirs = [gains(self.page.roots[:, None] == rival.roots, self.page).total[self.stretch] for rival in rivals]
        best = max(map(best_sum, theirs), default=0)
        return {
            "lead": own.sum() - best,
            "rival_share": best / own.sum(),
            "unrivalled_gain": (own - np.max([np.zeros(len(own)), *theirs], axis=0)).clip(0).sum(),
        }

    @cached_property
    def _stems(self) -> tuple[Hashes, Hashes]:
        """Of the page and of the source, with public words replaced by values that match nothing."""
        page = np.where(self.page.private, self.page.tokens.stems, 0)
        source = np.where(self.source.private, self.source.tokens.stems, 1)
        return page, source

    def _around(self, margin: int) -> slice:
        return slice(max(0, self.words.start - margin), self.words.stop + margin)

    @cached_property
    def _runs(self) -> Runs:
        return shared_runs(self._stems[0][self._around(MARGIN)], self._stems[1], 2)

    def _words_in_runs(self, shortest: int) -> int:
        long = self._runs.lengths >= shortest
        starts = self._runs.page_starts[long]
        return int(spread(starts, starts + self._runs.lengths[long], len(self._stems[0])).sum())
