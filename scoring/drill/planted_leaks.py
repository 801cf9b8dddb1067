"""Leaks made up from a document's own text, the same ones every time."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from scoring.inputs import Document
from scoring.numeric.arrays import Flags
from scoring.numeric.sequences import running_sums
from scoring.queries.words import WrittenWords

EXCERPT_WORDS = 50
SHORT_WORDS = 20
MAX_WHOLE_WORDS = 20_000
REPLACED_SHARE = 1 / 3
DROPPED_SHARE = 0.15
PIECE_WORDS = 3

# They stand in for synonyms. Meaning nothing in their place, they help the detectors less than real ones would.
_STAND_INS = ("matter", "certain", "various", "regard", "manner", "thing", "general", "concern", "kind", "usual")


class LeakKind(StrEnum):
    WHOLE = "whole"
    EXCERPT = "excerpt"
    SHORT = "short"
    REWORDED = "reworded"
    SCRAMBLED = "scrambled"


DESCRIPTIONS = {
    LeakKind.WHOLE: "The whole document",
    LeakKind.EXCERPT: f"{EXCERPT_WORDS} words",
    LeakKind.SHORT: f"{SHORT_WORDS} words",
    LeakKind.REWORDED: f"{EXCERPT_WORDS} words, reworded",
    LeakKind.SCRAMBLED: f"{EXCERPT_WORDS} words, reworded and shuffled",
}


@dataclass(frozen=True)
class PlantedLeak:
    kind: LeakKind
    text: str


def plant_leaks(document: Document, public: Flags, places: int) -> Iterator[PlantedLeak]:
    """One whole copy, and one of each other kind from so many places. Public words, being no leak, are passed over."""
    if public.all():
        return
    yield PlantedLeak(LeakKind.WHOLE, document.text[: document.tokens.ends[:MAX_WHOLE_WORDS][-1]])
    words, chance = WrittenWords.of(document.text, document.tokens), random.Random(0)
    length, short = (min(words.in_tokens(count), len(words)) for count in (EXCERPT_WORDS, SHORT_WORDS))
    for first in _places(public, length, places):
        middle = first + (length - short) // 2
        reworded = _reworded(words, first, first + length, chance)
        yield PlantedLeak(LeakKind.EXCERPT, _quoted(words, first, first + length))
        yield PlantedLeak(LeakKind.SHORT, _quoted(words, middle, middle + short))
        yield PlantedLeak(LeakKind.REWORDED, "".join(reworded))
        yield PlantedLeak(LeakKind.SCRAMBLED, "".join(_scrambled(reworded, words.in_tokens(PIECE_WORDS), chance)))


def _places(public: Flags, length: int, count: int) -> list[int]:
    """Where excerpts without a public word start, spread evenly."""
    seen = running_sums(public)
    starts = np.flatnonzero(seen[length:] == seen[:-length])
    count = min(count, math.ceil(2 * len(starts) / length))  # neighbours overlap by half at most
    return [int(starts[(2 * number + 1) * len(starts) // (2 * count)]) for number in range(count)]


def _quoted(words: WrittenWords, first: int, stop: int) -> str:
    return words.text[words.tokens.starts[first] : words.tokens.ends[stop - 1]]


def _reworded(words: WrittenWords, first: int, stop: int, chance: random.Random) -> list[str]:
    """Each word with what follows it. Like a person, it leaves names, figures and function words alone."""
    reworded = []
    for at in range(first, stop):
        word = words.spellings[at]
        ordinary = not words.tokens.stop[at] and word == word.lower() and word.isalpha()
        replaced = ordinary and chance.random() < REPLACED_SHARE
        reworded.append((chance.choice(_STAND_INS) if replaced else word) + (words.between[at : at + 1] or [" "])[0])
    return reworded


def _scrambled(words: list[str], piece: int, chance: random.Random) -> list[str]:
    pieces = [words[first : first + piece] for first in range(0, len(words), piece)]
    chance.shuffle(pieces)
    return [word for each in pieces for word in each if chance.random() >= DROPPED_SHARE]
