"""The spider that takes FetchRequests from the parent process, and sends back a FetchResult for each."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from http.client import responses
from typing import Any, cast

from scrapy import Request, Spider
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler.fetch.channel import ParentChannel
from crawler.fetch.errors import FetchError
from crawler.fetch.messages import FetchRequest, FetchResult, Outcome, SentRequest
from crawler.fetch.throttle import HostThrottle
from crawler.guard import ForbiddenAddressError
from crawler.policy import NetworkPolicy, ProxyError
from crawler.routing import Router
from crawler.urls import BadUrlError, absolute

TRANSIENT_STATUSES = frozenset({408, 425, 429, *range(500, 600)})
KEPT_HEADER_BYTES = 32 * 1024
STUCK_SECONDS = 120  # of CPU time


@dataclass
class FetchContext:
    """Travels in `meta` with every Scrapy request that serves one FetchRequest: robots.txt and redirects too."""

    spider: "FetchSpider"
    request: FetchRequest
    sent: list[SentRequest] = field(default_factory=list)
    share_link: str | None = None
    """The link that was swapped for the address of its file, if one was."""


def context_of(request: Request) -> FetchContext:
    return cast(FetchContext, request.meta["context"])


class FetchSpider(Spider):
    name = "fetch"

    def __init__(self, parent: ParentChannel, policy: NetworkPolicy, throttle: HostThrottle) -> None:
        super().__init__()
        self.parent = parent
        self.policy = policy
        self.throttle = throttle
        self.router = Router(policy)

    async def start(self) -> AsyncIterator[Any]:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(watchdog())
                tasks.create_task(self.parent.send_notices())
                while True:
                    for request in await self.parent.receive():
                        tasks.create_task(self._answer(FetchContext(self, request)))
        finally:
            os._exit(1)  # The parent has gone, and there is nothing to save.
        yield  # Scrapy wants a generator, though every request is awaited rather than scheduled.

    async def _answer(self, context: FetchContext) -> None:
        try:
            reply = await self._download(context, context.request.url)
            if context.share_link and _result(context, reply).outcome in (Outcome.REFUSED, Outcome.GONE):
                # Downloads can be switched off while the viewer still shows the text.
                reply = await self._download(context, context.share_link)
            # Until this is sent, the reply counts against RESPONSE_MAX_ACTIVE_SIZE, so a slow parent slows the crawl.
            await self.parent.send(_result(context, reply))
        except ProxyError as error:
            await self.parent.send(error)

    async def _download(self, context: FetchContext, url: str) -> Response | FetchError:
        meta = {
            "context": context,
            "purpose": "page",
            "download_handler": context.request.transport,
            "download_maxsize": context.request.max_bytes or self.policy.max_bytes,
            "dont_obey_robotstxt": not context.request.obey_robots,
            "verify_certificate": context.request.verify_certificate,
        }
        try:
            request = Request(absolute(url), headers=_validators(context.request), meta=meta)
            return await self.crawler.engine.download_async(request)
        except FetchError as error:
            return error
        except IgnoreRequest:
            return FetchError("the site's robots.txt forbids it", Outcome.REFUSED)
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
        final_url = next((one.url for one in reversed(sent) if one.purpose != "robots"), url)
        return FetchResult(url, final_url, reply.outcome, str(reply), sent=sent)
    outcome, failure = _classify(reply.status, is_conditional=bool(_validators(context.request)))
    cut_off = reply.meta["cut_off"]
    if cut_off and not reply.body and not failure:
        outcome, failure = Outcome.TRANSIENT, cut_off
    return FetchResult(url, reply.url, outcome, failure, reply.status, _kept_headers(reply), reply.body, cut_off, sent)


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
