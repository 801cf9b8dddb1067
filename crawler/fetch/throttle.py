"""Politeness beyond DOWNLOAD_DELAY: a site's Crawl-delay, its pauses, and hosts that other fetchers share."""

import asyncio
from dataclasses import dataclass, field
from time import monotonic

from cachetools import LRUCache
from scrapy import Request, signals
from scrapy.crawler import Crawler

from crawler.fetch.channel import ParentChannel
from crawler.fetch.errors import HostPausedError
from crawler.fetch.messages import HostClaim, HostWait

MAX_HOSTS = 10_000
MAX_WAIT = 30.0  # during a longer pause, a host's requests fail at once
MAX_STALLS = 5
PAUSE_AFTER_STALLS = 300.0
ASKED_FOR_PAUSE = "the site asked for a pause before any more requests"
KEPT_STALLING = "the site kept timing out or throttling, so it is left alone for a while"


@dataclass
class HostState:
    delay: float
    wait_until: float = float("-inf")
    fail_until: float = float("-inf")
    failure: str = ""
    stalls: int = 0
    """Time-outs and 429s in a row."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """One claim at a time, since the parent answers by host."""


class HostThrottle:
    """Adjusts Scrapy's download slots, as AutoThrottle does. The slots space the requests."""

    def __init__(self, crawler: Crawler, *, is_shared: bool) -> None:
        """If other fetchers share the hosts, the parent is asked for each turn."""
        self._crawler = crawler
        self._is_shared = is_shared
        self._polite_delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        self._hosts: LRUCache[str, HostState] = LRUCache(MAX_HOSTS)
        crawler.signals.connect(self._adjust_slot, signals.request_reached_downloader)

    async def admit(self, request: Request) -> None:
        """Waits until the request may be sent, when it leaves its slot. Raises HostPausedError."""
        name, host = request.meta["download_slot"], self._host(request)
        async with host.lock:
            while monotonic() >= host.fail_until:
                if (seconds := host.wait_until - monotonic()) > 0:
                    await asyncio.sleep(seconds)
                elif wait := await self._claim(request, HostClaim(name, host.delay)):
                    self._pause(request, wait.pause)
                    await asyncio.sleep(wait.turn)
                else:
                    return
        raise HostPausedError(host.failure)

    def set_crawl_delay(self, request: Request, seconds: float) -> None:
        self._host(request).delay = max(self._polite_delay, seconds)

    async def pause(self, request: Request, seconds: float) -> None:
        """Sends the request's host nothing for so long, and tells the other fetchers."""
        self._pause(request, seconds)
        if seconds > 0:
            await self._claim(request, HostClaim(request.meta["download_slot"], 0, pause=seconds))

    def count_stall(self, request: Request, *, stalled: bool) -> None:
        """Pauses a host that keeps stalling or throttling, or its hundred pages would take hours."""
        host = self._host(request)
        host.stalls = host.stalls + 1 if stalled else 0
        if host.stalls >= MAX_STALLS:
            self._pause(request, PAUSE_AFTER_STALLS, KEPT_STALLING)

    async def _claim(self, request: Request, claim: HostClaim) -> HostWait | None:
        parent: ParentChannel = request.meta["context"].parent
        return (await parent.notify(claim)).get(claim.host) if self._is_shared else None

    def _pause(self, request: Request, seconds: float, reason: str = ASKED_FOR_PAUSE) -> None:
        host, end = self._host(request), monotonic() + seconds
        if seconds <= MAX_WAIT:
            host.wait_until = max(host.wait_until, end)
        elif end > host.fail_until:
            host.fail_until, host.failure = end, reason
        self._adjust_slot(request)

    def _adjust_slot(self, request: Request) -> None:
        host = self._host(request)
        if slot := self._crawler.engine.downloader.slots.get(request.meta["download_slot"]):
            slot.delay = 0 if monotonic() < host.fail_until else host.delay
            # Requests wait out a pause in the slot's queue, so that they do not all leave together at its end.
            slot.lastseen = max(slot.lastseen, host.wait_until - slot.delay)

    def _host(self, request: Request) -> HostState:
        if (name := request.meta["download_slot"]) not in self._hosts:
            self._hosts[name] = HostState(self._polite_delay)
        return self._hosts[name]
