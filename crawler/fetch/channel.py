"""The child process's end of the socket to its parent."""

import asyncio
import pickle
import socket
from typing import Any

from crawler.fetch.messages import LENGTH_BYTES, HostClaim, HostWait, OutboundRequest, pack

Waits = dict[str, HostWait]


class ParentChannel:
    def __init__(self, connection: socket.socket, reader: asyncio.StreamReader) -> None:
        self._connection = connection
        self._reader = reader
        self._sending = asyncio.Lock()
        self._notices: asyncio.Queue[tuple[OutboundRequest | HostClaim, asyncio.Future[Waits]]] = asyncio.Queue()
        self._acknowledgements: asyncio.Queue[Waits] = asyncio.Queue()

    async def receive(self) -> Any:
        """The parent's next message, other than an acknowledgement."""
        while True:
            size = int.from_bytes(await self._reader.readexactly(LENGTH_BYTES))
            if not isinstance(message := pickle.loads(await self._reader.readexactly(size)), dict):
                return message
            self._acknowledgements.put_nowait(message)

    async def send(self, message: object) -> None:
        """Writes straight to the socket: asyncio's own buffer would copy every body several more times."""
        async with self._sending:
            await asyncio.get_running_loop().sock_sendall(self._connection, pack(message))

    async def drain(self) -> None:
        """Waits until the messages that are already queued have been sent."""
        async with self._sending:
            pass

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
