"""Runs the retrievers and the verifiers: a page in, and for each profile the documents that it draws on."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from scoring.decision.thresholds import ALARM, SIBLING_CONFIDENCE
from scoring.inputs import Page, Profile
from scoring.matching.passages import PassageMatch, combine
from scoring.matching.registry import METHODS, RETRIEVERS, Indexes, open_retriever
from scoring.matching.rewording.encoder import Encoder
from scoring.matching.templates import is_sibling
from scoring.matching.verifier import DocumentCache, MatchContext
from scoring.multilingual.model import MultilingualModel
from scoring.results import Match
from scoring.retrieval.batch import PageBatch
from scoring.retrieval.documents import DocumentStore, ProfileTexts


@dataclass(frozen=True)
class IndexedDocuments:
    """One profile's texts, with the index of each retriever over them."""

    store: DocumentStore
    indexes: Indexes
    superseded: tuple[int, ...] = ()  # the numbers of documents that have changed since

    @classmethod
    def build(cls, profile: Profile, multilingual: MultilingualModel | None = None) -> "IndexedDocuments":
        texts = ProfileTexts(profile, multilingual)
        return cls(texts.store, tuple(retriever.build_index(texts) for retriever in RETRIEVERS))


class Matcher:
    def __init__(
        self,
        profiles: Sequence[IndexedDocuments],
        encoder: Encoder | None = None,
        multilingual: MultilingualModel | None = None,
    ) -> None:
        """Translations are found only in profiles that were indexed with the multilingual model too."""
        self._profiles, self._encoder, self._multilingual = profiles, encoder, multilingual
        self._caches = [DocumentCache(profile.store) for profile in profiles]
        self._retrievers = {
            kind: open_retriever(kind, [one.indexes[at] for one in profiles], multilingual)
            for at, kind in enumerate(RETRIEVERS)
        }

    def __reduce__(self) -> tuple[type["Matcher"], tuple[object, ...]]:
        return Matcher, (self._profiles, self._encoder, self._multilingual)

    def match(self, page: Page, batch: PageBatch | None = None, *, exhaustive: bool = False) -> dict[int, list[Match]]:
        """By the profile's place among all, the most confident first. Doubtful matches are included."""
        found = {
            number: _by_document(list(_verify(context, candidates, self._profiles[number].superseded)), context)
            for number, context, candidates in self.retrieve(page, batch, exhaustive=exhaustive)
        }
        return {number: matches for number, matches in found.items() if matches}

    def retrieve(
        self, page: Page, batch: PageBatch | None = None, *, exhaustive: bool = False
    ) -> Iterator[tuple[int, MatchContext, dict[type, Any]]]:
        """Each profile that has candidates, with those of each retriever."""
        by_profile: dict[int, dict[type, Any]] = defaultdict(dict)
        batch = batch or PageBatch([page])
        for kind, retriever in self._retrievers.items():
            for number, candidates in retriever.retrieve(page, batch, exhaustive=exhaustive).items():
                by_profile[number][kind] = candidates
        for number in sorted(by_profile):
            yield number, MatchContext(page, self._caches[number], self._encoder), by_profile[number]


def _verify(
    context: MatchContext, candidates: dict[type, Any], superseded: Collection[int] = ()
) -> Iterator[PassageMatch]:
    for method in METHODS:
        if method.retriever in candidates:
            for passage in method.verifier(context, candidates[method.retriever]):
                if passage.document in superseded:
                    continue
                if passage.confidence >= ALARM:
                    context.claimed[passage.words] = True
                    context.matched.add(passage.document)
                yield passage


def _by_document(passages: Sequence[PassageMatch], context: MatchContext) -> list[Match]:
    """A document's match is made of its likely passages or, without any, of the least doubtful one."""
    by_document = defaultdict(list)
    for passage in sorted(passages, key=lambda passage: -passage.confidence):
        if passage.confidence >= ALARM or passage.document not in by_document:
            by_document[passage.document].append(passage)
    matches = [_filtered(combine(own, context.store), own, context) for own in by_document.values()]
    return sorted(matches, key=lambda match: -match.confidence)


def _filtered(match: Match, passages: Sequence[PassageMatch], context: MatchContext) -> Match:
    is_false_alarm = match.confidence >= ALARM and is_sibling(context, passages)
    return replace(match, confidence=SIBLING_CONFIDENCE) if is_false_alarm else match
