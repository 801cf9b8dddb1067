"""Proposes index terms from confidential documents: the words and phrases that they use far more than others do."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from scoring.inputs import Document, Term
from scoring.numeric.arrays import Floats, Hashes, Ints, lookup, ngram_hashes
from scoring.numeric.groups import concatenate_tokens, group_numbers, top_positive_indices
from scoring.records.tables import outline
from scoring.text.language import DEFAULT, WordRarities, detect, stem_rarities
from scoring.text.tokens import Tokens

MAX_TERMS = 20
MAX_WORDS = 3
SAMPLED_WORDS = 300_000  # the commonest terms of a larger collection show as well in this many
SAMPLED_DOCUMENTS = 1000
CANDIDATES = 2000
LEAST_RARITY = 3.5
LEAST_EXCESS = 10**0.5  # how many times more often than usual a term must be used
COHESION = 0.6  # a phrase replaces a word when it accounts for this share of the word's uses
EXCESS_POWER = 1.5
EVERYDAY_DISCOUNT, SINGLE_USE_DISCOUNT = 0.1, 0.3  # such a word is a term only where there is little else
LONGER_PHRASE_BONUS = 3  # phrases compete by their uses × (this + their length)
BEST_WEIGHT, LEAST_WEIGHT = 10, 1.0
LANGUAGE_VOTES = 15
SPELLING_VOTES = 15
LONGEST_ACRONYM = 5

_READABLE = re.compile(r"[^\W\d_]\w*(?:[ '’-][^\W\d_]\w*)*")


@dataclass(frozen=True)
class _DocumentSample:
    """A sample of documents, end to end."""

    texts: list[str]
    owners: Ints  # the text of each word
    tokens: Tokens

    @classmethod
    def sample(cls, documents: Sequence[Document]) -> "_DocumentSample":
        chosen = _evenly(documents, SAMPLED_DOCUMENTS)
        parts = [document.tokens[: SAMPLED_WORDS // len(chosen)] for document in chosen]
        return cls(
            [one.text for one in chosen], group_numbers([len(part) for part in parts]), concatenate_tokens(parts)
        )

    def spelling(self, places: Ints, length: int) -> str:
        """The commonest, of the phrase that starts at these places. Capitals that only shout are dropped."""
        starts, ends = self.tokens.starts, self.tokens.ends
        written = (
            " ".join(self.texts[self.owners[at]][starts[at] : ends[at + length - 1]].split())
            for at in places[:SPELLING_VOTES].tolist()
        )
        calm = (text.lower() if text.isupper() and len(text) > LONGEST_ACRONYM else text for text in written)
        return Counter(calm).most_common(1)[0][0]


def propose_terms(documents: Sequence[Document], public: Sequence[Document] = ()) -> list[Term]:
    """The best first, with weights from 10 down to 1. No two share a word."""
    documents = _prose(documents)
    if not any(len(document.tokens) for document in documents):
        return []
    corpus = _DocumentSample.sample(documents)
    public_stems = _DocumentSample.sample(public).tokens.stems if public else np.zeros(0, np.uint64)
    stems, keyness = _keyness(corpus, public_stems, prevailing_rarities(documents))
    best = top_positive_indices(keyness, CANDIDATES)
    chosen = list(islice(_best_phrases(corpus, stems[best], keyness[best]), MAX_TERMS))
    return [Term(words, _weight(score / chosen[0][1]), proposed=True) for words, score in chosen]


def prevailing_rarities(documents: Sequence[Document]) -> WordRarities:
    """For the language that most of them are in."""
    languages = Counter(detect(document.tokens) for document in _evenly(documents, LANGUAGE_VOTES))
    return stem_rarities(languages.most_common(1)[0][0] if languages else DEFAULT)


def _weight(share_of_best: float) -> float:
    return max(LEAST_WEIGHT, round(BEST_WEIGHT * math.sqrt(share_of_best), 1))


def _best_phrases(corpus: _DocumentSample, stems: Hashes, keyness: Floats) -> Iterator[tuple[str, float]]:
    """For each word in turn, the best phrase around it that is readable and shares no word with an earlier one."""
    order = corpus.tokens.stems.argsort(kind="stable")
    ordered = corpus.tokens.stems[order]
    used: set[int] = set()
    for stem, score in zip(stems, keyness.tolist(), strict=True):
        places = order[ordered.searchsorted(stem) : ordered.searchsorted(stem, side="right")]
        for starts, length in _phrases_around(corpus, places):
            words, spelling = corpus.tokens[starts[0] : starts[0] + length], corpus.spelling(starts, length)
            if used.isdisjoint(words.stems.tolist()) and _is_readable(spelling):
                used.update(words.content().stems.tolist())
                yield spelling, score
                break


def _is_readable(spelling: str) -> bool:
    """Words of letters, and not just an initial or two."""
    return bool(_READABLE.fullmatch(spelling)) and len(spelling) >= (3 if spelling.isascii() else 2)


def _keyness(corpus: _DocumentSample, public: Hashes, rarities: WordRarities) -> tuple[Hashes, Floats]:
    """Each word's use, damped within each document, times how far it exceeds both the language's and the public's."""
    stems, which, counts = np.unique(corpus.tokens.stems, return_inverse=True, return_counts=True)
    cells, repeats = np.unique(which * len(corpus.texts) + corpus.owners, return_counts=True)
    use = np.bincount(cells // len(corpus.texts), 1 + np.log(repeats))
    use[which[corpus.tokens.stop]] = 0
    rarity = rarities.of(stems).astype(np.float64)
    public_stems, public_counts = np.unique(public, return_counts=True)
    places, known = lookup(public_stems, stems)
    usual = 10**-rarity
    usual[known] = np.maximum(usual[known], public_counts[places[known]] / len(public))
    excess = np.log10(counts / len(corpus.tokens) / (LEAST_EXCESS * usual)).clip(0)
    discount = np.where(rarity >= LEAST_RARITY, 1, EVERYDAY_DISCOUNT) * np.where(counts > 1, 1, SINGLE_USE_DISCOUNT)
    return stems, use * excess**EXCESS_POWER * discount


def _phrases_around(corpus: _DocumentSample, places: Ints) -> list[tuple[Ints, int]]:
    """Where each phrase starts that the word at these places mostly stands in, and its length; last, the word alone."""
    stems, stop, found = corpus.tokens.stems, corpus.tokens.stop, []
    for length in range(MAX_WORDS, 1, -1):
        for lead in range(length):
            starts = places[(places >= lead) & (places - lead + length <= len(stems))] - lead
            last = starts + length - 1
            starts = starts[~stop[starts] & ~stop[last] & (corpus.owners[starts] == corpus.owners[last])]
            end_to_end = stems[starts[:, None] + np.arange(length)].ravel()
            phrases = ngram_hashes(end_to_end, length)[::length]
            distinct, counts = np.unique(phrases, return_counts=True)
            if counts.max(initial=0) >= max(2, COHESION * len(places)):
                found.append((starts[phrases == distinct[counts.argmax()]], length))
    found.sort(key=lambda phrase: -len(phrase[0]) * (LONGER_PHRASE_BONUS + phrase[1]))
    return [*found, (places, 1)]


def _evenly(documents: Sequence[Document], limit: int) -> Sequence[Document]:
    return documents[:: max(1, math.ceil(len(documents) / limit))]


def _prose(documents: Sequence[Document]) -> Sequence[Document]:
    """Without the tables, unless there is nothing else: their commonest words are cell values, not a subject."""
    chosen = _evenly(documents, SAMPLED_DOCUMENTS)
    return [document for document in chosen if not outline(document.text).is_all] or chosen
