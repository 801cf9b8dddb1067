"""How much a word would tell about its document, if a search engine saw it."""

from dataclasses import dataclass
from functools import cache
from itertools import repeat

import numpy as np

from scoring.numeric.arrays import Flags, Floats
from scoring.queries.words import WordGap, WordShape, WrittenWords
from scoring.text.language import UNKNOWN_RARITY

# Shares of a language's running text. In English they are made up by about 1,000 and 4,000 words.
EVERYDAY_SHARE = 0.70
BLAND_SHARE = 0.845
MAX_RARITY = 5.5

UNLISTED_RARITY, RARITY_A_LETTER = 2.0, 0.35  # in a language that no list knows

RARITY_COST = 3.0  # for each power of ten by which a word is rarer than the everyday ones
TOPIC_COST = 1.0
TOPIC_REPEATS, TOPIC_EXCESS = 3, 20  # the least uses of a topic, and how many times more than usual they are
# Common enough, but a stream of queries that held them would show what is going on.
_CHARGED = """acquire acquisition bankruptcy breach bribe classified confidential corruption fraud hack investigation
    lawsuit layoff merger redundancy resign scandal secret takeover betrug entlassung geheim insolvenz übernahme"""
_GERMAN_ARTICLES = frozenset({"der", "die", "das", "dem", "den", "des", "ein", "eine", "einem", "einen", "einer", "im"})


@dataclass(frozen=True)
class _Vocabulary:
    """Rarities of words as spelt, since "worryingly" tells more than its stem."""

    rarities: dict[str, float]
    everyday: float
    bland: float


def costs(words: WrittenWords) -> Floats:
    """0 for an everyday word, more for a less usual one, and infinite for a rare or charged word or a possible name."""
    vocabulary = _vocabulary(words.language)
    rarities = _rarities(words, vocabulary)
    graded = RARITY_COST * (rarities - vocabulary.everyday).clip(0) + TOPIC_COST * _topical(words)
    bland = (rarities <= vocabulary.bland) & ~words.one_of(_CHARGED)
    return np.where(bland & _no_name(words, rarities <= vocabulary.everyday), graded, np.inf)


@cache
def _vocabulary(language: str) -> _Vocabulary:
    """Lines drawn by share of text are fair to languages that have many forms for each word."""
    from wordfreq import get_frequency_dict

    listed = get_frequency_dict(language, "small")
    frequencies = np.array(list(listed.values()))
    rarities = -np.log10(frequencies)
    lines = rarities.take(frequencies.cumsum().searchsorted([EVERYDAY_SHARE, BLAND_SHARE]), mode="clip")
    everyday, bland = np.minimum(lines, MAX_RARITY).tolist()
    return _Vocabulary(dict(zip(listed, rarities.tolist(), strict=True)), everyday, bland)


def _rarities(words: WrittenWords, vocabulary: _Vocabulary) -> Floats:
    if np.median(words.rarities) >= UNKNOWN_RARITY:
        # No list knows this language. In every language, the short words are the common ones.
        return UNLISTED_RARITY + RARITY_A_LETTER * (words.tokens.ends - words.tokens.starts)
    listed = map(vocabulary.rarities.get, map(str.casefold, words.spellings), repeat(UNKNOWN_RARITY))
    # The lists keep "didn't" and Chinese words whole, and Arabic and Hebrew ones without their vowels.
    by_stem = words.tokens.stop | (words.shapes == WordShape.UNSPACED) | (words.shapes == WordShape.CASELESS)
    return np.where(by_stem, words.rarities, np.fromiter(listed, np.float64, len(words)))


def _no_name(words: WrittenWords, everyday: Flags) -> Flags:
    shapes = words.shapes
    plain: Flags = (shapes == WordShape.LOWER) | (shapes == WordShape.CASELESS) | (shapes == WordShape.UNSPACED)
    plain |= (shapes == WordShape.CAPITALISED) & words.tokens.stop & (words.gaps[:-1] >= WordGap.FULL_STOP)
    plain |= words.shouted & everyday
    return plain | _german_noun(words) if words.language == "de" else plain


def _german_noun(words: WrittenWords) -> Flags:
    """German gives every noun a capital. One that follows an article, and no other follows, is seldom a name."""
    after_article = np.array([False, *(word.lower() in _GERMAN_ARTICLES for word in words.spellings[:-1])])
    alone = np.append(words.shapes[1:] == WordShape.LOWER, True) | (words.gaps[1:] > WordGap.SPACE)
    noun: Flags = (words.shapes == WordShape.CAPITALISED) & after_article & alone
    return noun


def _topical(words: WrittenWords) -> Flags:
    """A word that the document keeps repeating is its subject, however common it is elsewhere."""
    _, which, counts = np.unique(words.tokens.stems, return_inverse=True, return_counts=True)
    repeats, expected = counts[which], len(words) * 10.0**-words.rarities
    topical: Flags = (repeats >= np.maximum(TOPIC_REPEATS, TOPIC_EXCESS * expected)) & ~words.tokens.stop
    return topical
