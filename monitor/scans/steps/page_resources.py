"""Adds to the frontier what belongs to a page: the pictures that it shows, and the files that it lists."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, exists, func, select, update
from sqlalchemy.orm import Session

from crawler.formats import ExtractedText
from monitor.findings.recording import MAX_TITLE
from monitor.outbound import budgets
from monitor.scans import frontier
from monitor.scans.frontier import CandidateUrl
from monitor.scans.steps.batches import batches
from monitor.scans.steps.links import HOPS, room_on_site, site_cut_short
from monitor.store.database import Store
from monitor.store.tables.frontier import IS_PICTURE, FoundVia, FrontierEntry, FurtherLead
from monitor.store.tables.pages import Page, PageVersion
from monitor.store.tables.scans import Scan, Watch

FIRST_PICTURES = 3

Pages = Sequence[tuple[FrontierEntry, PageVersion]]


def stored(reading: ExtractedText) -> dict[str, Any]:
    """Returns the value for `PageVersion.resources`."""
    if not (found := reading.resources) or not (found.pictures or found.listed):
        return {}
    return {"pictures": list(found.pictures), "listed": list(found.listed), "title": reading.title[:MAX_TITLE]}


def follow(store: Store, session: Session, scan: Scan, pages: Pages) -> None:
    if pages := [(entry, version) for entry, version in pages if version.resources]:
        _ResourceFollower(store, session, scan, pages).run()


class _ResourceFollower:
    def __init__(self, store: Store, session: Session, scan: Scan, pages: Pages) -> None:
        self._store, self._session, self._scan, self._pages = store, session, scan, pages
        urls = select(Page.id, Page.url).where(Page.id.in_({entry.page_id for entry, _ in pages}))
        self._urls = dict(session.execute(urls).all())
        self._further = defaultdict[int, list[FurtherLead]](list)
        for lead in session.scalars(select(FurtherLead).where(FurtherLead.entry_id.in_([one.id for one, _ in pages]))):
            self._further[lead.entry_id].append(lead)
        self._places: dict[str, dict[str, str]] = {}  # the columns that say where each URL was found

    def run(self) -> None:
        pictures = defaultdict[int | None, list[CandidateUrl]](list)  # by watch
        for entry, version in self._pages:
            resources = version.resources or {}
            self._add_listed(entry, resources["listed"])
            # A picture's address can give a viewer's page, with the picture on it. That must end somewhere.
            if self._store.settings.picture_budget and (entry.route is not FoundVia.PICTURE or entry.hops < HOPS):
                found = self._candidates(entry, resources["pictures"], FoundVia.PICTURE, resources["title"])
                pictures[entry.watch_id] += found
        for watch_id, candidates in pictures.items():
            self._add_pictures(watch_id, candidates)

    def _candidates(
        self, entry: FrontierEntry, urls: list[str], route: FoundVia, title: str = ""
    ) -> Iterator[CandidateUrl]:
        """Yields each URL once for every profile that led to the page, since only their users may learn of it."""
        hops = entry.hops + (entry.route is FoundVia.PICTURE)
        depth = max(entry.depth - 1, 0) if route is FoundVia.LISTING else 0
        base = CandidateUrl("", route, watch_id=entry.watch_id, hops=hops, depth=depth, within=entry.within)
        leads: list[FrontierEntry | FurtherLead] = [entry, *self._further[entry.id]]
        for url in frontier.well_formed(urls):
            self._places.setdefault(url, {"found_on": self._urls[entry.page_id], "caption": title})
            for lead in leads:
                yield replace(base, url=url, source=lead.source, profile_id=lead.profile_id, query_id=lead.query_id)

    def _add_pictures(self, watch_id: int | None, candidates: list[CandidateUrl]) -> None:
        """New pictures have a budget of their own, so each scan gets further. Half is kept for each page's first."""
        budget, entered = self._store.settings.picture_budget, IS_PICTURE & (FrontierEntry.watch_id == watch_id)
        known, is_known = self._known(candidates), self._is_known()
        new = [one for one in candidates if one.url not in known]
        first = {url for urls in self._by_page(new) for url in urls[:FIRST_PICTURES]}
        unread = self._add([one for one in new if one.url in first], self._room(budget, entered, ~is_known))
        unread += self._add([one for one in new if one.url not in first], self._room(budget // 2, entered, ~is_known))
        waiting = self._add([one for one in candidates if one.url in known], self._room(budget, entered, is_known))
        unread += [one for one in waiting if known[one.url]]
        # One line for each page, or a day's galleries would bury the other unread pages.
        reasons = {
            url: budgets.PAST_PICTURES + (f", as are {len(others)} more on its page" if others else "")
            for url, *others in self._by_page(unread)
        }
        self._name_unread([(one, reasons[one.url]) for one in unread if one.url in reasons])

    def _is_known(self) -> ColumnElement[bool]:
        """Whether the page was fetched before this scan or poll."""
        watch = self._session.get(Watch, self._scan.watch_id) if self._scan.watch_id else None
        begun = (watch and watch.polled_at) or self._scan.started_at
        return exists().where(PageVersion.page_id == Page.id, PageVersion.first_seen_at < begun).correlate(Page)

    def _known(self, candidates: list[CandidateUrl]) -> dict[str, str | None]:
        """Returns the URLs that were fetched before, each with the reason why it could not be read."""
        kept = select(Page.url, PageVersion.unreadable).join(PageVersion).where(PageVersion.latest, self._is_known())
        digests = batches(map(self._store.digest, {one.url for one in candidates}))
        return {url: why for some in digests for url, why in self._session.execute(kept.where(Page.digest.in_(some)))}

    def _by_page(self, candidates: list[CandidateUrl]) -> Iterable[list[str]]:
        by_page = defaultdict(list)
        for url in dict.fromkeys(one.url for one in candidates):
            by_page[self._places[url]["found_on"]].append(url)
        return by_page.values()

    def _add_listed(self, entry: FrontierEntry, urls: list[str]) -> None:
        for batch in batches(self._candidates(entry, urls, FoundVia.LISTING)):
            watch = self._session.get(Watch, entry.watch_id) if entry.watch_id else None
            if watch is None or watch.kind != "site":
                # Counted apart from links, so that one large mirror does not starve those.
                entered = (FrontierEntry.route == FoundVia.LISTING) & FrontierEntry.source.is_distinct_from("site")
                room = self._room(self._store.settings.link_budget, entered)
                self._name_unread([(one, budgets.PAST_LISTED) for one in self._add(batch, room)])
            elif self._add(batch, room_on_site(self._store, self._session, self._scan, watch.id)):
                site_cut_short(self._store, self._session, self._scan, watch)
                return

    def _room(self, budget: int, *spent_on: ColumnElement[bool]) -> int:
        entered = select(func.count(FrontierEntry.id)).filter_by(scan_id=self._scan.id, poll_number=self._scan.polls)
        return max(0, budget - self._session.execute(entered.join(Page).where(*spent_on)).scalar_one())

    def _add(self, candidates: list[CandidateUrl], room: int) -> list[CandidateUrl]:
        """Returns those for which there was no room."""
        refused: list[CandidateUrl] = []
        for batch in batches(candidates):
            added = frontier.add(self._store, self._session, self._scan, batch, room)
            room -= added.new
            refused += added.refused
            if urls := {one.url for one in batch} - {one.url for one in added.refused}:
                pages = frontier.page_ids(self._store, self._session, urls)
                self._session.execute(update(Page), [{"id": pages[url]} | self._places[url] for url in urls])
        return refused

    def _name_unread(self, refused: list[tuple[CandidateUrl, str]]) -> None:
        frontier.add_unread(self._store, self._session, self._scan, refused)
