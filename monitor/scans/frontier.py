"""The frontier: each page enters a scan once, however many sources and links lead to it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, case, exists, insert, literal, select
from sqlalchemy.orm import Session, aliased

from crawler.sharelinks import raw_url
from crawler.urls import BadUrlError, canonical, host
from monitor.findings.history import HEEDED
from monitor.store.database import Store
from monitor.store.tables.findings import Event, Evidence, Finding
from monitor.store.tables.pages import Entry, Origin, Page, Route, Step, Version
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import Scan

LANES = 16
MAX_SNIPPETS = 4000  # characters, of all the searches that showed one page


@dataclass(frozen=True)
class Lead:
    """A page worth fetching, and why. All but `url` are the columns of an `Entry`."""

    url: str
    route: Route
    source: str | None = None
    watch_id: int | None = None
    profile_id: int | None = None
    query_id: int | None = None
    snippet: str | None = None
    hops: int = 0
    depth: int = 0
    within: str | None = None


def add(store: Store, session: Session, scan: Scan, leads: Sequence[Lead], most: int | None = None) -> int:
    """Returns how many of them, up to `most`, are new to this scan."""
    pages = page_ids(store, session, (lead.url for lead in leads))
    known = select(Entry).where(Entry.scan_id == scan.id, Entry.variant == 0, Entry.page_id.in_(pages.values()))
    entries = {entry.page_id: entry for entry in session.scalars(known)}
    added = 0
    for lead in leads:
        if entry := entries.get(pages[lead.url]):
            _merge(entry, lead)
        elif most is None or added < most:
            entries[pages[lead.url]] = entry = new_entry(scan, pages[lead.url], lead, _lane(store, lead.url))
            session.add(entry)
            added += 1
    return added


def new_entry(scan: Scan, page_id: int, lead: Lead, lane: int) -> Entry:
    scan.candidates += 1
    columns = {name: value for name, value in vars(lead).items() if name != "url"}
    return Entry(scan_id=scan.id, page_id=page_id, step=Step.FETCH, lane=lane, **columns)


def page_ids(store: Store, session: Session, urls: Iterable[str]) -> dict[str, int]:
    """By canonical URL. Pages not seen before are added."""
    by_digest = {store.digest(url): url for url in urls}
    ids = dict(session.execute(select(Page.digest, Page.id).where(Page.digest.in_(by_digest))).all())
    if new := [
        {"url": url, "digest": digest, "site_digest": store.digest(host(url))}
        for digest, url in by_digest.items()
        if digest not in ids
    ]:
        ids.update(session.execute(insert(Page).returning(Page.digest, Page.id), new).all())
    return {url: ids[digest] for digest, url in by_digest.items()}


def well_formed(urls: Iterable[str]) -> list[str]:
    """Canonical, each once, and without those that cannot be fetched."""
    kept: dict[str, None] = {}
    for url in urls:
        with suppress(BadUrlError):
            kept[canonical(url)] = None
    return list(kept)


def waiting_lanes(session: Session, scan_id: int, *steps: Step) -> list[int]:
    waiting = select(Entry.lane).where(Entry.scan_id == scan_id, Entry.step.in_(steps))
    return sorted(session.scalars(waiting.distinct()))


def waiting_ids(session: Session, scan_id: int, step: Step, lane: int | None, most: int) -> list[int]:
    """From one lane, or an equal share from each, so that a large site does not hold up the others."""
    lanes = waiting_lanes(session, scan_id, step) if lane is None else [lane]
    waiting = select(Entry.id).where(Entry.scan_id == scan_id, Entry.step == step).order_by(Entry.id)
    shares = (session.scalars(waiting.where(Entry.lane == one).limit(1 + most // len(lanes))) for one in lanes)
    return sorted(entry_id for share in shares for entry_id in share)


def add_follow_ups(store: Store, session: Session, scan: Scan) -> None:
    # What only a feed showed goes with the post that it links to. One that was never there can tell nothing.
    post = aliased(Version)
    has_post = exists().where(post.page_id == Page.id, post.origin == Origin.FETCHED)
    only_in_feed = (Version.origin == Origin.BROUGHT) & Evidence.source.is_not_distinct_from("feed") & ~has_post
    just_seen = exists().where(Event.finding_id == Finding.id, Event.scan_id == scan.id)
    followed = (
        select(Page.url, Finding.profile_id)
        .join_from(Finding, Page)
        .join(Profile, Profile.id == Finding.profile_id)
        .join(Evidence, Evidence.finding_id == Finding.id)
        .join(Version, Version.id == Evidence.version_id)
        .where(Finding.state.in_(HEEDED), Profile.follow_up, ~Profile.paused, ~only_in_feed, ~just_seen)
        .order_by(Finding.id)
    )
    for rows in session.execute(followed.execution_options(yield_per=1000)).partitions():
        leads = [Lead(url, Route.FOLLOW_UP, profile_id=profile_id, hops=1) for url, profile_id in rows]
        add(store, session, scan, leads)


def add_kept(session: Session, scan: Scan, stamp: str) -> None:
    """The kept pages that the profiles, as they are now, have not been tried on."""
    entered = exists().where(Entry.page_id == Version.page_id, Entry.scan_id == scan.id, Entry.variant == Version.id)
    stale = Version.scored_with.is_distinct_from(stamp)
    columns = {
        "page_id": Version.page_id,
        "variant": Version.id,
        "version_id": Version.id,
        "lane": Version.page_id % LANES,
        "step": literal(Step.SCORE.name),
        "route": literal(Route.KEPT.name),
    }
    _add_selected(session, scan, columns, stale, Version.latest, Version.origin != Origin.ERROR, ~entered)


def carry_over(session: Session, scan: Scan, last_scan_id: int) -> None:
    """What the last scan left undone, or met a passing fault with. A feed will not name those pages again."""
    same = ("page_id", "variant", "version_id", "lane", "route", "source", "watch_id", "profile_id", "query_id")
    columns = {name: getattr(Entry, name) for name in (*same, "snippet", "hops", "depth", "within")} | {
        "step": case((Entry.variant == 0, Step.FETCH.name), else_=Step.SCORE.name),
        "retries": Entry.retries + case((Entry.retry, 1), else_=0),
    }
    _add_selected(session, scan, columns, Entry.scan_id == last_scan_id, (Entry.step != Step.DONE) | Entry.retry)


def _add_selected(session: Session, scan: Scan, columns: dict[str, Any], *where: ColumnElement[bool] | Any) -> None:
    chosen: Select[Any] = select(literal(scan.id), *columns.values()).where(*where)
    statement = insert(Entry).from_select(["scan_id", *columns], chosen).execution_options(preserve_rowcount=True)
    scan.candidates += session.connection().execute(statement).rowcount


def _merge(entry: Entry, lead: Lead) -> None:
    snippets = entry.snippet or ""
    if lead.snippet and lead.snippet not in snippets and len(snippets) < MAX_SNIPPETS:
        entry.snippet = f"{snippets}\n{lead.snippet}".strip()
    if lead.depth > entry.depth or lead.hops < entry.hops:
        if lead.depth > entry.depth:
            entry.depth, entry.within, entry.watch_id = lead.depth, lead.within, lead.watch_id
        entry.hops = min(entry.hops, lead.hops)
        if entry.step is Step.DONE and entry.version_id and not entry.failure:
            # A shorter way here may allow more of its links to be followed.
            entry.step = Step.SCORE


def _lane(store: Store, url: str) -> int:
    return int(store.digest(host(raw_url(url))), 16) % LANES
