"""Common Crawl's news archive: a list of WARC files for each month, which grows through the day."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from crawler.sources.archive_lists import ArchiveListSource, ListCursor
from crawler.sources.base import FailureKind, Polled, SourceError

FIRST_POLL = timedelta(days=1)  # before the newest file
LATE = timedelta(days=3)  # a file is named after its start, and can be listed after younger ones
STALE = timedelta(days=3)  # without a new file
STAMP = "%Y%m%d%H%M%S"
_NAMED = re.compile(r"CC-NEWS-(\d{14})")


class NewsSource(ArchiveListSource):
    """Its target is the root of the data host, or of a mirror."""

    _is_stale = False

    def poll(self, cursor: str | None) -> Iterator[Polled]:
        yield from super().poll(cursor)
        if self._is_stale:
            message = f"No new file has been listed for over {STALE.days} days."
            raise SourceError(FailureKind.UNREACHABLE, message, "See whether Common Crawl still publishes there.")

    def new_files(self, state: ListCursor) -> list[str]:
        now = self._context.now().astimezone(UTC)
        start = _parsed(state.since) if state.since else now.replace(day=1) - timedelta(days=1)
        listed = sorted(self._list_months(min(start, now), now), key=lambda url: (self._time_of(url), url))
        if not listed:
            message = "There is no list of news files for this month, nor for the last that was read."
            raise SourceError(FailureKind.MISCONFIGURED, message, "Check its URL.")
        state.since = state.since or f"{_parsed(self._time_of(listed[-1])) - FIRST_POLL:{STAMP}}"
        new = [url for url in listed if self._time_of(url) >= state.since and _name(url) not in state.started]
        if new or not state.grew_at:
            state.grew_at = f"{now:{STAMP}}"
        self._is_stale = now - _parsed(state.grew_at) > STALE
        return new

    def _note_started(self, state: ListCursor, url: str) -> None:
        state.since = max(state.since, f"{_parsed(self._time_of(url)) - LATE:{STAMP}}")
        state.started = [name for name in (*state.started, _name(url)) if self._time_of(name) >= state.since]

    def _list_months(self, start: datetime, end: datetime) -> set[str]:
        files = set()
        for months in range(start.year * 12 + start.month - 1, end.year * 12 + end.month):
            year, month = divmod(months, 12)
            files.update(self._read_list(f"{self._target}crawl-data/CC-NEWS/{year}/{month + 1:02}/warc.paths.gz"))
        return files

    def _time_of(self, url: str) -> str:
        """When a file was begun, by its name, or else by its month's folder."""
        try:
            named = _NAMED.search(url) or re.search(r"(\d{4})/(\d\d)/[^/]*$", url)
            stamp = "".join(named.groups()) if named else ""
            return f"{_parsed(stamp + '01000000' if len(stamp) == 6 else stamp):{STAMP}}"
        except ValueError:
            message = "A list names a file that is not of the news archive."
            raise SourceError(FailureKind.MISCONFIGURED, message, "Check its URL.") from None


def _name(url: str) -> str:
    """The year, month and name of a file."""
    return "/".join(url.split("/")[-3:])


def _parsed(stamp: str) -> datetime:
    return datetime.strptime(stamp, STAMP).replace(tzinfo=UTC)
