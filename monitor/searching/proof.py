"""Measures whether a source honours phrases, OR and dates, on pages that are known to be in its index.

A known page is one that a control query has just returned, and that scores clear against every profile. A hit of a
profile's own searches is never used: it could be the leak itself, and its words would then be sent.
"""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import islice

from sqlalchemy import select

from crawler.fetch import Fetcher, FetcherError, FetchRequest, Outcome
from crawler.sources.base import Period, SearchResults, SourceError
from crawler.sources.registry import QUERY_SOURCES
from monitor import clock
from monitor.outbound.ledger import FetchLedger
from monitor.outbound.sources import FeatureProof, proofs_of, settings_digest
from monitor.processes.reading import RawContent
from monitor.processes.scoring import ScoreRequest, ScoringPool
from monitor.profiles.fits import load_scorer
from monitor.searching.client import SearchClient
from monitor.searching.controls import Controls
from monitor.store.tables.profiles import Profile
from monitor.store.tables.searching import SearchFeature, SourceProof
from scoring import inputs as described
from scoring.queries import packing
from scoring.queries.proposals import QueryMode, propose
from scoring.text.language import detect

KNOWN_PAGES = 10
PACKS = 3
HOLDS_FOR = timedelta(days=14)
RETRY_AFTER = timedelta(hours=20)  # a proof that decided nothing, or on which the all-clear depends
MAX_CHARACTERS = 20_000  # of a known page
LEAST_DROPPED = 0.2  # of a search's pages, when it is limited to the last day
PACKED_NARROWNESS = 7.5


@dataclass(frozen=True)
class _KnownPage:
    url: str
    query: str
    language: str


class Prover:
    def __init__(self, client: SearchClient, controls: Controls, fetcher: Fetcher, pages: int = KNOWN_PAGES) -> None:
        self.suspects: list[str] = []  # control queries' hits that did not score clear
        self.pages = pages
        self._client = client
        self._store = client.store
        self._controls = controls
        self._fetcher = fetcher
        self._brought_back: list[_KnownPage] | None = None
        with self._store.read() as session:
            self.proofs = proofs_of(self._store, session, client.name)

    def is_due(self, feature: SearchFeature) -> bool:
        if (proof := self.proofs.get(feature)) is None:
            return True
        settled = proof.works or (proof.tried and feature is not SearchFeature.PHRASES)
        return abs(clock.now() - proof.measured_at) > (HOLDS_FOR if settled else RETRY_AFTER)

    def current(self, feature: SearchFeature) -> FeatureProof:
        """Returns the feature's proof, which is measured first if it is due."""
        return self.measure(feature) if self.is_due(feature) else self.proofs[feature]

    def measure(self, feature: SearchFeature) -> FeatureProof:
        """Measures and stores a proof. If the source stops answering midway, what it has passed until then is kept."""
        trials = {SearchFeature.PHRASES: self._phrases, SearchFeature.OR: self._or, SearchFeature.DATES: self._dates}
        outcomes: list[bool] = []
        try:
            for outcome in trials[feature]():
                outcomes.append(outcome)
        except SourceError:
            if outcomes and all(outcomes):
                self._keep(feature, outcomes)
            elif feature is not SearchFeature.PHRASES and self.is_due(feature):
                self._keep(feature, [])  # or a source that soon throttles would never get past it, to any real search
            raise
        return self._keep(feature, outcomes)

    def _keep(self, feature: SearchFeature, outcomes: list[bool]) -> FeatureProof:
        proof = self.proofs[feature] = FeatureProof.of(feature, sum(outcomes), len(outcomes), clock.now())
        digest = settings_digest(self._store, self._client.name)
        measured = {"passed": proof.passed, "tried": proof.tried, "measured_at": proof.measured_at}
        with self._store.write() as session:
            session.merge(SourceProof(source=self._client.name, feature=feature, settings_digest=digest, **measured))
        return proof

    def _phrases(self) -> Iterator[bool]:
        """Whether each known page's discreet query brings it back."""
        self._brought_back = []
        for page in self._known_pages:
            if back := page.url in self._found(page.query, page.language):
                self._brought_back.append(page)
            yield back

    def _or(self) -> Iterator[bool]:
        """Whether the pages that came back one by one also do when their queries are packed into one search."""
        if self._brought_back is None:
            self.measure(SearchFeature.PHRASES)
        limit = packing.LengthLimit(*QUERY_SOURCES[self._client.name].longest)
        left = {
            page: short.parts
            for page in self._brought_back or ()
            if (short := packing.shorten(page.query, page.language, PACKED_NARROWNESS))
        }
        for members in islice(_packs(left, limit), PACKS):
            found = self._found(packing.pack([left[page] for page in members]), members[0].language)
            yield from (page.url in found for page in members)

    def _dates(self) -> Iterator[bool]:
        """Whether asking for the last day drops older pages. A source that then returns nothing proves nothing."""
        ignored = False
        for text, undated in islice(self._controls.with_hits(), 2):
            every, recent = _urls(undated), _urls(self._controls.send(text, period=Period.DAY))
            if recent and len(every - recent) >= math.ceil(LEAST_DROPPED * len(every)):
                yield True
                return
            ignored |= bool(recent)
        if ignored:
            yield False

    def _found(self, text: str, language: str) -> set[str]:
        results = self._controls.send(text, language=language)
        if results.error and not results.candidates and not self._controls.ask_now().candidates:
            raise results.error  # its engines have stopped, which says nothing of what they honour
        return _urls(results)

    @cached_property
    def _known_pages(self) -> list[_KnownPage]:
        known: dict[str, _KnownPage] = {}
        with ExitStack() as stack:
            pool = None
            for _, results in self._controls.with_hits():
                pool = pool or stack.enter_context(self._pool())
                urls = [hit.url for hit in results.candidates[: 2 * self.pages] if hit.url not in known]
                known |= {page.url: page for page in self._clear_pages(pool, urls)}
                if len(known) >= self.pages:
                    break
        return list(known.values())[: self.pages]

    def _pool(self) -> ScoringPool:
        with self._store.read() as session:
            every_profile = session.scalars(select(Profile.id)).all()  # a paused one's documents are as secret
        return ScoringPool(load_scorer(self._store, every_profile).scorer, near_misses=False)

    def _clear_pages(self, pool: ScoringPool, urls: list[str]) -> Iterator[_KnownPage]:
        for request, scored in pool.score(self._fetched(urls)):
            if scored.findings:
                self.suspects.append(str(request.key))
            elif scored.reading and not scored.unreadable:
                document = described.Document(0, "", scored.reading.text[:MAX_CHARACTERS])
                proposals = propose(described.Profile(0, "", documents=[document]), QueryMode.DISCREET)
                if query := next(filter(self._controls.allows, (proposal.text for proposal in proposals)), None):
                    yield _KnownPage(str(request.key), query, detect(document.tokens))

    def _fetched(self, urls: list[str]) -> list[ScoreRequest]:
        """Returns the pages that could be fetched whole, in the order given."""
        ledger = FetchLedger(self._store, dict.fromkeys(urls), self._client.scan_id)
        try:
            with closing(self._fetcher.fetch([FetchRequest(url) for url in urls], ledger.announce)) as responses:
                pages = sorted(responses, key=lambda page: urls.index(page.url))
        except FetcherError:
            return []
        with self._store.write() as session:
            ledger.settle(session, pages)
        return [
            ScoreRequest(
                RawContent(one.final_url, one.body, one.content_type or "", one.final_url), one.url, keep_text=True
            )
            for one in pages
            if one.outcome is Outcome.OK and not one.cut_off
        ]


def _packs(queries: dict[_KnownPage, packing.Parts], limit: packing.LengthLimit) -> Iterator[list[_KnownPage]]:
    """Yields groups of two or more pages of one language whose queries fit in one search."""
    left = list(queries)
    while left:
        members = [left.pop(0)]
        for page in list(left):
            longer = packing.pack([queries[each] for each in (*members, page)])
            if page.language == members[0].language and packing.fits(longer, limit):
                members.append(page)
                left.remove(page)
        if len(members) > 1:
            yield members


def _urls(results: SearchResults) -> set[str]:
    return {hit.url for hit in results.candidates}
