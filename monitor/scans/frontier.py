"""The frontier: each page enters a scan once, however many sources and links lead to it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, case, exists, insert, literal, select
from sqlalchemy.orm import Session, aliased

from crawler.sharelinks import raw_url
from crawler.urls import BadUrlError, canonical, host
from monitor.findings.states import ACTIVE_STATES
from monitor.scans import leads
from monitor.store.database import Store
from monitor.store.tables.findings import Evidence, Finding, FindingEvent
from monitor.store.tables.frontier import IS_UNFINISHED, FoundVia, FrontierEntry, FrontierState, FurtherLead
from monitor.store.tables.pages import ContentOrigin, Page, PageVersion
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import Scan

LANES = 16
MAX_SNIPPETS = 4000  # characters, of all the searches that showed one page


@dataclass(frozen=True)
class CandidateUrl:
    """A page to fetch, and how it was found. All fields but `url` are columns of `FrontierEntry`."""

    url: str
    route: FoundVia
    source: str | None = None
    watch_id: int | None = None
    profile_id: int | None = None
    query_id: int | None = None
    snippet: str | None = None
    hops: int = 0
    depth: int = 0
    within: str | None = None


def add(store: Store, session: Session, scan: Scan, candidates: list[CandidateUrl], limit: int | None = None) -> int:
    """Adds candidates to the scan's frontier, at most `limit` new ones. Returns how many were new."""
    pages = page_ids(store, session, (candidate.url for candidate in candidates))
    known = select(FrontierEntry).filter_by(scan_id=scan.id, variant=0).where(FrontierEntry.page_id.in_(pages.values()))
    entries = {entry.page_id: entry for entry in session.scalars(known)}
    added, further = 0, []
    for candidate in candidates:
        if entry := entries.get(page_id := pages[candidate.url]):
            _merge(entry, candidate)
            if candidate.profile_id != entry.profile_id:
                lead = FurtherLead(
                    profile_id=candidate.profile_id, source=candidate.source, query_id=candidate.query_id
                )
                further.append((entry, lead))
        elif limit is None or added < limit:
            entries[page_id] = entry = new_entry(scan, page_id, candidate, _lane(store, candidate.url))
            session.add(entry)
            added += 1
    leads.add_further(session, further)
    return added


def new_entry(scan: Scan, page_id: int, candidate: CandidateUrl, lane: int) -> FrontierEntry:
    scan.candidates += 1
    columns = {name: value for name, value in vars(candidate).items() if name != "url"}
    return FrontierEntry(scan_id=scan.id, page_id=page_id, step=FrontierState.FETCH, lane=lane, **columns)


def page_ids(store: Store, session: Session, urls: Iterable[str]) -> dict[str, int]:
    """Returns the page id of each canonical URL, adding the pages that are not yet stored."""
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
    """Returns the URLs in canonical form, without duplicates or malformed ones."""
    kept: dict[str, None] = {}
    for url in urls:
        with suppress(BadUrlError):
            kept[canonical(url)] = None
    return list(kept)


def waiting_lanes(session: Session, scan_id: int, *steps: FrontierState) -> list[int]:
    waiting = select(FrontierEntry.lane).where(FrontierEntry.scan_id == scan_id, FrontierEntry.step.in_(steps))
    return sorted(session.scalars(waiting.distinct()))


def waiting_ids(session: Session, scan_id: int, step: FrontierState, lane: int | None, limit: int) -> list[int]:
    """Returns ids of entries at `step`: from one lane, or evenly from all, so that a large site delays no other."""
    lanes = waiting_lanes(session, scan_id, step) if lane is None else [lane]
    waiting = select(FrontierEntry.id).filter_by(scan_id=scan_id, step=step).order_by(FrontierEntry.id)
    shares = (session.scalars(waiting.where(FrontierEntry.lane == one).limit(1 + limit // len(lanes))) for one in lanes)
    return sorted(entry_id for share in shares for entry_id in share)


def add_follow_ups(store: Store, session: Session, scan: Scan) -> None:
    """Adds the pages of active findings, to see whether their leaks are still there."""
    # A leak seen only in a feed is followed up through its post, but only if that post could ever be fetched.
    post = aliased(PageVersion)
    has_post = exists().where(post.page_id == Page.id, post.origin == ContentOrigin.FETCHED)
    in_feed = (PageVersion.origin == ContentOrigin.BROUGHT) & Evidence.source.is_not_distinct_from("feed")
    just_seen = exists().where(FindingEvent.finding_id == Finding.id, FindingEvent.scan_id == scan.id)
    followed = (
        select(Page.url, Finding.profile_id)
        .join_from(Finding, Page)
        .join(Profile, Profile.id == Finding.profile_id)
        .join(Evidence, Evidence.finding_id == Finding.id)
        .join(PageVersion, PageVersion.id == Evidence.version_id)
        .where(Finding.state.in_(ACTIVE_STATES), Profile.follow_up, ~Profile.paused, ~in_feed | has_post, ~just_seen)
        .order_by(Finding.id)
    )
    for rows in session.execute(followed.execution_options(yield_per=1000)).partitions():
        candidates = [CandidateUrl(url, FoundVia.FOLLOW_UP, profile_id=profile_id, hops=1) for url, profile_id in rows]
        add(store, session, scan, candidates)


def add_kept(session: Session, scan: Scan, scoring_digest: str) -> None:
    """Adds the stored pages that have not been scored against the profiles as they are now."""
    entered = select(FrontierEntry).filter_by(page_id=PageVersion.page_id, scan_id=scan.id, variant=PageVersion.id)
    stale = PageVersion.latest & PageVersion.scored_with.is_distinct_from(scoring_digest)
    columns = {
        "page_id": PageVersion.page_id,
        "variant": PageVersion.id,
        "version_id": PageVersion.id,
        "lane": PageVersion.page_id % LANES,
        "step": literal(FrontierState.SCORE.name),
        "route": literal(FoundVia.KEPT.name),
    }
    _add_selected(session, scan, columns, stale, PageVersion.origin != ContentOrigin.ERROR, ~entered.exists())


def carry_over(session: Session, scan: Scan, last_scan_id: int) -> None:
    """Adds the last scan's unfinished entries and those to retry, since a feed will not list them again."""
    same = ("page_id", "variant", "version_id", "lane", "route", "source", "watch_id", "profile_id", "query_id")
    columns = {name: getattr(FrontierEntry, name) for name in (*same, "snippet", "hops", "depth", "within")} | {
        "step": case((FrontierEntry.variant == 0, FrontierState.FETCH.name), else_=FrontierState.SCORE.name),
        "retries": FrontierEntry.retries + case((FrontierEntry.retry, 1), else_=0),
    }
    _add_selected(session, scan, columns, FrontierEntry.scan_id == last_scan_id, IS_UNFINISHED)
    leads.carry_over(session, scan.id, last_scan_id)


def _add_selected(session: Session, scan: Scan, columns: dict[str, Any], *where: ColumnElement[bool] | Any) -> None:
    chosen: Select[Any] = select(literal(scan.id), *columns.values()).where(*where)
    statement = insert(FrontierEntry).from_select(["scan_id", *columns], chosen)
    scan.candidates += session.connection().execute(statement.execution_options(preserve_rowcount=True)).rowcount


def _merge(entry: FrontierEntry, candidate: CandidateUrl) -> None:
    snippets = entry.snippet or ""
    if candidate.snippet and candidate.snippet not in snippets and len(snippets) < MAX_SNIPPETS:
        entry.snippet = f"{snippets}\n{candidate.snippet}".strip()
    if candidate.depth > entry.depth or candidate.hops < entry.hops:
        if candidate.depth > entry.depth:
            entry.depth, entry.within, entry.watch_id = candidate.depth, candidate.within, candidate.watch_id
        entry.hops = min(entry.hops, candidate.hops)
        if entry.step is FrontierState.DONE and entry.version_id and not entry.failure:
            # A shorter way here may allow more of its links to be followed.
            entry.step = FrontierState.SCORE


def _lane(store: Store, url: str) -> int:
    return int(store.digest(host(raw_url(url))), 16) % LANES
