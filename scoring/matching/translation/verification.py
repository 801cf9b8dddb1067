"""Verifies translations: sentences are aligned around the best candidates, and the pairs' evidence is added up."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.matching.passages import PassageMatch
from scoring.matching.span import TextSpan
from scoring.matching.translation.alignment import SentencePair, align, best_pair
from scoring.matching.translation.similarity import USUAL_LENGTH, SentenceList
from scoring.matching.translation.standard import is_standard
from scoring.matching.verifier import MatchContext
from scoring.numeric.arrays import Flags
from scoring.numeric.sequences import max_subarray
from scoring.results import MatchKind, Passage
from scoring.retrieval.concepts import ConceptCandidates
from scoring.text.segmentation import Sentences, split_sentences
from scoring.thresholds import ALARM, TRANSLATED_SIMILARITY, TRANSLATION_EVIDENCE

PATIENCE, BULK_PATIENCE = 3, 1  # candidates that prove nothing before the rest, which are weaker, are let go
SENTENCES_PER_PATIENCE = 300  # a longer page gets more
MAX_CHAIN, MAX_PAIRS = 100, 1000  # pairs each way from one candidate, and on one page: about ten seconds
NEIGHBOURS = 2  # candidates so few sentences apart on both sides are one
FULL_LENGTH = 40  # pieces; a longer sentence proves no more
EVIDENCE_SCALE = 0.07  # so much more evidence makes the odds e times as high
MAX_CONFIDENCE = 0.99
SURE_PAIR = 0.12  # the evidence of a lone pair that is shown, once its document is proved by others
MIN_FREE = 0.5  # of a sentence's words, that are neither claimed nor public
MAX_SHARED_WORDS = 0.6  # of the page's side of a pair; with more, its language was mistaken
RIVAL_MARGIN = 0.03  # a public sentence that is so nearly as similar explains the page's as well
CONTEXT_WORDS = 120  # on either side of a sentence, by which a notice is recognised


@dataclass(frozen=True)
class _Side:
    """The sentences of the page or of a document."""

    sentences: Sentences
    stretches: SentenceList


def verify_translations(context: MatchContext, hits: ConceptCandidates) -> Iterator[PassageMatch]:
    yield from _TranslationVerifier(context, hits).passages()


class _TranslationVerifier:
    def __init__(self, context: MatchContext, hits: ConceptCandidates) -> None:
        self._context, self._hits = context, hits
        quotes = hits.sentences.quotes(context.page.text)
        self._page = _Side(hits.sentences, SentenceList(quotes, hits.model, self._is_unclaimed))
        self._words = context.page.tokens.starts.searchsorted(np.stack([hits.sentences.starts, hits.sentences.ends], 1))
        self._is_confidential = hits.documents < len(context.store.ids)

    def passages(self) -> Iterator[PassageMatch]:
        hits, pairs, proved = self._hits, 0, set[int]()
        patience = BULK_PATIENCE if self._context.page.bulk else PATIENCE
        patience += len(hits.sentences) // SENTENCES_PER_PATIENCE
        untried = self._is_confidential & (hits.scores >= hits.floor)
        while patience and pairs < MAX_PAIRS and untried.any():
            untried[hit := int(untried.argmax())] = False
            document, on_page = int(hits.documents[hit]), int(hits.page_sentences[hit])
            if not self._is_unclaimed(on_page):
                continue
            source = self._source(document)
            chain = align(self._page.stretches, source.stretches, on_page, int(hits.source_sentences[hit]), MAX_CHAIN)
            found = self._judge(chain, document, source, is_proved=document in proved)
            yield from found
            pairs += len(chain)
            if found and found[0].confidence >= ALARM:
                proved.add(document)
            elif self._is_failure(chain):
                patience -= 1
            untried &= ~self._tried_with(hit, chain)

    def _is_failure(self, chain: Sequence[SentencePair]) -> bool:
        """Public or standard wording that does translate must not use up the patience: a leak may follow it."""
        return sum(pair.similarity - TRANSLATED_SIMILARITY for pair in chain) < TRANSLATION_EVIDENCE

    def _tried_with(self, hit: int, chain: Sequence[SentencePair]) -> Flags:
        hits = self._hits
        on_page, in_source = hits.page_sentences, hits.source_sentences
        near = (abs(on_page - on_page[hit]) <= NEIGHBOURS) & (abs(in_source - in_source[hit]) <= NEIGHBOURS)
        if chain:
            near |= (on_page >= chain[0].page.start) & (on_page < chain[-1].page.stop)
        tried: Flags = near & (hits.documents == hits.documents[hit])
        return tried

    def _judge(
        self, chain: Sequence[SentencePair], document: int, source: _Side, *, is_proved: bool
    ) -> list[PassageMatch]:
        """The pairs of the chain's best part. One sentence alone proves nothing: anyone might write it."""
        evidence = np.array([self._evidence(pair, source) for pair in chain])
        if evidence[max_subarray(evidence)].sum() < min(SURE_PAIR, TRANSLATION_EVIDENCE / 2):
            return []
        counts = np.array([self._counts(pair, document, source) for pair in chain])
        evidence = np.where(counts, evidence, evidence.clip(max=0))
        best = max_subarray(evidence)
        pairs = [pair for pair, shown in zip(chain[best], counts[best], strict=True) if shown]
        total = float(evidence[best].sum())
        sentences = max(sum(len(pair.page) for pair in pairs), sum(len(pair.source) for pair in pairs))
        confidence = min(MAX_CONFIDENCE, 1 / (1 + math.exp((TRANSLATION_EVIDENCE - total) / EVIDENCE_SCALE)))
        if is_proved and total >= SURE_PAIR:
            confidence = max(confidence, ALARM)
        elif sentences < 2:
            return []
        return [self._passage(pair, document, source, confidence) for pair in pairs]

    def _evidence(self, pair: SentencePair, source: _Side) -> float:
        length = min(self._page.stretches[pair.page].length, source.stretches[pair.source].length)
        full = FULL_LENGTH * max(len(pair.page), len(pair.source))
        return (pair.similarity - TRANSLATED_SIMILARITY) * math.sqrt(min(length, full) / USUAL_LENGTH)

    def _counts(self, pair: SentencePair, document: int, source: _Side) -> bool:
        """Whether the pair is in two languages, and says something that is neither public nor standard."""
        context, passage = self._context, self._offsets(pair, source)
        tokens = context.documents.text(document)[1]
        words = self._page_words(pair.page)
        source_words = slice(*tokens.starts.searchsorted([passage.document_start, passage.document_end]))
        own = context.page.tokens[words].content().stems
        if not len(own) or np.isin(own, tokens.stems[source_words]).mean() > MAX_SHARED_WORDS:
            return False
        around = slice(source_words.start - CONTEXT_WORDS, source_words.stop + CONTEXT_WORDS)
        return (
            _is_private(context.page_span(document, np.array([words.start, words.stop]), CONTEXT_WORDS), words)
            and _is_private(context.document_span(document, around), source_words)
            and not is_standard(self._page.stretches[pair.page], source.stretches[pair.source], self._hits.model)
            and not self._has_public_rival(pair)
        )

    def _has_public_rival(self, pair: SentencePair) -> bool:
        """Whether the page's side translates public text just as well, which may be worded otherwise."""
        hits, store = self._hits, self._context.store
        is_rival = (store.public_since[hits.documents] <= self._context.when) & np.isin(hits.page_sentences, pair.page)
        for hit in np.flatnonzero(is_rival)[:2].tolist():
            public = self._source(int(hits.documents[hit])).stretches
            rival = best_pair(
                self._page.stretches, public, int(hits.page_sentences[hit]), int(hits.source_sentences[hit])
            )
            if rival and rival.similarity >= pair.similarity - RIVAL_MARGIN:
                return True
        return False

    def _passage(self, pair: SentencePair, document: int, source: _Side, confidence: float) -> PassageMatch:
        passage, words = self._offsets(pair, source), self._page_words(pair.page)
        return PassageMatch(document, passage, words, 0, confidence, MatchKind.TRANSLATION)

    def _offsets(self, pair: SentencePair, source: _Side) -> Passage:
        return Passage(*self._page.sentences.offsets(pair.page), *source.sentences.offsets(pair.source))

    def _page_words(self, sentences: range) -> slice:
        return slice(int(self._words[sentences.start, 0]), int(self._words[sentences.stop - 1, 1]))

    def _is_unclaimed(self, sentence: int) -> bool:
        claimed = self._context.claimed[slice(*self._words[sentence])]
        return bool(np.count_nonzero(claimed) < (1 - MIN_FREE) * len(claimed))

    def _source(self, document: int) -> _Side:
        sentences, quotes = self._context.documents.derived(_split, document)
        return _Side(sentences, SentenceList(quotes, self._hits.model))


def _split(document: TextSpan) -> tuple[Sentences, list[str]]:
    sentences = split_sentences(document.text, document.tokens)
    return sentences, sentences.quotes(document.text)


def _is_private(span: TextSpan, words: slice) -> bool:
    return bool(span.private[words.start - span.first : words.stop - span.first].mean() >= MIN_FREE)
