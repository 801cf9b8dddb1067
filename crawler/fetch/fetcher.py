"""The parent's side of the Scrapy child process."""

import socket
import subprocess
import sys
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import Self

from crawler.fetch import wire
from crawler.fetch.messages import Claim, Departure, Fetched, Notices, Request, Wait
from crawler.policy import MEBIBYTE, Policy, ProxyError
from crawler.proxy import proxy_url

# Requests are small, so many are handed over early: those for other hosts then overtake a slow host's.
READ_AHEAD = 2000

Announce = Callable[[list[Departure]], None]
Grant = Callable[[list[Claim]], dict[str, Wait]]


class FetcherError(Exception):
    """The child process died. The next batch starts another."""


class Fetcher:
    """Fetches one batch at a time. The child starts with the first request and remembers hosts between batches."""

    def __init__(self, policy: Policy, grant: Grant | None = None) -> None:
        """Fetchers that share hosts need `grant`. It takes claims, and gives the hosts that must wait."""
        self._policy = policy
        self._grant = grant
        self._child: _Child | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._child:
            self._child.stop()
            self._child = None

    def fetch(self, requests: Iterable[Request], announce: Announce = lambda _: None) -> Generator[Fetched, None, None]:
        """One Fetched for each request, as they complete. Raises ProxyError or FetcherError.

        `announce` hears of each request before it leaves, robots.txt, redirects and retries too, and may raise.
        """
        waiting = iter(requests)
        if not (first := list(islice(waiting, READ_AHEAD))):
            return
        child = self._idle_child()
        try:
            child.ask(first)
            while child.owed:
                yield child.answer(announce)
                child.ask(list(islice(waiting, 1)))
        finally:
            # The rest of an abandoned batch must not go out.
            if child.owed:
                child.stop()

    def _idle_child(self) -> "_Child":
        if self._child is None or not self._child.idle:
            self.close()
            proxy_url(self._policy)  # A malformed proxy is refused before anything starts.
            self._child = _Child(self._policy, self._grant)
        return self._child


class _Child:
    def __init__(self, policy: Policy, grant: Grant | None) -> None:
        self.owed = 0
        self._grant = grant
        self._line, far_end = socket.socketpair()
        self._answers = self._line.makefile("rb")
        with far_end:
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
        return not self.owed and self._process.poll() is None

    def ask(self, requests: list[Request]) -> None:
        if requests:
            self.owed += len(requests)
            self._send(requests)

    def answer(self, announce: Announce) -> Fetched:
        while isinstance(message := self._read(), list):
            if departures := [notice for notice in message if isinstance(notice, Departure)]:
                announce(departures)
            claims = [notice for notice in message if isinstance(notice, Claim)]
            self._send(self._grant(claims) if self._grant and claims else {})
        if isinstance(message, ProxyError):
            raise message
        self.owed -= 1
        return message

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._answers.close()
        self._line.close()

    def _read(self) -> Notices | Fetched | ProxyError:
        try:
            message: Notices | Fetched | ProxyError = wire.read(self._answers)
        except (EOFError, OSError):
            raise self._death() from None
        return message

    def _send(self, message: object) -> None:
        try:
            self._line.sendall(wire.pack(message))
        except OSError:
            raise self._death() from None

    def _death(self) -> FetcherError:
        self.stop()
        return FetcherError(f"The crawler's process ended unexpectedly, with status {self._process.returncode}.")
