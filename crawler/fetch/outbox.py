"""What the child tells its parent: the requests that are about to leave, and the answers."""

import asyncio
import socket
from dataclasses import dataclass, field

from crawler.fetch import wire
from crawler.fetch.messages import Claim, Departure, Notices, Wait
from crawler.policy import MEBIBYTE

UNREAD_BYTES = 8 * MEBIBYTE


@dataclass
class _Round:
    notices: Notices = field(default_factory=list)
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    waits: dict[str, Wait] = field(default_factory=dict)


class Outbox:
    def __init__(self, line: socket.socket) -> None:
        self._line = line
        self._one_at_a_time = asyncio.Lock()
        self._unread = 0
        self._has_room = asyncio.Event()
        self._round = _Round()
        self._has_notices = asyncio.Event()
        self.replies: asyncio.Queue[dict[str, Wait]] = asyncio.Queue()
        """The parent's, one to each list of notices."""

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

    async def tell(self, notice: Departure | Claim) -> dict[str, Wait]:
        """Returns once the parent has it on record, with the hosts that must wait."""
        current = self._round
        current.notices.append(notice)
        self._has_notices.set()
        await current.answered.wait()
        return current.waits

    async def pass_on_notices(self) -> None:
        """All that are waiting go as one list, so a thousand pages cost a few round trips."""
        while await self._has_notices.wait():
            self._has_notices.clear()
            current, self._round = self._round, _Round()
            await self.send(current.notices)
            current.waits = await self.replies.get()
            current.answered.set()
