"""The context of key terms, by CoBAn's equation 2: words that stand near them in the documents, and not in public."""

from dataclasses import dataclass

import numpy as np

from scoring.context.corpus import TrainingCorpus
from scoring.context.graph.graph import surroundings
from scoring.context.graph.negative_sampling import NegativeSamples
from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, group_starts, lookup
from scoring.numeric.groups import ranks_in_group, top_indices

MOST_EDGES = 128  # of a node
MOST_CONTEXT_WORDS = 200_000  # with MOST_NODES, this keeps an edge's number within 32 bits
MOST_STRENGTH = 255  # percent, so that it fits a byte
_ROUNDING = 1e-6


@dataclass(frozen=True)
class _SectionOccurrences:
    """Terms or pairs of them, each once in a section."""

    things: Ints
    sections: Ints


class ContextTermFinder:
    """Finds the context terms of a corpus's key terms: single words within `reach` of them."""

    def __init__(self, corpus: TrainingCorpus, reach: int, struck: Hashes) -> None:
        stems, counts = np.unique(corpus.tokens.stems[corpus.confidential[corpus.section]], return_counts=True)
        commonest = stems[np.sort(top_indices(counts, MOST_CONTEXT_WORDS))]
        self.words = commonest[~np.isin(commonest, struck)]
        places, usable = lookup(self.words, corpus.vocabulary)
        self._text = np.where(usable, places, -1)[corpus.words]  # the corpus as places among `words`
        self._corpus, self._reach = corpus, reach

    def edges(self, keys: Ints, negatives: NegativeSamples) -> tuple[Ints, Ints, Ints]:
        """For each of the strongest edges: its place among `keys`, its place among `words`, and its percent."""
        alone, together = self._occurrences(keys, negatives.own)
        public_alone, public_together = self._occurrences(keys, ~self._corpus.confidential)
        pairs, counts = np.unique(together.things, return_counts=True)
        key, word = np.divmod(pairs, len(self.words))
        public_pairs, shared = lookup(pairs, public_together.things)
        scores = context_scores(
            counts,
            np.bincount(alone.things)[key],
            negatives.count(public_pairs[shared], public_together.sections[shared], len(pairs)),
            negatives.count(public_alone.things, public_alone.sections, len(keys))[key],
            negatives.weights,
        )
        strengths = np.ceil(100 * scores - _ROUNDING).clip(0, MOST_STRENGTH).astype(np.int64)
        strongest_first = np.argsort(key * (MOST_STRENGTH + 1) - strengths, kind="stable")  # within each key
        kept = strongest_first[(ranks_in_group(key) < MOST_EDGES) & (strengths[strongest_first] > 0)]
        return key[kept], word[kept], strengths[kept]

    def _occurrences(self, keys: Ints, sections: Flags) -> tuple[_SectionOccurrences, _SectionOccurrences]:
        """Of the keys in these sections, and of their pairs with a word: key * len(words) + word."""
        corpus, terms = self._corpus, self._corpus.terms
        occurrences, key = terms.occurrences(keys, sections)
        which, near = surroundings(terms.starts[occurrences], terms.lengths[occurrences], corpus.section, self._reach)
        word = self._text[near]
        pairs, usable = key[which] * len(self.words) + word, word >= 0
        return self._once(key, terms.sections[occurrences]), self._once(pairs[usable], corpus.section[near[usable]])

    def _once(self, things: Ints, sections: Ints) -> _SectionOccurrences:
        packed = np.sort(things * len(self._corpus) + sections)
        return _SectionOccurrences(*np.divmod(packed[group_starts(packed)], len(self._corpus)))


def context_scores(together: Ints, alone: Ints, public_together: Ints, public_alone: Ints, weights: Floats) -> Floats:
    """Equation 2, from counts of sections with both terms and with the key term. Public ones have a column a tier."""
    scores: Floats = ((together / alone)[:, None] - public_together / np.maximum(public_alone, 1)) @ weights
    return scores
