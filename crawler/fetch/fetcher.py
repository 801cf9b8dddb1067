"""Starts the Scrapy child process, and passes it requests."""

import pickle
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from itertools import islice
from multiprocessing.connection import Connection
from threading import Lock
from typing import Self

from crawler.fetch.messages import FetchRequest, FetchResult, HostClaim, HostWait, OutboundRequest
from crawler.policy import MEBIBYTE, NetworkPolicy, ProxyError
from crawler.routing import Router

# Requests are small, so many are handed over early: those for other hosts then overtake a slow host's.
READ_AHEAD = 2000

Announce = Callable[[list[OutboundRequest]], None]
Grant = Callable[[list[HostClaim]], dict[str, HostWait]]
Message = list[OutboundRequest | HostClaim] | FetchResult | ProxyError


class FetcherError(Exception):
    """The child process died. The next session starts another."""


class Fetcher:
    """One child process, started on first use, for any number of threads. So all keep one pace with each host."""

    def __init__(self, policy: NetworkPolicy, grant: Grant | None = None) -> None:
        """Fetchers that share hosts need `grant`. It takes claims, and gives the hosts that must wait."""
        self._policy = policy
        self._grant = grant
        self._child: _ChildProcess | None = None
        self._lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            if self._child:
                self._child.stop()
                self._child = None

    def session(self, announce: Announce = lambda _: None) -> "FetchSession":
        """`announce` hears of each request before it leaves, robots.txt, redirects and retries too, and may raise."""
        with self._lock:
            if self._child is None or self._child.process.poll() is not None:
                Router(self._policy)  # A malformed proxy is refused before anything starts.
                self._child = _ChildProcess(self._policy, is_shared=self._grant is not None)
            return FetchSession(self._child, announce, self._grant)

    def fetch(
        self, requests: Iterable[FetchRequest], announce: Announce = lambda _: None
    ) -> Generator[FetchResult, None, None]:
        """One result for each request, as they complete, in a session of its own."""
        waiting = iter(requests)
        if not (first := list(islice(waiting, READ_AHEAD))):
            return
        with closing(self.session(announce)) as session:
            session.submit(first)
            while result := session.receive():
                yield result
                session.submit(list(islice(waiting, 1)))


class FetchSession:
    """One thread's requests. Its methods raise FetcherError. Once it is closed, no more of them go out."""

    def __init__(self, child: "_ChildProcess", announce: Announce, grant: Grant | None) -> None:
        self.pending = 0
        self._child = child
        self._announce = announce
        self._grant = grant
        self._connection = child.connect()

    def close(self) -> None:
        self._connection.close()

    def fileno(self) -> int:
        """Readable when `receive` has something to do."""
        return self._connection.fileno()

    def submit(self, requests: list[FetchRequest]) -> None:
        if requests:
            self.pending += len(requests)
            self._send(requests)

    def withdraw(self) -> None:
        """Has every pending request, and any later one, answered at once as `Outcome.WITHDRAWN`."""
        self._send(None)

    def receive(self, timeout: float | None = None) -> FetchResult | None:
        """The next result, or None if none is pending or comes in time. Raises ProxyError."""
        end = time.monotonic() + (timeout or 0)
        while self.pending and (timeout is None or self._connection.poll(max(0, end - time.monotonic()))):
            if isinstance(message := self._receive(), FetchResult):
                self.pending -= 1
                return message
            if isinstance(message, ProxyError):
                raise message
            self._acknowledge(message)
        return None

    def _acknowledge(self, notices: list[OutboundRequest | HostClaim]) -> None:
        if outbound := [notice for notice in notices if isinstance(notice, OutboundRequest)]:
            self._announce(outbound)
        claims = [notice for notice in notices if isinstance(notice, HostClaim)]
        self._send(self._grant(claims) if self._grant and claims else {})

    def _receive(self) -> Message:
        try:
            message: Message = self._connection.recv()
        except (EOFError, OSError, pickle.UnpicklingError):
            raise self._child.died() from None
        return message

    def _send(self, message: object) -> None:
        try:
            self._connection.send(message)
        except OSError:
            raise self._child.died() from None


class _ChildProcess:
    def __init__(self, policy: NetworkPolicy, *, is_shared: bool) -> None:
        self._control, far_end = socket.socketpair()
        with far_end:
            # Its output is dropped, since a library's warning may quote a URL.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "crawler.fetch.child"],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        with self.connect() as first, suppress(OSError):  # its death shows in the first session
            first.send((policy, is_shared))

    def connect(self) -> Connection:
        """Opens a connection, by passing its far end to the child."""
        near_end, far_end = socket.socketpair()
        with far_end, suppress(OSError):  # the connection then ends at once
            far_end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MEBIBYTE)
            socket.send_fds(self._control, [b"."], [far_end.fileno()])
        return Connection(near_end.detach())

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self._control.close()

    def died(self) -> FetcherError:
        self.stop()
        return FetcherError(f"The crawler's process ended unexpectedly, with status {self.process.returncode}.")
