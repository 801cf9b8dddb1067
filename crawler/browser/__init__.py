"""Renders the pages that are empty without JavaScript, in a Chromium that has no network of its own.

The fetcher answers each of its requests, so all obey the guard, the proxy, robots.txt, the ledger and the pace.
"""

from crawler.browser.chromium import NOT_INSTALLED, is_installed
from crawler.browser.renderer import Renderer, Rendering

__all__ = ["NOT_INSTALLED", "Renderer", "Rendering", "is_installed"]
