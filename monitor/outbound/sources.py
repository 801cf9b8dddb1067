"""The search sources: their status, and a test of each with a harmless query."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.orm import Session

from crawler.policy import ProxyError
from crawler.sources.base import TEST_QUERY, SourceError, SourceRequest
from crawler.sources.registry import QUERY_SOURCES, query_source
from monitor import clock
from monitor.errors import NotFoundError
from monitor.outbound.config import source_context
from monitor.outbound.ledger import record_outgoing
from monitor.rendering import plural
from monitor.scans.problems import PROXY_REMEDY, record_health
from monitor.settings import Settings
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.scans import SourceUsage


@dataclass(frozen=True)
class SourceStatus:
    name: str
    recipient: str
    enabled: bool
    spent_today: int
    budget: int
    answered_at: datetime | None
    failure: str | None
    remedy: str | None


@dataclass(frozen=True)
class SourceTestResult:
    source: str
    hits: int
    failure: str | None = None
    remedy: str | None = None

    @property
    def outcome(self) -> str:
        if self.failure:
            return f"{self.source} failed. {self.failure} {self.remedy}"
        if not self.hits:
            return f"{self.source} answers, but found nothing for “{TEST_QUERY}”. Check that it searches the web."
        return f"{self.source} works: it answered a harmless query with {plural(self.hits, 'result')}."


def list_sources(store: Store) -> list[SourceStatus]:
    """Returns the status of every source, the enabled ones first."""
    settings = store.settings
    with store.read() as session:
        rows = [source_row(session, name) for name in dict.fromkeys([*settings.sources, *QUERY_SOURCES])]
    return [
        SourceStatus(
            row.name,
            QUERY_SOURCES[row.name].recipient if row.name in QUERY_SOURCES else "nobody: there is no such source",
            row.name in settings.sources,
            spent_today(row, settings),
            settings.query_budget,
            row.answered_at,
            row.failure,
            row.remedy,
        )
        for row in rows
    ]


def try_source(store: Store, name: str) -> SourceTestResult:
    """Sends a source a fixed query that reveals no profile. It is entered in the ledger, and costs no budget."""
    if name not in QUERY_SOURCES:
        raise NotFoundError(f"There is no source {name!r}. Choose from {', '.join(QUERY_SOURCES)}.")

    def announce(outgoing: SourceRequest) -> None:
        with store.write() as session:
            record_outgoing(session, outgoing)

    try:
        results = query_source(source_context(name, store.settings, announce)).search(TEST_QUERY)
        hits, fault = len(results.candidates), results.error
    except SourceError as error:
        hits, fault = 0, error
    except ProxyError as error:
        return SourceTestResult(name, 0, str(error), PROXY_REMEDY)
    with exclusive(store) as session:
        record_health(session.merge(source_row(session, name)), fault)
    return SourceTestResult(name, hits, fault.message, fault.remedy) if fault else SourceTestResult(name, hits)


def source_row(session: Session, name: str) -> SourceUsage:
    """Returns the source's row, or a new one that has not been added to the session."""
    return session.get(SourceUsage, name) or SourceUsage(name=name, spent=0)


def spent_today(row: SourceUsage, settings: Settings) -> int:
    return row.spent if row.day == clock.now().astimezone(settings.timezone).date() else 0
