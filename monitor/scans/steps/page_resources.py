"""Adds to the frontier what belongs to a page: the pictures that it shows, and the files that it lists."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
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
        pictures = defaultdict[int | None, list[tuple[int, CandidateUrl]]](list)  # by watch
        for entry, version in self._pages:
            resources = version.resources or {}
            self._add_listed(entry, resources["listed"])
            # A picture's address can give a viewer's page, with the picture on it. That must end somewhere.
            if self._store.settings.picture_budget and (entry.route is not FoundVia.PICTURE or entry.hops < HOPS):
                found = self._candidates(entry, resources["pictures"], FoundVia.PICTURE, resources["title"])
                pictures[entry.watch_id] += enumerate(found)
        for watch_id, placed in pictures.items():
            # Each page's first pictures first, in case the budget runs out.
            for batch in batches(candidate for _, candidate in sorted(placed, key=lambda pair: pair[0])):
                self._add_pictures(watch_id, batch)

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
        """New pictures have a budget of their own, so each scan gets further. Those that were read before can wait."""
        watch = self._session.get(Watch, self._scan.watch_id) if self._scan.watch_id else None
        begun = (watch and watch.polled_at) or self._scan.started_at
        is_known = exists().where(PageVersion.page_id == Page.id, PageVersion.first_seen_at < begun)
        digests = {one.url: self._store.digest(one.url) for one in candidates}
        kept = select(Page.digest, PageVersion.unreadable).join(PageVersion)
        kept = kept.where(Page.digest.in_(digests.values()), PageVersion.latest, is_known.correlate(Page))
        known = dict(self._session.execute(kept).all())  # each with the reason why it was not read
        budget, entered = self._store.settings.picture_budget, IS_PICTURE & (FrontierEntry.watch_id == watch_id)
        new = [one for one in candidates if digests[one.url] not in known]
        old = [one for one in candidates if digests[one.url] in known]
        unread = self._add(new, self._room(budget, entered, ~is_known))
        unread += [one for one in self._add(old, self._room(budget, entered, is_known)) if known[digests[one.url]]]
        self._name_unread(unread, budgets.PAST_PICTURES)

    def _add_listed(self, entry: FrontierEntry, urls: list[str]) -> None:
        for batch in batches(self._candidates(entry, urls, FoundVia.LISTING)):
            watch = self._session.get(Watch, entry.watch_id) if entry.watch_id else None
            if watch is None or watch.kind != "site":
                # Counted apart from links, so that one large mirror does not starve those.
                entered = (FrontierEntry.route == FoundVia.LISTING) & FrontierEntry.source.is_distinct_from("site")
                room = self._room(self._store.settings.link_budget, entered)
                self._name_unread(self._add(batch, room), budgets.PAST_LISTED)
            elif self._add(batch, room_on_site(self._store, self._session, self._scan, watch.id)):
                site_cut_short(self._store, self._session, self._scan, watch)
                return

    def _room(self, budget: int, *spent_on: ColumnElement[bool]) -> int:
        entered = select(func.count(FrontierEntry.id)).filter_by(scan_id=self._scan.id, poll_number=self._scan.polls)
        return max(0, budget - self._session.execute(entered.join(Page).where(*spent_on)).scalar_one())

    def _add(self, candidates: list[CandidateUrl], room: int) -> list[CandidateUrl]:
        """Returns those for which there was no room."""
        refused = frontier.add(self._store, self._session, self._scan, candidates, room).refused
        added = {one.url for one in candidates} - {one.url for one in refused}
        if added:
            pages = frontier.page_ids(self._store, self._session, added)
            self._session.execute(update(Page), [{"id": pages[url]} | self._places[url] for url in added])
        return refused

    def _name_unread(self, refused: list[CandidateUrl], reason: str) -> None:
        frontier.add_unread(self._store, self._session, self._scan, [(one, reason) for one in refused])
