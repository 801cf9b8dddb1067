"""The process that drives Chromium. It passes each of the browser's requests to its parent, and gets the replies."""

import asyncio
import os
import resource
import shutil
import signal
import sys
from base64 import b64decode, b64encode
from contextlib import suppress
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

from playwright.async_api import Browser, CDPSession, Error, Playwright, async_playwright

from crawler.browser.chromium import OPTIONS, system_chromium
from crawler.browser.messages import BrowserReply, BrowserRequest, Snapshot, Visit
from crawler.browser.visit import take_snapshot

QUIET_SECONDS = 0.1
MAX_MEMORY = 3 * 1024**3  # of each process


class Driver:
    """Intercepts for the whole browser: Playwright's routes miss redirects, and grant any page any site's replies."""

    def __init__(self, parent: Connection, browser: Browser, devtools: CDPSession) -> None:
        self._parent, self._browser, self._devtools = parent, browser, devtools
        self._awaited: set[str] = set()
        self._active_at = monotonic()
        self._is_visiting = self._has_asked = False
        self._sending = asyncio.Lock()

    async def serve(self) -> None:
        """Raises EOFError or OSError once the parent has gone."""
        self._devtools.on("Fetch.requestPaused", self._ask)
        await self._devtools.send("Fetch.enable")
        tasks = set()
        while True:
            message = await asyncio.to_thread(self._parent.recv)
            task = asyncio.create_task(self._visit(message) if isinstance(message, Visit) else self._answer(message))
            tasks.add(task)
            task.add_done_callback(tasks.remove)

    async def _visit(self, visit: Visit) -> None:
        self._awaited.clear()
        self._is_visiting = True
        try:
            snapshot = await take_snapshot(self._browser, visit, self._quiet)
        except Exception:  # noqa: BLE001 - a page can break the script that reads it, and the message may quote it
            snapshot = Snapshot(failure="the browser could not show it")
        self._is_visiting = False
        await self._send(snapshot)

    async def _quiet(self) -> bool:
        self._active_at = monotonic()
        while self._awaited or monotonic() - self._active_at < QUIET_SECONDS:
            await asyncio.sleep(QUIET_SECONDS / 5)
        has_asked, self._has_asked = self._has_asked, False
        return has_asked

    async def _ask(self, event: dict[str, Any]) -> None:
        key, request = event["requestId"], event["request"]
        if not self._is_visiting:
            await self._answer(BrowserReply(key))
            return
        self._awaited.add(key)
        self._has_asked = True
        body = b"".join(b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
        headers = {name.lower(): value for name, value in request["headers"].items()}
        is_icon = event["resourceType"] == "Other" and headers.get("accept", "").startswith("image/")
        kind = "Icon" if is_icon else event["resourceType"]
        await self._send(BrowserRequest(key, request["url"], kind, request["method"], headers, body))

    async def _answer(self, reply: BrowserReply) -> None:
        headers = [{"name": name, "value": value} for name, value in reply.headers.items()]
        answer = {"responseCode": reply.status, "responsePhrase": "-", "responseHeaders": headers}
        is_answered = False
        if reply.status:
            is_answered = await self._tell("fulfillRequest", reply.id, body=b64encode(reply.body).decode(), **answer)
        if not is_answered:
            await self._tell("failRequest", reply.id, errorReason="Aborted")  # which shows no error page
        self._awaited.discard(reply.id)
        self._active_at = monotonic()

    async def _tell(self, method: str, key: str, **parameters: Any) -> bool:
        try:
            await self._devtools.send(f"Fetch.{method}", {"requestId": key, **parameters})
        except Error:  # the page no longer waits for it, or a header is malformed
            return False
        return True

    async def _send(self, message: object) -> None:
        async with self._sending:
            await asyncio.to_thread(self._parent.send, message)


async def launch(playwright: Playwright) -> Browser:
    """Starts Chromium in its sandbox, or without one where it has none: as root, and in most containers."""
    options: dict[str, Any] = {"executable_path": system_chromium(), "args": OPTIONS}
    if os.geteuid():
        with suppress(Error):
            return await playwright.chromium.launch(chromium_sandbox=True, **options)
    return await playwright.chromium.launch(**options)


async def main() -> None:
    for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, MAX_MEMORY)):
        with suppress(ValueError):  # it is lower already
            resource.setrlimit(limit, (most, resource.getrlimit(limit)[1]))
    parent = Connection(os.dup(sys.stdin.fileno()))
    try:
        async with async_playwright() as playwright, await launch(playwright) as browser:
            parent.send(None)
            with suppress(EOFError, OSError):
                await Driver(parent, browser, await browser.new_browser_cdp_session()).serve()
    finally:
        shutil.rmtree(sys.argv[1], ignore_errors=True)  # the parent cannot, if it was killed
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    asyncio.run(main())
