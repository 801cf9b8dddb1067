"""What all sources that take queries share: the rate, and reading hits."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from time import monotonic, sleep
from typing import Any

from turbohtml import unescape  # the standard library's fails on a very long number

from crawler.sources.base import Candidate, FailureKind, Search, SearchResults, SourceError
from crawler.urls import canonical_or_placeholder

COMMAND_MARKS = re.compile(r"(?<!\S)[!:<\\?]+")
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class QuerySource(ABC):
    """A source that takes queries."""

    @abstractmethod
    def request(self, search: Search) -> SearchResults:
        """Sends the search as the service wants it."""

    def search(self, search: Search) -> SearchResults:
        """Waits for its turn, then asks for one page of results. Raises SourceError or ProxyError."""
        # To SearXNG and DuckDuckGo, a word such as "!!" or "!g" means "send this query elsewhere".
        results = self.request(replace(search, text=" ".join(COMMAND_MARKS.sub("", search.text).split())))
        first_of_each = {candidate.url: candidate for candidate in reversed(results.candidates)}
        return replace(results, candidates=[one for one in results.candidates if first_of_each[one.url] is one])


class RateLimiter:
    def __init__(self, interval: float) -> None:
        self._interval = interval
        self._next_request = float("-inf")
        self._paused_until = float("-inf")

    def wait(self) -> None:
        """Sleeps until the next request is due. Raises SourceError during a pause."""
        if (wait := self._next_request - monotonic()) > 0:
            sleep(wait)
        if (left := self._paused_until - monotonic()) > 0:
            raise SourceError(FailureKind.THROTTLED, "The service asked for a pause.", "A later scan will go on.", left)
        self._next_request = monotonic() + self._interval

    def obey(self, error: SourceError) -> SourceError:
        """Pauses for the error's `retry_after`, and returns the error."""
        self._paused_until = monotonic() + (error.retry_after or 0)
        return error


def candidates(hits: Iterable[tuple[Any, Any, Any]]) -> list[Candidate]:
    """Candidates from (URL, title, snippet) as a service sent them. A bad address is kept, to count as unread."""
    return [Candidate(canonical_or_placeholder(str(url)), _text(title), _text(snippet)) for url, title, snippet in hits]


def hit_list(value: Any, subject: str) -> list[dict[str, Any]]:
    """The list of hits in a reply. Anything else in its place is a failure, never "no results"."""
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        return value
    raise unexpected_reply(subject)


def unexpected_reply(subject: str) -> SourceError:
    message = f"{subject} sent something other than its usual results."
    return SourceError(FailureKind.MISCONFIGURED, message, "Check the source's URL, and any gateway on the way to it.")


def dig(value: Any, *keys: str) -> Any:
    """A nested field of a JSON reply, or None where the reply has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def required_setting(key: str | None, subject: str, setting: str) -> str:
    key = (key or "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise SourceError(FailureKind.MISCONFIGURED, f"{subject} has no usable {setting}.", f"Set {setting}.")
    return key


def too_long(subject: str, limit: str) -> SearchResults:
    """The results for a query that is too long. The error is not raised, so that other queries go on."""
    message = f"A query was not sent: {subject} takes at most {limit}."
    return SearchResults(error=SourceError(FailureKind.MISCONFIGURED, message, "Shorten the query."))


def _text(value: Any) -> str:
    return UNSTORABLE.sub("", unescape(value)) if isinstance(value, str) else ""
