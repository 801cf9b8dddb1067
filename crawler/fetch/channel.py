"""The child process's end of the socket to its parent."""

import asyncio
import pickle
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO

from crawler.fetch.messages import HostClaim, HostWait, OutboundRequest

Waits = dict[str, HostWait]


class ParentChannel:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._reader, self._writer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._notices: asyncio.Queue[tuple[OutboundRequest | HostClaim, asyncio.Future[Waits]]] = asyncio.Queue()
        self._acknowledgements: asyncio.Queue[Waits] = asyncio.Queue()

    async def receive(self) -> Any:
        """The parent's next message, other than an acknowledgement."""
        while isinstance(message := await asyncio.wrap_future(self._reader.submit(pickle.load, self._incoming)), dict):
            self._acknowledgements.put_nowait(message)
        return message

    async def send(self, message: object) -> None:
        await asyncio.wrap_future(self._writer.submit(pickle.dump, message, self._outgoing))
        await self.drain()

    async def drain(self) -> None:
        """Waits until the messages that are already queued have been sent."""
        await asyncio.wrap_future(self._writer.submit(self._outgoing.flush))

    async def notify(self, notice: OutboundRequest | HostClaim) -> Waits:
        """Returns once the parent has it on record, with the hosts that must wait."""
        acknowledged: asyncio.Future[Waits] = asyncio.Future()
        self._notices.put_nowait((notice, acknowledged))
        return await acknowledged

    async def send_notices(self) -> None:
        """Runs for ever. Waiting notices go as one list, so a thousand pages cost a few round trips."""
        while True:
            batch = [await self._notices.get()]
            batch += [self._notices.get_nowait() for _ in range(self._notices.qsize())]
            await self.send([notice for notice, _ in batch])
            waits = await self._acknowledgements.get()
            for _, acknowledged in batch:
                acknowledged.set_result(waits)
