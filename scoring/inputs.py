"""What scoring is given: a profile as its owner described it, and a page."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoring.text.disguises import EditedText
from scoring.text.tokens import Tokens, restored, tokenize, undisguise


@dataclass(frozen=True)
class Term:
    """An index term."""

    words: str
    weight: float = 1.0
    aliases: tuple[str, ...] = ()
    never_send: bool = False
    proposed: bool = False  # taken from the documents, not typed by the owner


@dataclass(frozen=True)
class Tripwire:
    """One phrase, or several that must all stand within so many words."""

    phrases: tuple[str, ...]
    within: int = 20


@dataclass(frozen=True)
class AppendixPart:
    """Some rows of a document's large tables: see `scoring.records.appendix`."""

    length: int  # in characters
    compressed: bytes = field(repr=False)

    @classmethod
    def of(cls, text: str) -> "AppendixPart":
        return cls(len(text), zlib.compress(text.encode(errors="surrogatepass"), 1))

    def text(self) -> str:
        return zlib.decompress(self.compressed).decode(errors="surrogatepass")


@dataclass(frozen=True)
class Document:
    """A confidential or public text. Public text counts as public from `released`, or always."""

    id: int
    name: str
    text: str
    released: datetime | None = None
    appendix: tuple[AppendixPart, ...] = ()
    # A person's decisions on whether a table's column identifies records, by its heading in lower case.
    identifying: Mapping[str, bool] = field(default_factory=dict, hash=False)

    @property
    def length(self) -> int:
        return len(self.text) + sum(part.length for part in self.appendix)

    def parts(self) -> Iterator[str]:
        """The text, and then the appendix."""
        yield self.text
        yield from (part.text() for part in self.appendix)

    @cached_property
    def tokens(self) -> Tokens:
        return tokenize(self.text)


@dataclass(frozen=True)
class SealedDocument:
    """A document whose text is not held: see `scoring.retrieval.fingerprints`."""

    id: int
    name: str
    length: int  # in characters
    fingerprints: NDArray[np.uint32]


@dataclass(frozen=True)
class Profile:
    """What to watch. `scoring.fitting` turns it into arrays."""

    id: int
    name: str
    terms: Sequence[Term] = ()
    tripwires: Sequence[Tripwire] = ()
    documents: Sequence[Document] = ()
    public: Sequence[Document] = ()
    # Passages that a reviewer declared public. They raise no alarm, but teach the classifiers nothing.
    exclusions: Sequence[Document] = ()
    # Clear pages from earlier scans, which stand in for public text when the graphs have none to learn from.
    background: Sequence[Document] = ()
    # The hyperbolic measure's r and K; None takes the default.
    radius: float | None = None
    threshold: float | None = None
    # A person's scores for terms of the context graph, by spelling; 0 strikes a term out.
    graph_edits: Mapping[str, float] = field(default_factory=dict)
    sealed_documents: Sequence[SealedDocument] = ()


@dataclass(frozen=True)
class Page:
    """A text to be scored."""

    text: str
    format: str = "text"
    created: datetime | None = None  # as the file states it
    first_seen: datetime | None = None  # when this text was first fetched; None means now
    bulk: bool = False  # one of an archive's very many, on which less is spent in looking for translations

    @cached_property
    def tokens(self) -> Tokens:
        return restored(*self._undisguised)

    @property
    def plain(self) -> tuple[str, Tokens]:
        """The text with its escapes and encodings undone, and the same tokens with offsets into that."""
        return self._undisguised[0].text, self._undisguised[1]

    @cached_property
    def _undisguised(self) -> tuple[EditedText, Tokens]:
        return undisguise(self.text)

    @cached_property
    def content(self) -> Tokens:
        """The tokens without the stop words."""
        return self.tokens.content()
