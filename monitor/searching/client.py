"""Sends searches to one source. Each request is checked, counted and entered in the ledger before it leaves."""

from collections.abc import Callable, Collection
from functools import cached_property

from sqlalchemy.orm import Session

from crawler.sources.base import Search, SearchResults, SourceRequest
from crawler.sources.registry import query_source
from crawler.sources.search import QuerySource
from monitor.outbound.config import source_context
from monitor.outbound.ledger import record_outgoing
from monitor.outbound.sources import source_row
from monitor.profiles.queries.approvals import may_send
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
        self._profile_id: int | None = None
        self._query_ids: Collection[int] = ()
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

    def send(self, search: Search, profile_id: int | None = None, query_ids: Collection[int] = ()) -> SearchResults:
        """Sends a search that is made of these queries of a profile, or a control query."""
        self._profile_id, self._query_ids = profile_id, query_ids
        return self.source.search(search)

    def _announce(self, outgoing: SourceRequest) -> None:
        is_search = outgoing.purpose == "search"
        with exclusive(self.store) as session:
            self._check(session)
            if is_search and not may_send(session, self._query_ids, self.name):
                raise QueryWithdrawnError
            if is_search or (outgoing.purpose == "control" and self.counts_controls):
                row = session.merge(source_row(self.store, session, self.name))
                self._spent = row.spent
                if not self.left:
                    raise BudgetSpentError
                row.spent = self._spent = self._spent + 1
            record_outgoing(session, outgoing, self.scan_id, self._profile_id if is_search else None)
