"""The frontier: each page enters a scan once, however many sources and links lead to it."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, exists, func, insert, literal, select
from sqlalchemy.orm import Session, aliased

from crawler.sharelinks import raw_url
from crawler.urls import BadUrlError, canonical, host
from monitor.findings.states import ACTIVE_STATES
from monitor.scans import leads
from monitor.scans.notes import add_note
from monitor.store.database import Store
from monitor.store.tables.findings import Evidence, Finding, FindingEvent
from monitor.store.tables.frontier import IS_PICTURE, FoundVia, FrontierEntry, FrontierState, FurtherLead
from monitor.store.tables.pages import BASE_DIGITS, ContentOrigin, Page, PageVersion
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import Scan

LANES = 16
RECENT = timedelta(days=2)  # a new document is tried at once on the stored pages that were first seen since
OLDER_PAGES = 2000  # and on so many of the others in each scan
MAX_SNIPPETS = 4000  # characters, of all the searches that showed one page
_POSTS = ("feed", "telegram", "ransomlook")  # watches that bring a post's text, which its address may not give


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


class Added(NamedTuple):
    new: int
    refused: list[CandidateUrl]  # for want of room


def add(store: Store, session: Session, scan: Scan, candidates: list[CandidateUrl], limit: int | None = None) -> Added:
    """Adds candidates to the scan's frontier, at most `limit` new ones. An earlier poll's page is new again."""
    if not candidates:
        return Added(0, [])
    pages = page_ids(store, session, (candidate.url for candidate in candidates))
    entries = _live_entries(session, scan, pages.values())
    added, refused, further = 0, [], []
    for candidate in candidates:
        entry = entries.get(page_id := pages[candidate.url])
        if entry is None or entry.poll_number != scan.polls:
            if limit is not None and added >= limit:
                refused.append(candidate)
                continue
            added += 1
        if entry is None:
            entries[page_id] = new_entry(store, scan, page_id, candidate)
            session.add(entries[page_id])
            continue
        if entry.poll_number != scan.polls:
            requeue(scan, entry)
            entry.poll_number = scan.polls
        _merge(entry, candidate)
        if candidate.profile_id != entry.profile_id:
            further.append((entry, _lead(candidate)))
    leads.add_further(session, further)
    return Added(added, refused)


def add_unread(store: Store, session: Session, scan: Scan, unread: list[tuple[CandidateUrl, str]]) -> None:
    """Lists pages that are not to be fetched, each with the reason why it could not be read."""
    if not unread:
        return
    pages = page_ids(store, session, (candidate.url for candidate, _ in unread))
    entries = _live_entries(session, scan, pages.values())
    further = []
    for candidate, reason in unread:
        if (page_id := pages[candidate.url]) not in entries:
            entries[page_id] = entry = new_entry(store, scan, page_id, candidate)
            entry.failure, entry.snippet = reason, None
            close(scan, entry)
            session.add(entry)
        elif candidate.profile_id != entries[page_id].profile_id:
            further.append((entries[page_id], _lead(candidate)))
    leads.add_further(session, further)


def new_entry(store: Store, scan: Scan, page_id: int, candidate: CandidateUrl) -> FrontierEntry:
    scan.candidates += 1
    columns = {name: value for name, value in vars(candidate).items() if name != "url"}
    place = {"scan_id": scan.id, "poll_number": scan.polls, "page_id": page_id, "lane": _lane(store, candidate.url)}
    return FrontierEntry(step=FrontierState.FETCH, **place, **columns)


def close(scan: Scan, entry: FrontierEntry) -> None:
    entry.step = FrontierState.DONE
    if not entry.counted:
        entry.counted = True
        scan.checked += 1
        scan.unreadable += entry.failure is not None


def requeue(scan: Scan, entry: FrontierEntry) -> None:
    """Undoes `close`, so that a page counts once however many polls read it."""
    if entry.step is FrontierState.DONE and (entry.variant == 0 or entry.version_id):
        scan.checked -= 1
        scan.unreadable -= entry.failure is not None
        entry.step = FrontierState.SCORE if entry.variant else FrontierState.FETCH
        entry.counted, entry.retry, entry.failure = False, False, None


def _live_entries(session: Session, scan: Scan, page_ids: Collection[int]) -> dict[int, FrontierEntry]:
    known = select(FrontierEntry).filter_by(scan_id=scan.id, variant=0).where(FrontierEntry.page_id.in_(page_ids))
    return {entry.page_id: entry for entry in session.scalars(known)}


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


def next_to_fetch(session: Session, scan_id: int, lane: int | None, limit: int) -> list[int]:
    """Returns ids of entries to fetch, from one lane or all: each host's first, then each one's second, and so on."""
    place = func.row_number().over(partition_by=Page.site_digest, order_by=(IS_PICTURE, FrontierEntry.id))
    waiting = select(FrontierEntry.id).filter_by(scan_id=scan_id, step=FrontierState.FETCH).join(Page)
    waiting = waiting if lane is None else waiting.where(FrontierEntry.lane == lane)
    return list(session.scalars(waiting.order_by(place, FrontierEntry.id).limit(limit)))


def add_follow_ups(store: Store, session: Session, scan: Scan, *, on_sites: bool) -> None:
    """Adds the pages of active findings, on watched sites or elsewhere, to see whether their leaks are still there."""
    # A leak seen only in a feed is followed up through its post, but only if that post could ever be fetched.
    post = aliased(PageVersion)
    has_post = exists().where(post.page_id == Page.id, post.origin == ContentOrigin.FETCHED)
    in_feed = (PageVersion.origin == ContentOrigin.BROUGHT) & func.coalesce(Evidence.source, "").in_(_POSTS)
    is_on_site = Evidence.source.is_not_distinct_from("site") & literal(scan.reads_watches)
    just_seen = exists().where(FindingEvent.finding_id == Finding.id, FindingEvent.scan_id == scan.id)
    followed = (
        select(Page.url, Finding.profile_id)
        .join_from(Finding, Page)
        .join(Profile, Profile.id == Finding.profile_id)
        .join(Evidence, Evidence.finding_id == Finding.id)
        .join(PageVersion, PageVersion.id == Evidence.version_id)
        .where(Finding.state.in_(ACTIVE_STATES), Profile.follow_up, ~Profile.paused, ~in_feed | has_post, ~just_seen)
        .where(is_on_site if on_sites else ~is_on_site)
        .order_by(Finding.id)
    )
    for rows in session.execute(followed.execution_options(yield_per=1000)).partitions():
        candidates = [CandidateUrl(url, FoundVia.FOLLOW_UP, profile_id=profile_id, hops=1) for url, profile_id in rows]
        add(store, session, scan, candidates)


def add_kept(session: Session, scan: Scan, scoring_digest: str) -> None:
    """Adds the stored pages that have not been scored against the profiles as they are now.

    Of those that only lack documents which were added since, it takes the recent ones and a share of the rest.
    """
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
    due = stale & (PageVersion.origin != ContentOrigin.ERROR) & ~entered.exists()
    same_base = func.coalesce(PageVersion.scored_with, "").startswith(scoring_digest[:BASE_DIGITS])
    can_wait = same_base & (PageVersion.first_seen_at < scan.started_at - RECENT)
    older = select(PageVersion.id).where(due, can_wait).order_by(PageVersion.id.desc())
    newest_left = session.scalar(older.offset(OLDER_PAGES).limit(1)) or 0
    add_selected(session, scan, columns, due, ~can_wait | (PageVersion.id > newest_left))
    if newest_left:
        _note_older_pages(session, scan)


def _note_older_pages(session: Session, scan: Scan) -> None:
    for profile in session.scalars(select(Profile).where(~Profile.paused, Profile.supplemented_since.is_not(None))):
        message = f"Some older stored pages are yet to be compared with the new documents of “{profile.name}”."
        add_note(session, scan, f"{message} Later scans do that, within a week.", profile.id)


def add_selected(session: Session, scan: Scan, columns: dict[str, Any], *where: ColumnElement[bool] | Any) -> None:
    """Adds an entry for each row that is selected, with the values of `columns`."""
    chosen: Select[Any] = select(literal(scan.id), literal(scan.polls), *columns.values()).where(*where)
    statement = insert(FrontierEntry).from_select(["scan_id", "poll_number", *columns], chosen)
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


def _lead(candidate: CandidateUrl) -> FurtherLead:
    return FurtherLead(profile_id=candidate.profile_id, source=candidate.source, query_id=candidate.query_id)


def _lane(store: Store, url: str) -> int:
    return int(store.digest(host(raw_url(url))), 16) % LANES
