"""A search engine over a few planted pages, in memory."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from scoring.numeric.arrays import Hashes, ngram_hashes
from scoring.text.phrases import phrase_hash
from scoring.text.tokens import tokenize

# Engines return near matches after full ones. Among so few pages any one word would bring a page up, and on the web
# it would not, so a page must hold this share of a query's phrases and words.
REQUIRED_SHARE = 2 / 3

_PART = re.compile(r'"[^"]*"|[^\s"]+')


class MockSearchEngine:
    def __init__(self, pages: Sequence[str]) -> None:
        self._stems = [tokenize(page).stems for page in pages]
        self._postings: dict[int, dict[int, list[int]]] = {}  # by a phrase's length, then its hash

    def search(self, query: str) -> set[int]:
        """The numbers of the pages that it returns."""
        parts = [stems for part in _PART.findall(query) if len(stems := tokenize(part).stems)]
        hits = Counter(page for stems in parts for page in self._holding(stems))
        return {page for page, count in hits.items() if count >= math.ceil(REQUIRED_SHARE * len(parts))}

    def _holding(self, phrase: Hashes) -> list[int]:
        if (length := len(phrase)) not in self._postings:
            self._postings[length] = defaultdict(list)
            for page, stems in enumerate(self._stems):
                for run in set(ngram_hashes(stems, length).tolist()):
                    self._postings[length][run].append(page)
        return self._postings[length].get(phrase_hash(phrase), [])
