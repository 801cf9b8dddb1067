"""A real server and real Chromium."""

import shutil
import threading
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect, sync_playwright

from monitor.accounts import links, users
from monitor.web.server import listen, web_server

TIMEOUT_MS = 90_000  # a scan on a busy machine


@pytest.fixture(scope="module")  # while Playwright runs, nothing else can use this thread's event loop
def browser():
    if not (chromium := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=chromium)) as browser:
        yield browser


@pytest.fixture
def open_dashboard(browser):
    """Serves a store, and returns a tab on it. A script's error or a breach of the content policy fails the test."""
    faults = []

    def open_dashboard(store, link=None, **options):
        store.settings.port = 0
        listener, server = stack.enter_context(listen(store.settings)), web_server(store)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        page = stack.enter_context(browser.new_context(base_url=store.settings.link(""), **options)).new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.goto(link or links.sign_in_link(store, users.add(store, "analyst", admin=True)))
        return page

    with ExitStack() as stack:
        yield open_dashboard
    assert not faults
