"""Where a page with next to no text sends a browser on to. The crawler runs this as a process of its own.

Standard input holds the page's URL on a line, its Refresh header on another, and then the page. The target is printed.
"""

import html
import signal
import sys

import turbohtml

from crawler.formats.html import text_of
from crawler.formats.markup import split
from crawler.formats.rawfile import RawFile
from crawler.urls import absolute

_MAX_WORDS = 18
_MAX_DELAY = 10  # seconds; a slower refresh is followed only from an empty page
_PROCESSOR_SECONDS = 5


def refresh_target(url: str, header: str, markup: str) -> str:
    """The URL that the header or the page's own tag names, or nothing if the page is to be read instead."""
    as_tag = f'<meta http-equiv="refresh" content="{html.escape(header)}">' if header else ""
    page = turbohtml.parse(as_tag + markup)
    try:
        delay, written = page.meta_refresh() or (0, "")
        target = absolute(written, page.base_url(url))
    except ValueError:  # from a malformed target
        return ""
    words = text_of(markup, RawFile(b"")).split()  # all that would be scored, in scripts too
    is_bare = len(words) - len(split(markup.encode()).title.split()) <= (_MAX_WORDS if delay <= _MAX_DELAY else 0)
    return target if written and is_bare and target.partition("#")[0] != url else ""


if __name__ == "__main__":
    signal.setitimer(signal.ITIMER_PROF, _PROCESSOR_SECONDS)  # the kernel then ends even a parser that is stuck
    sys.stdout.write(refresh_target(*sys.stdin.buffer.read().decode(errors="replace").split("\n", 2)))
