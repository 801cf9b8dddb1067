"""Which words of a text are probably names, of people, firms, places or projects."""

from functools import cache

import numpy as np

from scoring.numeric.arrays import Flags, Hashes, distinct, lookup
from scoring.text.boilerplate import vocabularies
from scoring.text.language import stem_rarities
from scoring.text.tokens import Tokens, tokenize

MIN_RARITY = 4.4  # a commoner word with a capital opens a sentence or a heading, or is a term that a contract defines
MIN_LETTERS = 3

# What stands in for a name that was blacked out.
_PLACEHOLDERS = """redacted withheld removed deleted omitted anonymised anonymized censored blank placeholder acme
    geschwärzt caviardé expurgé censurado omissis xyz"""


def names_in(text: str, tokens: Tokens, language: str) -> Flags:
    """Marks the rare words that the text never writes without a capital."""
    capital = np.array([text[start].isupper() for start in tokens.starts.tolist()], np.bool_)
    named = capital & ~tokens.stop & (tokens.ends - tokens.starts >= MIN_LETTERS)
    stems = tokens.stems[named]
    ordinary = lookup(distinct(tokens.stems[~capital]), stems)[1] | lookup(_no_names(), stems)[1]
    named[named] = ~ordinary & (stem_rarities(language).of(stems) >= MIN_RARITY)
    return named


@cache
def _no_names() -> Hashes:
    crosses = (letter * count for letter in "XYZ" for count in range(MIN_LETTERS, 40))
    return distinct(np.concatenate([tokenize(" ".join([_PLACEHOLDERS, *crosses])).stems, *vocabularies()]))
