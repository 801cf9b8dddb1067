"""A span of a page or a document, with what each of its words is worth as evidence."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, interval_mask
from scoring.retrieval.documents import DocumentStore
from scoring.text import boilerplate
from scoring.text.language import root_rarities
from scoring.text.sentences import sentence_openings
from scoring.text.stock_phrases import stock_phrases
from scoring.text.tokens import Tokens

SHORT_SENTENCE, LONG_SENTENCE = 5, 40  # words
RAREST = 13  # nats
MEMORY = 40  # a word that is used again within so many content words tells nothing new

_ADDRESS = re.compile(r"://[^\s\"'<>]+")


@dataclass(frozen=True)
class TextSpan:
    text: str  # the whole text, into which the tokens' offsets point
    tokens: Tokens
    first: int  # the place of its first word in the whole text
    store: DocumentStore
    language: str
    when: float  # what was public by then is no evidence

    @cached_property
    def private(self) -> Flags:
        """The words that are not public text, stock phrases or part of a licence header or disclaimer."""
        public = self.store.public.cover(self.tokens, self.when)
        return ~(public | stock_phrases(self.tokens) | boilerplate.notices(self.tokens))

    @cached_property
    def in_address(self) -> Flags:
        """The parts of web addresses. Whoever cites a page writes them all alike, so they are no evidence."""
        spans = [found.span() for found in _ADDRESS.finditer(self.text, *self.offsets(slice(None)))]
        if not spans:
            return np.zeros(len(self.tokens), np.bool_)
        edges = self.tokens.starts.searchsorted(np.array(spans, np.int64).reshape(-1, 2))
        return interval_mask(edges[:, 0], edges[:, 1], len(self.tokens))

    @cached_property
    def is_number(self) -> Flags:
        return np.array([self.text[start].isdigit() for start in self.tokens.starts.tolist()], np.bool_)

    @cached_property
    def is_word(self) -> Flags:
        """A content word, and no number."""
        return ~(self.tokens.stop | self.is_number)

    @cached_property
    def content(self) -> Ints:
        """The places of the words that are not stop words."""
        return np.flatnonzero(~self.tokens.stop)

    @cached_property
    def roots(self) -> Hashes:
        """Of the content words."""
        return self.tokens.roots[self.content]

    @cached_property
    def is_fresh(self) -> Flags:
        """For each content word, whether it was not used shortly before."""
        order = self.roots.argsort(kind="stable")  # which puts each word's uses side by side
        fresh = np.ones(len(order), np.bool_)
        fresh[order[1:]] = (np.diff(self.roots[order]) != 0) | (np.diff(order) > MEMORY)
        return fresh

    @cached_property
    def vocabulary(self) -> tuple[Hashes, Ints]:
        """The distinct roots, sorted, and how often each is used."""
        return np.unique(self.roots, return_counts=True)

    @cached_property
    def surprise(self) -> Floats:
        """For each content word. Amid boilerplate, its words are to be expected however rare they are elsewhere."""
        surprise = self.store.background.surprise(self.roots, self.language)
        expected = self._boilerplate.words * boilerplate.boilerplate_probability(self._boilerplate.density)
        lessened: Floats = surprise - expected * (surprise - boilerplate.SURPRISE).clip(0)
        return lessened

    @cached_property
    def jargon(self) -> Floats:
        """For each content word, by how many nats it is less surprising here than in the language."""
        jargon: Floats = np.minimum(root_rarities(self.language).of(self.roots) * np.log(10), RAREST) - self.surprise
        return jargon

    @cached_property
    def boilerplate_density(self) -> Floats:
        """For each word, the share of boilerplate vocabulary among the words around it."""
        if not len(self.content):
            return np.zeros(len(self.tokens))
        return np.interp(np.arange(len(self.tokens)), self.content, self._boilerplate.density)

    @cached_property
    def _boilerplate(self) -> boilerplate.BoilerplateWords:
        return boilerplate.boilerplate_words(self.tokens.stems[self.content])

    @cached_property
    def sentence_bounds(self) -> list[int]:
        """The first word of each sentence, and the end. Fragments join the next sentence, and run-on text is cut."""
        bounds = [0]
        for opening in np.flatnonzero(sentence_openings(self.text, self.tokens, lines=True))[1:].tolist():
            bounds += range(bounds[-1] + LONG_SENTENCE, opening - LONG_SENTENCE // 2, LONG_SENTENCE)
            if opening - bounds[-1] >= SHORT_SENTENCE or opening == len(self.tokens):
                bounds.append(opening)
        return bounds

    def words(self, content: slice) -> slice:
        """All the words, stop words included, from the first of these content words to the last."""
        return slice(int(self.content[content.start]), int(self.content[content.stop - 1]) + 1)

    def sentences(self, words: slice) -> slice:
        """The numbers of the sentences that these words lie in."""
        return slice(bisect_right(self.sentence_bounds, words.start) - 1, bisect_left(self.sentence_bounds, words.stop))

    def in_full_sentences(self, words: slice) -> slice:
        sentences = self.sentences(words)
        return slice(self.sentence_bounds[sentences.start], self.sentence_bounds[sentences.stop])

    def content_among(self, words: slice) -> slice:
        """The inverse of `words`."""
        return slice(*self.content.searchsorted([words.start, words.stop]))

    def offsets(self, words: slice) -> tuple[int, int]:
        """In characters of the whole text."""
        return int(self.tokens.starts[words][0]), int(self.tokens.ends[words][-1])

    def quote(self, words: slice) -> str:
        return self.text[slice(*self.offsets(words))]
