"""An RSS or Atom feed. An entry's own text is read as well as the page that it links to: either can leak."""

import html
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from io import BytesIO
from typing import Any

from crawler.policy import MEBIBYTE
from crawler.sources.base import Candidate, FailureKind, PolledCandidate, Sandbox, SourceError
from crawler.sources.pages import PageClient
from crawler.sources.search import candidates
from crawler.urls import canonical, host

MAX_BYTES = 20 * MEBIBYTE
MAX_TEXT = 2 * MAX_BYTES  # once entities are expanded
MAX_CANDIDATES = 20_000
MAX_TITLE_LENGTH = 500  # as it is repeated with each link; the entry's own text has it whole


@dataclass(frozen=True)
class FeedContents:
    candidates: dict[str, Candidate]
    """In the feed's order, each by a digest that changes when its entry is edited."""
    is_whole: bool = True


class FeedSource:
    def __init__(self, client: PageClient, url: str, sandbox: Sandbox) -> None:
        self._client = client
        self._url = canonical(url)
        self._sandbox = sandbox

    def poll(self, cursor: str | None) -> Iterator[PolledCandidate]:
        """New and edited entries. The cursor lists the digests already seen, since dates cannot be trusted."""
        contents = self._contents()
        seen = contents.candidates.keys() & set((cursor or "").split())
        cursor = " ".join(sorted(seen))
        for digest, candidate in reversed(contents.candidates.items()):  # the oldest first
            if digest not in seen:
                cursor += f" {digest}"
                yield PolledCandidate(candidate, cursor)
        if not contents.is_whole:
            message = f"The feed has over {MAX_CANDIDATES:,} links and texts, or {MAX_TEXT // MEBIBYTE} MiB of text."
            raise SourceError(FailureKind.MISCONFIGURED, message, "Only its start was read: watch its site instead.")

    def _contents(self) -> FeedContents:
        reply = self._client.get(self._url, MAX_BYTES)
        if reply.status != 200:
            raise self._client.status_error(reply)
        headers = {"content-location": reply.final_url, "content-type": reply.headers.get("content-type", "")}
        if contents := self._sandbox(partial(read_feed, reply.body, headers, self._url)):
            return contents
        raise SourceError(FailureKind.MISCONFIGURED, "The feed is not readable RSS or Atom.", "Check its URL.")


def read_feed(data: bytes, headers: dict[str, str], url: str) -> FeedContents | None:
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
    room = MAX_TEXT
    for entry in feed.entries:
        for candidate in _candidates(entry, url):
            room -= len(candidate.body or b"")
            if room < 0 or len(found) == MAX_CANDIDATES:
                return FeedContents(found, is_whole=False)
            found[_digest(candidate.url, candidate.body, dict(entry).get("updated"))] = candidate
    return FeedContents(found)


def _candidates(entry: Any, feed_url: str) -> list[Candidate]:
    title = entry.get("title", "")[:MAX_TITLE_LENGTH]
    links = [link.get("href") for link in entry.get("links", []) if link.get("rel") in ("alternate", "enclosure")]
    found = candidates((link, title, "") for link in dict.fromkeys([entry.get("link"), *links]))
    body = _markup(entry).encode(errors="replace")
    own = candidates([(_url_for_text(entry, feed_url, body), title, "")]) if body else []
    return found + [replace(page, body=body, content_type="text/html; charset=utf-8") for page in own]


def _url_for_text(entry: Any, feed_url: str, body: bytes) -> str:
    """The URL that an entry's own text is filed under: its link if that is on the feed's host, else a new one."""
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
