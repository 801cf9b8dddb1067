"""When a request may leave: politeness towards each host, and a bound on the bytes in memory."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, cast

from scrapy.crawler import Crawler

from crawler.fetch.failures import HeldError
from crawler.fetch.messages import Claim, Outcome, Wait
from crawler.fetch.outbox import Outbox
from crawler.policy import Policy

TRANSFERS = 128
LARGE_TRANSFERS = 4
REMEMBERED_HOSTS = 10_000
LONGEST_WAIT = 30.0
SETBACKS_BEFORE_REST = 5
REST = 300.0
PAUSED = "the site asked for a pause before any more requests"


@dataclass
class Host:
    name: str
    delay: float
    last_request: float = float("-inf")
    held_until: float = float("-inf")
    held_because: str = ""
    setbacks: int = 0
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)

    def hold(self, seconds: float, reason: str) -> None:
        if monotonic() + seconds > self.held_until:
            self.held_until, self.held_because = monotonic() + seconds, reason

    def note_setback(self) -> None:
        """Leaves a host alone that keeps stalling or throttling, or its hundred pages would take hours."""
        self.setbacks += 1
        if self.setbacks >= SETBACKS_BEFORE_REST:
            self.hold(REST, "the site kept timing out or throttling, so it is left alone for a while")

    def wait(self) -> float:
        """Seconds until the next request may leave. Raises HeldError if that is too long to wait for."""
        if self.held_until - monotonic() > LONGEST_WAIT:
            raise HeldError(Outcome.PASSING, self.held_because)
        return max(self.last_request + self.delay, self.held_until) - monotonic()


class Traffic:
    def __init__(self, policy: Policy, outbox: Outbox, shares_hosts: bool) -> None:
        self.policy = policy
        self.outbox = outbox
        self._shares_hosts = shares_hosts  # with other fetchers
        self._hosts: OrderedDict[str, Host] = OrderedDict()
        self._transfers = asyncio.Semaphore(TRANSFERS)
        self._large_transfers = asyncio.Semaphore(LARGE_TRANSFERS)

    @staticmethod
    def of(crawler: Crawler) -> "Traffic":
        """The one that the spider shares with the download handler and the middlewares."""
        traffic: Traffic = cast(Any, crawler.spider).traffic
        return traffic

    def host(self, name: str) -> Host:
        if name not in self._hosts:
            self._hosts[name] = Host(name, self.policy.polite_delay)
            if len(self._hosts) > REMEMBERED_HOSTS:
                self._hosts.popitem(last=False)
        self._hosts.move_to_end(name)
        return self._hosts[name]

    async def pause(self, host: Host, seconds: float) -> None:
        host.hold(seconds, PAUSED)
        if self._shares_hosts and (left := host.held_until - monotonic()) > 0:
            await self.outbox.tell(Claim(host.name, host.delay, pause=left))

    @asynccontextmanager
    async def turn(self, host: Host) -> AsyncIterator[None]:
        async with host.queue:
            await self._take_transfer(host)
            # Claimed last of all, so that the request leaves at the time that the others are told.
            while self._shares_hosts and (wait := await self._claim(host)):
                self._transfers.release()
                host.hold(wait.pause, PAUSED)
                await asyncio.sleep(wait.turn)
                await self._take_transfer(host)
            host.last_request = monotonic()
        try:
            yield
        finally:
            self._transfers.release()

    @asynccontextmanager
    async def room_for_large_body(self, deadline: asyncio.Timeout) -> AsyncIterator[None]:
        """The wait is ours, not the site's, so the clock stops meanwhile."""
        now = asyncio.get_running_loop().time
        remaining = (deadline.when() or now()) - now()
        deadline.reschedule(None)
        async with self._large_transfers:
            await self.outbox.room()
            deadline.reschedule(now() + remaining)
            yield

    async def _take_transfer(self, host: Host) -> None:
        """Waits for the host first, so that waiting starves nobody."""
        while (wait := host.wait()) > 0:
            await asyncio.sleep(wait)
        await self._transfers.acquire()
        await self.outbox.room()

    async def _claim(self, host: Host) -> Wait | None:
        return (await self.outbox.tell(Claim(host.name, host.delay))).get(host.name)
