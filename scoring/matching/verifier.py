"""What every verifier offers, and what it is given to work with."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, Protocol, TypeVar, cast

import numpy as np

from scoring.inputs import Page
from scoring.matching.passages import PassageMatch
from scoring.matching.rewording.encoder import Encoder
from scoring.matching.span import TextSpan
from scoring.numeric.arrays import Flags, Ints
from scoring.retrieval.documents import DocumentStore
from scoring.retrieval.retriever import Candidates
from scoring.text.public import timestamp
from scoring.text.tokens import Tokens, tokenize

PAGE_MARGIN, DOCUMENT_MARGIN = 70, 40  # words taken on either side of what a retriever pointed to
CACHED_DOCUMENTS = 128

T = TypeVar("T")
Found_contra = TypeVar("Found_contra", bound=Candidates, contravariant=True)


class DocumentCache:
    """The tokens of a profile's texts, and what verifiers derive from them, for the texts that were used lately."""

    def __init__(self, store: DocumentStore) -> None:
        self.store = store
        self.text = lru_cache(CACHED_DOCUMENTS)(self._text)
        self._derived = lru_cache(CACHED_DOCUMENTS)(self._derive)

    def derived(self, build: Callable[[TextSpan], T], document: int) -> T:
        """What `build` makes of the whole document."""
        return cast(T, self._derived(build, document))

    def _text(self, document: int) -> tuple[str, Tokens]:
        text = self.store.text(document)
        return text, tokenize(text)

    def _derive(self, build: Callable[[TextSpan], Any], document: int) -> Any:
        return build(TextSpan(*self.text(document), 0, self.store, self.store.languages[document], when=0))


class MatchContext:
    """One page against one profile. Each word of the page is claimed by one match at most."""

    def __init__(self, page: Page, documents: DocumentCache, encoder: Encoder | None) -> None:
        self.page, self.documents, self.store, self.encoder = page, documents, documents.store, encoder
        self.when = timestamp(page.first_seen)
        self.claimed = np.zeros(len(page.tokens), np.bool_)
        self.matched: set[int] = set()  # the documents that have claimed any

    def unclaimed(self, span: TextSpan) -> Flags:
        return ~self.claimed[span.first : span.first + len(span.tokens)]

    def page_span(self, document: int, places: Ints, margin: int = PAGE_MARGIN) -> TextSpan:
        """The page from the first of these words to the last, read in the document's language."""
        return self._span(self.page.text, self.page.tokens, document, places.min() - margin, places.max() + margin)

    def document_span(self, document: int, words: slice) -> TextSpan:
        text, tokens = self.documents.text(document)
        return self._span(text, tokens, document, words.start - DOCUMENT_MARGIN, words.stop + DOCUMENT_MARGIN)

    def _span(self, text: str, tokens: Tokens, document: int, start: int, end: int) -> TextSpan:
        start = max(0, int(start))
        return TextSpan(text, tokens[start:end], start, self.store, self.store.languages[document], self.when)


class Verifier(Protocol[Found_contra]):
    def __call__(self, context: MatchContext, candidates: Found_contra, /) -> Iterable[PassageMatch]:
        """The passages that the candidates prove to be, doubtful ones too: the verdict draws the line.

        A likely passage's words are claimed as soon as it is yielded.
        """
