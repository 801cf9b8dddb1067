"""The spider that takes FetchRequests from the parent process, and sends back a FetchResult for each."""

import asyncio
import os
import signal
import socket
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from http.client import responses
from multiprocessing.connection import Connection
from typing import Any, cast

from scrapy import Request, Spider
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler.fetch.channel import ParentChannel
from crawler.fetch.errors import FetchError, WithdrawnError
from crawler.fetch.messages import FORBIDDEN_BY_ROBOTS, FetchRequest, FetchResult, Outcome, SentRequest
from crawler.fetch.sharing import recover
from crawler.fetch.throttle import HostThrottle
from crawler.guard import ForbiddenAddressError
from crawler.policy import NetworkPolicy, ProxyError
from crawler.routing import Router, TorError
from crawler.sharelinks import ApiCall
from crawler.urls import BadUrlError, absolute

TRANSIENT_STATUSES = frozenset({408, 425, 429, *range(500, 600)})
KEPT_HEADER_BYTES = 32 * 1024
STUCK_SECONDS = 120  # of CPU time


@dataclass(eq=False)
class FetchContext:
    """Travels in `meta` with every Scrapy request that serves one FetchRequest: robots.txt and redirects too."""

    spider: "FetchSpider"
    parent: ParentChannel
    request: FetchRequest
    url: str
    """Where it has come to, by redirects."""
    sent: list[SentRequest] = field(default_factory=list)
    share_link: str | None = None
    """The link that was swapped for the address of its file, if one was."""
    is_on_tor: bool = False
    """An onion site was met. Wherever it redirects to must not learn our address either."""


def context_of(request: Request) -> FetchContext:
    return cast(FetchContext, request.meta["context"])


def accept(control: socket.socket) -> Connection:
    """Waits for the parent's next connection."""
    _, [descriptor], *_ = socket.recv_fds(control, 1, 1)
    return Connection(descriptor)


class FetchSpider(Spider):
    name = "fetch"

    def __init__(self, control: socket.socket, policy: NetworkPolicy, throttle: HostThrottle) -> None:
        super().__init__()
        self.policy = policy
        self.throttle = throttle
        self.router = Router(policy)
        self._control = control
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self) -> AsyncIterator[Any]:
        self._spawn(watchdog())
        per_host = self.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        try:
            while True:
                self._spawn(self._serve(ParentChannel(await asyncio.to_thread(accept, self._control), per_host)))
        finally:
            os._exit(1)  # The parent has gone, and there is nothing to save.
        yield  # Scrapy wants a generator, though every request is awaited rather than scheduled.

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Starts a task. If it fails the process ends, since the parent would otherwise wait for ever."""

        def forget(task: asyncio.Task[None]) -> None:
            self._tasks.remove(task)
            if not task.cancelled() and task.exception():
                os._exit(1)

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(forget)
        return task

    async def _serve(self, parent: ParentChannel) -> None:
        notices, unanswered = self._spawn(parent.send_notices()), set[FetchContext]()
        with suppress(EOFError, OSError):
            while True:
                requests = await parent.receive()
                for request in requests or ():
                    context = FetchContext(self, parent, request, request.url, is_on_tor=request.through_tor)
                    unanswered.add(context)
                    self._spawn(self._answer(context, unanswered))
                if requests is None:
                    parent.is_withdrawn = True
                    while unanswered:
                        self._spawn(parent.send(_result(unanswered.pop(), WithdrawnError())))
        notices.cancel()
        parent.close()

    async def _answer(self, context: FetchContext, unanswered: set[FetchContext]) -> None:
        download = partial(self._fetch, context)
        try:
            result = await download(context.request.url)
            if context.request.method == "GET":
                result = await recover(result, context.share_link, download)
        except ProxyError as error:
            await context.parent.send(error)
            return
        if context in unanswered:
            unanswered.remove(context)
            await context.parent.send(result, len(result.body))

    async def _fetch(self, context: FetchContext, target: str | ApiCall) -> FetchResult:
        return _result(context, await self._download(context, target))

    async def _download(self, context: FetchContext, target: str | ApiCall) -> Response | FetchError:
        asked = context.request
        headers = dict(asked.headers) | _validators(asked)
        meta = {
            "context": context,
            "purpose": "page",
            "download_handler": asked.transport,
            "download_maxsize": asked.max_bytes or self.policy.max_bytes,
            "dont_obey_robotstxt": not asked.obey_robots,
            "verify_certificate": asked.verify_certificate,
            "public_only": asked.public_only,
            "dont_retry": asked.method != "GET",
        }
        if isinstance(target, ApiCall):  # robots.txt is for crawlers of pages, and an API is meant for programs
            meta["dont_obey_robotstxt"], headers["Accept"] = True, target.accept
            if target.gist_file is not None and self.policy.github_token:
                meta["verify_certificate"], headers["Authorization"] = True, f"Bearer {self.policy.github_token}"
            target = target.url
        try:
            request = Request(absolute(target), method=asked.method, headers=headers, body=asked.body, meta=meta)
            return await self.crawler.engine.download_async(request)
        except FetchError as error:
            return error
        except IgnoreRequest:
            return FetchError(FORBIDDEN_BY_ROBOTS, Outcome.REFUSED)
        except TorError as error:
            return FetchError(str(error))
        except (BadUrlError, ForbiddenAddressError) as error:
            return FetchError(str(error), Outcome.REFUSED)
        except ValueError:
            return FetchError("the URL, or one that it redirects to, is malformed", Outcome.REFUSED)
        except ProxyError:
            raise
        except Exception as error:  # noqa: BLE001 - whatever a site provokes costs one page, not the batch
            return FetchError(f"the reply could not be handled ({type(error).__name__})")


async def watchdog() -> None:
    """Ends the process if it is stuck, or if its parent has gone: a fork may hold the socket open."""
    parent = os.getppid()
    while os.getppid() == parent:
        signal.setitimer(signal.ITIMER_PROF, STUCK_SECONDS)
        await asyncio.sleep(1)
    raise EOFError


def _validators(request: FetchRequest) -> dict[str, str]:
    headers = {"If-None-Match": request.etag, "If-Modified-Since": request.last_modified}
    return {name: value for name, value in headers.items() if value and value.isprintable()}


def _result(context: FetchContext, reply: Response | FetchError) -> FetchResult:
    url, sent = context.request.url, tuple(context.sent)
    if isinstance(reply, FetchError):
        return FetchResult(url, context.url, reply.outcome, str(reply), sent=sent)
    outcome, failure = _classify(reply.status, is_conditional=bool(_validators(context.request)))
    cut_off = reply.meta["cut_off"]
    if cut_off and not reply.body and not failure:
        outcome, failure = Outcome.TRANSIENT, cut_off
    headers, is_private = _kept_headers(reply), reply.meta.get("is_private", False)
    return FetchResult(url, reply.url, outcome, failure, reply.status, headers, reply.body, cut_off, sent, is_private)


def _classify(status: int, *, is_conditional: bool) -> tuple[Outcome, str | None]:
    if 200 <= status < 300:
        return Outcome.OK, None
    if status == 304 and is_conditional:
        return Outcome.NOT_MODIFIED, None
    reason = f"the site answered {status} {responses.get(status, '')}".strip()
    if status in (404, 410):
        return Outcome.GONE, reason
    if 300 <= status < 400:
        return Outcome.REFUSED, f"{reason}, but named no web page to go to"
    return Outcome.TRANSIENT if status in TRANSIENT_STATUSES else Outcome.REFUSED, reason


def _kept_headers(response: Response) -> dict[str, str]:
    """All but cookies, and any that would pass the limit."""
    kept, room = {}, KEPT_HEADER_BYTES
    for name, values in response.headers.items():
        if (size := len(name) + len(values[-1])) <= room and name != b"Set-Cookie":
            kept[name.decode(errors="replace").lower()] = values[-1].decode(errors="replace")
            room -= size
    return kept
