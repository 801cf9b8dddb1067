"""What the planners of searches have in common."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from crawler.sources.base import Search, SearchResults
from monitor.store.tables.queries import Query

FULL_PAGE = 10  # results


@dataclass(frozen=True)
class PlannedSearch:
    search: Search
    queries: Sequence[Query]  # that it is made of, all of one profile
    record: Callable[[Session, SearchResults], None]  # stores its progress, once its answer is known to count
    narrowing: str = ""  # what it adds to them
    twins: Sequence[Query] = ()  # of other profiles, which read the same, so that its hits are theirs too


Plan = Generator[PlannedSearch, SearchResults | None, None]
"""One profile's searches. It is sent each one's results, or None if there were none to be had."""


def may_have_more(results: SearchResults) -> bool:
    """Whether the next page of results is worth a search. Engines fill a page unevenly, so half of one will do."""
    return results.has_next_page and 2 * len(results.candidates) >= FULL_PAGE
