"""The kinds of watch, and the words for a watch and for its interval."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from monitor.errors import SeepageError
from monitor.output.formatting import plural

if TYPE_CHECKING:
    from monitor.store.tables.scans import Watch

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
LONGEST_INTERVAL = 30 * DAY
_UNITS = {"week": 7 * DAY, "day": DAY, "hour": HOUR, "minute": MINUTE}
_INTERVAL = re.compile(r"(\d{1,6}(?:\.\d{1,3})?)?\s*(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)", re.IGNORECASE)


@dataclass(frozen=True)
class WatchKind:
    label: str
    interval: timedelta  # by default
    default_target: str | None = None  # None if one must be given
    is_archive: bool = False  # its pages are very many, so they are scored as they come, and only findings are stored


KINDS = {
    "site": WatchKind("Site", DAY),
    "feed": WatchKind("RSS or Atom feed", 15 * MINUTE),
    "telegram": WatchKind("Telegram channel", 15 * MINUTE),
    "gists": WatchKind("All public gists", 10 * MINUTE, ""),
    "ransomlook": WatchKind("Ransomware victims, from RansomLook", HOUR, "https://www.ransomlook.io/"),
    "news": WatchKind("The world’s news, from Common Crawl", HOUR, "https://data.commoncrawl.org/", is_archive=True),
    "archive": WatchKind("WARC or WET archive, or a list of them", DAY, is_archive=True),
}


def name_of(watch: "Watch") -> str:
    """Returns a name to begin a sentence with. It leaves out the address's parameters, which can hold a key."""
    return f"Watch {watch.id} ({f'{watch.kind} {watch.target}'.partition('?')[0].strip()})"


def reading_of(watch: "Watch") -> str:
    """Returns how often and how deep it is read, such as "every 5 minutes"."""
    depth = f", to a depth of {watch.depth}" if watch.kind == "site" else ""
    return f"every {interval_text(watch.interval).removeprefix('1 ')}{depth}"


def parse_interval(written: str) -> timedelta:
    """Reads an interval such as `5m`, `2 hours` or `day`."""
    if not (parts := _INTERVAL.fullmatch(written.strip())):
        raise SeepageError("Write the interval as a number and a unit, such as 5m, 2h or 1d.")
    unit = next(span for name, span in _UNITS.items() if name[0] == parts[2][0].lower())
    return float(parts[1] or 1) * unit


def interval_text(interval: timedelta) -> str:
    """Returns words that `parse_interval` reads, such as "15 minutes"."""
    name = next((name for name, span in _UNITS.items() if not interval % span), "minute")
    return plural(interval / _UNITS[name], name).replace(",", "")
