"""Messages between the fetcher and its child: a length, then a pickle. Both ends are our own code."""

import pickle
from io import BufferedIOBase, BytesIO
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from asyncio import StreamReader

HEAD = 8


def pack(message: object) -> bytes:
    """In one buffer, since joining the length on afterwards would copy a large body again."""
    packed = BytesIO()
    packed.seek(HEAD)
    pickle.dump(message, packed, pickle.HIGHEST_PROTOCOL)
    packed.getbuffer()[:HEAD] = (packed.tell() - HEAD).to_bytes(HEAD)
    return packed.getvalue()


def read(stream: BufferedIOBase) -> Any:
    size = int.from_bytes(stream.read(HEAD))
    data = stream.read(size)
    if not size or len(data) < size:
        raise EOFError
    return pickle.loads(data)


async def receive(stream: "StreamReader") -> Any:
    size = int.from_bytes(await stream.readexactly(HEAD))
    return pickle.loads(await stream.readexactly(size))
