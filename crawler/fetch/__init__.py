"""URLs in, bytes out. Scrapy does the work in a child process, and is imported only there."""

from crawler.fetch.fetcher import Fetcher, FetcherError, FetchSession
from crawler.fetch.messages import FetchRequest, FetchResult, HostClaim, HostWait, OutboundRequest, Outcome

__all__ = [
    "FetchRequest",
    "FetchResult",
    "FetchSession",
    "Fetcher",
    "FetcherError",
    "HostClaim",
    "HostWait",
    "OutboundRequest",
    "Outcome",
]
