"""A watched site: its first page and all that its sitemaps list. The frontier follows links from there."""

import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from urllib.parse import urljoin

from crawler.fetch.messages import MAX_ROBOTS_BYTES, Outcome
from crawler.sources.base import Candidate, FailureKind, PolledCandidate, Sandbox, SourceError
from crawler.sources.pages import PageClient
from crawler.sources.sitemaps import Sitemap, read_sitemap
from crawler.urls import BadUrlError, canonical, host

SITEMAP_LINE = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*+sitemap[ \t]*+:[ \t]*+(\S++)", re.IGNORECASE | re.MULTILINE)
MAX_SITEMAPS = 100
MAX_PAGES = 100_000
MAX_FAILURES = 3  # each can be a time-out


class SiteSource:
    def __init__(self, client: PageClient, url: str, sandbox: Sandbox, depth: int) -> None:
        self._client = client
        self._url = canonical(url)
        self._sandbox = sandbox
        self._depth = depth

    def poll(self, cursor: str | None) -> Iterator[PolledCandidate]:
        """Lists every page each time, since a new page can carry an old date. The cursor is where to begin."""
        start, failure = self._url, None
        pages: dict[str, None] = {}
        try:
            start, sitemaps = self._read_robots()
            for listed in self._list_pages(sitemaps, _folder(start)):
                pages[listed] = None
        except SourceError as error:
            failure = error
        within, first = _folder(start), int(cursor or 0)
        yield PolledCandidate(Candidate(start, depth=self._depth, within=within), str(first))
        urls = [url for url in pages if url != start]
        for position in range(first, first + len(urls)):
            candidate = Candidate(urls[position % len(urls)], depth=max(self._depth - 1, 0), within=within)
            yield PolledCandidate(candidate, str((position + 1) % len(urls)))
        if failure:
            raise failure

    def _read_robots(self) -> tuple[str, list[str]]:
        """The first page, at the site's present address, and the site's sitemaps."""
        reply = self._client.get(urljoin(self._url, "/robots.txt"), MAX_ROBOTS_BYTES, may_be_longer=True)
        start = _moved(self._url, reply.final_url)
        origin = urljoin(start, "/").removesuffix("/")
        lines = SITEMAP_LINE.findall(reply.body) if reply.status == 200 else []
        named = [line.decode(errors="replace") for line in lines]
        usual = [f"{origin}/sitemap.xml", f"{_folder(start)}sitemap.xml"]
        return start, [url if "://" in url else f"{origin}/{url.lstrip('/')}" for url in named] or usual

    def _list_pages(self, sitemaps: list[str], within: str) -> Iterator[str]:
        """The pages that the sitemaps list. Raises SourceError at the end if some could not be listed."""
        waiting, read, room = deque(sitemaps), set[str](), MAX_PAGES
        failures: list[SourceError] = []
        while waiting and len(failures) < MAX_FAILURES:
            if (url := waiting.popleft()) in read:
                continue
            if len(read) == MAX_SITEMAPS:
                raise _too_large(f"{MAX_SITEMAPS} sitemaps")
            read.add(url)
            try:
                sitemap = self._read_sitemap(url, within)
            except SourceError as error:
                failures.append(error)
                continue
            yield from sitemap.pages[:room]
            if (room := room - len(sitemap.pages)) < 0:
                raise _too_large(f"{MAX_PAGES:,} pages")
            waiting.extend(sitemap.sitemaps[:MAX_SITEMAPS])
        if failures:
            raise failures[0]

    def _read_sitemap(self, url: str, within: str) -> Sitemap:
        reply = self._client.get(url)
        if reply.outcome is Outcome.TRANSIENT:
            raise self._client.status_error(reply)
        if reply.status != 200:
            return Sitemap()
        return self._sandbox(partial(read_sitemap, reply.body, reply.final_url, within, MAX_PAGES + 1))


def _moved(start: str, robots_url: str) -> str:
    """The first page at the site's new address, if its robots.txt redirected to https or to "www."; else as it was."""
    try:
        same_site = host(robots_url).removeprefix("www.") == host(start).removeprefix("www.")
        if same_site and robots_url == canonical("/robots.txt", robots_url):
            return canonical(robots_url.removesuffix("robots.txt") + start.removeprefix(urljoin(start, "/")))
    except BadUrlError:
        pass
    return start


def _folder(url: str) -> str:
    return canonical(".", url)


def _too_large(limit: str) -> SourceError:
    remedy = "Watch a narrower part of the site, such as one folder."
    return SourceError(FailureKind.MISCONFIGURED, f"The watched site has more than {limit}.", remedy)
