"""Retrieves documents by their figures. A key is a figure's first three digits, alone or with a word that is near it.

Those digits are the same however the figure is grouped or scaled, so a page's figures are looked up without parsing.
An entry has the key in its high half, then 24 bits for the part of a document, and 8 for its weight.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from scoring.inputs import Document, Page
from scoring.numeric.arrays import MIXER, Flags, Floats, Hashes, Ints, group_starts, spaced
from scoring.numeric.groups import concatenate_hashes, group_numbers, indices_by_group
from scoring.numeric.sequences import running_sums
from scoring.retrieval.batch import PageBatch
from scoring.retrieval.documents import ProfileTexts
from scoring.retrieval.inverted_index import KEY_MASK, InvertedIndex
from scoring.retrieval.retriever import Candidates
from scoring.text.public import PublicTextIndex, public_since
from scoring.text.tokens import Tokens, padded_code_points

PART = 10_000  # words; a longer document is compared part by part
WINDOW = 120  # words of the page
REACH, DOCUMENT_REACH = 4, 7  # content words on either side of a figure
MAX_PARTS_PER_KEY = 8  # a commoner key tells nothing, and dropping it bounds the work for a page
# Weights.
TWO_DIGITS, THREE_DIGITS = 2, 4  # with a word; a key that several parts have weighs less
ALONE = 2
MAX_FIGURE = 8  # however many of its keys are found
# The weight that earns a closer look, by the number of entries times that of the page's figures.
_LOG_CHANCES, _FLOORS = np.log([1e5, 1e6, 1e7]), np.array([6.0, 10, 13])
_UNIT = 16
_BETWEEN_PAGES = "\n\n"  # no figure goes on across it

# The figure itself, and then the content words around it.
_NEAR, _NEAR_IN_DOCUMENT = (np.r_[0, -reach:0, 1 : reach + 1] for reach in (REACH, DOCUMENT_REACH))
_JOINS_DIGITS = np.zeros(0x2030, np.bool_)
_JOINS_DIGITS[list(map(ord, ".,'’\u00a0\u202f"))] = True


@dataclass(frozen=True)
class FigureIndex:
    documents: Ints  # of each part
    first_words: Ints
    entries: Hashes
    public: PublicTextIndex  # of the keys in public text


@dataclass(frozen=True)
class FigureCandidates(Candidates):
    """The last figure of each window of the page that shares enough figures with a part of a document."""

    first_words: Ints  # of that part
    scores: Floats
    floor: float  # the least score that deserves a closer look
    index: FigureIndex


class FigureRetriever:
    @staticmethod
    def build_index(texts: ProfileTexts) -> FigureIndex:
        # A long table's figures are matched as records.
        counts = [
            1 if has_rows else len(document.tokens) // PART + 1
            for document, has_rows in zip(texts.documents, texts.store.has_rows, strict=False)
        ]
        firsts = np.cumsum([0, *counts])
        entries = np.sort(concatenate_hashes(map(_entries, texts.documents, firsts.tolist(), counts)))
        documents = group_numbers(counts)
        first_words = PART * (np.arange(len(documents)) - firsts[documents])
        public = texts.no_evidence
        keys = [_document_keys(text.text, text.tokens)[0] for text in public]
        since = np.array([public_since(text) for text in public]).repeat([each.size for each in keys])
        public_keys = PublicTextIndex.earliest(concatenate_hashes(each.ravel() for each in keys), since)
        return FigureIndex(documents, first_words, _pruned(entries), public_keys)

    def __init__(self, indexes: Sequence[FigureIndex]) -> None:
        self._indexes = indexes
        self._first_parts = np.cumsum([0, *(len(index.documents) for index in indexes)])
        shifted = (
            one.entries + np.uint64(at << 8) for one, at in zip(indexes, self._first_parts.tolist(), strict=False)
        )
        entries = np.sort(concatenate_hashes(shifted))
        self._index, self._size = InvertedIndex(entries), len(entries)

    def retrieve(self, page: Page, batch: PageBatch, *, exhaustive: bool) -> dict[int, FigureCandidates]:
        return batch.result(page, self._retrieve_all, exhaustive=exhaustive) if self._size else {}

    def _retrieve_all(self, batch: PageBatch, exhaustive: bool) -> list[dict[int, FigureCandidates]]:
        spots, digits = _without_repeats(*_figures_of(batch))
        pages, words = batch.located(spots)
        chances = self._size * np.bincount(pages, minlength=len(batch.pages)).clip(1)
        floors = np.interp(np.log(chances), _LOG_CHANCES, _FLOORS) * (not exhaustive)
        bounds = batch.content.searchsorted(batch.first_places)  # of each page, among the content words
        first, last = bounds[pages, None], bounds[pages + 1, None] - 1
        near = batch.content.searchsorted(batch.first_places[pages] + words)[:, None] + _NEAR
        keys = _hashed(batch.content_roots, near.clip(first, last), digits).ravel()
        likely = self._index.likely(keys)
        entries, figures = self._index.lookup(keys[likely] & KEY_MASK | (likely // len(_NEAR)).view(np.uint64))
        parts, ends, scores = _windows(entries, spots[figures])
        pages, ends = batch.located(ends)
        kept = (scores >= floors[pages]).nonzero()[0]
        found: list[dict[int, FigureCandidates]] = [{} for _ in batch.pages]
        for page in set(pages[kept].tolist()):
            own = kept[pages[kept] == page]
            found[page] = self._by_profile(parts[own], ends[own], scores[own], float(floors[page]))
        return found

    def _by_profile(self, parts: Ints, ends: Ints, scores: Floats, floor: float) -> dict[int, FigureCandidates]:
        found = {}
        for number, hits in indices_by_group(self._first_parts.searchsorted(parts, side="right") - 1).items():
            index, local = self._indexes[number], parts[hits] - self._first_parts[number]
            found[number] = FigureCandidates(
                index.documents[local], ends[hits], index.first_words[local], scores[hits], floor, index
            )
        return found


def public_figures(text: str, tokens: Tokens, index: FigureIndex, when: float) -> Ints:
    """The words at which figures start that were public by then, with two of the words around them."""
    places, digits = leading_digits(text, tokens)
    keys = _keys(tokens, places, digits, _NEAR)[:, 1:]
    public: Flags = index.public.holds(keys.ravel(), when).reshape(keys.shape).sum(axis=1) > 1
    return places[public]


def leading_digits(text: str, tokens: Tokens) -> tuple[Ints, Ints]:
    """The word at which each figure starts, and its first three digits. Years and single digits are left out."""
    if not len(tokens):
        return tokens.starts, tokens.starts
    offsets, digits = _figures_in(text[tokens.starts[0] : tokens.ends[-1]])
    return tokens.ends.searchsorted(tokens.starts[0] + offsets, side="right"), digits


def _figures_of(batch: PageBatch) -> tuple[Ints, Ints]:
    """The `leading_digits` of the pages that have content words, with spots for places."""
    numbers = np.diff(batch.content.searchsorted(batch.first_places)).nonzero()[0].tolist()
    pages = [batch.pages[number] for number in numbers]
    texts = [page.text[page.tokens.starts[0] : page.tokens.ends[-1]] for page in pages]
    offsets, digits = _figures_in(_BETWEEN_PAGES.join(texts))
    openings = np.cumsum([0, *(len(text) + len(_BETWEEN_PAGES) for text in texts)])
    spots, bounds = np.empty_like(offsets), pairwise(offsets.searchsorted(openings).tolist())
    for number, page, opening, own in zip(numbers, pages, openings.tolist(), starmap(slice, bounds), strict=False):
        words = page.tokens.ends.searchsorted(offsets[own] + (page.tokens.starts[0] - opening), side="right")
        spots[own] = batch.first_spots[number] + words
    return spots, digits


def _figures_in(text: str) -> tuple[Ints, Ints]:
    """The character at which each starts, and its first three digits."""
    codes = padded_code_points(text)
    at = ((codes >= ord("0")) & (codes <= ord("9"))).nonzero()[0]
    runs = group_starts(at - np.arange(len(at))).nonzero()[0]  # this and the rest count places among the digits alone
    starts, lengths = at[runs], np.diff(runs, append=len(at))
    marks = codes[starts - 1]
    # A figure goes on after a single mark, which may be a space if three digits follow it.
    opens = ~(_JOINS_DIGITS.take(marks, mode="clip") | (marks == ord(" ")) & (lengths == 3))
    opens[1:] |= np.diff(starts) - lengths[:-1] > 1
    opens[:1] = True
    values, bounds = codes[at] - ord("0"), np.append(runs[opens], len(at))
    nonzero = np.append(values.nonzero()[0], len(at))
    heads = nonzero[nonzero.searchsorted(bounds[:-1])]
    counts = bounds[1:] - heads  # from the first that is not zero
    second, third = (values.take(heads + step, mode="clip") * (counts > step) for step in (1, 2))
    tens = 10 * second + third
    digits = (100 * values.take(heads, mode="clip") + tens).astype(np.int64)
    is_unbroken = at.take(heads + 3, mode="clip") - at.take(heads, mode="clip") == 3
    kept = (tens > 0) & ~((counts == 4) & is_unbroken & (digits >= 195) & (digits <= 204))
    return starts[opens][kept] - 1, digits[kept]


def _without_repeats(spots: Ints, digits: Ints) -> tuple[Ints, Ints]:
    """A figure that a page repeats within a window counts once."""
    packed = spaced(digits << 32 | spots, WINDOW)
    return packed & 0xFFFFFFFF, packed >> 32


def _keys(tokens: Tokens, places: Ints, digits: Ints, near: Ints) -> Hashes:
    """A row for each figure: its key alone, and then with each word near it."""
    if not len(content := (~tokens.stop).nonzero()[0]):
        return np.zeros((0, len(near)), np.uint64)
    return _hashed(tokens.roots[content], content.searchsorted(places)[:, None] + near, digits)


def _hashed(roots: Hashes, near: Ints, digits: Ints) -> Hashes:
    keys: Hashes = roots.take(near, mode="clip")
    keys[:, 0] = 0
    keys += digits.view(np.uint64)[:, None]
    keys *= MIXER
    return keys


def _document_keys(text: str, tokens: Tokens) -> tuple[Hashes, Ints, Ints]:
    """Of each figure, as it stands and as it would be rounded to two digits; with the figures' places and digits."""
    places, digits = leading_digits(text, tokens)
    rounded = (digits + 5) // 10 * 10
    differs = (rounded != digits) & (rounded % 100 > 0)
    places, digits = np.append(places, places[differs]), np.append(digits, rounded[differs])
    return _keys(tokens, places, digits, _NEAR_IN_DOCUMENT), places, digits


def _entries(document: Document, first_part: int, parts: int) -> Hashes:
    keys, places, digits = _document_keys(document.text, document.tokens[: parts * PART])
    precise = digits % 10 > 0
    weights = np.where(precise, THREE_DIGITS, TWO_DIGITS)[:, None].repeat(keys.shape[1], axis=1)
    weights[:, 0] = ALONE * precise
    values = (first_part + places // PART)[:, None] << 8 | _UNIT * weights
    entries: Hashes = (keys & KEY_MASK | values.astype(np.uint64))[weights > 0]
    return entries


def _pruned(entries: Hashes) -> Hashes:
    entries = entries[group_starts(entries)]
    sizes = np.diff(np.flatnonzero(group_starts(entries & KEY_MASK)), append=len(entries))
    sizes = sizes.repeat(sizes)
    weights = ((entries & np.uint64(0xFF)) / (1 + 0.5 * np.log(sizes))).astype(np.uint64)
    pruned: Hashes = (entries & ~np.uint64(0xFF) | weights)[sizes <= MAX_PARTS_PER_KEY]
    return pruned


def _windows(entries: Hashes, places: Ints) -> tuple[Ints, Ints, Floats]:
    """For each figure that a part has: the part, the figure's place, and the weight of the window that ends there."""
    stored = entries.view(np.int64)
    packed = np.sort((stored >> 8 & 0xFFFFFF) << 39 | places << 8 | stored & 0xFF)
    heads = np.flatnonzero(group_starts(packed >> 8))
    spots = packed[heads] >> 8
    sums = running_sums(np.minimum(np.add.reduceat(packed & 0xFF, heads) if len(heads) else heads, _UNIT * MAX_FIGURE))
    return spots >> 31, spots & 0x7FFFFFFF, (sums[1:] - sums[spots.searchsorted(spots - WINDOW)]) / _UNIT
