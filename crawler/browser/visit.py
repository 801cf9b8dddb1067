"""One visit to a page: it is opened, left to settle, and read. This runs in the process that drives Chromium."""

import html
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.resources import files

from playwright.async_api import Browser, Error, Page

from crawler.browser.messages import Snapshot, Visit

MAX_CHARACTERS = 16_000_000
MAX_FRAMES = 20
ROUNDS = 10  # of waiting, reading and scrolling
STILL_ROUNDS = 2  # with no request and no new line, after which the page has settled
LEAP_MILLISECONDS = 10_000  # by which the page's timers are put forward in each round
WIDTH, HEIGHT, MAX_HEIGHT = 1280, 2000, 16_000

Quiet = Callable[[], Awaitable[bool]]
"""Returns once the page awaits no reply, and tells whether it has asked for anything since the last call."""

_SNAPSHOT = (files(__package__) / "snapshot.js").read_text().rstrip(";\n")
_PRELUDE = """
    for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete globalThis[name];
    const attach = Element.prototype.attachShadow;
    Element.prototype.attachShadow = function (options) { return attach.call(this, {...options, mode: "open"}); };
"""


async def take_snapshot(browser: Browser, visit: Visit, quiet: Quiet) -> Snapshot:
    """The caller limits the time."""
    context = await browser.new_context(
        user_agent=visit.user_agent,
        viewport={"width": WIDTH, "height": HEIGHT},
        locale="en-US",
        timezone_id="UTC",
        service_workers="block",
        accept_downloads=False,
    )
    async with context:
        context.set_default_timeout(0)
        await context.add_init_script(f"{{{_PRELUDE}}}")
        await context.clock.install()
        page, websockets = await context.new_page(), []
        page.on("websocket", lambda socket: websockets.append(socket))
        await page.goto(visit.url, wait_until="commit")
        markup, lines = await _read_until_settled(page, quiet)
        screenshot = await _screenshot(page) if visit.wants_screenshot else b""
        return Snapshot(page.url, markup.encode(errors="replace"), screenshot, lines, bool(websockets))


async def _read_until_settled(page: Page, quiet: Quiet) -> tuple[str, list[str]]:
    """The page's markup, followed by the lines that it showed only for a while, and all the lines that it showed."""
    markup, lines, seen = "", list[str](), dict[str, None]()
    still = 0
    for _ in range(ROUNDS):
        has_asked = await quiet()
        with suppress(Error):  # it is going to another page
            markup, lines = await _read(page)
            still = 0 if has_asked or set(lines) - seen.keys() else still + 1
            if still == STILL_ROUNDS:
                break
            seen |= dict.fromkeys(lines)
            await page.clock.fast_forward(LEAP_MILLISECONDS)
    if not markup:
        raise Error("It could not be read in any round.")
    last = set(lines)
    gone = "\n".join(line for line in seen if line not in last)
    return f"<!doctype html>{markup}<pre>{html.escape(gone[:MAX_CHARACTERS])}</pre>", list(seen)


async def _read(page: Page) -> tuple[str, list[str]]:
    if page.url.startswith("chrome-error:"):
        raise Error("Chromium shows its own error page.")
    markup, text = await page.evaluate(_SNAPSHOT, [MAX_CHARACTERS, True])
    for frame in page.frames[1:MAX_FRAMES]:
        if frame.url and not frame.url.startswith("chrome-error:") and (room := MAX_CHARACTERS - len(markup)) > 0:
            with suppress(Error):  # it was removed meanwhile
                more_markup, more_text = await frame.evaluate(_SNAPSHOT, [room, False])
                markup, text = f"{markup}<div>{more_markup}</div>", f"{text}\n{more_text}"
    return str(markup), str(text).split("\n")


async def _screenshot(page: Page) -> bytes:
    await page.evaluate("scrollTo(0, 0)")
    return await page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": MAX_HEIGHT})
