"""Tests a source at a person's request. Only control queries and known pages' phrases are sent, at no budget."""

from dataclasses import dataclass, field

from crawler.fetch import Fetcher
from crawler.policy import ProxyError
from crawler.sources.base import FailureKind, SourceError
from crawler.sources.registry import QUERY_SOURCES
from monitor import clock
from monitor.errors import NotFoundError
from monitor.outbound.config import policy
from monitor.outbound.sources import FeatureProof, engines_note, source_row, unproven
from monitor.output.formatting import plural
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
    controls, hits, down = Controls(client), 0, frozenset[str]()
    try:
        answer = controls.ask_now()
        if not (hits := len(answer.candidates)):
            raise answer.error or finds_nothing(name)
        down, proofs = answer.failed_engines, _measure_all(client, controls)
        fault = unproven(name, proofs[0])
    except SourceError as error:
        fault, proofs = error, []
    except ProxyError as error:
        return SourceTestResult(name, hits, str(error), PROXY_REMEDY)
    with exclusive(store) as session:
        row = session.merge(source_row(store, session, name))
        record_health(row, fault)
        row.failed_engines = sorted(down)
    failure, remedy = (fault.message, fault.remedy) if fault else (None, None)
    return SourceTestResult(name, hits, failure, remedy, proofs, engines_note(name, down))


def _measure_all(client: SearchClient, controls: Controls) -> list[FeatureProof]:
    """Returns the proofs, that of phrases first. A source may throttle before the last, once it has passed that one."""
    with Fetcher(policy(client.store.settings)) as fetcher:
        prover, started = Prover(client, controls, fetcher), clock.now()
        try:
            return [prover.measure(feature) for feature in SearchFeature]
        except SourceError as error:
            phrases = prover.proofs.get(SearchFeature.PHRASES)
            if error.kind is FailureKind.THROTTLED and phrases and phrases.measured_at >= started:
                return [prover.proofs[feature] for feature in SearchFeature if feature in prover.proofs]
            raise
