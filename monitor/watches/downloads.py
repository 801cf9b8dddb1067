"""Says what a watch will download, before it starts. For an archive at a URL, that takes a few small requests."""

from dataclasses import dataclass, replace
from datetime import timedelta

from crawler.policy import ProxyError
from crawler.sources.base import SourceError, SourceRequest
from monitor import clock
from monitor.outbound.config import source_context
from monitor.outbound.ledger import record_outgoing
from monitor.output.formatting import plural
from monitor.scans.resources import shared_resources
from monitor.store.database import Store
from monitor.watches.kinds import KINDS, interval_text

LARGE = 10**9  # bytes; a person is asked before so much is downloaded

_EACH_POLL = {
    "site": "its sitemaps, and up to {site_budget:,} of its pages and files",
    "feed": "the feed, and the page and attachments of each new entry",
    "telegram": "the channel's new messages, with their pictures and the pages that they link to",
    "gists": "every file of each new public gist, which is some thousands a day",
    "ransomlook": "the latest 500 victims, to compare here with the names of your organisation",
}
_NEWS = "It then follows the archive: about 20 GB and 400,000 articles a day, which take a core for an hour or more."
_NOT_STORED = "Pages are scored as they arrive, and only findings are stored."


@dataclass(frozen=True)
class DownloadEstimate:
    description: str
    files: int | None = None
    bytes: int | None = None  # of the first poll, by the size of its first file
    is_large: bool = False  # or may be


def estimate(store: Store, kind: str, target: str, interval: timedelta | None = None) -> DownloadEstimate:
    """`target` is as `watches.checked_target` returns it."""
    from crawler.sources.archive import is_remote
    from crawler.sources.archive_lists import is_list

    if kind in _EACH_POLL:
        every = interval_text(interval or KINDS[kind].interval).removeprefix("1 ")
        return DownloadEstimate(f"Every {every} it will download {_EACH_POLL[kind]}.".format(**vars(store.settings)))
    is_many, later = kind == "news" or is_list(target), f"{_NEWS} {_NOT_STORED}" if kind == "news" else _NOT_STORED
    try:
        files, size, is_download = _measure(store, kind, target)
    except (SourceError, ProxyError) as error:
        unknown = f"How much it will download is not known yet. {getattr(error, 'message', error)}"
        return DownloadEstimate(f"{unknown} {later}", is_large=is_many and is_remote(target))
    amount = f"{'about ' if is_many else ''}{size_text(size)}" if size is not None else "of unknown size"
    verb = "first download the last day's" if kind == "news" else "download" if is_download else "read"
    is_large = is_download and (kind == "news" or (size or (LARGE if is_many else 0)) >= LARGE)
    return DownloadEstimate(f"It will {verb} {plural(files, 'file')}, {amount}. {later}", files, size, is_large)


def size_text(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:,.1f} TB"


def _measure(store: Store, kind: str, target: str) -> tuple[int, int | None, bool]:
    """Returns the number of files, their size if it is known, and whether they are on another machine."""
    from crawler.sources.archive import ArchiveSource, is_remote
    from crawler.sources.archive_lists import ArchiveListSource, ListCursor, is_list
    from crawler.sources.news import NewsSource

    def announce(outgoing: SourceRequest) -> None:
        with store.write() as session:
            record_outgoing(session, outgoing)

    def wait(seconds: float) -> None:
        if seconds:  # a person is waiting
            raise SourceError.unreachable("Its host does not answer just now.")

    context = replace(source_context(kind, store.settings, announce), wait=wait, now=clock.now)
    if kind == "archive" and not is_list(target):
        return 1, ArchiveSource(context, target).size(), is_remote(target)
    with shared_resources(store) as resources:
        source = (NewsSource if kind == "news" else ArchiveListSource)(context, target, resources.sandbox)
        files = source.new_files(ListCursor())
    size = source.size_of(files[0])
    return len(files), size and size * len(files), is_remote(files[0])
