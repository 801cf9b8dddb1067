"""Where candidates come from: search services, and sites, feeds and archives that are polled."""

from crawler.sources.base import (
    TEST_QUERY,
    Announce,
    Candidate,
    Isolate,
    Outgoing,
    Polled,
    PolledSource,
    QuerySource,
    Results,
    SourceError,
    Trouble,
)
from crawler.sources.registry import (
    POLLED_SOURCES,
    QUERY_SOURCES,
    SourceConfig,
    SourceInfo,
    polled_source,
    query_source,
)

__all__ = [
    "POLLED_SOURCES",
    "QUERY_SOURCES",
    "TEST_QUERY",
    "Announce",
    "Candidate",
    "Isolate",
    "Outgoing",
    "Polled",
    "PolledSource",
    "QuerySource",
    "Results",
    "SourceConfig",
    "SourceError",
    "SourceInfo",
    "Trouble",
    "polled_source",
    "query_source",
]
