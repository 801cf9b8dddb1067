"""The child process: Scrapy's settings, and the entry point that starts the spider."""

import asyncio
import logging
import socket
import sys
from typing import Any

from scrapy.crawler import AsyncCrawlerRunner, Crawler

from crawler.fetch.curl import CurlDownloadHandler, LenientDownloadHandler
from crawler.fetch.errors import ConnectionLostError, MalformedReplyError
from crawler.fetch.middlewares import (
    LedgerMiddleware,
    RetryAfterMiddleware,
    RouteMiddleware,
    ShareLinkMiddleware,
    TurnMiddleware,
)
from crawler.fetch.redirects import BrowserRedirectMiddleware, RefreshMiddleware
from crawler.fetch.robots import ExpiringRobotsTxtMiddleware
from crawler.fetch.spider import FetchSpider, accept
from crawler.fetch.throttle import HostThrottle
from crawler.policy import NetworkPolicy

TRANSPORTS = {"lenient": LenientDownloadHandler}
OTHER_SCHEMES = ("data", "file", "ftp", "ftps", "s3")


def scrapy_settings(policy: NetworkPolicy) -> dict[str, Any]:
    """Components are listed in full, so that a later Scrapy switches none on unseen."""
    return {
        "TWISTED_REACTOR_ENABLED": False,
        "DOWNLOAD_HANDLERS": {"http": CurlDownloadHandler, "https": CurlDownloadHandler} | dict.fromkeys(OTHER_SCHEMES),
        "DOWNLOAD_HANDLERS_BY_NAME": TRANSPORTS,
        # Cookies and compression are left to libcurl. Scrapy's middleware for the one downloads a list of suffixes,
        # and that for the other drops a page that unpacks to more than the limit.
        "DOWNLOADER_MIDDLEWARES_BASE": {
            "scrapy.downloadermiddlewares.uriuserinfo.UriUserInfoMiddleware": 10,
            ShareLinkMiddleware: 20,
            RouteMiddleware: 30,
            ExpiringRobotsTxtMiddleware: 100,
            "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": 350,
            "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
            "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
            RetryAfterMiddleware: 550,
            BrowserRedirectMiddleware: 600,
            RefreshMiddleware: 610,
            LedgerMiddleware: 900,
            TurnMiddleware: 950,
        },
        "SPIDER_MIDDLEWARES_BASE": {},
        # Among Scrapy's extensions are a telnet console and a remote control, both of which run Python.
        "EXTENSIONS_BASE": {},
        "STATS_CLASS": "scrapy.statscollectors.DummyStatsCollector",
        "LOG_ENABLED": False,
        "USER_AGENT": policy.user_agent,
        "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,*/*;q=0.8"},
        "ROBOTSTXT_USER_AGENT": "us",  # what `OwnAgentRobotParser` makes of our product token; it is never sent
        "ROBOTSTXT_OBEY": policy.obey_robots,
        "RETRY_HTTP_CODES": [408, 429, 500, 502, 503, 504],
        "RETRY_EXCEPTIONS": [ConnectionLostError, MalformedReplyError],
        "DOWNLOAD_TIMEOUT": policy.timeout,
        "DOWNLOAD_DELAY": policy.polite_delay,
        "DOWNLOAD_DELAY_JITTER": 0,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 2 if policy.polite_delay else 8,
        # It would count all sessions together. Each has limits of its own.
        "RESPONSE_MAX_ACTIVE_SIZE": 0,
    }


async def main() -> None:
    logging.disable()
    control = socket.socket(fileno=sys.stdin.fileno())
    with accept(control) as first:
        policy, is_shared = first.recv()
    crawler = Crawler(FetchSpider, scrapy_settings(policy))
    throttle = HostThrottle(crawler, is_shared=is_shared)
    await AsyncCrawlerRunner(crawler.settings).crawl(crawler, control, policy, throttle)


if __name__ == "__main__":
    asyncio.run(main())
