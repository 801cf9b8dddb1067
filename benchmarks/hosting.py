"""Serves a folder of pages from many loopback addresses, as if from that many sites, and takes little processor."""

import asyncio
import re
import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from multiprocessing import Process
from pathlib import Path

HOSTS = 50
_OUTWARD = re.compile(rb"""https?:(//|\\/\\/)|(?<=["'=])//""", re.I)


@contextmanager
def hosted(files: Sequence[Path]) -> Iterator[list[str]]:
    """The files' URLs."""
    pages = {f"/{path.name}".encode(): with_local_links(path.read_bytes()) for path in files}
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server((f"127.0.0.{n + 1}", 0))) for n in range(HOSTS)]
        sites = ["http://{}:{}".format(*listener.getsockname()) for listener in listeners]
        server = Process(target=_serve, args=(pages, listeners))
        server.start()
        stack.callback(server.terminate)
        yield [f"{sites[number % HOSTS]}/{path.name}" for number, path in enumerate(files)]


def with_local_links(page: bytes) -> bytes:
    """Its links are bent to stay on its host, so that no client leaves loopback."""
    return _OUTWARD.sub(b"/away/", page)


def _serve(pages: dict[bytes, bytes], listeners: Sequence[socket.socket]) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        try:
            while True:
                body = pages.get((await reader.readuntil(b"\r\n\r\n")).split()[1], b"")
                status = b"200 OK" if body else b"404 Not Found"
                head = b"HTTP/1.1 %b\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n" % (status, len(body))
                writer.write(head + body)
                await writer.drain()
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def serve() -> None:
        servers = [await asyncio.start_server(answer, sock=listener) for listener in listeners]
        await asyncio.gather(*(server.serve_forever() for server in servers))

    asyncio.run(serve())
