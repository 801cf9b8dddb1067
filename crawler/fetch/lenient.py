"""A second try for a reply that aiohttp rejects and a browser would show, such as one with a wrong Content-Length."""

import asyncio
import re
from typing import Self

import aiohttp
from aiohttp.connector import Connection

LONGEST_HEAD = 256 * 1024  # as in Chrome
END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
INTERIM_HEADS = re.compile(rb"(?:HTTP/\S+ 1\d\d.*?\n\r?\n)*+", re.DOTALL)
STATUS = re.compile(rb"\s*+.{0,4}?HTTP/\S*+[ \t]*+([2-9]\d\d)?", re.IGNORECASE)
SOUND_HEADER = re.compile(rb"[\w-]+:[\t -~\x80-\xff]{0,8000}")
CHUNK = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*+(?:;[^\n]*+)?\r?\n")
WAS_CHUNKED = "Was-Chunked"


def tidy_head(head: bytes) -> bytes:
    """The head without its malformed and repeated lines; unchanged if it is not HTTP at all.

    The body is left as it comes, up to the end of the connection. `unchunk` and the formats' readers undo it.
    """
    if not (status := STATUS.match(head)):
        return head + b"\r\n\r\n"
    headers = {line.partition(b":")[0].lower(): line for line in head.splitlines() if SOUND_HEADER.fullmatch(line)}
    headers.pop(b"content-length", None)
    if b"gzip" in headers.get(b"content-encoding", b"").lower():
        del headers[b"content-encoding"]
    if b"chunked" in headers.pop(b"transfer-encoding", b"").lower():
        headers[b"transfer-encoding"] = f"{WAS_CHUNKED}: yes".encode()
    return b"\r\n".join([b"HTTP/1.1 %s " % (status[1] or b"200"), *headers.values(), b"", b""])


def unchunk(body: bytes) -> tuple[bytes, bool]:
    """Also tells whether the last chunk came. From where the chunks stop making sense, the rest is kept as it is."""
    whole, position = bytearray(), 0
    while chunk := CHUNK.match(body, position):
        if not (size := int(chunk[1], 16)):
            return bytes(whole), True
        position = chunk.end() + size
        whole += body[chunk.end() : position]
    return bytes(whole + body[position:]), False


class HeadTidier(asyncio.Protocol):
    """Stands between the connection and aiohttp's parser."""

    def __init__(self, parser: asyncio.Protocol) -> None:
        self._parser = parser
        self._head: bytes | None = b""

    def data_received(self, data: bytes) -> None:
        if self._head is not None:
            self._head = INTERIM_HEADS.sub(b"", self._head + data, count=1)
            head, *rest = END_OF_HEAD.split(self._head, maxsplit=1)
            if not rest and len(head) < LONGEST_HEAD:
                return
            self._head, data = None, b"".join(rest)
            self._parser.data_received(tidy_head(head))
        if data:
            self._parser.data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._parser.connection_lost(exc)


class LenientResponse(aiohttp.ClientResponse):
    async def start(self, connection: Connection) -> Self:
        if connection.transport is not None and connection.protocol is not None:
            connection.transport.set_protocol(HeadTidier(connection.protocol))
        await super().start(connection)
        return self
