"""An RSS or Atom feed. An entry's own text is read as well as the page that it links to: either can leak."""

import html
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from hashlib import sha256
from io import BytesIO
from typing import Any

from crawler.fetch import Outcome
from crawler.policy import MEBIBYTE
from crawler.sources.base import Candidate, FailureKind, Polled, Sandbox, SourceError
from crawler.sources.latest import Listing, SeenEntries, digest, new_in
from crawler.sources.pages import PageClient
from crawler.sources.search import candidates
from crawler.urls import canonical, host

MAX_BYTES = 20 * MEBIBYTE
MAX_TEXT = 2 * MAX_BYTES  # once entities are expanded
MAX_CANDIDATES = 20_000
MAX_TITLE_LENGTH = 500  # as it is repeated with each link; the entry's own text has it whole


class FeedSource:
    def __init__(self, client: PageClient, url: str, sandbox: Sandbox) -> None:
        self._client = client
        self._url = canonical(url)
        self._sandbox = sandbox

    def poll(self, cursor: str | None) -> Iterator[Polled]:
        """New and edited entries. A feed that has not changed is not parsed, nor sent again if its host obliges."""
        seen = SeenEntries.of(cursor)
        reply = self._client.get(self._url, MAX_BYTES, etag=seen.etag, last_modified=seen.last_modified)
        if reply.outcome is not Outcome.NOT_MODIFIED and reply.status != 200:
            raise self._client.status_error(reply)
        if reply.outcome is Outcome.NOT_MODIFIED or (body := sha256(reply.body).hexdigest()) == seen.body:
            return
        headers = {"content-location": reply.final_url, "content-type": reply.headers.get("content-type", "")}
        if not (listing := self._sandbox(partial(read_feed, reply.body, headers, self._url))):
            raise SourceError(FailureKind.MISCONFIGURED, "The feed is not readable RSS or Atom.", "Check its URL.")
        if listing.is_whole:
            validators = {"etag": reply.headers.get("etag"), "last_modified": reply.headers.get("last-modified")}
            yield from new_in(listing, seen, body=body, **validators)
            return
        yield from new_in(listing, seen)
        message = f"The feed has over {MAX_CANDIDATES:,} links and texts, or {MAX_TEXT // MEBIBYTE} MiB of text."
        raise SourceError(FailureKind.MISCONFIGURED, message, "Only its start was read: watch its site instead.")


def read_feed(data: bytes, headers: dict[str, str], url: str) -> Listing | None:
    """The feed's candidates, or None if it is no feed."""
    import feedparser

    try:
        # Given bytes rather than a stream, feedparser would try them as a file's name.
        feed = feedparser.parse(
            BytesIO(data), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception:  # noqa: BLE001 - feedparser has no error of its own for what it cannot survive
        return None
    if not feed.entries and not feed.get("version"):
        return None
    found: dict[str, Candidate] = {}
    ids, room = [], MAX_TEXT
    for entry in feed.entries:
        ids.append(digest(entry.get("id") or entry.get("link") or _markup(entry)))
        for candidate in _candidates(entry, url):
            room -= len(candidate.body or b"")
            if room < 0 or len(found) == MAX_CANDIDATES:
                return Listing(ids, found, is_whole=False)
            found[digest(candidate.url, candidate.body, dict(entry).get("updated"))] = candidate
    return Listing(ids, found)


def _candidates(entry: Any, feed_url: str) -> list[Candidate]:
    title = entry.get("title", "")[:MAX_TITLE_LENGTH]
    links = [link.get("href") for link in entry.get("links", []) if link.get("rel") in ("alternate", "enclosure")]
    on_the_web = (link for link in dict.fromkeys([_link(entry), *links]) if link and link.lower().startswith("http"))
    found = candidates((link, title, "") for link in on_the_web)
    body = _markup(entry).encode(errors="replace")
    own = candidates([(_url_for_text(entry, feed_url, body), title, "")]) if body else []
    return found + [replace(page, body=body, content_type="text/html; charset=utf-8") for page in own]


def _link(entry: Any) -> str | None:
    """The entry's link. feedparser makes one of any id that is not marked as no permalink."""
    link: str | None = entry.get("link")
    return None if entry.get("guidislink") and "://" not in (link or "") else link


def _url_for_text(entry: Any, feed_url: str, body: bytes) -> str:
    """The URL that an entry's own text is filed under: its link if that is on the feed's host, else a new one."""
    linked = candidates([(entry.get("link"), "", "")])
    if linked and not entry.get("guidislink") and host(linked[0].url) == host(feed_url):
        return linked[0].url
    name = digest(entry.get("id") or entry.get("link") or body)
    return f"{feed_url}{'&' if '?' in feed_url else '?'}entry={name}"


def _markup(entry: Any) -> str:
    parts = [entry.get("title_detail"), entry.get("summary_detail"), *entry.get("content", [])]
    filled = [part for part in parts if part and part.get("value")]
    texts = [part.value if "html" in part.get("type", "") else html.escape(part.value) for part in filled]
    return "".join(f"<div>{text}</div>\n" for text in dict.fromkeys(texts))
