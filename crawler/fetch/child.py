"""The child process: a Scrapy spider that takes requests from its parent and answers each of them."""

import asyncio
import logging
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import scrapy
from scrapy.crawler import AsyncCrawlerRunner

from crawler.fetch import wire
from crawler.fetch.errand import Errand
from crawler.fetch.messages import Request
from crawler.fetch.outbox import Outbox
from crawler.fetch.settings import scrapy_settings
from crawler.fetch.traffic import Traffic
from crawler.policy import ProxyError

LOOK_UP_THREADS = 32
STUCK_SECONDS = 120  # of CPU time


class Courier(scrapy.Spider):
    name = "courier"

    def __init__(self, traffic: Traffic, orders: asyncio.StreamReader) -> None:
        super().__init__()
        self.traffic = traffic
        self._orders = orders
        self._outbox = traffic.outbox

    async def start(self) -> AsyncIterator[Any]:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(keep_watch())
                tasks.create_task(self._outbox.pass_on_notices())
                while True:
                    if isinstance(order := await wire.receive(self._orders), dict):
                        self._outbox.replies.put_nowait(order)
                        continue
                    for request in order:
                        tasks.create_task(self._deliver(request))
        finally:
            # The parent has gone, and there is nothing to save.
            os._exit(1)
        yield  # Scrapy wants a generator, though every request is awaited rather than scheduled.

    async def _deliver(self, request: Request) -> None:
        try:
            await self._outbox.send(await Errand(request, self.crawler.engine).run())
        except ProxyError as error:
            await self._outbox.send(error)


async def keep_watch() -> None:
    """Ends the process if a reply has got it stuck, or its parent has gone: a fork may hold the line open."""
    parent = os.getppid()
    while os.getppid() == parent:
        signal.setitimer(signal.ITIMER_PROF, STUCK_SECONDS)
        await asyncio.sleep(1)
    raise EOFError


async def main() -> None:
    logging.disable()
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(LOOK_UP_THREADS))
    line = socket.socket(fileno=sys.stdin.fileno())
    orders, _writer = await asyncio.open_connection(sock=line.dup())  # Dropping the writer would close the line.
    line.setblocking(False)
    policy, shares_hosts = await wire.receive(orders)
    await AsyncCrawlerRunner(scrapy_settings(policy)).crawl(
        Courier, Traffic(policy, Outbox(line), shares_hosts), orders
    )


if __name__ == "__main__":
    asyncio.run(main())
