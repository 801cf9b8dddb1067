"""robots.txt: Scrapy's middleware and parser, with the caching and the status codes of RFC 9309."""

import asyncio
import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import urljoin

from cachetools import TLRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.http import Response
from scrapy.robotstxt import ProtegoRobotParser, RobotParser

from crawler.fetch.errors import FetchError, HostPausedError, WithdrawnError
from crawler.fetch.messages import MAX_ROBOTS_BYTES, Outcome
from crawler.fetch.spider import FetchContext, context_of
from crawler.guard import ForbiddenAddressError
from crawler.policy import MEBIBYTE
from crawler.routing import TorError

CACHE_BYTES = 8 * MEBIBYTE  # parsed, they take up to forty times that
ENTRY_BYTES = 4096  # counted for each site, beside its file
LARGE_FILE_BYTES = 32 * 1024
KEEP_RULES = 24 * 3600.0
KEEP_FAILURE = 60.0
MAX_CRAWL_DELAY = 10.0
AGENT_LINE = re.compile(r"\s*+user[\s-]*+agent[\s:]*+([\w*-]*+)", re.IGNORECASE)
COMPATIBLE = re.compile(r"\bcompatible; *+([\w-]++)", re.IGNORECASE)


def product_token(user_agent: str) -> str:
    """The name that robots.txt knows us by: the one after "compatible;", or else the first."""
    named = COMPATIBLE.search(user_agent) or re.search(r"([\w-]+)", user_agent)
    return named[1].lower() if named else "*"


class OwnAgentRobotParser(ProtegoRobotParser):
    """Treats all other crawlers as one: Protego copies each rule for each agent, which can take gigabytes."""

    @classmethod
    def from_crawler(cls, crawler: Crawler, robotstxt_body: bytes) -> Self:
        token = product_token(crawler.settings["USER_AGENT"])
        names = {"*": "*", token: crawler.settings["ROBOTSTXT_USER_AGENT"]}
        lines = robotstxt_body.decode("utf-8-sig", errors="replace").splitlines()
        for number, line in enumerate(lines):
            if agent := AGENT_LINE.match(line):
                lines[number] = f"User-agent: {names.get(agent[1].lower(), 'others')}"
        return super().from_crawler(crawler, "\n".join(lines).encode())


@dataclass(frozen=True)
class RobotsFile:
    reply: Response | FetchError
    cut_off: str | None = None
    parser: RobotParser | None = None

    @property
    def size(self) -> int:
        return ENTRY_BYTES + (len(self.reply.body) if isinstance(self.reply, Response) else 0)

    @property
    def has_failed(self) -> bool:
        return isinstance(self.reply, FetchError) or self.reply.status == 429 or self.reply.status >= 500


class ExpiringRobotsTxtMiddleware(RobotsTxtMiddleware):
    """Replaces Scrapy's cache, which never forgets a site and reads error pages as rules. Obeys Crawl-delay too."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._files: TLRUCache[str, RobotsFile] = TLRUCache(
            CACHE_BYTES,
            lambda _, file, now: now + (KEEP_FAILURE if file.has_failed else KEEP_RULES),
            getsizeof=lambda file: file.size,
        )
        self._downloads: dict[str, asyncio.Task[RobotsFile]] = {}
        self._large_checks = asyncio.Lock()

    async def process_request(self, request: Request) -> Response | None:  # type: ignore[override]
        """A request for robots.txt itself, such as a watched site's, is answered from the cache."""
        if request.meta.get("is_robotstxt_request"):
            return None
        if not request.url.endswith("/robots.txt") or request.url != urljoin(request.url, "/robots.txt"):
            await super().process_request(request)
            return None
        file = await self._file(request)
        request.meta.update(cut_off=file.cut_off, dont_retry=True)
        if isinstance(file.reply, FetchError):
            raise FetchError(str(file.reply), file.reply.outcome)
        return file.reply.copy()

    async def robot_parser(self, request: Request) -> RobotParser | None:
        file = await self._file(request)
        # An unreachable file forbids everything. One that redirects without end is merely absent.
        if isinstance(file.reply, FetchError) and file.reply.outcome is Outcome.TRANSIENT:
            raise FetchError(f"robots.txt could not be fetched: {file.reply}")
        if file.has_failed and isinstance(file.reply, Response):
            raise FetchError(f"the site answered {file.reply.status} when asked for robots.txt")
        if file.size > LARGE_FILE_BYTES:
            # One for each turn of the event loop, or a thousand in a row would time other sites' replies out.
            async with self._large_checks:
                await asyncio.sleep(0)
        return file.parser

    async def _file(self, request: Request) -> RobotsFile:
        """One download for each site, however many requests wait for it."""
        url = urljoin(request.url, "/robots.txt")
        file = self._files.get(url)
        while not file:
            if url not in self._downloads:
                self._downloads[url] = asyncio.create_task(self._download(url, context_of(request)))
                self._downloads[url].add_done_callback(lambda _: self._downloads.pop(url))
            try:
                file = self._files[url] = await self._downloads[url]
            except WithdrawnError:  # perhaps by another session, which had asked first
                context_of(request).parent.raise_if_withdrawn()
                await asyncio.sleep(0)
        crawl_delay = file.parser and file.parser.crawl_delay(self.crawler.settings["ROBOTSTXT_USER_AGENT"])
        context_of(request).spider.throttle.set_crawl_delay(request, min(crawl_delay or 0, MAX_CRAWL_DELAY))
        return file

    async def _download(self, url: str, context: FetchContext) -> RobotsFile:
        meta = {"is_robotstxt_request": True, "dont_obey_robotstxt": True, "download_maxsize": MAX_ROBOTS_BYTES}
        try:
            response = await self.crawler.engine.download_async(Request(url, meta=meta | {"context": context}))
        except (HostPausedError, WithdrawnError, TorError):
            raise  # uncached, so that the rules are asked for when that is over
        except FetchError as error:
            return RobotsFile(FetchError(str(error), error.outcome))
        except (ForbiddenAddressError, ValueError) as error:
            return RobotsFile(FetchError(str(error), Outcome.REFUSED))
        parser = OwnAgentRobotParser.from_crawler(self.crawler, response.body) if response.status == 200 else None
        # Without its request, which would keep the first asker's session alive.
        return RobotsFile(response.replace(request=None), response.meta["cut_off"], parser)
