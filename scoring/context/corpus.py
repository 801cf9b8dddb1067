"""The text that the graphs learn from: content words, cut into short sections and laid end to end."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.inputs import Document
from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, ngram_hashes
from scoring.numeric.groups import concatenate_tokens, first_of_each, group_numbers
from scoring.text import language
from scoring.text.tokens import Tokens, tokenize

SECTION_WORDS = 300
PASSAGE_WORDS = 50
CONFIDENTIAL_CHARACTERS, PUBLIC_CHARACTERS = 2_000_000, 7_000_000  # more than this is sampled
LONGEST_TERM = 3
_LEAST_SAMPLE = 2_000  # characters taken from a document, if any are
_LANGUAGE_SAMPLE = 20_000  # characters


@dataclass(frozen=True)
class TermOccurrences:
    """Every run of one to three words that stays within a section."""

    hashes: Hashes  # sorted, each once
    ids: Ints  # places among those; this and the rest have one entry for each occurrence
    starts: Ints
    lengths: Ints
    sections: Ints
    fresh: Flags  # the term's first occurrence in its section

    def sections_holding(self, among: Flags) -> Ints:
        """For each term, how many of these sections have it."""
        return np.bincount(self.ids[self.fresh & among[self.sections]], minlength=len(self.hashes))

    def occurrences(self, wanted: Ints, among: Flags) -> tuple[Ints, Ints]:
        """Those in these sections of the wanted terms, which are in order; and which of the wanted each is."""
        is_wanted = np.zeros(len(self.hashes), np.bool_)
        is_wanted[wanted] = True
        found = np.flatnonzero(is_wanted[self.ids])
        found = found[among[self.sections[found]]]
        return found, (is_wanted.cumsum() - 1)[self.ids[found]]


@dataclass(frozen=True)
class TrainingCorpus:
    texts: Sequence[str]
    tokens: Tokens  # offsets point into each word's own text
    section: Ints  # of each word
    document: Ints  # of each section
    confidential: Flags  # of each section

    @classmethod
    def of(cls, confidential: Sequence[Document], public: Sequence[Document]) -> "TrainingCorpus":
        secret = _sample(confidential, CONFIDENTIAL_CHARACTERS)
        texts = secret + _sample(public, PUBLIC_CHARACTERS)
        parts = [tokenize(text).content() for text in texts or [""]]
        section, document = cut(np.array([len(part) for part in parts]), SECTION_WORDS)
        return cls(texts, concatenate_tokens(parts), section, document, document < len(secret))

    def __len__(self) -> int:
        """In sections."""
        return len(self.document)

    @cached_property
    def sizes(self) -> Ints:
        """Of each section, in words."""
        return np.bincount(self.section, minlength=len(self))

    @cached_property
    def vocabulary(self) -> Hashes:
        return np.unique(self.tokens.stems)

    @cached_property
    def words(self) -> Ints:
        """The text as places in the vocabulary."""
        return self.vocabulary.searchsorted(self.tokens.stems)

    @cached_property
    def terms(self) -> TermOccurrences:
        found, starts, lengths = phrases(self.tokens.stems, self.section)
        hashes, ids = np.unique(found, return_inverse=True)
        sections, fresh = self.section[starts], np.zeros(len(ids), np.bool_)
        fresh[first_of_each(sections * len(hashes) + ids)] = True
        return TermOccurrences(hashes, ids, starts, lengths, sections, fresh)

    @cached_property
    def general(self) -> Floats:
        """How often each word of the vocabulary comes in ordinary language, among its content words."""
        rarities = language.stem_rarities(language.detect(tokenize(self.texts[0][:_LANGUAGE_SAMPLE])))
        return 2 * 10.0 ** -rarities.of(self.vocabulary).astype(np.float64)  # half of all words are stop words

    def text_of(self, section: int) -> str:
        first, after = self.section.searchsorted([section, section + 1])
        return self.texts[int(self.document[section])][self.tokens.starts[first] : self.tokens.ends[after - 1]]

    def spell(self, hashes: Hashes) -> list[str]:
        """Each of these terms, which are sorted, as it is first written."""
        terms, ids = self.terms, self.terms.hashes.searchsorted(hashes)
        found, which = terms.occurrences(ids, np.ones(len(self), np.bool_))
        first = found[first_of_each(which)]
        places = zip(self.document[terms.sections[first]], terms.starts[first], terms.lengths[first], strict=True)
        return [spell(self.texts[text], self.tokens, start, length) for text, start, length in places]


def spell(text: str, tokens: Tokens, start: int, length: int = 1) -> str:
    """A term as the text has it, less the stop words inside it."""
    return " ".join(text[tokens.starts[at] : tokens.ends[at]] for at in range(start, start + length)).lower()


def phrases(stems: Hashes, section: Ints, longest: int = LONGEST_TERM) -> tuple[Hashes, Ints, Ints]:
    """The hash, start and length of every run of words within a section, the single words first."""
    # A run stays within a section if its last word is in the same one as its first.
    starts = [np.flatnonzero(section[extra:] == section[: max(0, len(section) - extra)]) for extra in range(longest)]
    hashes = [ngram_hashes(stems, length)[at] for length, at in enumerate(starts, 1)]
    return np.concatenate(hashes), np.concatenate(starts), 1 + group_numbers([len(at) for at in starts])


def cut(lengths: Ints, most: int) -> tuple[Ints, Ints]:
    """Cuts texts of these lengths into even pieces. Gives the piece of each word, and the text of each piece."""
    pieces, text = np.ceil(lengths / most).astype(np.int64), group_numbers(lengths)
    first_words, first_pieces = lengths.cumsum() - lengths, pieces.cumsum() - pieces
    within = np.arange(len(text)) - first_words[text]
    return first_pieces[text] + within * pieces[text] // lengths[text], group_numbers(pieces)


def _sample(documents: Sequence[Document], room: int) -> list[str]:
    """The distinct texts or, past the limit, an equal stretch from as many of them as it allows."""
    texts = sorted({document.text for document in documents})
    if sum(map(len, texts)) <= room:
        return texts
    rng = random.Random(0)
    rng.shuffle(texts)
    share = max(_LEAST_SAMPLE, room // len(texts))
    stretches = []
    for text in texts:
        start = rng.randint(0, max(0, len(text) - share))
        stretches.append(text[start : start + share])
        if (room := room - len(stretches[-1])) <= 0:
            break
    return sorted(stretches)
