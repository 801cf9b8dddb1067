"""RansomLook's list of the victims that ransomware groups have named. Its data is under CC BY 4.0."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from html import escape
from urllib.parse import quote

from crawler.sources.base import Candidate, Polled, Sandbox
from crawler.sources.latest import Listing, SeenEntries, digest, new_in
from crawler.sources.pages import PageClient
from crawler.sources.search import unexpected_reply
from crawler.urls import canonical

POSTS = 500  # some weeks' worth
MAX_NAME = 300


class RansomLookSource:
    def __init__(self, client: PageClient, url: str, sandbox: Sandbox, names: Sequence[str]) -> None:
        """`names` are never sent. When they change, every victim that is still listed counts as new."""
        self._client = client
        self._url = url
        self._sandbox = sandbox
        self._names = sorted(names)

    def poll(self, cursor: str | None) -> Iterator[Polled]:
        reply = self._client.get(f"{self._url}api/recent/{POSTS}")
        if reply.status != 200:
            raise self._client.status_error(reply)
        if not (listing := self._sandbox(partial(read_victims, reply.body, self._url, self._names))):
            raise unexpected_reply("RansomLook")
        yield from new_in(listing, SeenEntries.of(cursor))


def read_victims(data: bytes, url: str, names: Sequence[str]) -> Listing | None:
    """A page for each victim, with its name as the title. None unless it is the usual list, which is never empty."""
    try:
        pages = [_page(post, url) for post in json.loads(data)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    candidates = {digest(page.url, page.body, names): page for page in pages}
    return Listing([digest(page.url) for page in pages], candidates) if pages else None


def _page(post: dict[str, object], url: str) -> Candidate:
    victim, group = (
        str(post[key])[:MAX_NAME].encode(errors="replace").decode() for key in ("post_title", "group_name")
    )
    when, about, link = (escape(str(post.get(key) or "")) for key in ("discovered", "description", "link"))
    body = (
        f"<title>{escape(victim)}</title><h1>{escape(victim)}</h1>"
        f"<p>Listed as a victim by {escape(group)} on {when[:10]}, according to RansomLook (CC BY 4.0).</p>"
        f"<p>{about}</p>" + (f'<p><a href="{link}">{link}</a></p>' if link.startswith("http") else "")
    )
    address = canonical(f"{url}group/{quote(group, safe='')}?victim={quote(victim, safe='')}")
    return Candidate(address, victim, body=body.encode(errors="replace"), content_type="text/html; charset=utf-8")
