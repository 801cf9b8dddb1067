"""One request from the parent, followed through share links, redirects and retries to its one answer."""

from http.client import responses
from typing import Any

import scrapy
from aiohttp import CookieJar
from scrapy.core.engine import ExecutionEngine
from scrapy.http import Response

from crawler.fetch.failures import FetchError
from crawler.fetch.messages import Fetched, Outcome, Request, Sent
from crawler.guard import ForbiddenAddressError
from crawler.policy import ProxyError
from crawler.urls import BadUrlError, absolute

PASSING_STATUSES = frozenset({408, 425, 429, *range(500, 600)})
HEADER_BYTES = 32 * 1024  # kept of one reply


class Errand:
    """Travels in `meta` with every Scrapy request that is made on its behalf."""

    def __init__(self, request: Request, engine: ExecutionEngine) -> None:
        self.url = request.url
        self.sent: list[Sent] = []
        self.share_link: str | None = None
        self.cookies: CookieJar | None = None
        self._engine = engine
        validators = {"If-None-Match": request.etag, "If-Modified-Since": request.last_modified}
        self._validators = {name: value for name, value in validators.items() if value and value.isprintable()}

    async def run(self) -> Fetched:
        fetched = await self._fetch(self.url)
        if self.share_link and fetched.outcome in (Outcome.REFUSED, Outcome.GONE):
            # Downloads can be switched off while the viewer still shows the text.
            return await self._fetch(self.share_link)
        return fetched

    async def _fetch(self, url: str) -> Fetched:
        try:
            meta = {"errand": self, "purpose": "page"}
            request = scrapy.Request(absolute(url), headers=self._validators, meta=meta)
            return self._describe(await self._engine.download_async(request))
        except FetchError as error:
            return self._answer(error.outcome, str(error))
        except (BadUrlError, ForbiddenAddressError) as error:
            return self._answer(Outcome.REFUSED, str(error))
        except ValueError:
            return self._answer(Outcome.REFUSED, "the URL, or one that it redirects to, is malformed")
        except ProxyError:
            raise
        except Exception as error:  # noqa: BLE001 - whatever a site provokes costs one page, not the batch
            return self._answer(Outcome.PASSING, f"the reply could not be handled ({type(error).__name__})")

    def _describe(self, response: Response) -> Fetched:
        headers = _kept_headers(response)
        outcome, failure = self._judge(response.status)
        cut_off = response.meta["cut_off"]
        if cut_off and not response.body and not failure:
            outcome, failure = Outcome.PASSING, cut_off
        return self._answer(
            outcome, failure, status=response.status, headers=headers, body=response.body, cut_off=cut_off
        )

    def _judge(self, status: int) -> tuple[Outcome, str | None]:
        if 200 <= status < 300:
            return Outcome.OK, None
        if status == 304 and self._validators:
            return Outcome.NOT_MODIFIED, None
        reason = f"the site answered {status} {responses.get(status, '')}".strip()
        if status in (404, 410):
            return Outcome.GONE, reason
        if 300 <= status < 400:
            return Outcome.REFUSED, f"{reason}, but named no web page to go to"
        return Outcome.PASSING if status in PASSING_STATUSES else Outcome.REFUSED, reason

    def _answer(self, outcome: Outcome, failure: str | None, **reply: Any) -> Fetched:
        final_url = next((sent.url for sent in reversed(self.sent) if sent.purpose != "robots"), self.url)
        return Fetched(self.url, final_url, outcome, failure, sent=tuple(self.sent), **reply)


def _kept_headers(response: Response) -> dict[str, str]:
    """Without cookies, and without any that would pass the limit."""
    kept, room = {}, HEADER_BYTES
    for name, values in response.headers.items():
        if (size := len(name) + len(values[-1])) <= room and name != b"Set-Cookie":
            kept[name.decode(errors="replace").lower()] = values[-1].decode(errors="replace")
            room -= size
    return kept
