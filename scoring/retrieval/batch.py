"""Pages that are looked up together. A NumPy call on one page's few hits costs more than its arithmetic does."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from scoring.inputs import Page
from scoring.numeric.arrays import Hashes, Ints

MAX_WORDS = 50_000  # more would leave the processor's cache
GAP = 1000  # between the spots of two pages: wider than any retriever's window

T = TypeVar("T")


class PageBatch:
    """The pages' words, end to end. A word's *place* counts through them all; its *spot* also skips a gap a page."""

    def __init__(self, pages: Iterable[Page] = ()) -> None:
        self.pages = list(pages)
        self._results: dict[Hashable, dict[int, Any]] = {}

    def has_room(self, page: Page) -> bool:
        return sum(len(one.tokens) for one in [page, *self.pages]) <= MAX_WORDS

    def result(self, page: Page, look_up: Callable[..., Sequence[T]], **options: Hashable) -> T:
        """This page's part of what `look_up` gives for the batch. That runs once, for whichever page asks first."""
        if (key := (look_up, *options.items())) not in self._results:
            self._results[key] = dict(zip(map(id, self.pages), look_up(self, **options), strict=True))
        result: T = self._results[key][id(page)]
        return result

    @cached_property
    def stems(self) -> Hashes:
        return np.concatenate([page.tokens.stems for page in self.pages])

    @cached_property
    def content(self) -> Ints:
        """The places of the words that are not stop words."""
        return (~np.concatenate([page.tokens.stop for page in self.pages])).nonzero()[0]

    @cached_property
    def content_roots(self) -> Hashes:
        return np.concatenate([page.tokens.roots for page in self.pages]).take(self.content)

    @cached_property
    def first_places(self) -> Ints:
        """Of each page, and one more for the end."""
        return np.cumsum([0, *(len(page.tokens) for page in self.pages)])

    @cached_property
    def first_spots(self) -> Ints:
        return self.first_places + GAP * np.arange(len(self.first_places))

    def pages_at(self, places: Ints) -> Ints:
        return self.first_places.searchsorted(places, side="right") - 1

    def located(self, spots: Ints) -> tuple[Ints, Ints]:
        """The page of each spot, and the word of that page."""
        pages = self.first_spots.searchsorted(spots, side="right") - 1
        return pages, spots - self.first_spots[pages]
