"""URLs in, bytes out. Scrapy does the work in a child process, and is imported only there."""

from crawler.fetch.fetcher import Fetcher, FetcherError
from crawler.fetch.messages import Claim, Departure, Fetched, Outcome, Request, Wait
from crawler.policy import ProxyError

__all__ = ["Claim", "Departure", "Fetched", "Fetcher", "FetcherError", "Outcome", "ProxyError", "Request", "Wait"]
