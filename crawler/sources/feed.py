"""An RSS or Atom feed. An entry's own text is read as well as the page that it links to: either can leak."""

import html
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from io import BytesIO
from typing import Any

from crawler.policy import MEBIBYTE
from crawler.sources.base import Candidate, Isolate, Polled, SourceError, Trouble
from crawler.sources.http import Client
from crawler.sources.search import candidates
from crawler.urls import canonical, host

MAX_BYTES = 20 * MEBIBYTE
MOST_TEXT = 2 * MAX_BYTES  # once entities are expanded
MOST_CANDIDATES = 20_000
LONGEST_TITLE = 500  # as it is repeated with each link; the entry's own text has it whole


@dataclass(frozen=True)
class Offer:
    candidates: dict[str, Candidate]
    """In the feed's order, each by a digest that changes when its entry is edited."""
    is_whole: bool = True


class Feed:
    def __init__(self, client: Client, url: str, isolate: Isolate) -> None:
        self._client = client
        self._url = canonical(url)
        self._isolate = isolate

    def close(self) -> None:
        self._client.close()

    def poll(self, cursor: str | None) -> Iterator[Polled]:
        """The cursor lists what has been seen of the feed as it stands, since entries' dates cannot be trusted."""
        offer = self._offer()
        seen = offer.candidates.keys() & set((cursor or "").split())
        cursor = " ".join(sorted(seen))
        for digest, candidate in reversed(offer.candidates.items()):  # the oldest first
            if digest not in seen:
                cursor += f" {digest}"
                yield Polled(candidate, cursor)
        if not offer.is_whole:
            message = f"The feed has over {MOST_CANDIDATES:,} links and texts, or {MOST_TEXT // MEBIBYTE} MiB of text."
            raise SourceError(Trouble.MISCONFIGURED, message, "Only its start was read: watch its site instead.")

    def _offer(self) -> Offer:
        reply = self._client.get(self._url, MAX_BYTES)
        if reply.status != 200:
            raise self._client.refusal(reply)
        headers = {"content-location": reply.url, "content-type": reply.headers.get("content-type", "")}
        if offer := self._isolate(partial(read_feed, reply.body, headers, self._url)):
            return offer
        raise SourceError(Trouble.MISCONFIGURED, "The feed is not readable RSS or Atom.", "Check its URL.")


def read_feed(data: bytes, headers: dict[str, str], url: str) -> Offer | None:
    """None if it is no feed."""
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
    offered: dict[str, Candidate] = {}
    room = MOST_TEXT
    for entry in feed.entries:
        for candidate in _candidates(entry, url):
            room -= len(candidate.body or b"")
            if room < 0 or len(offered) == MOST_CANDIDATES:
                return Offer(offered, is_whole=False)
            offered[_digest(candidate.url, candidate.body, dict(entry).get("updated"))] = candidate
    return Offer(offered)


def _candidates(entry: Any, feed_url: str) -> list[Candidate]:
    title = entry.get("title", "")[:LONGEST_TITLE]
    links = [link.get("href") for link in entry.get("links", []) if link.get("rel") in ("alternate", "enclosure")]
    found = candidates((link, title, "") for link in dict.fromkeys([entry.get("link"), *links]))
    body = _markup(entry).encode(errors="replace")
    own = candidates([(_home_of(entry, feed_url, body), title, "")]) if body else []
    return found + [replace(page, body=body, content_type="text/html; charset=utf-8") for page in own]


def _home_of(entry: Any, feed_url: str, body: bytes) -> str:
    """A site's feed carries copies of its own pages. What an entry says of another site is not that site's text."""
    linked = candidates([(entry.get("link"), "", "")])
    if linked and not entry.get("guidislink") and host(linked[0].url) == host(feed_url):
        return linked[0].url
    name = _digest(entry.get("id") or entry.get("link") or body)
    return f"{feed_url}{'&' if '?' in feed_url else '?'}entry={name}"


def _markup(entry: Any) -> str:
    parts = [entry.get("title_detail"), entry.get("summary_detail"), *entry.get("content", [])]
    filled = [part for part in parts if part and part.get("value")]
    texts = [part.value if "html" in part.get("type", "") else html.escape(part.value) for part in filled]
    return "".join(f"<div>{text}</div>\n" for text in dict.fromkeys(texts))


def _digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=6).hexdigest()
