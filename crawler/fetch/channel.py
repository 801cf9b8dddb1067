"""The child process's end of one session with its parent."""

import asyncio
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from multiprocessing.connection import Connection

from crawler.fetch.errors import WithdrawnError
from crawler.fetch.messages import FetchRequest, HostClaim, HostWait, OutboundRequest
from crawler.policy import MEBIBYTE

MAX_TRANSFERS = 128
MAX_LARGE_BODIES = 4  # that are read at once
MAX_UNREAD_BYTES = 16 * MEBIBYTE

Waits = dict[str, HostWait]


class ParentChannel:
    """Each session has its own limits, so that one whose reader is busy, or whose host is slow, stalls no other."""

    def __init__(self, connection: Connection, per_host: int) -> None:
        self.is_withdrawn = False
        self.large_bodies = asyncio.Semaphore(MAX_LARGE_BODIES)
        self._connection = connection
        self._is_closed = False
        self._reader, self._writer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._unread_bytes = 0
        self._transfers = asyncio.Semaphore(MAX_TRANSFERS)
        self._hosts: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(per_host))
        self._notices: asyncio.Queue[tuple[OutboundRequest | HostClaim, asyncio.Future[Waits]]] = asyncio.Queue()
        self._unacknowledged: set[asyncio.Future[Waits]] = set()
        self._acknowledgements: asyncio.Queue[Waits] = asyncio.Queue()

    def close(self) -> None:
        self.is_withdrawn = self._is_closed = True
        for waiting in self._unacknowledged:
            waiting.set_result({})
        self._writer.submit(self._connection.close)
        for threads in (self._reader, self._writer):
            threads.shutdown(wait=False)

    async def receive(self) -> list[FetchRequest] | None:
        """The parent's next requests, or None if it withdraws those that it has made. Raises EOFError or OSError."""
        while isinstance(message := await asyncio.wrap_future(self._reader.submit(self._connection.recv)), dict):
            self._acknowledgements.put_nowait(message)
        requests: list[FetchRequest] | None = message
        return requests

    async def send(self, message: object, size: int = 0) -> None:
        if self._is_closed:
            return
        self._unread_bytes += size
        with suppress(OSError):  # `receive` notices the end too
            await asyncio.wrap_future(self._writer.submit(self._connection.send, message))
        self._unread_bytes -= size

    async def drain(self) -> None:
        """Waits until the messages that are already queued have been sent."""
        if not self._is_closed:
            await asyncio.wrap_future(self._writer.submit(bool))

    async def take_turn(self, host: str) -> AsyncExitStack:
        """Waits until the session may have one more transfer from this host. Closing the result ends the turn."""
        async with AsyncExitStack() as turn:
            await turn.enter_async_context(self._hosts[host])
            await turn.enter_async_context(self._transfers)
            while self._unread_bytes > MAX_UNREAD_BYTES and not self._is_closed:
                await self.drain()
            self.raise_if_withdrawn()
            return turn.pop_all()

    def raise_if_withdrawn(self) -> None:
        if self.is_withdrawn:
            raise WithdrawnError

    async def notify(self, notice: OutboundRequest | HostClaim) -> Waits:
        """Returns once the parent has it on record, with the hosts that must wait. Raises WithdrawnError."""
        self.raise_if_withdrawn()
        acknowledged: asyncio.Future[Waits] = asyncio.Future()
        self._unacknowledged.add(acknowledged)
        self._notices.put_nowait((notice, acknowledged))
        waits = await acknowledged
        self.raise_if_withdrawn()
        return waits

    async def send_notices(self) -> None:
        """Runs until it is cancelled. Waiting notices go as one list, so a thousand pages cost a few round trips."""
        while True:
            batch = [await self._notices.get()]
            batch += [self._notices.get_nowait() for _ in range(self._notices.qsize())]
            await self.send([notice for notice, _ in batch])
            waits = await self._acknowledgements.get()
            for _, acknowledged in batch:
                self._unacknowledged.remove(acknowledged)
                acknowledged.set_result(waits)
