"""Sends searches to one source. Each request is checked, counted and entered in the ledger before it leaves."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from sqlalchemy.orm import Session

from crawler.sources.base import Search, SearchResults, SourceRequest
from crawler.sources.registry import query_source
from crawler.sources.search import QuerySource
from monitor.outbound.config import source_context
from monitor.outbound.ledger import record_outgoing
from monitor.outbound.sources import source_row
from monitor.profiles.queries.approvals import may_send
from monitor.profiles.queries.proposals import forbidden_in
from monitor.searching.plan import PlannedSearch
from monitor.store.database import Store
from monitor.store.locks import exclusive

SMALL_BUDGET = 20  # below it, control queries would leave nothing, so they come on top


class BudgetSpentError(Exception):
    pass


class QueryWithdrawnError(Exception):
    """The query's approval was taken back, or its profile paused, after the search was planned."""


class SearchClient:
    def __init__(
        self, store: Store, name: str, scan_id: int | None = None, check: Callable[[Session], None] = lambda _: None
    ) -> None:
        """Searches outside a scan cost no budget. `check` may raise, to keep a request from leaving."""
        self.store = store
        self.name = name
        self.scan_id = scan_id
        self.counts_controls = scan_id is not None and store.settings.query_budget >= SMALL_BUDGET
        self._check = check
        self._planned: PlannedSearch | None = None  # the one that is being sent
        self.sent = 0  # requests
        with store.read() as session:
            self._spent = source_row(store, session, name).spent

    @property
    def left(self) -> int:
        """The searches that today's budget still allows."""
        return max(0, self.store.settings.query_budget - self._spent)

    @cached_property
    def source(self) -> QuerySource:
        """Raises SourceError if the source's name is unknown or a setting is missing."""
        return query_source(source_context(self.name, self.store.settings, self._announce))

    def send(self, planned: PlannedSearch) -> SearchResults:
        self._planned = planned
        return self.source.search(planned.search)

    def send_control(self, search: Search) -> SearchResults:
        self._planned = None
        return self.source.search(replace(search, purpose="control"))

    def _announce(self, outgoing: SourceRequest) -> None:
        planned = self._planned if outgoing.purpose == "search" else None
        with exclusive(self.store) as session:
            self._check(session)
            if planned and not self._is_approved(session, planned):
                raise QueryWithdrawnError
            if planned or (outgoing.purpose == "control" and self.counts_controls):
                row = session.merge(source_row(self.store, session, self.name))
                self._spent = row.spent
                if not self.left:
                    raise BudgetSpentError
                row.spent = self._spent = self._spent + 1
            record_outgoing(session, outgoing, self.scan_id, planned.queries[0].profile_id if planned else None)
        self.sent += 1

    def _is_approved(self, session: Session, planned: PlannedSearch) -> bool:
        if not may_send(session, [query.id for query in planned.queries], self.name):
            return False
        return not (planned.narrowing and forbidden_in(session, planned.queries[0].profile_id)(planned.narrowing))
