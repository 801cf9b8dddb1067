"""Proposes index terms from confidential documents: the words and phrases that they use far more than others do."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Flags, Floats, Hashes, Ints, lookup, runs
from scoring.profile import Document, Term
from scoring.tables import rows_of
from scoring.text.language import DEFAULT, Rarities, detect, stem_rarities

MAX_TERMS = 20
MAX_WORDS = 3
SAMPLED_WORDS = 300_000  # the commonest terms of a larger collection show as well in this many
SAMPLED_DOCUMENTS = 1000
CANDIDATES = 2000
LEAST_RARITY = 3.5
LEAST_EXCESS = 10**0.5  # how many times more often than usual a term must be used
COHESION = 0.6  # a phrase replaces a word when it accounts for this share of the word's uses
TABLE_SHARE = 0.8  # of its words in rows
SPELLING_VOTES = 15
LONGEST_ACRONYM = 5

_READABLE = re.compile(r"[^\W\d_]\w*(?:[ '’-][^\W\d_]\w*)*")


@dataclass(frozen=True)
class _Corpus:
    """A sample of documents, end to end."""

    texts: list[str]
    owners: Ints
    stems: Hashes
    stop: Flags
    starts: Ints
    ends: Ints

    @classmethod
    def sample(cls, documents: Sequence[Document]) -> "_Corpus":
        chosen = _evenly(documents, SAMPLED_DOCUMENTS)
        parts = [document.tokens[: SAMPLED_WORDS // len(chosen)] for document in chosen]
        owners = np.arange(len(parts)).repeat([len(part) for part in parts])
        columns = zip(*((part.stems, part.stop, part.starts, part.ends) for part in parts), strict=True)
        return cls([document.text for document in chosen], owners, *map(np.concatenate, columns))

    def spelling(self, places: Ints, length: int) -> str:
        written = (
            " ".join(self.texts[self.owners[at]][self.starts[at] : self.ends[at + length - 1]].split())
            for at in places[:SPELLING_VOTES].tolist()
        )
        calm = (text.lower() if text.isupper() and len(text) > LONGEST_ACRONYM else text for text in written)
        return Counter(calm).most_common(1)[0][0]


def propose_terms(documents: Sequence[Document], public: Sequence[Document] = ()) -> list[Term]:
    """The best first, with weights from 10 down to 1. No two share a word."""
    documents = _prose(documents)
    if not documents or not len((corpus := _Corpus.sample(documents)).stems):
        return []
    rarities = prevailing_rarities(documents)
    stems, merits = _merits(corpus, _Corpus.sample(public).stems if public else corpus.stems[:0], rarities)
    best = np.argsort(-merits, kind="stable")[: min(CANDIDATES, np.count_nonzero(merits > 0))]
    order = corpus.stems.argsort(kind="stable")
    ordered = corpus.stems[order]
    chosen: list[tuple[str, float]] = []
    used: set[int] = set()
    for stem, merit in zip(stems[best], merits[best].tolist(), strict=True):
        places = order[ordered.searchsorted(stem) : ordered.searchsorted(stem, side="right")]
        for starts, length in _phrases_around(corpus, places):
            words, spelling = corpus.stems[starts[0] : starts[0] + length].tolist(), corpus.spelling(starts, length)
            if used.isdisjoint(words) and _READABLE.fullmatch(spelling) and len(spelling) > 1 + spelling.isascii():
                chosen.append((spelling, merit))
                used.update(word for word, stop in zip(words, corpus.stop[starts[0] :], strict=False) if not stop)
                break
        if len(chosen) == MAX_TERMS:
            break
    return [
        Term(words, max(1.0, round(10 * (merit / chosen[0][1]) ** 0.5, 1)), proposed=True) for words, merit in chosen
    ]


def prevailing_rarities(documents: Sequence[Document]) -> Rarities:
    """For the language that most of them are in."""
    languages = Counter(detect(document.tokens) for document in _evenly(documents, 15))
    return stem_rarities(languages.most_common(1)[0][0] if languages else DEFAULT)


def _merits(corpus: _Corpus, public: Hashes, rarities: Rarities) -> tuple[Hashes, Floats]:
    """Each word's use, damped within each document, times how far it exceeds both the language's and the public's."""
    stems, which, counts = np.unique(corpus.stems, return_inverse=True, return_counts=True)
    cells, repeats = np.unique(which * len(corpus.texts) + corpus.owners, return_counts=True)
    use = np.bincount(cells // len(corpus.texts), 1 + np.log(repeats))
    use[which[corpus.stop]] = 0
    rarity = rarities.of(stems).astype(np.float64)
    public_stems, public_counts = np.unique(public, return_counts=True)
    places, known = lookup(public_stems, stems)
    usual = 10**-rarity
    usual[known] = np.maximum(usual[known], public_counts[places[known]] / len(public))
    excess = np.log10(counts / len(corpus.stems) / (LEAST_EXCESS * usual))
    # An everyday word, or one that is used once, is a term only where there is little else.
    discount = np.where(rarity >= LEAST_RARITY, 1, 0.1) * np.where(counts > 1, 1, 0.3)
    return stems, use * np.maximum(excess, 0) ** 1.5 * discount


def _phrases_around(corpus: _Corpus, places: Ints) -> list[tuple[Ints, int]]:
    """Where each phrase starts that the word at these places mostly stands in, and its length; last, the word alone."""
    found = []
    for length in range(MAX_WORDS, 1, -1):
        for lead in range(length):
            starts = places[(places >= lead) & (places - lead + length <= len(corpus.stems))] - lead
            last = starts + length - 1
            starts = starts[~corpus.stop[starts] & ~corpus.stop[last] & (corpus.owners[starts] == corpus.owners[last])]
            phrases = runs(corpus.stems[starts[:, None] + np.arange(length)].ravel(), length)[::length]
            distinct, counts = np.unique(phrases, return_counts=True)
            if counts.max(initial=0) >= max(2, COHESION * len(places)):
                found.append((starts[phrases == distinct[counts.argmax()]], length))
    return [*sorted(found, key=lambda phrase: -len(phrase[0]) * (3 + phrase[1])), (places, 1)]


def _evenly(documents: Sequence[Document], limit: int) -> Sequence[Document]:
    return documents[:: -(-len(documents) // limit) or 1]


def _prose(documents: Sequence[Document]) -> Sequence[Document]:
    """Without the tables, unless there is nothing else: their commonest words are cell values, not a subject."""
    chosen = _evenly(documents, SAMPLED_DOCUMENTS)
    return [document for document in chosen if not _is_table(document)] or chosen


def _is_table(document: Document) -> bool:
    starts, ends = rows_of(document.text, document.tokens)
    return bool((ends - starts).sum() > TABLE_SHARE * len(document.tokens))
