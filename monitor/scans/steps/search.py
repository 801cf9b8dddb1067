"""The step that sends one source its due queries, within its budget for the day."""

from contextlib import suppress

from sqlalchemy.orm import Session

from crawler.sources.base import FailureKind, SearchResults, SourceError, SourceRequest
from crawler.sources.registry import QUERY_SOURCES, query_source
from crawler.sources.search import QuerySource
from monitor import clock
from monitor.outbound.config import source_context
from monitor.outbound.ledger import record_outgoing
from monitor.outbound.sources import source_row, spent_today
from monitor.profiles.queries.approvals import count_due, due, mark_sent, may_send
from monitor.scans import frontier
from monitor.scans.context import ScanContext
from monitor.scans.problems import add_problem, record_health
from monitor.scans.steps.conclude import coverage_row
from monitor.store.locks import exclusive
from monitor.store.tables.frontier import FoundVia
from monitor.store.tables.profiles import Profile
from monitor.store.tables.queries import Query
from monitor.store.tables.scans import ProblemKind, Scan

FAULTS_IN_A_ROW = 3  # before a source is given up for this scan
LONGEST_WAIT = 120  # seconds; a source that throttles for longer is left until the next scan


class _BudgetSpentError(Exception):
    pass


class _QueryWithdrawnError(Exception):
    """The query's approval was taken back, or its profile paused, after the step began."""


def search(ctx: ScanContext, scan_id: int, name: str) -> None:
    _SearchStep(ctx, scan_id, name).run()


class _SearchStep:
    def __init__(self, ctx: ScanContext, scan_id: int, name: str) -> None:
        self._ctx = ctx
        self._scan_id = scan_id
        self._name = name
        self._query: Query  # the one being sent
        self._error: SourceError | None = None
        self._failed_last_time = False

    def run(self) -> None:
        with self._ctx.store.read() as session:
            row = source_row(session, self._name)
            if row.finished_scan_id == self._scan_id:
                return
            self._failed_last_time = row.failure is not None
            started_at = session.get_one(Scan, self._scan_id).started_at
            # One more than the budget allows, so that running out is noticed.
            queries = due(session, self._name, self._ctx.store.settings.query_budget + 1, before=started_at)
        out_of_budget = False
        try:
            self._send(queries)
        except _BudgetSpentError:
            out_of_budget = True
        except SourceError as error:
            self._error = error
        with self._ctx.commit(self._scan_id) as (session, scan):
            session.merge(source_row(session, self._name)).finished_scan_id = scan.id
            if out_of_budget:
                scan.deferred += count_due(session, self._name, before=started_at)
            self._record_error(session, scan)

    def _send(self, queries: list[Query]) -> None:
        if not queries and self._name in QUERY_SOURCES:
            return
        source = query_source(source_context(self._name, self._ctx.store.settings, self._announce))
        faults = 0
        for query in queries:
            self._query = query
            try:
                with suppress(_QueryWithdrawnError):
                    self._record(self._ask(source))
                faults = 0
            except SourceError as error:
                # It stays due. The next is still tried, or one query that a source chokes on would block the rest.
                self._error, faults = error, faults + 1
                if faults == FAULTS_IN_A_ROW or error.kind in (FailureKind.BLOCKED, FailureKind.THROTTLED):
                    raise

    def _ask(self, source: QuerySource) -> SearchResults:
        try:
            return source.search(self._query.text)
        except SourceError as error:
            if error.retry_after is None or error.retry_after > LONGEST_WAIT:
                raise
            self._ctx.sleep(self._scan_id, error.retry_after)
        return source.search(self._query.text)

    def _announce(self, outgoing: SourceRequest) -> None:
        settings, query = self._ctx.store.settings, self._query
        with exclusive(self._ctx.store) as session:
            self._ctx.raise_if_stopped(session.get_one(Scan, self._scan_id))
            if not may_send(session, [query.id], self._name):
                raise _QueryWithdrawnError
            if outgoing.purpose == "search":
                row = source_row(session, self._name)
                spent = spent_today(row, settings)
                if spent >= settings.query_budget:
                    raise _BudgetSpentError
                row.day, row.spent = clock.now().astimezone(settings.timezone).date(), spent + 1
                session.add(row)
            record_outgoing(session, outgoing, self._scan_id, query.profile_id)

    def _record(self, results: SearchResults) -> None:
        query = self._query
        leads = [
            frontier.CandidateUrl(
                hit.url,
                FoundVia.SEARCH,
                source=self._name,
                profile_id=query.profile_id,
                query_id=query.id,
                snippet=f"{hit.title}\n{hit.snippet}".strip() or None,
            )
            for hit in results.candidates
        ]
        with self._ctx.commit(self._scan_id) as (session, scan):
            if session.get(Profile, query.profile_id):
                frontier.add(self._ctx.store, session, scan, leads)
                if not self._is_worth_repeating(results):
                    mark_sent(session, query, self._name)
                scan.searches += 1
                coverage_row(session, scan.id, query.profile_id).searches += 1
            record_health(source_row(session, self._name), None)
            if results.error and not self._error:
                self._error = results.error
                self._record_error(session, scan)

    def _is_worth_repeating(self, results: SearchResults) -> bool:
        """Whether to send a partly answered query again. Not if the fault persists, or it would drain every budget."""
        may_pass = results.error is not None and results.error.kind is not FailureKind.MISCONFIGURED
        return may_pass and not self._failed_last_time

    def _record_error(self, session: Session, scan: Scan) -> None:
        if error := self._error:
            record_health(source_row(session, self._name), error)
            add_problem(session, scan, ProblemKind.SOURCE, error.message, error.remedy, source=self._name)
