"""Where candidates come from: search services, and sites, feeds and archives that are polled."""

from crawler.sources.base import (
    TEST_QUERY,
    Announce,
    Candidate,
    FailureKind,
    PolledCandidate,
    PolledSource,
    QuerySource,
    Sandbox,
    SearchResults,
    SourceConfig,
    SourceError,
    SourceRequest,
)
from crawler.sources.registry import (
    POLLED_SOURCES,
    QUERY_SOURCES,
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
    "FailureKind",
    "PolledCandidate",
    "PolledSource",
    "QuerySource",
    "Sandbox",
    "SearchResults",
    "SourceConfig",
    "SourceError",
    "SourceInfo",
    "SourceRequest",
    "polled_source",
    "query_source",
]
