"""robots.txt, as RFC 9309 has it. Scrapy's own middleware never forgets a site, and reads error pages as rules."""

import asyncio
import re
from collections import OrderedDict
from dataclasses import dataclass
from time import monotonic
from urllib.parse import urlsplit

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler

from crawler.fetch.errand import Errand
from crawler.fetch.failures import FetchError, HeldError
from crawler.fetch.messages import Outcome
from crawler.fetch.middlewares import Middleware
from crawler.guard import ForbiddenAddressError
from crawler.policy import MEBIBYTE
from crawler.urls import host

MAX_BYTES = 500 * 1024
MANY_RULES = 32 * 1024  # bytes
REMEMBERED_SITES = 2000
REMEMBERED_BYTES = 8 * MEBIBYTE  # parsed, they take up to forty times that
KEEP_RULES = 24 * 3600.0
KEEP_FAILURE = 60.0
LONGEST_CRAWL_DELAY = 10.0
AGENT_LINE = re.compile(r"\s*+user[\s-]*+agent[\s:]*+([\w*-]*+)", re.IGNORECASE)


@dataclass(frozen=True)
class Rules:
    expires: float
    parsed: Protego | None = None
    size: int = 0
    server_error: int | None = None


def parse_rules(data: bytes, user_agent: str) -> Protego:
    """Other crawlers all become one: Protego copies each rule for each agent, which can take gigabytes."""
    ours = {"*", *re.findall(r"[\w-]+", user_agent.lower())}
    lines = data.decode("utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines):
        if agent := AGENT_LINE.match(line):
            lines[number] = f"User-agent: {agent[1] if agent[1].lower() in ours else 'another-crawler'}"
    return Protego.parse("\n".join(lines))


class Robots(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._sites: OrderedDict[str, asyncio.Task[Rules]] = OrderedDict()
        self._slow_checks = asyncio.Lock()

    async def process_request(self, request: Request) -> None:
        if "for_robots" in request.meta or not self.policy.obey_robots:
            return
        rules = await self._rules(request)
        if rules.server_error:
            raise FetchError(Outcome.PASSING, f"the site answered {rules.server_error} when asked for robots.txt")
        if rules.parsed is None:
            return
        if rules.size > MANY_RULES:
            # One for each turn of the event loop, or a thousand in a row would time other sites' replies out.
            async with self._slow_checks:
                await asyncio.sleep(0)
        if not rules.parsed.can_fetch(request.url, self.policy.user_agent):
            raise FetchError(Outcome.REFUSED, "the site's robots.txt forbids it")
        crawl_delay = min(rules.parsed.crawl_delay(self.policy.user_agent) or 0, LONGEST_CRAWL_DELAY)
        self.traffic.host(host(request.url)).delay = max(self.policy.polite_delay, crawl_delay)

    def _rules(self, request: Request) -> asyncio.Task[Rules]:
        """One download for each site, however many requests wait on it."""
        parts = urlsplit(request.url)
        site = f"{parts.scheme}://{parts.netloc}"
        known = self._sites.pop(site, None)
        if known is None or (known.done() and (known.exception() or known.result().expires < monotonic())):
            known = asyncio.create_task(self._download(site, request.meta["errand"]))
        self._sites[site] = known
        if len(self._sites) > REMEMBERED_SITES:
            self._sites.popitem(last=False)
        return known

    async def _download(self, site: str, errand: Errand) -> Rules:
        meta = {"errand": errand, "for_robots": True, "download_maxsize": MAX_BYTES}
        try:
            response = await self.crawler.engine.download_async(Request(f"{site}/robots.txt", meta=meta))
        except HeldError:
            raise  # so that the rules are asked for when the pause is over
        except (FetchError, ForbiddenAddressError, ValueError):
            # If the site itself is at fault, the request for the page will say how.
            return Rules(monotonic() + KEEP_FAILURE)
        if response.status == 429 or response.status >= 500:
            return Rules(monotonic() + KEEP_FAILURE, server_error=response.status)
        if response.status != 200:
            return Rules(monotonic() + KEEP_RULES)
        self._make_room(len(response.body))
        return Rules(monotonic() + KEEP_RULES, parse_rules(response.body, self.policy.user_agent), len(response.body))

    def _make_room(self, needed: int) -> None:
        """Forgets the rules that were used longest ago."""
        parsed = [(site, task.result()) for site, task in self._sites.items() if task.done() and not task.exception()]
        for site, rules in reversed(parsed):
            if (needed := needed + rules.size) > REMEMBERED_BYTES:
                del self._sites[site]
