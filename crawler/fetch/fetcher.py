"""Starts the Scrapy child process, and passes it requests."""

import pickle
import socket
import subprocess
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from itertools import islice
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
    """The child process died. The next batch starts another."""


class Fetcher:
    """Fetches one batch at a time. The child starts with the first request and remembers hosts between batches."""

    def __init__(self, policy: NetworkPolicy, grant: Grant | None = None) -> None:
        """Fetchers that share hosts need `grant`. It takes claims, and gives the hosts that must wait."""
        self._policy = policy
        self._grant = grant
        self._child: _ChildProcess | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._child:
            self._child.stop()
            self._child = None

    def fetch(
        self, requests: Iterable[FetchRequest], announce: Announce = lambda _: None
    ) -> Generator[FetchResult, None, None]:
        """One result for each request, as they complete. Raises ProxyError or FetcherError.

        `announce` hears of each request before it leaves, robots.txt, redirects and retries too, and may raise.
        """
        waiting = iter(requests)
        if not (first := list(islice(waiting, READ_AHEAD))):
            return
        child = self._idle_child()
        try:
            child.submit(first)
            while child.pending:
                yield child.next_result(announce)
                child.submit(list(islice(waiting, 1)))
        finally:
            # The rest of an abandoned batch must not go out.
            if child.pending:
                child.stop()

    def _idle_child(self) -> "_ChildProcess":
        if self._child is None or not self._child.idle:
            self.close()
            Router(self._policy)  # A malformed proxy is refused before anything starts.
            self._child = _ChildProcess(self._policy, self._grant)
        return self._child


class _ChildProcess:
    def __init__(self, policy: NetworkPolicy, grant: Grant | None) -> None:
        self.pending = 0
        self._grant = grant
        near_end, far_end = socket.socketpair()
        with near_end, far_end:
            self._stream = near_end.makefile("rwb")
            far_end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MEBIBYTE)
            # Its output is dropped, since a library's warning may quote a URL.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "crawler.fetch.child"],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._send((policy, grant is not None))

    @property
    def idle(self) -> bool:
        return not self.pending and self._process.poll() is None

    def submit(self, requests: list[FetchRequest]) -> None:
        if requests:
            self.pending += len(requests)
            self._send(requests)

    def next_result(self, announce: Announce) -> FetchResult:
        while isinstance(message := self._receive(), list):
            if outbound := [notice for notice in message if isinstance(notice, OutboundRequest)]:
                announce(outbound)
            claims = [notice for notice in message if isinstance(notice, HostClaim)]
            self._send(self._grant(claims) if self._grant and claims else {})
        if isinstance(message, ProxyError):
            raise message
        self.pending -= 1
        return message

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):  # from flushing to a dead process
            self._stream.close()

    def _receive(self) -> Message:
        try:
            message: Message = pickle.load(self._stream)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise self._died() from None
        return message

    def _send(self, message: object) -> None:
        try:
            pickle.dump(message, self._stream)
            self._stream.flush()
        except OSError:
            raise self._died() from None

    def _died(self) -> FetcherError:
        self.stop()
        return FetcherError(f"The crawler's process ended unexpectedly, with status {self._process.returncode}.")
