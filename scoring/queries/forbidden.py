"""The words that a profile's owner has ruled out of every query."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from scoring.inputs import Profile
from scoring.numeric.arrays import Flags, Hashes, lookup
from scoring.queries.words import spellings
from scoring.text.spelling import fold
from scoring.text.tokens import Tokens, tokenize

MIN_COMPOUND_PART = 5

_folded = lru_cache(maxsize=1 << 16)(fold)


@dataclass(frozen=True)
class ForbiddenWords:
    """Struck words, and each word of a never-send term or a tripwire, in any inflection.

    The last two are secrets, so they are also recognised inside a compound: "falcon" rules out "BlueFalcon".
    """

    stems: Hashes
    compound_parts: re.Pattern[str] | None

    @classmethod
    def of(cls, profile: Profile, struck: Collection[str] = ()) -> "ForbiddenWords":
        secrets = [phrase for term in profile.terms if term.never_send for phrase in (term.words, *term.aliases)]
        secrets += [phrase for tripwire in profile.tripwires for phrase in tripwire.phrases]
        secret_words = {word for phrase in secrets for word in _telling_words(phrase)}
        parts = sorted(folded for word in secret_words if len(folded := fold(word)) >= MIN_COMPOUND_PART)
        stems = np.unique(tokenize(" ; ".join([*secret_words, *struck])).stems)
        return cls(stems, re.compile("|".join(map(re.escape, parts))) if parts else None)

    def holds(self, query: str) -> bool:
        return bool(self.words_in(query))

    def words_in(self, query: str) -> list[str]:
        """The query's forbidden words, as it spells them."""
        if not len(self.stems):
            return []
        tokens = tokenize(query)
        words = spellings(query, tokens)
        return [words[place] for place in np.flatnonzero(self.among(tokens, words))]

    def among(self, tokens: Tokens, words: Sequence[str]) -> Flags:
        found = lookup(self.stems, tokens.stems)[1]
        if (parts := self.compound_parts) and parts.search(" ".join(map(_folded, words))):
            found |= np.fromiter((bool(parts.search(_folded(word))) for word in words), np.bool_, len(tokens))
        return found


def _telling_words(phrase: str) -> list[str]:
    """The "of" in "Bank of Erewhon" stays free, but a code name made only of stop words does not."""
    tokens = tokenize(phrase)
    return spellings(phrase, tokens.content() or tokens)
