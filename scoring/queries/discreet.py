"""Discreet queries: quoted phrases of neutral words, which together single out a page and say nothing of it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scoring.numeric.arrays import Flags, Ints, interval_mask
from scoring.queries.narrowness import narrowness
from scoring.queries.placing import REACH, DraftQuery, thin
from scoring.queries.wordlist import WordList, word_list
from scoring.queries.words import WordGap, WordShape, WrittenWords

# Distances in words.
WINDOW = 55  # every stretch this long holds a whole query, if it has the words for one
MIN_STEP = 8  # between the starts of two queries, unless a window has no other way to get one
MAX_PHRASE_WORDS = 10

MAX_PHRASES = 6
MAX_WORDS, MAX_CHARACTERS = 28, 200  # of a query; search engines drop what goes beyond their limits
MIN_PHRASE = 0.8  # this and the rest: narrowness
MAX_PHRASE = 3.8  # what one phrase counts for, since even a long one may be a set expression
MIN_JOINT, ENOUGH, SURE = 5.0, 9.0, 11.0


class _Phrase(NamedTuple):
    first: int
    stop: int
    text: str
    narrowness: float


def discreet_queries(words: WrittenWords, usable: Flags, limit: int) -> list[DraftQuery]:
    listed = word_list(words.language)
    phrases = _phrases(words, usable & _neutral(words, listed), listed)
    chosen = list(_one_for_each_window(words, phrases))
    drafts = [_draft(words, each) for each in chosen]
    overall = _narrowest(phrases, SURE)
    if max(map(_joint, chosen), default=0) < min(_joint(overall), SURE) and _joint(overall) >= MIN_JOINT:
        # No passage is narrow for certain. Phrases from all over still find a whole copy, though no excerpt.
        drafts.append(DraftQuery(_text(overall), overall[0].first, overall[0].stop - 1, math.inf))
    return [drafts[kept] for kept in thin(np.array([draft.worth for draft in drafts]), limit).tolist()]


def _neutral(words: WrittenWords, listed: WordList) -> Flags:
    """True at each listed word, unless a capital makes it a possible name, as in "Will" or "US"."""
    if listed.unspaced:
        spans = np.array([run.span() for run in listed.runs.finditer(words.text)], np.int64).reshape(-1, 2)
        firsts, stops = words.tokens.starts.searchsorted(spans[:, 0]), words.tokens.ends.searchsorted(spans[:, 1] + 1)
        return interval_mask(firsts, np.maximum(firsts, stops), len(words))
    neutral = np.fromiter((spelling.lower() in listed.words for spelling in words.spellings), np.bool_, len(words))
    opens_sentence = (words.shapes == WordShape.CAPITALISED) & (words.gaps[:-1] >= WordGap.FULL_STOP)
    plain = (words.shapes == WordShape.LOWER) | (words.shapes == WordShape.CASELESS) | opens_sentence | words.shouted
    for first, stop in zip(*_runs(words.gaps[1:] == WordGap.JOINER), strict=True):  # "won't" is listed, "won" is not
        neutral[first : stop + 1] = (
            listed.holds(words.phrase(first, stop + 1).lower()) and plain[first : stop + 1].all()
        )
    flags: Flags = neutral & plain
    return flags


def _phrases(words: WrittenWords, neutral: Flags, listed: WordList) -> list[_Phrase]:
    """The runs of neutral words within a paragraph that are worth quoting, in the text's order."""
    goes_on = neutral & np.append(False, neutral[:-1]) & ~np.isin(words.gaps[:-1], (WordGap.SYMBOL, WordGap.PARAGRAPH))
    places = np.arange(len(words))
    into_run = places - np.maximum.accumulate(np.where(goes_on, 0, places))
    goes_on &= into_run % MAX_PHRASE_WORDS > 0
    firsts, stops = np.flatnonzero(neutral & ~goes_on), np.flatnonzero(neutral & ~np.append(goes_on[1:], False)) + 1
    values = narrowness(words, firsts, stops)
    fit = (values >= MIN_PHRASE) & (words.gaps[firsts] != WordGap.JOINER) & (words.gaps[stops] != WordGap.JOINER)
    spans = zip(firsts[fit].tolist(), stops[fit].tolist(), values[fit].tolist(), strict=True)
    phrases = (_Phrase(first, stop, words.phrase(first, stop).lower(), value) for first, stop, value in spans)
    return [phrase for phrase in phrases if all(map(listed.holds, phrase.text.split()))]


def _one_for_each_window(words: WrittenWords, phrases: Sequence[_Phrase]) -> Iterator[list[_Phrase]]:
    """Greedy interval cover: the first window without a query gets the latest narrow one, which serves most others."""
    window, step = words.in_tokens(WINDOW), words.in_tokens(MIN_STEP)
    firsts, stops = [phrase.first for phrase in phrases], [phrase.stop for phrase in phrases]
    start, last_start = 0, max(0, len(words) - window)
    while start <= last_start:
        low, high = bisect_left(firsts, start), bisect_right(stops, start + window)
        chosen: list[_Phrase] = []
        for at in reversed(range(low, high)):
            if _joint(chosen) >= (MIN_JOINT if firsts[at] < start + step else ENOUGH):
                break
            chosen = _narrowest(phrases[at:high], ENOUGH)
        if _joint(chosen) >= MIN_JOINT:
            yield chosen
            start = min(chosen).first + 1
        elif high < len(phrases):
            start = stops[high] - window  # as far as lets one more phrase in
        else:
            return


def _narrowest(phrases: Sequence[_Phrase], enough: float) -> list[_Phrase]:
    """The fewest distinct phrases that are narrow enough together, or as many as fit in a query."""
    chosen: list[_Phrase] = []
    text = ""
    for phrase in sorted(phrases, key=lambda phrase: -phrase.narrowness):
        longer = f"{text} {phrase.text}"
        if len(chosen) == MAX_PHRASES or longer.count(" ") > MAX_WORDS or len(longer) > MAX_CHARACTERS:
            break
        if f" {phrase.text} " not in f"{text} ":
            chosen, text = [*chosen, phrase], longer
            if _joint(chosen) >= enough:
                break
    return chosen


def _joint(phrases: Sequence[_Phrase]) -> float:
    return sum(min(phrase.narrowness, MAX_PHRASE) for phrase in phrases)


def _text(phrases: Sequence[_Phrase]) -> str:
    """In alphabetical order, which hides the order that they have in the document."""
    return " ".join(sorted(f'"{phrase.text}"' for phrase in phrases))


def _draft(words: WrittenWords, phrases: Sequence[_Phrase]) -> DraftQuery:
    first, last = min(phrases).first, max(phrases).stop - 1
    middle, reach = (first + last) // 2, words.in_tokens(REACH)
    return DraftQuery(
        _text(phrases),
        max(0, min(first, middle - reach)),
        min(len(words) - 1, max(last, middle + reach)),
        min(_joint(phrases), ENOUGH) + phrases[0].narrowness,
    )


def _runs(flags: Flags) -> tuple[Ints, Ints]:
    """Where each run of True starts, and where it stops."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2], edges[1::2]
