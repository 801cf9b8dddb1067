"""What the child tells its parent: the requests that are about to leave, and the answers."""

import asyncio
import socket

from crawler.fetch import wire
from crawler.fetch.messages import Departure
from crawler.policy import MEBIBYTE

UNREAD_BYTES = 8 * MEBIBYTE


class Outbox:
    def __init__(self, line: socket.socket) -> None:
        self._line = line
        self._one_at_a_time = asyncio.Lock()
        self._unread = 0
        self._has_room = asyncio.Event()
        self._departures: list[Departure] = []
        self._has_departures = asyncio.Event()
        self._recorded = asyncio.Event()
        self.go_ahead = asyncio.Semaphore(0)
        """Released each time that the parent has recorded a list of departures."""

    async def send(self, message: object) -> None:
        """Straight to the socket: asyncio's own write buffer would copy every body several more times."""
        data = wire.pack(message)
        del message  # or a body would be held twice while it waits
        self._unread += len(data)
        async with self._one_at_a_time:
            await asyncio.get_running_loop().sock_sendall(self._line, data)
        self._unread -= len(data)
        self._has_room.set()

    async def room(self) -> None:
        """Waits while the parent is behind with its reading."""
        while self._unread > UNREAD_BYTES:
            self._has_room.clear()
            await self._has_room.wait()

    async def announce(self, departure: Departure) -> None:
        """Returns once the parent has it on record."""
        self._departures.append(departure)
        self._has_departures.set()
        await self._recorded.wait()

    async def pass_on_departures(self) -> None:
        """All that are waiting go as one list, so a thousand pages cost a few round trips."""
        while await self._has_departures.wait():
            self._has_departures.clear()
            departures, self._departures = self._departures, []
            recorded, self._recorded = self._recorded, asyncio.Event()
            await self.send(departures)
            await self.go_ahead.acquire()
            recorded.set()
