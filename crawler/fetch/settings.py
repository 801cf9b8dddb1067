"""Scrapy's settings. Components are listed in full, so that no default of a later Scrapy is switched on unseen."""

from typing import Any

from crawler.fetch.download import GuardedDownloadHandler
from crawler.fetch.middlewares import Announcements, Retries, ShareLinks
from crawler.fetch.redirects import Redirects
from crawler.fetch.robots import Robots
from crawler.policy import Policy


def scrapy_settings(policy: Policy) -> dict[str, Any]:
    return {
        "TWISTED_REACTOR_ENABLED": False,
        "DOWNLOAD_HANDLERS": {
            "http": GuardedDownloadHandler,
            "https": GuardedDownloadHandler,
            **dict.fromkeys(["data", "file", "ftp", "ftps", "s3"]),
        },
        "DOWNLOADER_MIDDLEWARES_BASE": {},
        "DOWNLOADER_MIDDLEWARES": {
            ShareLinks: 50,
            Robots: 100,
            Retries: 550,
            Redirects: 600,
            Announcements: 900,
        },
        "SPIDER_MIDDLEWARES_BASE": {},
        # Among the extensions are a telnet console and a remote control, both of which run Python.
        "EXTENSIONS_BASE": {},
        "STATS_CLASS": "scrapy.statscollectors.DummyStatsCollector",
        "LOG_ENABLED": False,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 2 if policy.polite_delay else 8,
        # Traffic spaces the requests and bounds the memory, at the moment each one leaves.
        "DOWNLOAD_DELAY": 0,
        "RESPONSE_MAX_ACTIVE_SIZE": 0,
    }
