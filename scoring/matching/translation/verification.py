"""Verifies translations: sentences are aligned around the best candidates, and the chains of pairs are weighed."""

from collections.abc import Iterator, Sequence

import numpy as np

from scoring.decision.thresholds import ALARM, TRANSLATED_SENTENCES, TRANSLATED_SIMILARITY, TRANSLATION_EVIDENCE
from scoring.matching.passages import PassageMatch
from scoring.matching.span import TextSpan
from scoring.matching.translation.alignment import ANY_WAY, SentencePair, align, best_pair
from scoring.matching.translation.evidence import confidence, weigh
from scoring.matching.translation.sides import Side
from scoring.matching.translation.standard import Wording, wording_of
from scoring.matching.verifier import MatchContext
from scoring.numeric.arrays import Flags
from scoring.results import MatchKind, Passage
from scoring.retrieval.concepts import ConceptCandidates

PATIENCE, BULK_PATIENCE = 3, 1  # candidates that are no translation before the rest, which are weaker, are let go
SENTENCES_PER_PATIENCE = 300  # a longer page gets more
MAX_CHAIN, MAX_PAIRS = 100, 1000  # pairs each way from one candidate, and on one page: about ten seconds
NEIGHBOURS = 2  # candidates so few sentences apart on both sides are one
MIN_PRIVATE = 0.5  # of a sentence's words
CONTEXT_WORDS = 120  # on either side of a sentence, by which a notice is recognised
MAX_SHARED_WORDS = 0.6  # of the page's side of a pair; with more, a language was mistaken
MAX_RIVALS, RIVAL_MARGIN = 2, 0.06  # a public sentence that is so nearly as similar explains the page's as well


def verify_translations(context: MatchContext, hits: ConceptCandidates) -> Iterator[PassageMatch]:
    page = Side(context.page.text, context.page.tokens, hits.sentences, hits.model, context.claimed)
    bulk = context.page.bulk
    patience = (BULK_PATIENCE if bulk else PATIENCE) + len(hits.sentences) // SENTENCES_PER_PATIENCE
    untried = (hits.documents < len(context.store.ids)) & (hits.scores >= hits.floor)
    proved, aligned = set[int](), 0
    for hit in np.flatnonzero(untried).tolist():
        document, on_page = int(hits.documents[hit]), int(hits.page_sentences[hit])
        if not (untried[hit] and page.is_free(range(on_page, on_page + 1))):
            continue
        source = Side.of_document(context, document, hits.model)
        anchor = best_pair(page, source, on_page, int(hits.source_sentences[hit]), () if bulk else ANY_WAY)
        chain = align(page, source, anchor, MAX_CHAIN) if anchor and anchor.similarity >= TRANSLATED_SIMILARITY else []
        untried &= ~_tried_with(hits, hit, chain)
        # Public or standard wording that does translate uses up no patience, since a leak may stand beside it.
        if chain and weigh(chain, np.ones(len(chain), np.bool_))[0] >= TRANSLATION_EVIDENCE:
            found = _TranslationCandidate(context, hits, document, page, source).passages(chain, document in proved)
            proved.update(one.document for one in found if one.confidence >= ALARM)
            yield from found
            untried &= ~_among(hits, chain)
        else:
            patience -= 1
        if not patience or (aligned := aligned + len(chain)) >= MAX_PAIRS:
            return


def _tried_with(hits: ConceptCandidates, hit: int, chain: Sequence[SentencePair]) -> Flags:
    on_page, in_source = hits.page_sentences, hits.source_sentences
    near = (abs(on_page - on_page[hit]) <= NEIGHBOURS) & (abs(in_source - in_source[hit]) <= NEIGHBOURS)
    tried: Flags = (near | _among(hits, chain)) & (hits.documents == hits.documents[hit])
    return tried


def _among(hits: ConceptCandidates, pairs: Sequence[SentencePair]) -> Flags:
    """The candidates whose sentence of the page is in one of these pairs."""
    paired = np.zeros(len(hits.sentences), np.bool_)
    paired[[number for pair in pairs for number in pair.page]] = True
    return paired[hits.page_sentences]


class _TranslationCandidate:
    """A page that translates part of a document, which is a leak unless that part is public or standard."""

    def __init__(self, context: MatchContext, hits: ConceptCandidates, document: int, page: Side, source: Side) -> None:
        self._context, self._hits, self._document, self._page, self._source = context, hits, document, page, source

    def passages(self, chain: Sequence[SentencePair], is_proved: bool) -> list[PassageMatch]:
        """One for each pair. A lone sentence is shown only if others have proved that the document is on the page."""
        wordings = {pair: wording_of(pair, self._page, self._source) for pair in chain if self._is_secret(pair)}
        counted = [wordings.get(pair) in (Wording.ORDINARY, Wording.PARTICULAR) for pair in chain]
        evidence, pairs = weigh(chain, np.array(counted))
        # A contract may name its parties just once, and then the standard clauses around keep that sentence company.
        company = chain if Wording.PARTICULAR in map(wordings.get, pairs) else pairs
        sentences = max(sum(len(pair.page) for pair in company), sum(len(pair.source) for pair in company))
        if sentences < TRANSLATED_SENTENCES and not is_proved:
            return []
        return [
            PassageMatch(
                self._document,
                Passage(*self._page.offsets(pair.page), *self._source.offsets(pair.source)),
                self._page.words(pair.page),
                verbatim=0,
                confidence=confidence(evidence),
                kind=MatchKind.TRANSLATION,
            )
            for pair in pairs
        ]

    def _is_secret(self, pair: SentencePair) -> bool:
        context, page, source = self._context, self._page, self._source
        words, source_words = page.words(pair.page), source.words(pair.source)
        own = page.tokens[words].content().stems
        if not len(own) or np.isin(own, source.tokens.stems[source_words]).mean() > MAX_SHARED_WORDS:
            return False
        around = slice(source_words.start - CONTEXT_WORDS, source_words.stop + CONTEXT_WORDS)
        return (
            _is_private(context.page_span(self._document, np.array([words.start, words.stop]), CONTEXT_WORDS), words)
            and _is_private(context.document_span(self._document, around), source_words)
            and not self._has_public_rival(pair)
        )

    def _has_public_rival(self, pair: SentencePair) -> bool:
        """Whether the page's side translates public text just as well, which may be worded otherwise."""
        context, hits = self._context, self._hits
        own = np.flatnonzero(_among(hits, [pair]))
        for hit in own[context.store.public_since[hits.documents[own]] <= context.when][:MAX_RIVALS].tolist():
            public = Side.of_document(context, int(hits.documents[hit]), hits.model)
            rival = best_pair(self._page, public, int(hits.page_sentences[hit]), int(hits.source_sentences[hit]))
            if rival and rival.similarity >= pair.similarity - RIVAL_MARGIN:
                return True
        return False


def _is_private(span: TextSpan, words: slice) -> bool:
    private = span.private[words.start - span.first : words.stop - span.first]
    return bool(np.count_nonzero(private) > MIN_PRIVATE * len(private))
