"""A profile's texts in the forms that a close look needs. Only those used lately are kept so."""

from functools import lru_cache

from scoring.passages.excerpt import Excerpt
from scoring.passages.index import PassageIndex
from scoring.passages.records import Table
from scoring.text.tokens import Tokens, tokenize

KEPT = 128


class Shelf:
    def __init__(self, index: PassageIndex) -> None:
        self.index = index
        self.text = lru_cache(KEPT)(self._text)
        self.table = lru_cache(KEPT)(self._table)

    def _text(self, number: int) -> tuple[str, Tokens]:
        text = self.index.text(number)
        return text, tokenize(text)

    def _table(self, number: int) -> Table:
        return Table.of(Excerpt(*self.text(number), 0, self.index, self.index.languages[number], when=0))
