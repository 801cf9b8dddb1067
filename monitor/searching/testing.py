"""Tests a source at a person's request. Only control queries and known pages' phrases are sent, at no budget."""

from dataclasses import dataclass, field

from crawler.fetch import Fetcher
from crawler.policy import ProxyError
from crawler.sources.base import SourceError
from crawler.sources.registry import QUERY_SOURCES
from monitor.errors import NotFoundError
from monitor.outbound.config import policy
from monitor.outbound.sources import FeatureProof, engines_note, source_row, unproven
from monitor.rendering import plural
from monitor.scans.problems import PROXY_REMEDY, record_health
from monitor.searching.client import SearchClient
from monitor.searching.controls import Controls
from monitor.searching.liveness import finds_nothing
from monitor.searching.proof import Prover
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.searching import SearchFeature


@dataclass(frozen=True)
class SourceTestResult:
    source: str
    hits: int
    failure: str | None = None
    remedy: str | None = None
    proofs: list[FeatureProof] = field(default_factory=list)
    note: str | None = None

    @property
    def outcome(self) -> str:
        if self.failure:
            return f"{self.source} failed. {self.failure} {self.remedy}"
        answered = f"{self.source} works: it answered a harmless query with {plural(self.hits, 'result')}."
        return " ".join([answered, *(proof.summary for proof in self.proofs), *filter(None, [self.note])])


def try_source(store: Store, name: str) -> SourceTestResult:
    """Measures whether a source answers and what it honours, and records that for the scans."""
    if name not in QUERY_SOURCES:
        raise NotFoundError(f"There is no source {name!r}. Choose from {', '.join(QUERY_SOURCES)}.")
    client = SearchClient(store, name)
    controls, hits, proofs, down = Controls(client), 0, list[FeatureProof](), frozenset[str]()
    try:
        answer = controls.ask_now()
        if not (hits := len(answer.candidates)):
            raise answer.error or finds_nothing(name)
        down = answer.failed_engines
        with Fetcher(policy(store.settings)) as fetcher:
            proofs.extend(map(Prover(client, controls, fetcher).measure, SearchFeature))
        fault = unproven(name, proofs[0])
    except SourceError as error:
        fault = error
    except ProxyError as error:
        return SourceTestResult(name, hits, str(error), PROXY_REMEDY)
    with exclusive(store) as session:
        row = session.merge(source_row(store, session, name))
        record_health(row, fault)
        row.failed_engines = sorted(down)
    failure, remedy = (fault.message, fault.remedy) if fault else (None, None)
    return SourceTestResult(name, hits, failure, remedy, proofs, engines_note(name, down))
