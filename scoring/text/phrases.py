"""Finding a fixed set of phrases among a page's words: terms and their aliases, tripwires, cue phrases."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.numeric.arrays import MIXER, Flags, Hashes, Ints, group_starts, ngram_hashes
from scoring.numeric.groups import join
from scoring.numeric.windows import LANE
from scoring.text.tokens import Tokens, tokenize

_SIEVE_BITS = 12


@dataclass(frozen=True)
class PhraseOccurrences:
    """Where phrases stand among a text's words, ordered by kind and then position."""

    kinds: Ints
    positions: Ints
    lengths: Ints

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, which: Flags | Ints) -> "PhraseOccurrences":
        return PhraseOccurrences(self.kinds[which], self.positions[which], self.lengths[which])

    def spans(self, tokens: Tokens) -> list[tuple[int, int]]:
        """Their character offsets."""
        starts, ends = tokens.starts[self.positions], tokens.ends[self.positions + self.lengths - 1]
        return list(zip(starts.tolist(), ends.tolist(), strict=True))


@dataclass(frozen=True)
class PhraseIndex:
    """A set of phrases to search for. Each belongs to a numbered kind, such as a term with its aliases."""

    hashes: Hashes  # sorted
    kinds: Ints
    openers: Hashes  # each phrase's first stem
    lengths: tuple[int, ...]  # the distinct ones, longest first

    @classmethod
    def of(cls, spellings: Iterable[tuple[int, Hashes]]) -> "PhraseIndex":
        rows = {(phrase_hash(stems), kind, int(stems[0]), len(stems)) for kind, stems in spellings if len(stems)}
        hashes, kinds, openers, lengths = np.array(sorted(rows), np.uint64).reshape(-1, 4).T.copy()
        return cls(hashes, kinds.astype(np.int64), openers, tuple(sorted(set(lengths.tolist()), reverse=True)))

    def find(self, stems: Hashes) -> PhraseOccurrences:
        starts = np.flatnonzero(self._sieve.take(_slots(stems)))
        if not len(starts):
            return PhraseOccurrences(starts, starts, starts)
        # A row for each start, with the hash of its first word, its first two, and so on: as `ngram_hashes` makes them.
        lengths = np.array(self.lengths)
        prefixes = stems.take(starts[:, None] + np.arange(lengths[0]), mode="clip")
        for step in range(1, lengths[0]):
            prefixes[:, step] += prefixes[:, step - 1] * MIXER
        cells, phrases = join(self.hashes, prefixes[:, lengths - 1].ravel())
        row, column = np.divmod(cells, len(lengths))
        found = PhraseOccurrences(self.kinds[phrases], starts[row], lengths[column])
        found = found[found.positions + found.lengths <= len(stems)]
        found = found[found.kinds.argsort(kind="stable")]
        # "Acme" inside its alias "Acme Holdings" is one mention: it reaches no further than the one before.
        reach = np.maximum.accumulate(found.kinds * LANE + found.positions + found.lengths)
        return found[group_starts(reach)]

    @cached_property
    def _sieve(self) -> Flags:
        """By a stem's last bits, whether a phrase may open with it."""
        sieve = np.zeros(1 << _SIEVE_BITS, np.bool_)
        sieve[_slots(self.openers)] = True
        return sieve


def phrase_hash(stems: Hashes) -> int:
    return int(ngram_hashes(stems, len(stems))[0])


def stems_of(phrases: Sequence[str]) -> list[Hashes]:
    return [tokenize(phrase).stems for phrase in phrases]


def _slots(stems: Hashes) -> Ints:
    return stems.view(np.int64) & ((1 << _SIEVE_BITS) - 1)
