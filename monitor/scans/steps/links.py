"""Which links a scan follows: a watched site's own, and a few from each page that resembles a profile or is a frame."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import urljoin

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from crawler.formats.extracted import FORWARDING_WALL
from crawler.sharelinks import raw_url
from monitor.scans import frontier, leads
from monitor.scans.frontier import CandidateUrl
from monitor.scans.problems import add_problem
from monitor.scans.steps.batches import batches
from monitor.store.database import Store
from monitor.store.tables.frontier import IS_PICTURE, FoundVia, FrontierEntry
from monitor.store.tables.pages import PageVersion
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import ProblemKind, Scan, Watch
from monitor.watches.kinds import name_of

HOPS = 2
FILES_A_PAGE = 50
PAGES_A_PAGE = 10
_FILE = re.compile(
    r"\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|txt|md|csv|tsv|json|sql|log|eml|msg|zip|tar|t?gz|png|jpe?g|tiff?)(\?|$)"
    r"|attachment|download|/raw\b",
    re.IGNORECASE,
)


def follow(store: Store, session: Session, scan: Scan, pages: Iterable[tuple[FrontierEntry, PageVersion]]) -> None:
    on_sites: dict[Watch, dict[str, CandidateUrl]] = defaultdict(dict)
    promising: list[CandidateUrl] = []
    for entry, version in pages:
        if entry.depth and entry.watch_id and (watch := session.get(Watch, entry.watch_id)):
            found = on_sites[watch]
            for candidate in _site_links(entry, version, _site_prefix(watch, entry, version)):
                if candidate.url not in found or found[candidate.url].depth < candidate.depth:
                    found[candidate.url] = candidate
        if entry.hops < HOPS and scan.followed < store.settings.link_budget:
            for profile_id in _profiles_to_follow_for(session, entry, version):
                promising += _promising_links(entry, version, profile_id)
    for watch, found in on_sites.items():
        room = room_on_site(store, session, scan, watch.id)
        for batch in batches(found.values()):
            added = frontier.add(store, session, scan, batch, room)
            room -= added.new
            if added.refused:
                site_cut_short(store, session, scan, watch)
                break
    # Files first: if the budget runs out, it should be on further pages.
    for batch in batches(sorted(promising, key=lambda candidate: not _is_file(candidate.url))):
        if room := max(0, store.settings.link_budget - scan.followed):
            scan.followed += frontier.add(store, session, scan, batch, room).new


def room_on_site(store: Store, session: Session, scan: Scan, watch_id: int) -> int:
    entered = select(func.count(FrontierEntry.id)).filter_by(scan_id=scan.id, watch_id=watch_id, poll_number=scan.polls)
    return max(0, store.settings.site_budget - session.execute(entered.where(~IS_PICTURE)).scalar_one())


def site_cut_short(store: Store, session: Session, scan: Scan, watch: Watch) -> None:
    message = f"{name_of(watch)}: Only {store.settings.site_budget:,} of the site's pages were fetched."
    remedy = "Watch a narrower part of it, lower its depth, or raise SEEPAGE_SITE_BUDGET."
    add_problem(session, scan, ProblemKind.CRAWL, message, remedy, watch=watch)


def _profiles_to_follow_for(session: Session, entry: FrontierEntry, version: PageVersion) -> list[int | None]:
    """Returns the profiles to follow a page's links for. Only their users may learn where those lead."""
    if version.unreadable == FORWARDING_WALL:
        return leads.profiles_of(session, entry)
    return [profile_id for profile_id in version.resembled or () if session.get(Profile, profile_id)]


def _site_prefix(watch: Watch, entry: FrontierEntry, version: PageVersion) -> str:
    """Returns the URL prefix to crawl within. It follows a redirect only of the site's first page."""
    within = entry.within or ""
    if version.final_url.startswith(within):
        return within
    return urljoin(version.final_url, ".") if entry.depth == watch.depth else within


def _site_links(entry: FrontierEntry, version: PageVersion, within: str) -> list[CandidateUrl]:
    """Returns the links within the prefix, and files anywhere on the host, since sites keep those elsewhere."""
    base = CandidateUrl("", FoundVia.WATCH, entry.source, entry.watch_id, depth=entry.depth - 1, within=within)
    site = urljoin(within, "/")
    return [
        replace(base, url=url, depth=base.depth if url.startswith(within) else 0)
        for url in frontier.well_formed(version.links or ())
        if url.startswith(within) or (url.startswith(site) and _is_file(url))
    ]


def _promising_links(entry: FrontierEntry, version: PageVersion, profile_id: int | None) -> list[CandidateUrl]:
    links = [link for link in dict.fromkeys(version.links or ()) if link.partition("#")[0] != version.final_url]
    files = [link for link in links if _is_file(link)][:FILES_A_PAGE]
    pages = _nearest_first(version.final_url, (link for link in links if not _is_file(link)))
    query_id = entry.query_id if profile_id == entry.profile_id else None
    base = CandidateUrl("", FoundVia.LINK, entry.source, None, profile_id, query_id, hops=entry.hops + 1)
    return [replace(base, url=url) for url in frontier.well_formed(files + pages[:PAGES_A_PAGE])]


def _is_file(url: str) -> bool:
    return bool(_FILE.search(url)) or raw_url(url) != url


def _nearest_first(page: str, links: Iterable[str]) -> list[str]:
    """Sorts links: those that extend the page's address, then other sites', then the rest (mostly navigation)."""
    stem = re.sub(r"(\.\w+)?/?(\?.*)?$", "", page)
    site = "/".join(page.split("/")[:3]) + "/"
    return sorted(links, key=lambda link: (not link.startswith(stem), link.startswith(site)))
