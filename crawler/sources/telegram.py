"""A public Telegram channel, through the web preview that needs no account."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from crawler.sources.base import Candidate, Checkpoint, FailureKind, Polled, PolledCandidate, Sandbox, SourceError
from crawler.sources.latest import POLL_SOONER, digest
from crawler.sources.pages import PageClient
from crawler.sources.search import candidates
from crawler.urls import host

if TYPE_CHECKING:
    from bs4 import Tag

MAX_PAGES = 50  # of about twenty messages
MAX_LINKS = 10  # of one message
REMEMBERED = 100  # messages, so that an edit is noticed
TELEGRAM_HOSTS = ("t.me", "telegram.me")
IN_THE_APP = "Telegram gives this file or message only to its app, so a person must open it"
_SHOWN = (
    ".tgme_widget_message_text, .tgme_widget_message_document_title, .tgme_widget_message_poll, "
    ".link_preview_title, .link_preview_description"
)
_WITHHELD = ".tgme_widget_message_document, .text_not_supported_wrap .message_media_not_supported"
_PICTURE = re.compile(r"""background-image:\s*url\(['"]?([^'")]+)""")


@dataclass(frozen=True)
class Message:
    number: int
    digest: str
    candidates: list[Candidate]


class TelegramSource:
    def __init__(self, client: PageClient, url: str, sandbox: Sandbox) -> None:
        """`url` is the preview's, such as https://t.me/s/CHANNEL."""
        self._client = client
        self._url = url
        self._sandbox = sandbox

    def poll(self, cursor: str | None) -> Iterator[Polled]:
        """New and edited messages, the oldest first. The cursor holds the latest ones' numbers and digests."""
        seen = {int(number): text for number, text in json.loads(cursor or "{}").items()}
        last = max(seen, default=0)
        messages, is_whole = self._back_to(last)
        before = cursor or "{}"
        if not is_whole:
            yield Checkpoint(before, f"Only its latest {len(messages):,} messages were read.", POLL_SOONER)
        for message in messages:
            if message.number > last or seen.get(message.number, message.digest) != message.digest:
                yield from (PolledCandidate(candidate, before) for candidate in message.candidates)
        latest = sorted((seen | {message.number: message.digest for message in messages}).items())[-REMEMBERED:]
        if (after := json.dumps(dict(latest))) != before:
            yield Checkpoint(after)

    def _back_to(self, last: int) -> tuple[list[Message], bool]:
        """The messages from the newest page back to number `last`, and whether that was reached."""
        messages = self._page(self._url)
        for _ in range(MAX_PAGES - 1):
            if not (last and messages) or (oldest := messages[0].number) <= last + 1:
                return messages, True
            if not (older := [one for one in self._page(f"{self._url}?before={oldest}") if one.number < oldest]):
                return messages, True
            messages = older + messages
        return messages, messages[0].number <= last + 1

    def _page(self, url: str) -> list[Message]:
        reply = self._client.get(url)
        if reply.status != 200:
            raise self._client.status_error(reply)
        messages = self._sandbox(partial(read_messages, reply.body, self._url))
        if messages is None and url == self._url:
            message = "Telegram shows no such channel: it is private, closed or misspelt, or has its preview off."
            raise SourceError(FailureKind.MISCONFIGURED, message, "Check its name.")
        return messages or []


def read_messages(data: bytes, url: str) -> list[Message] | None:
    """A page's messages in order, or None if it is no channel's."""
    from bs4 import BeautifulSoup

    page = BeautifulSoup(data.decode(errors="replace"), "lxml")
    wrappers = page.select(".tgme_widget_message_wrap")
    messages = sorted(filter(None, (_message(one, url) for one in wrappers)), key=lambda message: message.number)
    is_empty_channel = page.select_one(".tgme_channel_info") and not page.select_one(_SHOWN)
    return messages if messages or is_empty_channel else None


def _message(wrapper: "Tag", channel_url: str) -> Message | None:
    names = (
        tag.get("data-post") or tag.get("href") for tag in wrapper.select("[data-post], .tgme_widget_message_date")
    )
    if not (numbered := re.search(r"/(\d{1,12})(?:\?.*)?$", str(next(names, "")))):
        return None
    url = f"{channel_url.replace('/s/', '/', 1)}/{int(numbered[1])}"
    shown = [tag for tag in wrapper.select(_SHOWN) if not tag.find_parent(class_="tgme_widget_message_reply")]
    shown = [tag for tag in shown if not tag.find_parent(class_="tgme_widget_message_text")]
    body = "".join(f"<div>{tag.decode_contents()}</div>\n" for tag in shown).encode(errors="replace")
    links = candidates((link["href"], "", "") for tag in shown for link in tag.select("a[href^=http]"))
    styles = " ".join(str(tag.get("style")) for tag in wrapper.select(".tgme_widget_message_photo_wrap"))
    found = [Candidate(url, body=body, content_type="text/html; charset=utf-8")] if body else []
    found += [link for link in links if host(link.url) not in TELEGRAM_HOSTS][:MAX_LINKS]
    found += candidates((picture, "", "") for picture in _PICTURE.findall(styles))
    if wrapper.select_one(".tgme_widget_message_document") or (not found and wrapper.select_one(_WITHHELD)):
        found.append(Candidate(url, unread=IN_THE_APP))
    # Of the text alone, since the pictures' addresses and the count of views change.
    return Message(int(numbered[1]), digest([tag.get_text() for tag in shown]), found)
