"""The passage in which a page comes closest to a document: the words with the greatest log-likelihood ratio."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.decision import thresholds
from scoring.matching.passages import PassageMatch
from scoring.matching.rewording.likelihood import LikelihoodRatios, likelihood_ratios, ordered_likelihood_ratios
from scoring.matching.span import TextSpan
from scoring.numeric.arrays import Flags, Hashes
from scoring.numeric.sequences import SharedRuns, max_subarray, max_subarray_sum, shared_runs
from scoring.text.boilerplate import boilerplate_probability
from scoring.text.names import names_in

ORDINARY, RARE = 6.0, 10.5  # nats of surprise; a telling word has more than the first
MARGIN = 6  # words on either side, since a passage's stop words run on past its last content word
ORDER_MARGIN = 30  # words on either side in which a stretch in the same order may go on
VERBATIM_RUN = 5


@dataclass(frozen=True)
class RewordingCandidate:
    document: int
    page: TextSpan
    source: TextSpan
    same: Flags  # content words of the page by those of the source
    forward: LikelihoodRatios  # of the page's words, given the source
    backward: LikelihoodRatios  # of the source's words, given the page's passage
    stretch: slice  # content words of the page
    source_stretch: slice

    @classmethod
    def find(
        cls, document: int, page: TextSpan, source: TextSpan, free: Flags, floor: float
    ) -> "RewordingCandidate | None":
        """`free` marks the words of the page's span that no other passage has claimed. `floor` is the least ratio."""
        same = page.roots[:, None] == source.roots
        # Most end here, before the cost of finding what is public.
        if max_subarray_sum(likelihood_ratios(same, page).total) < floor:
            return None
        same[~(page.private & free & ~page.in_address)[page.content]] = False
        same[:, ~source.private[source.content]] = False
        forward = likelihood_ratios(same, page)
        stretch = max_subarray(forward.total)
        telling = forward.shared & forward.fresh & (page.surprise > ORDINARY)
        if forward.total[stretch].sum() < floor:
            return None
        is_standard = boilerplate_probability(page.boilerplate_density[page.content[stretch]]).any()
        least = thresholds.STANDARD_RARE_WORDS if is_standard else thresholds.REWORDING_RARE_WORDS
        if np.count_nonzero(telling[stretch]) < least:
            return None
        inside = np.zeros_like(same)
        inside[stretch] = same[stretch]
        backward = likelihood_ratios(inside.T, source)
        source_stretch = max_subarray(backward.total)
        if source_stretch.start == source_stretch.stop:
            return None
        found = cls(document, page, source, same, forward, backward, stretch, source_stretch)
        return None if found._is_set_phrase() else found

    def _is_set_phrase(self) -> bool:
        """Whether all that agrees is one sentence that anyone might write: "Terms of the deal were not disclosed"."""
        page, (start, _, length) = self.page, next(iter(self.runs), (0, 0, 0))
        if length not in thresholds.SET_PHRASE_WORDS:
            return False
        start += self.widened(MARGIN).start
        run = slice(start, start + length)
        inside, shared = page.content_among(run), self.forward.shared & self.forward.fresh
        beside = shared[self.stretch].sum() - shared[inside].sum()
        return bool(
            beside <= thresholds.BESIDE_SET_PHRASE
            and (page.surprise[inside] > RARE).sum() <= thresholds.SET_PHRASE_RARE_WORDS
            and not (page.is_number | names_in(page.text, page.tokens, page.language))[run].any()
            and self.ordered_gain < thresholds.SET_PHRASE_EVIDENCE
        )

    @property
    def words(self) -> slice:
        return self.page.words(self.stretch)

    @property
    def source_words(self) -> slice:
        return self.source.words(self.source_stretch)

    def widened(self, margin: int) -> slice:
        return slice(max(0, self.words.start - margin), self.words.stop + margin)

    @cached_property
    def stems(self) -> tuple[Hashes, Hashes]:
        """Of the page and of the source, with public words replaced by values that match nothing."""
        page = np.where(self.page.private, self.page.tokens.stems, 0)
        source = np.where(self.source.private, self.source.tokens.stems, 1)
        return page, source

    @cached_property
    def same_stems(self) -> Flags:
        """All words of the page by those of the source."""
        page, source = self.stems
        same: Flags = page[:, None] == source
        return same

    @cached_property
    def ordered_gain(self) -> float:
        """The log-likelihood ratio of the passage when its stop words count too, and all must keep their order."""
        return max_subarray_sum(ordered_likelihood_ratios(self.same_stems, self.page)[self.widened(ORDER_MARGIN)])

    @cached_property
    def runs(self) -> SharedRuns:
        """Of two words or more, that the passage shares with the source."""
        page, source = self.stems
        return shared_runs(page[self.widened(MARGIN)], source, 2)

    def words_in_runs(self, shortest: int) -> int:
        return self.runs[self.runs.lengths >= shortest].words_covered(len(self.page.tokens))

    def passage(self, confidence: float) -> PassageMatch:
        """A copy is shown to the word, a rewording in full sentences."""
        words, source_words, verbatim = self.words, self.source_words, self.words_in_runs(VERBATIM_RUN)
        if verbatim < words.stop - words.start:
            words, source_words = self.page.in_full_sentences(words), self.source.in_full_sentences(source_words)
        return PassageMatch.between(
            self.page,
            words,
            self.source,
            source_words,
            document=self.document,
            verbatim=verbatim,
            confidence=confidence,
        )
